"""Tables with no header, whose rows are items and whose columns are workers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import crowdbench as cb
from crowdbench.kit.formats import MARKS, class_key
from crowdbench_plugins.formats.tables.melting import from_columns
from crowdbench_plugins.formats.tables.sampling import grid_of, words


def cells_if_bare(source: cb.Source) -> set[str] | None:
    """The distinct cells, if every row and column holds answers: no header, and no ids."""
    if any(source.columns(role=role) for role in ("item", "id", "worker", "label")):
        return None
    rows = source.rows
    if rows is None or len(rows) < 2 or len(rows.columns) < 2:
        return None
    columns = list(grid_of(rows.iloc[:, :500]).values())
    top, below = [column[0] for column in columns], [set(column[1:]) for column in columns]
    vocabulary = set().union(*below)
    if _is_numbered(top, vocabulary):
        return vocabulary
    named = [cell for cell in top if cell]
    recurring = sum(cell in vocabulary for cell in named)
    # An array has no header, and nobody gives two columns one name or calls one -1.
    unfit = rows is source.table or (recurring and (len(set(named)) < len(named) or "-1" in named))
    if not unfit and 2 * recurring <= len(named) - (not named):
        return None
    # A column of ids has nothing in common with the rest, or never repeats a value.
    ids = [cell for cell in columns[0] if cell]
    rest = {cell for column in columns[1:] for cell in column}
    if 2 * sum(cell in rest for cell in ids) < len(ids) or len(set(ids)) == len(ids) > 8:
        return None
    sizes = sorted(len(cells) for cells in below)
    if len(columns) == 3 and (sizes[-1] > 3 * sizes[0] + 3 or is_headless_long(source)):
        return None
    return vocabulary | set(top)


def is_headless_long(source: cb.Source) -> bool:
    """Whether the first two columns are numbered items and workers, from the first row on."""
    if source.rows is None:
        return False
    first, second = (words(source.rows[name]) for name in source.rows.columns[:2])
    pairs = set(zip(first, second, strict=True))
    seldom_alike = 2 * sum(a == b for a, b in pairs) < len(pairs)
    numbered = all(map(str.isdigit, first + second))
    return (
        numbered
        and seldom_alike
        and len(pairs) == len(first) > 5
        and len(set(first)) < 0.8 * len(first)
    )


def _is_numbered(top: list[str], vocabulary: set[str]) -> bool:
    """Whether the first row is the header 0, 1, 2, ... that pandas writes."""
    return len(top) > 2 and top == list(map(str, range(len(top)))) and top[-1] not in vocabulary


def matrix_answers(source: cb.Source, *missing: str, blank_lines: bool = False) -> cb.Answers:
    """`blank_lines` says that they are items which nobody answered."""
    rows: Any = source.table if source.rows is None else source.rows
    notes = ["There is no header: items are the rows and workers the columns, numbered from 0."]
    items: Any = range(len(rows))
    top = [class_key(cell) for cell in rows.iloc[:1].to_numpy(object).ravel()]
    if has_pandas_index(source):
        rows, items, notes = source.table.iloc[:, 1:], source.table.iloc[:, 0], []
    elif top[:3] == ["0", "1", "2"] and _is_numbered(
        top, {cell for column in grid_of(rows[1:]).values() for cell in column}
    ):
        rows, items = rows.iloc[1:], items[:-1]
    elif blank_lines and len(places := source.row_numbers):
        double_spaced = len(places) > 2 and set(np.diff(places)) == {2}
        if (blank := places[-1] + 1 - len(places)) and not double_spaced:
            items = places
            notes.append(f"Blank lines count as items with no answers, as in MACE: {blank:,}.")
    workers = {name: position for position, name in enumerate(rows)}
    return from_columns(rows, items, workers, missing=(*MARKS, *missing), notes=notes)


def has_pandas_index(source: cb.Source) -> bool:
    """Whether the header is ,0,1,2 as pandas writes an array."""
    names = source.table.columns.tolist()
    return len(names) > 2 and names == ["Unnamed: 0", *map(str, range(len(names) - 1))]


@dataclass(frozen=True)
class Mace(cb.Format):
    """MACE's CSV: no header, a row an item, a column a worker, and a blank for no answer."""

    name = "mace"

    def detect(self, source: cb.Source) -> float:
        return 0.3 * (cells_if_bare(source) is not None)

    def read(self, source: cb.Source) -> cb.Answers:
        return matrix_answers(source, blank_lines=True)
