"""What makes a format short. The names in `__all__` are public; docs/formats.md describes them."""

from crowdbench.core.spelling import MARKS, class_key
from crowdbench.core.wording import listed
from crowdbench.kit.formats.columns import column_cells, determines
from crowdbench.kit.formats.exports import Entry, from_entries
from crowdbench.kit.formats.rows import Record, records

__all__ = [
    "MARKS",
    "Entry",
    "Record",
    "class_key",
    "column_cells",
    "determines",
    "from_entries",
    "listed",
    "records",
]
