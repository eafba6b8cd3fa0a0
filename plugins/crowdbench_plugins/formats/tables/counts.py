"""Tables that say how many votes each class got, and not who cast them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

import crowdbench as cb
from crowdbench.kit.formats import class_key, column_cells, listed
from crowdbench_plugins.formats.tables.sampling import (
    Grid,
    filled,
    grid,
    grid_of,
    groups,
    is_outcome,
    item_ids,
    name_words,
    named_columns,
)

MOST_VOTES = 20_000_000
_COUNTING = re.compile(r"(?i)^(n|num|counts?|votes)[ _.]+(?=\D)|(?<=\D)[ _.]+(n|counts?|votes)$")
_RATER = re.compile(r"(?i)(worker|annotator|rater|coder|label+er|judge|ann|[rw])[\W_]*(\d+|_\w+)")


def evidence(counts: Any, named: bool = False) -> Literal["sure", "maybe", ""]:
    """Whether rows x columns of whole numbers, NaN where blank, are counts of votes.

    Raters agree, so their numbers rise and fall together. Classes compete for the same votes.
    """
    gaps, counts = np.isnan(counts).any(), np.nan_to_num(counts)
    totals = counts.sum(axis=1)
    if (totals == 0).sum() > max(len(totals) > 3, len(totals) / 10) or min(counts.shape) < 2:
        return ""
    counts, totals = counts[totals > 0], totals[totals > 0]
    rows, given = len(counts), counts[counts > 0]
    zeros, shares = (counts == 0).mean(), np.unique(given, return_counts=True)[1] / len(given)
    if len(shares) == 1:  # One vote an item, or raters who all say the same.
        return "sure" if not gaps and rows >= 10 and (totals == 1).all() else ""
    if np.ptp(totals) == 0 and np.ptp(counts, axis=0).any() and (zeros or rows > 9):
        return "sure" if rows > 3 or named else "maybe"
    alike = np.unique(np.c_[np.nonzero(counts)[0], given], axis=0, return_counts=True)[1]
    sizes = (counts > 0).sum(axis=1)
    if alike @ (alike - 1) > ((shares**2).sum() + 0.05) * (sizes @ (sizes - 1)):
        return ""
    if named:
        return "sure"
    commonest = np.bincount(counts.argmax(axis=1)).max() / rows
    if gaps or (commonest > 0.98 and rows > 9):  # Such as ids beside grades.
        return ""
    spread = totals.var() / max(counts.var(axis=0).sum(), 1e-9)
    if spread < 0.35 and (zeros or given.max() > 10):
        return "sure" if rows >= 20 else "maybe"
    # Where totals vary widely, one class still takes most of each row.
    lopsided = (counts.max(axis=1) / totals).mean() > 0.45 + 0.5 / counts.shape[1]
    if lopsided and len(shares) > 4 and rows >= 20 and (sizes > 1).mean() > 0.25 and zeros > 0.02:
        return "sure"
    return "maybe" if len(shares) > 2 and (zeros >= 0.3 or (lopsided and len(shares) > 4)) else ""


def votes_of(
    items: Any, classes: list[Any], counts: Any, name: str, fields: Any = None, **more: Any
) -> cb.Answers:
    """An answer for each vote, and a blank one for an item that has none."""
    import pandas as pd

    if counts.sum() > MOST_VOTES:
        raise cb.InputError(f"{name} counts more than {MOST_VOTES:,} votes, the limit.")
    counts = np.c_[counts, counts.sum(axis=1) == 0].astype(np.int64)
    row, column = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    labels = pd.Categorical.from_codes(np.where(column < len(classes), column, -1), classes)
    fields = None if fields is None else fields.iloc[row]
    return cb.Answers(pd.Series(items).iloc[row], None, labels, fields=fields, **more)


def _numbers(columns: list[list[str]]) -> Any:
    """Rows x columns, with NaN for blanks."""
    return np.array([[float(c) if c.isdecimal() else np.nan for c in each] for each in columns]).T


def _headless(source: cb.Source) -> bool:
    """Whether the first row is counts already, and not names or the numbers of classes."""
    if not all(name[:1].isdecimal() for name in source.table.columns[1:3]):
        return False
    if source.rows is None or source.rows is source.table:
        return source.rows is not None
    top = [class_key(cell) for cell in source.rows.iloc[0, 1:200]]
    numbers = [int(cell) for cell in top if cell.isdecimal()]
    counts_up = len(numbers) > 1 and (np.diff(numbers) == 1).all()
    return len(numbers) == len(top) and not counts_up


def _two_agree(columns: list[list[str]]) -> bool:
    """Whether two columns are raters, who share their numbers far more often than by chance."""
    for ours, theirs in combinations(columns, 2):
        alike = [a for a, b in zip(ours, theirs, strict=True) if a == b]
        tally = Counter(theirs)
        chance = sum(tally[cell] for cell in ours) / len(ours)
        if len(alike) - chance > max(8, 0.4 * (len(ours) - chance)):
            return True
    return False


def _counted(source: cb.Source, cells: Grid) -> list[str]:
    """The columns of whole numbers, without ids, outcomes and totals."""
    roles = ("item", "id", "label", "value", "gold")
    others = {name for role in roles for name in source.columns(role=role)}
    whole = [
        name
        for name, column in cells.items()
        if any(map(str.isdecimal, column))
        # The first row may be a second header, of which reading will complain.
        and all(cell.isdecimal() and len(cell) < 10 for cell in filled(column[len(column) > 3 :]))
    ]
    names = [
        name
        for name in whole
        if name not in others
        and name not in (source.item_column, "Unnamed: 0")
        and name.lower() not in ("total", "sum", "count", "votes")
        and not {"id", "label", "majority", "gold", "index"}.intersection(name_words(name)[-1:])
        and name_words(name)[:1] != ["id"]
    ]
    if names and names[0] == next(iter(cells)):
        first = _numbers([cells[names[0]]])[:, 0]
        if (np.diff(first) > 0).all() and len(first) > 2 and len(names) > 2:
            names = names[1:]  # It numbers the rows.
    if _two_agree([cells[name] for name in names[:12]]):
        return []
    counting = [name for name in names if _COUNTING.search(name)]
    names = counting if len(counting) > 1 else names
    if len(whole) < 3 or not names:
        return names
    counts = np.nan_to_num(_numbers([cells[name] for name in whole]))
    chosen = np.isin(whole, names)
    totals = counts[:, chosen].sum(axis=1, keepdims=True)
    # One column may be misjudged: the rest's sum, or all that keeps the totals from being equal.
    without = totals - counts * np.where(chosen, 1, -1)
    is_sum = chosen & (without == counts).all(axis=0) & (len(names) > 2)
    evens = (np.ptp(without, axis=0) == 0) & (np.ptp(totals) > 0) & (len(counts) > 5)
    if (odd := np.flatnonzero(is_sum | evens)).size:
        chosen[odd[0]] ^= True
    return [name for name, counted in zip(whole, chosen, strict=True) if counted]


@dataclass(frozen=True)
class Counts(cb.Format):
    """A row for each item, and a column for each class, with its number of votes."""

    name = "counts"
    columns: tuple[str, ...] = ()
    """The classes' columns, where the guess is wrong."""

    def detect(self, source: cb.Source) -> float:
        if source.columns(role="worker") or source.columns(role="user") or source.table.empty:
            return 0
        return 0.45 * bool(_tally(source) or _judged(source)[1])

    def read(self, source: cb.Source) -> cb.Answers:
        if not self.columns and (tally := _tally(source)):
            return _of_tally(source, *tally)
        headless = _headless(source)
        table: Any = source.rows if headless else source.table
        names, verdict = _judged(source)
        if self.columns:
            names = (
                [*dict.fromkeys(self.columns)] if headless else named_columns(source, self.columns)
            )
        if len(names) < 2 or any(name not in table for name in names):
            raise cb.InputError(
                f"{source.name} needs a column of whole numbers for each class. It has: "
                f"{listed(table.columns, 30)}. Name them with --input-format counts:columns=A+B."
            )
        classes: list[Any] = [_COUNTING.sub("", name) for name in names]
        classes = classes if len(set(classes)) == len(names) else names
        if headless:
            classes, first = list(range(len(names))), table.columns[0]
            items = range(len(table)) if first in names else table[first]
            notes = ["There is no header: the columns are votes for the classes, numbered from 0."]
        else:
            items, note = item_ids(source, names)
            notes = [f"The columns {listed(names, 12)} count the votes for each class.", note]
        doubt = (
            f"In {source.name}, the columns {listed(names)} may be counts of votes for each class, "
            "or raters who do not agree. Say which with --input-format counts or --input-format "
            f"{'mace' if headless else 'wide'}."
        )
        return votes_of(
            items,
            classes,
            _counts(source, table, names),
            source.name,
            fields=None if headless else table.drop(columns=names),
            notes=notes,
            doubt=doubt * (verdict != "sure"),
        )


