import numpy as np
import pytest

import crowdbench as cb
from crowdbench.scoring.metrics import credit
from support import create

NAMES = ["uniform", "shared-draw", "confusion", "difficulty", "spammers", "copycats"]


def simulate(spec, workers, items=5000, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=items)
    data = cb.Data(truth, truth[:, None] + rng.normal(size=(items, 2)))
    return data, create("simulator", spec).simulate(data, workers, rng)


def right(data, crowd):
    return crowd.label == data.truth[crowd.item]


@pytest.mark.parametrize(("name", "expected"), [("uniform", 0.784), ("shared-draw", 0.700)])
def test_majority_vote_of_three(name, expected):
    drawn = (simulate(name, 3, items=100, seed=seed) for seed in range(4000))
    scores = [credit(result.crowd.vote_shares(), data.truth).mean() for data, result in drawn]
    assert np.mean(scores) == pytest.approx(expected, abs=0.006)  # Three standard errors.


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("classes", [2, 4])
def test_reported_skills_are_the_workers_accuracy(name, classes):
    data, result = simulate(name, 10, classes=classes)
    observed = right(data, result.crowd).reshape(-1, 10).mean(axis=0)
    np.testing.assert_allclose(observed, result.skills, atol=0.025)


@pytest.mark.parametrize("name", NAMES)
def test_sparse_answering_has_distinct_workers_and_a_long_tail(name):
    crowd = simulate(f"{name}:answers_per_item=3", 50)[1].crowd
    assert (np.bincount(crowd.item) == 3).all()
    assert len(np.unique(crowd.item * 50 + crowd.worker)) == len(crowd.item)
    activity = np.bincount(crowd.worker)
    assert activity.max() > 8 * np.median(activity)


def test_difficulty_puts_errors_near_the_boundary():
    data, result = simulate("difficulty:blind=0", 5)
    clear = np.abs(data.features.mean(axis=1) - 0.5)[result.crowd.item] > 1
    correct = right(data, result.crowd)
    assert correct[clear].mean() > correct[~clear].mean() + 0.1


def test_copycats_agree_beyond_their_skill():
    labels = simulate("copycats:low=0.6,high=0.6,groups=1", 6)[1].crowd.label.reshape(-1, 6)
    agreement = (labels[:, :, None] == labels[:, None]).mean(axis=0)
    assert (agreement[np.triu_indices(6, 1)] > 0.85).sum() == 6  # A leader and three followers.


def test_constant_spammers_give_one_answer():
    labels = simulate("spammers:kind=constant,share=0.4", 10)[1].crowd.label.reshape(-1, 10)
    assert (labels.std(axis=0) == 0).sum() == 4
