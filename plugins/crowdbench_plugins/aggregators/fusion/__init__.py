"""Fusion: what the workers said about an item, combined with what its features say."""

from dataclasses import dataclass

import numpy as np

import crowdbench as cb
from crowdbench_plugins.aggregators.fusion.workers import Workers, on_grid
from crowdbench_plugins.ensembles import draw_seed
from crowdbench_plugins.numerics import Array, largest_change, softmax


@dataclass(frozen=True)
class Fusion(cb.Aggregator):
    """Worker models and cross-fitted learners on the features, combined and calibrated."""

    name = "fusion"
    features: bool = True

    @property
    def uses(self) -> tuple[str, ...]:
        return ("features", "known") if self.features else ("known",)

    def aggregate(self, crowd: cb.Crowd, rng: np.random.Generator) -> cb.Aggregation:
        belief = crowd.vote_shares()
        if crowd.n_classes == 1:
            return cb.Aggregation(belief, np.ones(crowd.n_workers))
        workers = Workers(crowd)
        prior = on_grid(np.log(belief.sum(axis=0) + 1))
        predictor = None
        if self.features and crowd.features is not None and crowd.n_items >= 20:
            from sklearn.ensemble import ExtraTreesRegressor

            forest = ExtraTreesRegressor(
                40,
                min_samples_leaf=3,
                max_features=0.3,
                bootstrap=True,
                oob_score=True,
                random_state=draw_seed(rng),
            )
            prior = np.log(forest.fit(crowd.features, belief).oob_prediction_ + 0.01)
            predictor = forest.predict
        for _ in range(30):
            scores = workers.evidence(workers.by_skill(workers.counts(belief))) + prior
            previous, belief = belief, _posterior(crowd, scores)
            if largest_change(previous, belief) < 1e-3:
                break
        scores = workers.evidence(workers.by_confusion(workers.counts(belief))) + prior
        result = workers.responses.aggregation(_posterior(crowd, scores / 2), 1.0, 0.25)
        return cb.Aggregation(
            result.probabilities, result.worker_weights, predictor, details=result.details
        )


def _posterior(crowd: cb.Crowd, scores: Array) -> Array:
    belief = softmax(scores)[0]
    if crowd.known is not None:
        items = np.flatnonzero(crowd.known >= 0)
        belief[items] = 0
        belief[items, crowd.known[items]] = 1
    return belief
