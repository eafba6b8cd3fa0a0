"""Whatever the user gave -> a sheet."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from crowdbench.core.errors import InputError
from crowdbench.core.formats import ROLES
from crowdbench.core.spelling import column_key
from crowdbench.files.binary import open_array
from crowdbench.files.opening import open_file
from crowdbench.files.sheet import Sheet
from crowdbench.inputs.options import Reading

KNOWN = {name for names in ROLES.values() for name in names}
KNOWN |= {"hitid", "assignmentworkerid", "responseid", "startdate"}
"""The `column_key`s by which a header is recognised."""


def _holds_columns(given: Mapping[Any, Any]) -> bool:
    if not all(isinstance(v, list | tuple | np.ndarray | pd.Series) for v in given.values()):
        return False
    known = KNOWN.intersection(column_key(str(key)) for key in given)
    return bool(known) and len(given) > 1 and len(set(map(len, given.values()))) == 1


def open_sheet(given: Any, what: str, reading: Reading) -> Sheet:
    """A path, "-", a DataFrame, a Series, a mapping or an array, which is the user's `what`."""
    if isinstance(given, str | os.PathLike):
        return open_file(given, reading.encoding, [*KNOWN, *reading.named_columns])
    # Any other mapping is {item: value}, whatever its items are called.
    if what == "answers" and isinstance(given, Mapping) and _holds_columns(given):
        given = pd.DataFrame({name: list(cells) for name, cells in given.items()})
    if isinstance(given, Mapping):
        given = pd.Series(list(given.values()), pd.Index(list(given), dtype=object), dtype=object)
    if isinstance(given, pd.Series):
        given = pd.DataFrame({"item": given.index, what: given.array})
    if isinstance(given, pd.DataFrame):
        return Sheet.of_frame(given, f"the {what} table")
    if isinstance(given, np.ndarray):
        return open_array(given, f"the {what} array")
    raise InputError(f"The {what} must be a path or a DataFrame, not {type(given).__name__}.")
