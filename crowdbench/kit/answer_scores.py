"""The labeller of a method in which each answer adds a log score to each class."""

from dataclasses import dataclass

import numpy as np

from crowdbench.core.crowd import Array, Crowd
from crowdbench.kit.arrays import softmax
from crowdbench.kit.sparse_answers import Responses


@dataclass(frozen=True, eq=False)
class AnswerScores:
    """An `Aggregation.labeller`. Make one `of_weights`; `AnswerScores(**arrays)` restores it."""

    classes: Array
    """Each class's score before any answer."""
    responses: Array
    """`worker * n_classes + label`, sorted, for the answers that have a row in `scores`."""
    scores: Array
    right: Array
    wrong: Array
    """A row for each worker: the score of any other answer, if it is or is not the class."""

    @classmethod
    def of_weights(cls, classes: Array, weights: Array, unknown: float) -> "AnswerScores":
        """Each worker adds their weight to the class that they chose; a new one adds `unknown`."""
        right = np.append(weights, unknown)[:, None]
        return cls(classes, np.zeros(0, int), np.zeros((0, len(classes))), right, 0 * right)

    def __call__(self, crowd: Crowd) -> Array:
        given, k = Responses(crowd), len(self.classes)
        worker = np.minimum(given.worker, len(self.right) - 1)
        table = np.where(given.is_right, self.right[worker], self.wrong[worker])
        keys = worker * k + given.label
        listed = np.isin(keys, self.responses)
        table[listed] = self.scores[np.searchsorted(self.responses, keys[listed])]
        return softmax(given.matrix @ table + self.classes)

    def to_arrays(self) -> dict[str, Array]:
        return dict(vars(self))