def _counts(source: cb.Source, table: Any, names: list[str]) -> Any:
    cells = [[class_key(cell) for cell in column_cells(table[name])] for name in names]
    if odd := [cell for column in cells for cell in filled(column) if not cell.isdecimal()]:
        raise cb.InputError(f"{source.name} has {listed(odd, 1)}, which is no count of votes.")
    return np.nan_to_num(_numbers(cells))


def _tally(source: cb.Source) -> tuple[str, str, str] | None:
    """The item, class and count of a table that has a row for each item and class."""
    item = source.columns(source.item_column or "", role="item") + source.columns(role="id")
    count = source.columns("count", "counts", "votes", "n", "n_votes", "num_votes")
    if not (item and count) or not all(map(str.isdecimal, grid(source)[count[0]])):
        return None
    if len(set(ids := grid(source)[item[0]])) == len(ids):
        return None
    label = source.columns(source.label_column or "", role="label") + source.columns("class")
    return (item[0], label[0], count[0]) if label else None


def _of_tally(source: cb.Source, item: str, label: str, count: str) -> cb.Answers:
    for flag, role in ((source.item_column, "item"), (source.label_column, "label")):
        if flag:
            source.choose(source.table, role)
    table, counts = source.table, _counts(source, source.table, [count])
    rows = votes_of(range(len(table)), ["vote"], counts, source.name)
    return cb.Answers(
        table[item].iloc[rows.item],
        None,
        table[label].iloc[rows.item].where(rows.label.notna()),
        notes=[f"Each row stands for {count!r} votes for its {label!r}."],
    )


def _judged(source: cb.Source) -> tuple[list[str], str]:
    """The columns that may be counts, and the `evidence` that they are."""
    own_rows = _headless(source) and source.rows is not source.table
    cells = grid_of(source.rows) if own_rows else grid(source)
    names = _counted(source, cells)
    if len(names) < 2 or sum(bool(_RATER.fullmatch(name)) for name in cells) > 1:
        return names, ""
    # Beside raters' columns, counts are only their tally.
    rest = [n for n in cells.keys() - {*names} if not cells[n][0][:1].isdecimal()]
    if any(len(group) > 1 for group in groups({n: cells[n] for n in rest if not is_outcome(n)})):
        return names, ""
    named = all(map(_COUNTING.search, names))
    return names, evidence(_numbers([cells[name] for name in names]), named)
