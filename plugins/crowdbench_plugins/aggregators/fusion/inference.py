"""The steps of fusion, in order. docs/fusion.md gives the reasons for each."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import crowdbench as cb
from crowdbench_plugins.aggregators.fusion.calibration import discounted, held_out_correlation
from crowdbench_plugins.aggregators.fusion.prior import Panel, fit_mix, opinions_of
from crowdbench_plugins.aggregators.fusion.workers import Workers, on_grid
from crowdbench_plugins.answers import Responses, check_size, class_shares
from crowdbench_plugins.numerics import Array, softmax

ITERATIONS = 50
TOLERANCE = 2e-5


@dataclass(frozen=True)
class Design:
    confusion_share: float = 0.5
    centred: bool = True
    anchor: float = 0.5
    calibrated: bool = True
    learners: tuple[str, ...] = ("linear", "radial", "forest")
    rounds: int = 2


def fuse(crowd: cb.Crowd, rng: np.random.Generator, design: Design) -> cb.Aggregation:
    check_size(crowd.n_classes**2, "classes x classes")
    responses = Responses(crowd, crowd.n_classes)
    if crowd.n_classes == 1:
        return responses.aggregation(crowd.vote_shares(), 1.0, 0.25)
    belief = _from_answers(responses, design)
    log_prior = _log_shares(belief)
    answers = np.diff(responses.matrix.indptr)
    predictor = None
    if design.learners and crowd.features is not None and (answers > 0).sum() >= 6:
        panel = Panel(crowd.features, np.flatnonzero(answers), design.learners, rng)
        mix = None
        for _ in range(design.rounds):
            opinions, models = panel.fit(belief)
            for _ in range(6):
                evidence = _cautious_evidence(Workers(responses, belief), design)
                mix, _ = fit_mix(opinions, evidence, mix)
                log_prior = mix.log_prior(opinions)
                belief = _posterior(crowd, evidence + log_prior)
        predictor = partial(_predict, mix, models)
    workers = Workers(responses, belief)
    scores = workers.evidence(workers.by_confusion) + log_prior
    correlation = held_out_correlation(workers, log_prior) if design.calibrated else 0.0
    belief = _with_known(crowd, discounted(scores, answers, correlation**0.5))
    return replace(responses.aggregation(belief, 1.0, 0.25), predictor=predictor)


def _predict(mix: Any, models: Any, features: Array) -> Array:
    return np.exp(mix.log_prior(opinions_of(models, features)))


def _from_answers(responses: Responses, design: Design) -> Array:
    crowd = responses.crowd
    belief = _with_known(crowd, crowd.vote_shares())
    votes = class_shares(belief)
    for _ in range(ITERATIONS):
        shares = design.anchor * votes + (1 - design.anchor) * class_shares(belief)
        scores = _cautious_evidence(Workers(responses, belief), design)
        scores += on_grid(np.log(shares * len(belief) + 1))
        previous, belief = belief, _posterior(crowd, scores)
        previous -= belief
        if np.abs(previous, out=previous).mean() < TOLERANCE:
            break
    return belief


def _log_shares(belief: Array) -> Array:
    return on_grid(np.log(class_shares(belief) * len(belief) + 1))


def _cautious_evidence(workers: Workers, design: Design) -> Array:
    confusion = workers.by_centred_confusion if design.centred else workers.by_confusion
    share = design.confusion_share
    return workers.evidence(workers.by_skill ** (1 - share) * confusion**share)


def _posterior(crowd: cb.Crowd, scores: Array) -> Array:
    return _with_known(crowd, softmax(scores)[0])


def _with_known(crowd: cb.Crowd, belief: Array) -> Array:
    if crowd.known is not None:
        items = np.flatnonzero(crowd.known >= 0)
        belief[items] = 0
        belief[items, crowd.known[items]] = 1
    return belief
