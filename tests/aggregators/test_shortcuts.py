"""What spares work gives the result of the plain computation."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import digamma, softmax

import crowdbench as cb
from crowdbench import kit
from crowdbench.kit import sparse_answers
from support import aggregate


def confused_crowd(classes, items, workers=4):
    """Mistakes go to a neighbouring class, so answers repeat and most cells stay empty."""
    rng = np.random.default_rng(classes)
    truth = rng.integers(classes, size=(items, 1))
    labels = (truth + rng.choice([0, 1, 2], (items, workers), p=[0.75, 0.2, 0.05])) % classes
    item, worker = np.indices(labels.shape).reshape(2, -1)
    kept = (worker < 2) | (rng.random(len(item)) < 0.8)
    return cb.Crowd(item[kept], worker[kept], labels.ravel()[kept], items, workers, classes)


def textbook_round(crowd, belief, diagonal, elsewhere, class_prior, log):
    k = crowd.n_classes
    counts = np.tile(np.where(np.eye(k), diagonal, elsewhere), (crowd.n_workers, 1, 1))
    np.add.at(counts, (crowd.worker, slice(None), crowd.label), belief[crowd.item])
    table = log(counts) - log(counts.sum(axis=2, keepdims=True))
    scores = np.tile(log(belief.sum(axis=0) + class_prior), (crowd.n_items, 1))
    np.add.at(scores, crowd.item, table[crowd.worker, :, crowd.label])
    return softmax(scores, axis=1)


@pytest.mark.parametrize("classes", [3, 70])
@pytest.mark.parametrize(
    ("name", "priors"),
    [("dawid-skene", (0.01, 0.01, 0.01, np.log)), ("ibcc", (4.0, 1.0, 1.0, digamma))],
)
def test_confusion_models_stop_where_textbook_em_does(name, priors, classes):
    crowd = confused_crowd(classes, 1400)
    result = aggregate(f"{name}:iterations=2000", crowd)
    assert result.converged
    found = result.probabilities
    assert np.abs(textbook_round(crowd, found, *priors) - found).max() < 2e-3

    plain = kit.em(lambda b: textbook_round(crowd, b, *priors), crowd.vote_shares(), 2000).state
    assert (plain.argmax(axis=1) == found.argmax(axis=1)).mean() > 0.99


@pytest.mark.parametrize("iterations", [1, 2, 3])
def test_many_classes_keep_to_the_limit_of_rounds(iterations):
    crowd = confused_crowd(70, 700)
    result, plain = aggregate(f"ibcc:iterations={iterations}", crowd), crowd.vote_shares()
    for _ in range(iterations):
        plain = textbook_round(crowd, plain, 4.0, 1.0, 1.0, digamma)
    assert result.converged is False
    assert np.abs(result.probabilities - plain).mean() < 1e-4


@pytest.mark.parametrize("name", ["dawid-skene", "ibcc", "ebcc", "glad", "mace", "fusion"])
def test_merging_items_with_the_same_answers_changes_nothing(name, monkeypatch):
    crowd = confused_crowd(3, 600)
    assert kit.Responses(crowd).merged[0].crowd.n_items < 200
    merged = aggregate(name, crowd)
    monkeypatch.setattr(sparse_answers, "_WORTH_MERGING", 0)
    assert kit.Responses(crowd).merged[0].crowd.n_items == 600
    plain = aggregate(name, crowd)
    np.testing.assert_allclose(merged.probabilities, plain.probabilities, atol=1e-4)
    np.testing.assert_allclose(merged.worker_weights, plain.worker_weights, atol=1e-4)


def test_prior_counts_may_be_whole_numbers():
    crowd = confused_crowd(3, 50)
    whole, real = (kit.Confusions(kind(2), kind(1), kind(1)) for kind in (int, float))
    confusions = [model.aggregate(crowd, 10, 1e-3).details["confusion"] for model in (whole, real)]
    np.testing.assert_array_equal(*confusions)


def test_fusion_does_not_depend_on_the_processors_rounding(tmp_path):
    """One-hot columns give equally good splits, and the last bit must not choose among them."""
    script = (
        "import sys, numpy as np; from support import aggregate, task; "
        "np.save(sys.argv[1], aggregate('fusion', task('vote').crowds[0]).probabilities)"
    )
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    for name, kernels in {"own": {}, "old": {"OPENBLAS_CORETYPE": "Nehalem"}}.items():
        command = [sys.executable, "-c", script, tmp_path / name]
        subprocess.run(command, env=os.environ | paths | kernels, check=True)
    own, old = (np.load(tmp_path / f"{name}.npy") for name in ("own", "old"))
    if np.array_equal(own, old):
        pytest.skip("this linear algebra has no other kernels")
    np.testing.assert_allclose(own, old, atol=1e-8)
