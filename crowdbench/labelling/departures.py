"""How far any method's labels depart from the majority vote, and when that is a bad sign.

The limits were set on the catalog's crowds: `python -m benchmarks.departures`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crowdbench.core.crowd import Array, Crowd
from crowdbench.core.decisions import leaders, row_max
from crowdbench.core.wording import counted, listed
from crowdbench.inputs.loading import Annotations

MANY_DIFFER = 0.2
MANY_OVERTURNED = 0.08
"""Of the items on which no answer disagrees."""
MANY_CHANGED = 0.1
"""By features or gold."""
COLLAPSE = 0.6
"""A class that ends with less than this share of its wins in the vote has collapsed."""
FEWEST = 5
"""Fewer items than this are never many."""
ADVICE = "Check some of them, or compare with -a majority-vote."


@dataclass(frozen=True, eq=False)
class BesideVote:
    """One crowd's labels beside its vote, on the items that have answers and no gold."""

    items: Array
    label: Array
    differs: Array
    """A label that ties for the most votes does not."""
    unanimous: Array
    outright: Array
    """For each class, the items that it wins in the vote with no tie."""
    final: Array
    """For each class, the items that it labels."""

    @classmethod
    def of(cls, crowd: Crowd, label: Array, judged: Array) -> "BesideVote":
        votes, ones = crowd.vote_counts(), np.ones(crowd.n_classes)
        answers, leading = votes @ ones, leaders(votes)
        items = np.flatnonzero(judged & (answers > 0))
        label, clear = label[items], items[(leading @ ones)[items] == 1]
        return cls(
            items,
            label,
            ~leading[items, label],
            (row_max(votes) == answers)[items],
            np.bincount(leading.argmax(axis=1)[clear], minlength=crowd.n_classes),
            np.bincount(label, minlength=crowd.n_classes),
        )

    @property
    def collapsed(self) -> Array:
        return (self.final < COLLAPSE * self.outright) & (self.outright - self.final >= FEWEST)


def _many(count: int, total: int, share: float) -> bool:
    return count >= FEWEST and count > share * total


def _part(count: int, total: int, noun: str) -> str:
    share = f"{count / total:.0%}" if 100 * count >= total else "under 1%"
    return f"{count:,} of {counted(total, noun)} ({share})"


def _overturned(data: Annotations, compared: Sequence[BesideVote]) -> Iterator[str]:
    lost = np.concatenate([c.items[c.unanimous & c.differs] for c in compared])
    total = sum(int(c.unanimous.sum()) for c in compared)
    if _many(len(lost), total, MANY_OVERTURNED):
        noun = "unanimous decision" if data.multi_label else "unanimous item"
        yield (
            f"Warning: the label goes against every answer on {_part(len(lost), total, noun)}, "
            f"such as {listed(data.items[np.unique(lost)[:3]])}. {ADVICE}"
        )


def _collapses(data: Annotations, compared: Sequence[BesideVote]) -> Iterator[str]:
    found = []
    for k, each in enumerate(compared):
        for code in np.flatnonzero(each.collapsed):
            name = listed([data.classes[k if data.multi_label else code]])
            name = f"the absence of {name}" if data.multi_label and not code else name
            found.append((each.final[code] / each.outright[code], name, each, code))
    if found:
        _, name, worst, code = min(found, key=lambda collapse: collapse[0])
        more = f", and {counted(len(found) - 1, 'other')} shrank too" if len(found) > 1 else ""
        yield (
            f"Warning: a class has collapsed. The vote gives {name} to "
            f"{counted(worst.outright[code], 'item')} and these labels to {worst.final[code]:,}"
            f"{more}. If it is rare, many of its items may be missed. {ADVICE}"
        )


def departures(
    data: Annotations,
    labels: Sequence[Array],
    extras: Sequence[str],
    without_extras: Callable[[], Sequence[Array] | None],
    vindicated: bool = False,
) -> Iterator[str]:
    """`labels` are each crowd's class codes; `extras` what the method used beside the answers.

    `without_extras` fits again, for each crowd's probabilities, so it is called only if many
    labels differ. Where an audit has `vindicated` the labels, only a collapse is a warning.
    """
    judged = np.ones(len(data.items), bool) if (gold := data.truths[0]) is None else gold < 0
    compared = [
        BesideVote.of(c, label, judged) for c, label in zip(data.crowds, labels, strict=True)
    ]
    if not (total := len(compared[0].items)):
        return
    differ = int(np.any([c.differs for c in compared], axis=0).sum())
    noun = "label" if gold is None else "other label"
    count = f"{_part(differ, total, noun)} differ{'s' * (differ == 1)} from the majority vote."
    decisions, departed = total * len(compared), sum(int(c.differs.sum()) for c in compared)
    if vindicated or not _many(departed, decisions, MANY_DIFFER):
        yield count if differ else f"No {noun} differs from the majority vote."
    else:
        yield f"Warning: {count} The method may have sided with a group that shares its mistakes."
    if not vindicated:
        yield from _overturned(data, compared)
    yield from _collapses(data, compared)
    if extras and _many(departed, decisions, MANY_CHANGED):
        plain = without_extras()
        changed = departed
        if plain is not None:
            pairs = zip(plain, compared, strict=True)
            changed = sum(int((~leaders(p)[c.items, c.label]).sum()) for p, c in pairs)
        if _many(changed, decisions, MANY_CHANGED):
            noun = "yes/no decision" if data.multi_label else noun
            yield (
                f"Warning: using the {' and the '.join(extras)} changed "
                f"{_part(changed, decisions, noun)}, beside what the answers alone give. "
                "Weak features and hand-picked gold can mislead a method; --audit would show it."
            )
