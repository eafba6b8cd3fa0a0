"""Labels for the audited items from fits that did not see their truth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from crowdbench.core.crowd import Array
from crowdbench.labelling.labels import Decision, class_chances

FOLDS = 5
Refit = Callable[[Array], Sequence[Decision]]
"""From the items whose truth to hide, to each crowd's decisions."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """One fit's labels, in order of confidence."""

    codes: Array
    """Items x crowds."""
    place: Array
    """The share of the unaudited items that are at least as sure. Fits differ in their scale."""

    @classmethod
    def of(cls, decisions: Sequence[Decision], answers: Array, rest: Array) -> "Ranking":
        confidence = np.prod([d.confidence for d in decisions], axis=0)
        # Among equals, more answers go first: a vote of 5 to 0 before one of 1 to 0.
        doubt = 1e-12 / (1 + answers) - confidence.round(12)
        order, place = np.argsort(doubt), np.empty(len(doubt))
        # Looked up in order, which on millions of items is several times quicker.
        place[order] = np.searchsorted(np.sort(doubt[rest]), doubt[order], "right")
        place /= max(rest.sum(), 1)
        return cls(np.column_stack([d.code for d in decisions]).astype(np.int16), place)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The arrays have a row for each audited item that has answers."""

    items: Array
    right: Array
    place: Array
    marks: Array
    """Whether it truly is of each class, or has each label."""
    chances: Array
    """Its probability of each."""
    usual: Array
    """The mean of `chances` over the unaudited items that have answers."""
    n_rest: int
    """How many those are."""
    folds: list[Ranking]
    final: Ranking


def hold_out(
    audit: Array,
    answers: Array,
    fit: Callable[[], Sequence[Decision]],
    refit: Refit | None,
    seed: int,
) -> HeldOut:
    """`audit` is as in `Annotations`. `refit` is None for a method that does not learn from it.

    `fit`, which sees the whole audit, runs last, so that no fold can remember it.
    """
    multi_label, truth = audit.ndim == 2, audit.reshape(len(audit), -1)
    items = np.flatnonzero((truth[:, 0] >= 0) & (answers > 0))
    rest = (truth[:, 0] < 0) & (answers > 0)
    order = np.random.default_rng([seed, len(items)]).permutation(items)
    folds, parts, usual = [], [], []
    for fold in np.array_split(order, min(FOLDS, len(items)) if refit else 1):
        decisions = refit(fold) if refit else fit()
        folds.append(ranking := Ranking.of(decisions, answers, rest))
        chances = class_chances(decisions, multi_label)
        right = (ranking.codes[fold] == truth[fold]).all(axis=1)
        parts.append((right, ranking.place[fold], chances[fold]))
        usual.append(rest @ np.nan_to_num(chances) / max(rest.sum(), 1) * len(fold) / len(items))
    right, place, chances = map(np.concatenate, zip(*parts, strict=True))
    marks = truth[order] if multi_label else truth[order] == np.arange(chances.shape[1])
    final = Ranking.of(fit(), answers, rest) if refit else folds[0]
    return HeldOut(
        order,
        right,
        place,
        1.0 * marks,
        chances,
        np.sum(usual, axis=0),
        int(rest.sum()),
        folds,
        final,
    )
