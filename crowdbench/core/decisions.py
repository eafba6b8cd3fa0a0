"""From probabilities to labels: the one rule for ties, and the one for gold."""

import numpy as np

from crowdbench.core.crowd import Array

TIE = 1e-9
"""Scores this close are equal."""


def row_max(values: Array) -> Array:
    """NumPy reduces a short last axis slowly, so this goes column by column."""
    if values.shape[1] > 16:
        return values.max(axis=1)
    largest = values[:, 0].copy()
    for column in values.T[1:]:
        np.maximum(largest, column, out=largest)
    return largest


def leaders(scores: Array) -> Array:
    """Items x classes: whether each class has the item's best score, or ties for it."""
    return scores >= row_max(scores)[:, None] - TIE


def winners(scores: Array) -> Array:
    """Items x classes: 1 for an item's best class, or 1/t for each class of a t-way tie."""
    best = leaders(scores).astype(float)
    best /= (best @ np.ones(best.shape[1]))[:, None]
    return best


def with_gold(probabilities: Array, known: Array | None) -> Array:
    """Make the items that have a class in `known` certain of it, in place."""
    if known is not None:
        golden = np.flatnonzero(known >= 0)
        probabilities[golden] = 0
        probabilities[golden, known[golden]] = 1
    return probabilities
