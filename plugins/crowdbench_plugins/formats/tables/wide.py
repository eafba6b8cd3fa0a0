import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import crowdbench as cb
from crowdbench.kit.formats import MARKS, class_key, column_cells, listed
from crowdbench_plugins.formats.tables.matrices import is_headless_long
from crowdbench_plugins.formats.tables.melting import from_columns
from crowdbench_plugins.formats.tables.qualtrics import Qualtrics
from crowdbench_plugins.formats.tables.sampling import (
    Grid,
    filled,
    grid,
    groups,
    is_outcome,
    name_words,
    named_columns,
    words,
)


@dataclass(frozen=True)
class Wide(cb.Format):
    """A sheet with a row for each item and a column for each rater."""

    name = "wide"
    raters: tuple[str, ...] = ()
    """The raters' columns, where the guess is wrong."""
    rows: Literal["items", "workers"] = "items"

    def detect(self, source: cb.Source) -> float:
        if len(source.table.columns) < 2 or source.table.empty:
            return 0
        if not source.columns(role="label"):
            return 0.2
        # Beside two raters, a column called `label` is their outcome, and no worker is missing.
        return 0.2 if len(source.table.columns) > 3 and not source.columns(role="worker") else 0

    def read(self, source: cb.Source) -> cb.Answers:
        if self.rows == "workers" and Qualtrics().detect(source):
            return Qualtrics(self.raters).read(source)
        table = source.table
        cells = {name: filled(column) for name, column in grid(source).items()}
        ids = self._id_column(source, cells)
        if ids is None and len(cells) == 3 and is_headless_long(source):
            _check_once_each(source, table.columns[0], bool(self.raters))
        others = [name for name in table if name != ids]
        raters = named_columns(source, self.raters)
        raters = raters or _guessed(source, {name: cells[name] for name in others})
        keys = table.index if ids is None else table[ids]
        if ids is not None and self.rows == "items":
            _check_once_each(source, ids, bool(self.raters))
        kind = "raters" if self.rows == "items" else "items"
        notes = [f"The {kind} are the columns {listed(raters, 12)}."]
        if ids is None:
            notes.append("There is no column of ids, so the rows are numbered from 0.")
        chosen = set(raters)
        if unused := [name for name in others if name not in chosen]:
            notes.append(
                f"Left out the columns {listed(unused, 12)}. "
                "--input-format wide:raters=A+B names the ones to read."
            )
        if gold := source.columns(role="gold"):
            notes.append(f"To use {gold[0]!r} as gold, pass this table as --gold too.")
        fields = table[unused] if self.rows == "items" and unused else None
        workers = {name: name for name in raters}
        found = from_columns(table, keys, workers, fields=fields, notes=notes, missing=MARKS)
        if self.rows == "workers":
            return replace(found, item=found.worker, worker=found.item)
        return replace(found, doubt=_doubt(source, {name: cells[name] for name in raters}, ids))

    def _id_column(self, source: cb.Source, cells: dict[str, list[str]]) -> str | None:
        role, weaker = ("item", "id") if self.rows == "items" else ("worker", "user")
        if getattr(source, f"{role}_column"):
            return source.choose(source.table, role)
        named = source.columns(role=role) + source.columns(role=weaker)
        distinct = [name for name in named if len(set(cells[name])) == len(cells[name])]
        if named and (named[0] not in source.columns("text") or named[0] == next(iter(cells))):
            return (distinct or named)[0]
        first, *rest = cells
        ours = cells[first]
        theirs = {cell for name in rest for cell in cells[name]}
        shared = sum(cell in theirs for cell in ours) > len(ours) / 2
        if first.startswith("Unnamed: ") or not (shared or first in self.raters):
            return first
        counts_up = len(set(ours)) == len(ours) > 3 and _stem(first) != _stem(rest[0])
        return first if counts_up and first not in self.raters else None


def _stem(name: str) -> str:
    return re.sub(r"\d+|(?<=[ _])[a-z]$", "", name.lower())


