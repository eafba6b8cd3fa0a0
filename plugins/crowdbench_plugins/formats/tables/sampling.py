"""A look at the top of a table, which is enough to tell its layout."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import crowdbench as cb
from crowdbench.kit.formats import MARKS, class_key, column_cells, listed

SAMPLE = 5_000
Grid = dict[str, list[str]]
"""The class keys of some rows, by column."""

_SAMPLE_CELLS = 500_000
_NO_RATER = re.compile(
    r"(?<![a-z])(gold|golden|truth|gt|consensus|majority|final|adjudicated|agreed?|agreement|total"
    r"|mean|average|avg|median|sum|count|confidence|time|timestamp|date|text|url|split|batch"
    r"|status|index)(?![a-z])"
)
_REMARKS = ("note", "comment", "remark", "feedback", "reason", "rationale", "explanation")
_GRIDS: WeakKeyDictionary[cb.Source, Grid] = WeakKeyDictionary()
_key = lru_cache(maxsize=4096, typed=True)(class_key)


def _keys(cells: list[Any]) -> list[str]:
    return [_key(cell) if type(cell) in (str, int) else class_key(cell) for cell in cells]


def words(column: Any) -> list[str]:
    return _keys(column_cells(column.iloc[:SAMPLE]))


def grid_of(table: Any) -> Grid:
    size = min(SAMPLE, max(200, _SAMPLE_CELLS // (len(table.columns) + 1)))
    columns = table.iloc[:size].to_numpy(object).T.tolist()
    return dict(zip(table.columns.tolist(), map(_keys, columns), strict=True))


def grid(source: cb.Source) -> Grid:
    """`grid_of` the source's table, worked out once for all the formats."""
    if source not in _GRIDS:
        _GRIDS[source] = grid_of(source.table)
    return _GRIDS[source]


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell and cell not in MARKS]


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_remark(name: str) -> bool:
    """Whether a column's name says that it holds free text."""
    return any(word.removesuffix("s") in _REMARKS for word in name_words(name))


def is_outcome(name: str) -> bool:
    """Whether a column's name says that it describes the item, and is nobody's answer."""
    return bool(_NO_RATER.search(name.lower())) or is_remark(name)


def groups(cells: Grid) -> list[list[str]]:
    """The columns, gathered by the classes that they share; the largest group first."""
    parent = {name: name for name in cells}

    def root(name: str) -> str:
        while parent[name] != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    first_with: dict[str, str] = {}
    for name, column in cells.items():
        for cell in set(filled(column)):
            parent[root(name)] = root(first_with.setdefault(cell, name))
    found: dict[str, list[str]] = {}
    for name in cells:
        found.setdefault(root(name), []).append(name)
    return sorted(found.values(), key=len, reverse=True)


def named_columns(source: cb.Source, names: Iterable[str]) -> list[str]:
    """The columns that a format's option names, each once."""
    found = []
    for name in names:
        if not (matches := source.columns(name)):
            raise cb.InputError(
                f"{source.name} has no column {name!r}. It has: {listed(source.table.columns, 30)}."
            )
        found.append(name if name in matches else matches[0])
    return list(dict.fromkeys(found))


def item_ids(source: cb.Source, taken: Collection[str]) -> tuple[Any, str]:
    """The ids of a table that has a row for each item, and a note that says what they are."""
    table = source.table
    if source.item_column:
        name = source.choose(table, "item")
        return table[name], f"Items are named by {name!r}."
    free = [name for name in table.columns[:200] if name not in taken]
    usual = [n for n in source.columns(role="item") + source.columns(role="id") if n in free]
    named = [n for n in free if n == "Unnamed: 0" or name_words(n)[-1:] in (["id"], ["name"])]
    first = [n for n in free[:1] if n == table.columns[0] or len(free) == 1]
    # An id has no spaces, so a text is the last resort.
    for name in sorted([*usual, *named, *first], key=lambda n: " " in str(table[n].iloc[0])):
        seen = words(table[name])
        # Rows that share an id are one item, but only the item's own name is trusted with that.
        if len(set(seen) - {""}) == len(seen) or name in source.columns("item", "item_id", "id"):
            return table[name], f"Items are named by {name!r}."
    return range(len(table)), "There is no column of ids, so the rows are numbered from 0."
