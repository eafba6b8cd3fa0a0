from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crowdbench as cb
from crowdbench.benchmark import plan
from crowdbench.testing import crowds
from support import ROOT, create, require_data, write_plugin

SMALL = {"datasets": ["vote"], "repeats": 1, "jobs": 1, "quiet": True}
CROWD = replace(crowds.ordinary(3), known=None)
TRUTH = np.where(np.arange(90) % 3 > 0, np.arange(90) % 2, -1)


@given(answers=st.integers(1, 6), items=st.integers(1, 80), seed=st.integers(0, 99))
def test_thinned_keeps_at_most_so_many_of_the_real_answers(answers, items, seed):
    protocol = create("protocol", f"thinned:answers={answers},items={items}")
    (fold,) = protocol.folds(CROWD, TRUTH, np.random.default_rng(seed))
    assert fold.scored.sum() == min(items, 60) and (TRUTH[fold.scored] >= 0).all()
    sizes = [crowd.vote_counts().sum(axis=1) for crowd in (fold.crowd, CROWD)]
    np.testing.assert_array_equal(sizes[0], np.minimum(sizes[1], answers) * fold.scored)
    assert (fold.crowd.indicator > CROWD.indicator).nnz == 0


def test_thinned_favours_no_worker():
    item, worker = np.indices((4000, 4)).reshape(2, -1)
    crowd, rng = cb.Crowd(item, worker, worker % 2, 4000, 4, 2), np.random.default_rng(0)
    (fold,) = create("protocol", "thinned:answers=1").folds(crowd, np.zeros(4000, int), rng)
    np.testing.assert_allclose(np.bincount(fold.crowd.worker), 1000, atol=90)


class Echo(cb.Aggregator):
    """Right on the items that it is told, and undecided on the rest."""

    uses = ("known",)

    def aggregate(self, crowd, rng):
        assert (crowd.known >= 0).sum() == 20 and crowd.known_is_random
        return cb.Aggregation(np.array([[1, 0], [0, 1], [0.5, 0.5]])[crowd.known])


@dataclass(frozen=True)
class Count(cb.Metric):
    name = "count"
    scale: int = 1

    def score(self, predictions):
        return self.scale * len(predictions.truth)


def test_every_method_is_scored_on_the_same_items():
    methods = ["majority-vote", "gold-majority-vote"]
    protocols = ["annotated", "gold:n=20", "thinned:answers=2,items=50", "unseen"]
    results = cb.evaluate(aggregators=methods, protocol=protocols, metric=Count, **SMALL)
    counts = results.runs.groupby("protocol")["count"].agg(set)
    assert counts[protocols].tolist() == [{435}, {415}, {50}, {435}]
    assert results.leaderboard.groupby("protocol").size().tolist() == [2] * 4


def test_gold_is_a_random_sample_that_is_not_scored_and_too_little_is_unsupported():
    runs = cb.evaluate(aggregators=[Echo], protocol=["gold:n=20", "gold:n=435"], **SMALL).runs
    assert runs["status"].tolist() == ["ok", "unsupported"] and runs["accuracy"][0] == 0.5
    assert runs["sees"][0] == "answers+gold" and "more than 435" in runs["message"][1]


def test_one_answer_an_item_scores_as_one_worker_on_every_label():
    crowd = {"datasets": ["multilabel"], "simulators": ["uniform:low=0.7,high=0.7"]}
    results = cb.evaluate(aggregators=["wawa"], protocol="thinned:answers=1", **SMALL | crowd)
    assert results.runs["accuracy"][0] == pytest.approx(0.7, abs=0.035)


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (lambda crowd: [cb.Fold(crowd)] * 2, "an item twice"),
        (lambda crowd: [], "no item"),
        (lambda crowd: [cb.Fold(crowd, scored=np.arange(3))], "True or False"),
        (lambda crowd: [cb.Fold(CROWD)], "changes the items"),
    ],
)
def test_an_unfair_protocol_is_refused(folds, message):
    class Unfair(cb.Protocol):
        def folds(self, crowd, truth, rng):
            return folds(crowd)

    results = cb.evaluate(aggregators=["wawa"], protocol=Unfair, **SMALL)
    assert not results.ok and results.runs.empty and message in results.notes[0]


def test_a_suite_withholds_features_and_lists_protocols(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'datasets = ["iris"]\nfeatures = false\nprotocols = ["annotated", "gold:n=50"]\n'
        'simulators = ["difficulty"]\naggregators = ["tao", "wawa"]'
    )
    runs = cb.evaluate(tmp_path / "mine.toml", jobs=1, quiet=True).runs
    assert runs["status"].tolist() == ["unsupported", "ok"] * 2
    assert set(runs["kind"]) == {"simulated"} and set(runs["planned"]) == {1}
    part = cb.evaluate(tmp_path / "mine.toml", protocol="gold", aggregators=["tao"], quiet=True)
    assert part.runs[["suite", "protocol"]].to_numpy().tolist() == [["mine", "gold:n=50"]]


