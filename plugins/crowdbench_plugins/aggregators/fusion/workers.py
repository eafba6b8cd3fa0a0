"""How workers answer: one skill each, and a confusion matrix each that is shrunk toward it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdbench_plugins.answers import Responses
from crowdbench_plugins.numerics import Array, normalized

PRIOR_ACCURACY = 0.75
SKILL_STRENGTH = 4.0
"""The weight, in answers, of the prior on the crowd's accuracy and on each worker's."""
CONFUSION_STRENGTH = 5.0
"""The weight, in answers, of a worker's skill in each row of their confusion matrix."""


def on_grid(logs: Array) -> Array:
    """Round so that sums are exact in any order, which keeps a tie a tie."""
    return np.round(logs * 2.0**26) / 2.0**26


@dataclass(frozen=True)
class Workers:
    """What a belief about the items implies about the workers.

    A table is responses x true classes: the chance of that worker giving that label.
    """

    responses: Responses
    belief: Array

    @cached_property
    def counts(self) -> Array:
        return self.responses.transposed @ self.belief

    @cached_property
    def totals(self) -> Array:
        """Workers x true classes: the expected number of answers."""
        return self.responses.owners @ self.counts

    @cached_property
    def is_right(self) -> Array:
        return self.responses.label[:, None] == np.arange(self.belief.shape[1])

    @cached_property
    def right(self) -> Array:
        """Workers x true classes: the expected number of right answers."""
        return self.responses.owners @ (self.counts * self.is_right)

    @cached_property
    def skills(self) -> Array:
        """Each worker's accuracy, shrunk toward the crowd's."""
        right, answers = self.right.sum(axis=1), self.totals.sum(axis=1)
        mean = (right.sum() + SKILL_STRENGTH * PRIOR_ACCURACY) / (answers.sum() + SKILL_STRENGTH)
        return (right + SKILL_STRENGTH * mean) / (answers + SKILL_STRENGTH)

    @cached_property
    def mistakes(self) -> Array:
        """Truth x answer: where the whole crowd's wrong answers go."""
        pooled = np.ones((self.belief.shape[1],) * 2)
        np.add.at(pooled, self.responses.label, self.counts)
        np.fill_diagonal(pooled, 0)
        return normalized(pooled.T)

    @cached_property
    def by_skill(self) -> Array:
        skill = self.skills[self.responses.worker, None]
        return np.where(self.is_right, skill, (1 - skill) * self.mistakes.T[self.responses.label])

    @cached_property
    def by_confusion(self) -> Array:
        totals = self.totals[self.responses.worker]
        return (self.counts + CONFUSION_STRENGTH * self.by_skill) / (totals + CONFUSION_STRENGTH)

    @cached_property
    def by_centred_confusion(self) -> Array:
        """`by_confusion` without the lean toward a class that the whole crowd shares.

        Answers alone can hardly tell such a lean from that class being more common.
        """
        skills, sizes = self.skills[:, None], self.totals + 1e-9
        recall = (self.right + CONFUSION_STRENGTH * skills) / (self.totals + CONFUSION_STRENGTH)

        def pooled_odds(accuracy: Array) -> Array:
            return (sizes * accuracy).sum(axis=0) / (sizes * (1 - accuracy)).sum(axis=0)

        shift = pooled_odds(skills) / pooled_odds(recall)
        row_sums = (1 + recall * (shift - 1))[self.responses.worker]
        return self.by_confusion * np.where(self.is_right, shift, 1) / row_sums

    def evidence(self, table: Array) -> Array:
        """Items x true classes: the log likelihood of each item's answers."""
        return self.responses.matrix @ on_grid(np.log(table))

    def without_own_answer(self, item: Array, response: Array) -> Array:
        """Answers x true classes: `by_confusion`, each time with that answer left uncounted."""
        own = self.belief[item]
        counts = (self.counts[response] - own).clip(0)
        totals = (self.totals[self.responses.worker[response]] - own).clip(0)
        return (counts + CONFUSION_STRENGTH * self.by_skill[response]) / (
            totals + CONFUSION_STRENGTH
        )
