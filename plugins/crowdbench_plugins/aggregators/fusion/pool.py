"""Each item's class from its answers: the mean of three experts who fail in different places."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from crowdbench import kit
from crowdbench.kit import Array
from crowdbench_plugins.aggregators.fusion import experts
from crowdbench_plugins.aggregators.fusion.design import Design

PRIOR_MARGINS = 20.0
"""Unanimous items that count as upheld, so that a small crowd's dissent is not overrated."""


@dataclass(frozen=True, eq=False)
class Pool:
    """All that was learned of the workers. An item's result depends only on its own answers."""

    keys: Array
    """Worker x classes + label, for each response that was seen, in order."""
    exposure: Array
    copying: Array
    confusion: Array
    log_shares: Array
    weights: Array
    correlation: float
    smoothing: float

    def rows(self, responses: kit.Responses) -> Array:
        """Each response's row in the tables. One that was never seen counts as a newcomer's."""
        keys = responses.worker * len(self.log_shares) + responses.label
        seen = np.isin(keys, self.keys)
        return np.where(seen, np.searchsorted(self.keys, keys), len(self.keys) + responses.label)

    def routing(self, responses: kit.Responses) -> Array:
        unknown = max(responses.crowd.n_workers - len(self.exposure), 0)
        exposure = np.pad(self.exposure, ((0, unknown), (0, 0)), constant_values=1)
        return experts.routing(responses, exposure)

    def opinions(self, responses: kit.Responses) -> Iterator[Array]:
        """Each expert's items x classes, one at a time to spare memory."""
        rows, routed = self.rows(responses), self.routing(responses)
        yield responses.crowd.vote_shares()
        yield self.tempered(
            responses, experts.copying_scores(responses, self.copying[rows], routed)
        )
        yield self.tempered(
            responses,
            experts.confusion_scores(responses, self.confusion[rows], routed, self.log_shares),
        )

    def tempered(self, responses: kit.Responses, scores: Array) -> Array:
        """Probabilities from log scores, which are overwritten. Correlated answers count less."""
        scores /= 1 + self.correlation * (experts.answers_per_item(responses) - 1)
        return kit.softmax(scores)

    def probabilities(self, responses: kit.Responses) -> Array:
        responses, row = responses.merged
        mean = np.zeros((responses.crowd.n_items, len(self.log_shares)))
        opinions = self.opinions(responses)
        for weight in self.weights:
            mean += weight * next(opinions)
        share = self.smoothing / experts.answers_per_item(responses) ** 2
        mean *= 1 - share
        mean += share / mean.shape[1]
        return mean[row]


def fit_pool(responses: kit.Responses, design: Design) -> tuple[Pool, bool]:
    """The pool, and whether both its models converged."""
    responses = responses.merged[0]
    exposure = experts.exposures(responses) ** design.routing
    routed = experts.routing(responses, exposure)
    copying, first = experts.fit_copying(responses, routed)
    confusion, log_shares, second = experts.fit_confusion(responses, routed, design.centring)
    pool = Pool(
        keys=responses.worker * responses.crowd.n_classes + responses.label,
        exposure=exposure,
        copying=copying,
        confusion=confusion,
        log_shares=log_shares,
        weights=np.array(design.experts),
        correlation=design.correlation,
        smoothing=design.smoothing,
    )
    table = confusion[: len(pool.keys)]
    labels = kit.winners(experts.confusion_scores(responses, table, routed, log_shares))
    dissent = _dissent(labels, responses.crowd.vote_shares(), responses.repeats)
    trust = np.array([1, 1, 1 / (1 + (dissent / design.tolerated_dissent) ** 2)])
    return replace(pool, weights=kit.normalized(pool.weights * trust)), first and second


def _dissent(labels: Array, votes: Array, repeats: Array) -> float:
    """The squared margins of the vote that these labels overturn, as a share of all."""
    top, second = votes.max(axis=1), max(votes.shape[1] - 2, 0)
    overturned = top - np.einsum("ik,ik->i", labels, votes)
    margins = top - np.partition(votes, second, axis=1)[:, second]
    return float(repeats @ overturned**2 / (repeats @ margins**2 + PRIOR_MARGINS))