def _guessed(source: cb.Source, cells: dict[str, list[str]]) -> list[str]:
    """The columns that neither their names nor their contents set apart from the raters'."""
    outcomes = source.columns(role="gold") + source.columns("label", "answer", "id", "item")
    names = [
        name
        for name in cells
        if name not in outcomes
        and not is_outcome(name)
        and (cells[name] or any(column_cells(source.table[name])))
    ]
    names = [name for name in names if not name.startswith("Unnamed: ")] or names
    columns_with = Counter(cell for name in names for cell in set(cells[name]))
    shared = {cell for cell, count in columns_with.items() if count > 1}
    sure = {n for n in names if 2 * sum(cell in shared for cell in cells[n]) >= len(cells[n])}
    stems = Counter(_stem(name) for name in names)
    known = {_stem(name) for name in sure}
    longest = max(map(len, shared), default=20)

    def answers_apart(name: str) -> bool:
        """A rater may, by chance or by habit, use classes that nobody else does."""
        few = len(cells[name]) < 5 and all(
            len(c) <= longest + 2 and " " not in c for c in cells[name]
        )
        prose = len(set(cells[name])) == len(cells[name]) > 2 and " " in cells[name][0]
        kin = _stem(name) in known if sure else stems[_stem(name)] > 1 and not prose
        return kin or (few and name_words(name)[-1:] != ["id"]) or len(names) == 1

    raters = [name for name in names if name in sure or answers_apart(name)]
    # Probabilities differ in every cell. The common check will say what they are.
    raters = raters or [n for n in names if all(re.match(r"-?0[.,]\d", c) for c in cells[n][:9])]
    if not raters:
        raise cb.InputError(
            f"{source.name} has no worker column, and no raters' columns that share their classes. "
            f"It has: {listed(source.table.columns, 30)}. Name the columns with --item-column, "
            "--worker-column and --label-column, or with --input-format wide:raters=A+B."
        )
    return raters


def _doubt(source: cb.Source, raters: Grid, ids: str | None) -> str:
    """Raters show themselves by answering one question with the same few classes."""
    main, *others = groups(raters)
    if ids in source.columns("timestamp", "start time", "submitted at"):
        return (
            f"Each row of {source.name} has a {ids!r}, like a form's responses. If each row is a "
            "rater, use --input-format wide:rows=workers; if it is an item, --input-format wide."
        )
    if others and len(others[0]) > 1 and len(raters[others[0][0]]) > 2:
        cause = f"{listed(main, 3)} share no class with {listed(others[0], 3)}"
    elif len(main) == 1 and source.columns(role="label"):
        cause = f"nothing shows that {listed(raters)} beside the label are raters"
    elif len(raters) == 1 and all(cell[0] == "[" for cell in raters[main[0]]):
        return (
            f"Only {main[0]!r} of {source.name} can hold answers, and it holds lists. If they are "
            "several workers' answers, use --input-format lists; if one's, --input-format wide."
        )
    else:
        return ""
    return (
        f"{source.name} has no worker column, and may be no sheet of raters: {cause}. Name the "
        "raters of one question with --input-format wide:raters=A+B, or name the columns of a "
        "long table with --item-column, --worker-column and --label-column."
    )


def _check_once_each(source: cb.Source, ids: str, declared: bool) -> None:
    """Ids that keep repeating are the sign of a long table whose columns were not recognised."""
    column: Any = source.table[ids]
    given = [cell for cell in words(column) if cell]
    if declared or len(set(given)) > 0.8 * len(given):
        return
    headless = class_key(ids) in given or any(
        class_key(n) in words(source.table[n]) for n in source.table
    )
    advice = (
        "It seems to have no header: add the line item,worker,label, or use --input-format ceka "
        "if the order is worker, item, label."
        if headless
        else "If it has a row for each answer, name its columns with --item-column, "
        "--worker-column and --label-column."
    )
    raise cb.InputError(
        f"{source.name} has no worker column, and {ids!r} repeats, so it is no sheet with a row "
        f"for each item. It has: {listed(source.table.columns, 30)}. {advice}"
    )
