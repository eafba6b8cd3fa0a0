"""What its features say of an item's class: a learned mix of held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdbench_plugins.aggregators.fusion.learners import LEARNERS, Predict
from crowdbench_plugins.numerics import Array, softmax

MAX_ROWS = 20_000
"""The learners train on at most this many items, and predict this many at a time."""
RIDGE = 0.05


class Panel:
    """The learners, set up on a sample of the items that have an answer or a known label."""

    def __init__(
        self, features: Array, labelled: Array, names: Sequence[str], rng: np.random.Generator
    ) -> None:
        self.features = features
        self.rows = np.sort(rng.permutation(labelled)[:MAX_ROWS])
        self.learners = [LEARNERS[name](features[self.rows], rng) for name in names]

    def fit(self, belief: Array) -> tuple[Array, list[Predict]]:
        """Learners x items x classes, none made from that item's own belief; and the models."""
        held_out, models = zip(*(one.fit(belief[self.rows]) for one in self.learners), strict=True)
        rest = np.ones(len(belief), dtype=bool)
        rest[self.rows] = False
        opinions = np.empty((len(models), *belief.shape))
        opinions[:, self.rows] = held_out
        if rest.any():
            opinions[:, rest] = opinions_of(models, self.features[rest])
        return opinions, list(models)


def opinions_of(models: Sequence[Predict], features: Array) -> Array:
    blocks = np.split(
        np.ascontiguousarray(features, np.float32), range(MAX_ROWS, len(features), MAX_ROWS)
    )
    return np.stack([np.concatenate([model(block) for block in blocks]) for model in models])


@dataclass(frozen=True)
class Mix:
    """The prior is softmax(offsets + the weighted sum of the learners' opinions)."""

    weights: Array
    offsets: Array

    def log_prior(self, opinions: Array) -> Array:
        scores = np.tensordot(self.weights, opinions, 1) + self.offsets
        return scores - softmax(scores.copy())[1][:, None]


def fit_mix(opinions: Array, evidence: Array, start: Mix | None) -> tuple[Mix, float]:
    """The mix under which the answers are likeliest, and its penalised log likelihood.

    No weight is negative: a held-out prediction leans slightly away from the item's own answers.
    """
    from scipy.optimize import minimize

    learners, items, classes = opinions.shape
    mean = opinions.mean(axis=1, keepdims=True)
    flat = (opinions - mean).reshape(learners, items * classes)
    ones = np.ones(items)

    def loss(theta: Array) -> tuple[float, Array]:
        weights, offsets = theta[:learners], theta[learners:]
        scores = (weights @ flat).reshape(items, classes) + offsets
        posterior, joint = softmax(scores + evidence)
        prior, total = softmax(scores)
        prior -= posterior
        value = (total - joint).sum() + (penalty * theta**2).sum() / 2
        return value, np.concatenate([flat @ prior.ravel(), ones @ prior]) + penalty * theta

    penalty = np.r_[np.full(learners, RIDGE), np.full(classes, 0.2)]
    theta = np.r_[np.ones(learners), np.zeros(classes)]
    if start is not None:
        theta = np.r_[start.weights, start.offsets + start.weights @ mean[:, 0]]
    bounds = [(0, None)] * learners + [(None, None)] * classes
    best = minimize(
        loss,
        theta,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": 20, "ftol": 1e-6},
    )
    weights = best.x[:learners]
    return Mix(weights, best.x[learners:] - weights @ mean[:, 0]), -float(best.fun)