METRICS = """
import crowdbench as cb

class Errors(cb.Metric):
    name = "errors"
    higher_is_better = False
    def score(self, predictions): return 1 - predictions.credit.mean()

@cb.hookimpl
def crowdbench_metrics(): return [Errors]
"""


def test_a_new_metric_needs_no_rerun(tmp_path):
    (tmp_path / "metrics.py").write_text(METRICS)
    log, new = tmp_path / "log", [tmp_path / "metrics.py"]
    plugin = write_plugin(tmp_path / "mine.py", mine=f"open({str(log)!r}, 'a').write('x')")
    options = {
        "aggregators": ["mine", "one-coin"],
        "protocol": "gold:n=9",
        "out": tmp_path,
        **SMALL,
    }
    cb.evaluate(plugins=[plugin], **options)
    ranked = cb.leaderboard(tmp_path, metric="errors", plugins=new)
    for results in (ranked, cb.evaluate(plugins=[plugin, *new], metric="errors", **options)):
        np.testing.assert_allclose(results.runs["errors"], 1 - results.runs["accuracy"], atol=2e-6)
        assert results.leaderboard["mean"].is_monotonic_increasing
    assert log.read_text() == "x" and "errors" in pd.read_csv(tmp_path / "results.csv")


def test_a_dataset_that_is_gone_is_asked_for_once(tmp_path, monkeypatch):
    def load(dataset):
        asked.append(dataset.name)
        raise OSError("no network")

    asked = []
    cb.evaluate(aggregators=["wawa", "one-coin"], out=tmp_path, **SMALL)
    monkeypatch.setattr(plan, "load", load)
    results = cb.leaderboard(tmp_path, metric=Count, quiet=True)
    assert asked == ["vote"] and "keep their stored scores" in results.notes[0]


@pytest.mark.parametrize("body", [lambda p: 1 / 0, lambda p: np.inf, lambda p: p.truth.fill(0)])
def test_a_broken_metric_spoils_no_other(body):
    class Broken(cb.Metric):
        def score(self, predictions):
            return body(predictions)

    results = cb.evaluate(aggregators=["majority-vote"], metric=Broken, **SMALL)
    assert not results.ok and "The metric Broken failed" in results.notes[0]
    assert results.runs["Broken"].isna().all() and results.runs["accuracy"].notna().all()


def test_two_specs_of_one_configuration_are_one_method():
    specs = ["one-coin:smoothing=0.50", "one-coin", "one-coin:smoothing=2"]
    results = cb.evaluate(aggregators=specs, reference=specs[0], **SMALL)
    assert set(results.runs["aggregator"]) == set(specs[1:])
    assert set(results.leaderboard["reference"]) == {"one-coin"}


def test_a_run_that_does_not_converge_says_so():
    results = cb.evaluate(aggregators=["one-coin:iterations=1", "one-coin"], **SMALL)
    assert results.runs["message"].str.contains("converged").tolist() == [False, True]
    assert any("converging: one-coin:iterations=1 1." in note for note in results.notes)


@pytest.mark.parametrize("flag", ["--workers=3", "--simulator=uniform"])
def test_a_real_crowd_cannot_be_simulated(flag, crowdbench):
    hooks = ROOT / "tests/release/kept/hooks.py"
    done = crowdbench("evaluate", "-danswered", "--plugin", hooks, flag)
    assert done.code == 2 and "thinned" in done.err


def test_a_real_crowd_finds_its_published_suite():
    require_data()
    results = cb.evaluate(datasets=["dog"], aggregators=["wawa"], against="published", quiet=True)
    assert set(results.runs["suite"]) == {"real"} and "ebcc" in set(results.runs["aggregator"])


@pytest.mark.parametrize("name", ["wine", "multilabel"])
def test_get_dataset_gives_what_aggregate_and_evaluate_take(name):
    answers, truth, features = cb.get_dataset(name, workers=3)
    assert len(cb.aggregate(answers, "wawa", features=features, gold=truth).labels) == len(truth)
    options = {"aggregators": ["wawa"], "jobs": 1, "quiet": True}
    own = cb.evaluate(answers=answers, gold=truth, **options)
    listed = cb.evaluate(datasets=[name], workers=3, repeats=1, **options)
    assert own.runs["accuracy"][0] == listed.runs["accuracy"][0]


def test_get_dataset_of_a_real_crowd():
    require_data()
    web = cb.get_dataset("web")
    assert (len(web.answers), len(web.truth), web.features) == (15_567, 2_653, None)
    assert cb.aggregate(web.answers, "median").labels["label"].notna().all()
    with pytest.raises(cb.InputError, match="real crowd"):
        cb.get_dataset("web", workers=3)
