from dataclasses import dataclass
from typing import Any

import crowdbench as cb
from crowdbench.kit.formats import class_key, column_cells, determines, listed
from crowdbench_plugins.formats.tables.sampling import SAMPLE, name_words, words

_WEAKER = {"item": "id", "worker": "user", "label": "value"}
_FLAGGING = ("tainted", "rejected", "was_cancelled")
_UNCOUNTED = {"rejected", "skipped", "expired", "cancelled", "canceled", "draft", "discarded"}


@dataclass(frozen=True)
class Long(cb.Format):
    """A table with a row for each answer: item, worker and label."""

    name = "long"
    anonymous: bool = False
    """Whether there is no column of workers."""

    def detect(self, source: cb.Source) -> float:
        if source.worker_column:
            return 0.6
        has = {role: bool(source.columns(role=role)) for pair in _WEAKER.items() for role in pair}
        labelled = has["label"] or has["value"] or bool(source.label_column or source.question)
        if labelled and (has["worker"] or has["user"]):
            return 0.6
        # Without all its columns it still beats a guess, and `read` says what is missing.
        return 0.35 if has["worker"] or has["user"] else 0.15 * labelled

    def read(self, source: cb.Source) -> cb.Answers:
        table = source.table
        worker = "" if self.anonymous else _column(source, "worker", [])
        label = _label_column(source, [worker])
        item, topic = _item_columns(source, [worker, label])
        if len({item, worker, label}) < 3:
            raise cb.InputError("The item, worker and label must be three different columns.")
        items, labels = table[item], table[label]
        if len(items) and all(class_key(c.array[0]).startswith('["') for c in (labels, items)):
            raise cb.InputError(
                f"{source.name} has lists in both {item!r} and {label!r}. Give each answer a "
                "row, or each item."
            )
        notes = []
        if not self.anonymous and (item, worker, label) not in (
            ("item", "worker", "label"),
            ("task", "worker", "label"),
        ):
            notes.append(f"Items are {item!r}, workers {worker!r} and answers {label!r}.")
        left_out = None
        if topic:
            topics = [str(cell) for cell in column_cells(table[topic])]
            asked = source.choose(sorted(set(topics)))
            left_out = [None if cell == asked else "on other questions" for cell in topics]
        elif source.question and label not in source.columns(source.question):
            asked_in = source.columns("question", "task")
            source.choose(
                {str(c) for name in asked_in for c in column_cells(table[name][:1])} | {label}
            )
        return cb.Answers(
            items,
            table[worker] if worker else None,
            labels,
            left_out=left_out,
            fields=table,
            notes=notes + _unread(source, {item, worker, label, topic}),
        )


def _candidates(source: cb.Source, role: str, taken: list[str]) -> list[str]:
    if getattr(source, f"{role}_column"):
        return [source.choose(source.table, role)]
    taken = [*taken, *source.columns(source.item_column or "", source.label_column or "")]
    for names in (source.columns(role=role), source.columns(role=_WEAKER[role])):
        if free := [name for name in names if name not in taken]:
            # A name that the header gives twice comes back with .1 added.
            return [*free, *(f"{name}.1" for name in free if f"{name}.1" in source.table.columns)]
    hint = " If each row is a rater, use --input-format wide:rows=workers."
    if role == "worker":
        hint = " If nobody knows who answered, use --input-format long:anonymous=true."
    raise cb.InputError(
        f"{source.name} has no {role} column. It has: {listed(source.table.columns, 30)}. "
        f"Name one with --{role}-column.{hint}"
    )


def _sample(source: cb.Source, name: str) -> list[Any]:
    return column_cells(source.table[name].iloc[:: len(source.table) // SAMPLE + 1]) + column_cells(
        source.table[name].iloc[:SAMPLE]
    )


def _column(source: cb.Source, role: str, taken: list[str]) -> str:
    best, *others = _candidates(source, role, taken)
    for other in others:
        ours, theirs = _sample(source, best), _sample(source, other)
        alike = determines(ours, theirs) and determines(theirs, ours)
        if ours != theirs and (role == "label" or not alike):
            return source.choose([best, *others], role)
    return best


def _label_column(source: cb.Source, taken: list[str]) -> str:
    if source.question and not source.label_column and (named := source.columns(source.question)):
        return named[0]
    return _column(source, "label", taken)


def _item_columns(source: cb.Source, taken: list[str]) -> tuple[str, str | None]:
    """The column of items, and that of questions if the table holds several."""
    table = source.table
    names = _candidates(source, "item", taken)
    spare = (
        [name for name in table if name not in (*taken, *names)] if len(table.columns) > 3 else []
    )
    named = source.item_column or source.columns(role="item")
    if not named and not (taken[0] and len(set(map(str, _sample(source, taken[0])))) == 1):
        # A column called `id` often numbers the rows. Only a lone worker's items never repeat.
        repeating = [name for name in names if len(set(words(table[name]))) < len(table[:SAMPLE])]
        if not repeating and spare and taken[0] and len(set(words(table[taken[0]]))) > 1:
            raise cb.InputError(
                f"In {source.name}, {names[0]!r} differs on every row, so it may not name the "
                f"items. Pick one of {listed([*names, *spare], 12)} with --item-column."
            )
        names = repeating or names
    item, *others = names
    if source.item_column:
        others = [name for name in source.columns("question") if name not in (*taken, item)]
    for other in others:
        if determines(_sample(source, item), _sample(source, other)):
            continue
        if other in source.columns("question", "questionid", "task"):
            return item, other
        source.choose(names, "item")
    return item, None


def _unread(source: cb.Source, used: set[str | None]) -> list[str]:
    """Notes on other columns that the user may expect to have an effect."""
    notes = [
        f"Did not use the column {name!r}. To use it as gold, pass this table as --gold too."
        for name in source.columns(role="gold")
        if name not in used
    ]
    notes += [
        f"Did not use the column {name!r}: every answer counts alike, however sure its worker was."
        for name in source.table
        if name not in used and {"confidence", "conf", "certainty"}.intersection(name_words(name))
    ]
    for name in source.columns("status", "assignment_status", *_FLAGGING):
        cells = words(source.table[name].drop_duplicates()) if name not in used else ()
        if seen := ({"true", "1"} if name in source.columns(*_FLAGGING) else _UNCOUNTED) & {*cells}:
            notes.append(
                f"Warning: rows whose {name!r} is {listed(sorted(seen), 12)} count as answers. "
                "Remove them, or give the platform's export as it came."
            )
    return notes
