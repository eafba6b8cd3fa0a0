"""A table with a row for each item and a column for each worker -> an entry for each answer."""

from collections.abc import Collection
from typing import Any

import numpy as np

import crowdbench as cb


def from_columns(
    table: Any,
    items: Any,
    raters: dict[str, Any],
    missing: Collection[str],
    notes: list[str],
    fields: Any = None,
) -> cb.Answers:
    """`raters` maps a column to its worker. `items` and `fields` follow the table's rows."""
    import pandas as pd

    chosen = table[list(raters)]
    kinds = {str(kind) for kind in set(chosen.dtypes)}
    if len(kinds) > 1 or isinstance(chosen.dtypes.iloc[0], np.dtype):
        block = chosen.to_numpy(object if len(kinds) > 1 else None)
        cells = pd.Series(block.ravel("F"), dtype=block.dtype)
    else:
        cells = pd.concat([column for _, column in chosen.items()], ignore_index=True)
    given = cells.notna().to_numpy()
    if cells.dtype == object:  # A cell may hold an array, which == would look into.
        given = given & np.array([not isinstance(c, str) or c != "" for c in cells.array], bool)
    elif cells.dtype.kind in "UO":
        given = given & (cells != "").to_numpy(bool, na_value=False)
    # One blank cell stands for a row with no answer, so that its item is still listed.
    unanswered = ~given.reshape(len(raters), len(table)).any(axis=0)
    kept = np.r_[np.flatnonzero(given), np.flatnonzero(unanswered)]
    position, row = np.divmod(kept, max(len(table), 1))
    blanks = len(cells) - len(kept)
    return cb.Answers(
        pd.Series(items).iloc[row],
        pd.Categorical.from_codes(position, list(raters.values())),
        cells.iloc[kept],
        fields=None if fields is None else fields.iloc[row],
        missing=missing,
        notes=[*notes, f"Left out blank cells: {blanks:,}."] if blanks else notes,
    )
