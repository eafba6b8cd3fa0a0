"""What a format found -> the answers that count, with a note for all that does not."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdbench.core import limits
from crowdbench.core.crowd import Array
from crowdbench.core.errors import InputError
from crowdbench.core.formats import Answers
from crowdbench.core.wording import counted, listed
from crowdbench.files.cells import Coded, coded_ids, factorized, in_order
from crowdbench.inputs.abstentions import numeric_marks
from crowdbench.inputs.classes import Cell, read_cells
from crowdbench.inputs.options import Reading


@dataclass(frozen=True, eq=False)
class Tidy:
    """The answers that count. Ids are sorted; `item.values` includes items with no answer."""

    item: Coded
    worker: Coded
    cell: Array
    """For each answer, its place in `labels`."""
    labels: list[Cell]
    multi_label: bool
    one_label_a_row: bool
    """Whether a worker's rows on an item add up to one set of labels."""
    every_item: Coded
    """The item of each entry that the format found, counted or not."""
    anonymous: bool

    def label_counts(self) -> dict[Any, int]:
        counts: Counter[Any] = Counter()
        for code, count in enumerate(np.bincount(self.cell).tolist()):
            for label in (count and self.labels[code]) or ():
                counts[label] += count
        return counts


def _repeated(item: Array, worker: Array, n_workers: int, keep: str) -> Array | None:
    """The positions of all but the first, or the last, of a worker's answers to an item."""
    small = (int(item.max()) + 1) * n_workers < 2**31  # Half the bytes sort in half the time.
    key = item.astype(np.int32 if small else np.int64, copy=False) * n_workers + worker
    ordered = np.sort(key)
    again = ordered[1:] == ordered[:-1]
    if not again.any():
        return None
    order = np.argsort(key, kind="stable")
    return order[:-1][again] if keep == "last" else order[1:][again]


class _Sieve:
    """Drops entries, each for the first reason that applies."""

    def __init__(self, size: int) -> None:
        self.kept = np.ones(size, bool)
        self.reasons: dict[str, int] = {}

    def drop(self, rows: Array, reason: str) -> int:
        count = int(np.count_nonzero(rows & self.kept))
        if count:
            self.kept &= ~rows
            self.reasons[reason] = self.reasons.get(reason, 0) + count
        return count

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.reasons.items()))


def tidy(found: Answers, reading: Reading, name: str, notes: list[str]) -> Tidy:
    size = len(found.item)
    extras = [column for column in (found.left_out, found.gold, found.fields) if column is not None]
    workers = np.arange(size) if found.worker is None else found.worker
    if any(len(column) != size for column in (workers, found.label, *extras)):
        raise InputError(f"The format that read {name} returned columns of different lengths.")
    limits.check(size, limits.ANSWERS, "answers", name)
    label, item, worker = factorized(found.label), coded_ids(found.item), coded_ids(workers)
    marks = reading.marks(found.missing)
    if reading.missing is None and reading.classes is None:
        dense = size == len(item.values) * len(worker.values)
        marks |= numeric_marks(item, label, marks, dense, name, notes)
    cells = read_cells(label, marks, reading.multi_label, name)
    sieve = _Sieve(size)
    if found.left_out is not None:
        why = factorized(found.left_out)
        for code, reason in enumerate(why.texts):
            sieve.drop(why.codes == code, reason)
    multi_label = reading.multi_label or found.multi_label
    if cells.lists and not multi_label:
        several = np.array([len(cell or ()) > 1 for cell in cells.labels] + [False])
        multi_label = bool((several[label.codes] & sieve.kept).any())
    blank = label.codes < 0
    if cells.lists and not multi_label:
        blank = np.array([cell == [] for cell in cells.labels] + [True])[label.codes]
    sieve.drop((worker.codes < 0) & blank, "with no worker and no answer")
    if sieve.drop(blank, "empty") and multi_label:
        notes.append("An empty cell is no answer. Where it means that no label applies, write [].")
    for code in (code for code, cell in enumerate(cells.labels) if cell is None):
        sieve.drop(label.codes == code, f"marked {label.texts[code]!r}")
    answered = int(np.count_nonzero(sieve.kept))
    for what, ids in (("item", item), ("worker", worker)):
        if (lost := sieve.drop(ids.codes < 0, f"with no {what} id")) > answered / 5:
            raise InputError(
                f"In {name}, {lost:,} of {counted(answered, 'answer')} have no {what} id. Fill in "
                f"every row (merged cells leave gaps), or name another with --{what}-column."
            )
    if not sieve.kept.any():
        left_out = f" Left out: {sieve}." if sieve.reasons else ""
        raise InputError(f"{name} holds no answers.{left_out}")

    one_label_a_row = multi_label and not cells.lists
    rows = np.flatnonzero(sieve.kept) if sieve.reasons else slice(None)
    repeats = _repeated(
        item.codes[rows], worker.codes[rows], len(worker.values), reading.duplicates
    )
    if repeats is not None and not one_label_a_row:
        again = np.zeros(size, bool)
        again[np.flatnonzero(sieve.kept)[repeats]] = True
        note = _repeats_note(len(repeats), worker.take(again), reading.duplicates)
        if 2 * len(repeats) >= answered and reading.duplicates == "first":
            note = f"Warning: {note} Or is --item-column or --worker-column another?"
        notes.append(note)
        if reading.duplicates != "all":
            sieve.drop(again, "repeated")
    if sieve.reasons:
        notes.insert(0, f"Left out: {sieve}.")
        item, worker = _listed(item, (worker.codes >= 0) | ~blank), worker.take(sieve.kept)
        rows = np.flatnonzero(sieve.kept)
    item = in_order(item)
    return Tidy(
        Coded(item.codes[rows], item.values),
        in_order(worker),
        label.codes[rows],
        cells.labels,
        multi_label,
        one_label_a_row,
        item,
        found.worker is None,
    )


def _listed(item: Coded, shown: Array) -> Coded:
    """Without the items that nobody was shown, such as an export's open tasks."""
    used = np.zeros(len(item.values) + 1, bool)
    used[item.codes[shown]] = True
    return item.recoded(np.where(used, np.cumsum(used) - 1, -1)[:-1], item.values[used[:-1]])


def _repeats_note(count: int, by: Coded, keep: str) -> str:
    counts = "All of them count" if keep == "all" else f"The {keep} answer counts"
    return (
        f"{counted(count, 'repeat')} of an item by one worker ({listed(sorted(by.texts), 3)}). "
        f"{counts}; --duplicates takes first, last or all."
    )
