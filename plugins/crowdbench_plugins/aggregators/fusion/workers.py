"""How workers answer: one skill each, and then a confusion matrix each, shrunk toward it."""

import numpy as np

import crowdbench as cb
from crowdbench_plugins.answers import Responses, check_size
from crowdbench_plugins.numerics import Array, normalized

PRIOR_ACCURACY = 0.75
SKILL_STRENGTH = 4.0
"""The weight, in answers, of the prior on the crowd's accuracy and on each worker's."""
CONFUSION_STRENGTH = 5.0
"""The weight, in answers, of a worker's skill in each row of their confusion matrix."""


def on_grid(logs: Array) -> Array:
    """Round so that sums are exact in any order, which keeps a tie a tie."""
    return np.round(logs * 2.0**26) / 2.0**26


class Workers:
    """Estimates from a belief about the items. A table is responses x true classes."""

    def __init__(self, crowd: cb.Crowd) -> None:
        check_size(crowd.n_classes**2, "classes x classes")
        self.crowd = crowd
        self.responses = Responses(crowd, crowd.n_classes)
        self.answers = self.responses.owners @ self.responses.occurrences
        self.is_right = self.responses.label[:, None] == np.arange(crowd.n_classes)

    def counts(self, belief: Array) -> Array:
        return self.responses.transposed @ belief

    def skills(self, counts: Array) -> Array:
        right = self.responses.owners @ counts[self.is_right]
        mean = (right.sum() + SKILL_STRENGTH * PRIOR_ACCURACY) / (
            self.answers.sum() + SKILL_STRENGTH
        )
        return (right + SKILL_STRENGTH * mean) / (self.answers + SKILL_STRENGTH)

    def mistakes(self, counts: Array) -> Array:
        classes = self.crowd.n_classes
        pooled = np.full((classes, classes), 1 / (classes - 1))
        np.add.at(pooled, self.responses.label, counts)
        np.fill_diagonal(pooled, 0)
        return normalized(pooled.T).T

    def by_skill(self, counts: Array) -> Array:
        skill = self.skills(counts)[self.responses.worker, None]
        return np.where(
            self.is_right, skill, (1 - skill) * self.mistakes(counts)[self.responses.label]
        )

    def by_confusion(self, counts: Array) -> Array:
        totals = (self.responses.owners @ counts)[self.responses.worker]
        return (counts + CONFUSION_STRENGTH * self.by_skill(counts)) / (totals + CONFUSION_STRENGTH)

    def evidence(self, table: Array) -> Array:
        return self.responses.matrix @ on_grid(np.log(table))
