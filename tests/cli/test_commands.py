import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import crowdbench as cb

FIRST_COLUMNS = "dataset,simulator,workers,repeat,protocol,aggregator,status,accuracy,f1,auc,brier"


def test_evaluate_prints_the_ranking_and_writes_its_files(crowdbench, tmp_path):
    spec = "dawid-skene:smoothing=1"
    done = crowdbench("evaluate", "-dvote", "-a", spec, "--repeats=2", "--out=o", "--format=json")
    assert done.code == 0 and json.loads(done.out)["suites"][0]["rows"][0]["aggregator"] == spec
    assert (tmp_path / "o/results.csv").read_text().startswith(f"{FIRST_COLUMNS},ece,seconds")
    assert crowdbench("leaderboard", "o", "--format=json").out == done.out
    assert (tmp_path / "o/leaderboard.json").read_text() == done.out


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("evaluate -a crowd-certian", "crowd-certain"),
        ("evaluate -a crowd-certain:clasifier=svm", "classifier"),
        ("evaluate -a crowd-certain:classifier=svn", "svm"),
        ("evaluate -a crowd-certain:uncertainty=entrophy", "entropy"),
        ("evaluate -a mace:starts=many", "whole number"),
        ("evaluate -a mace:starts=0", "above 0"),
        ("evaluate -d irsi", "iris"),
        ("evaluate --simulator unifrom", "uniform"),
        ("evaluate --simulator uniform:skills=0.6+0.7 --workers 3", "2 workers"),
        ("evaluate --suite papre", "paper"),
        ("evaluate --suite absent.toml", "absent.toml"),
        ("evaluate --protocol unsen", "unseen"),
        ("evaluate --format markdwon", "markdown"),
        ("evaluate --metric acuracy", "accuracy"),
        ("evaluate --reference fussion", "fusion"),
        ("evaluate --repeat 3", "--repeats"),
        ("evaluate --repeats 0", "from 1"),
        ("evaluate --jobs 0", "above 0"),
        ("evaluate --shard 3/2", "I/N"),
        ("evaluate --loss 0,1/5", "square"),
        ("evaluate --plugin absent.py", "absent.py"),
        ("evaluate --gold gold.csv", "--answers"),
        ("evaluate --against published", "-a"),
        ("leaderboard nowhere", "no results"),
        ("simulate -o a.csv --gold a.csv", "of their own"),
        ("fetch rtee", "rte"),
        ("list agregators", "aggregators"),
        ("check majority-vot", "majority-vote"),
        ("new-plugin mace", "already provides"),
        ("new-plugin 9.x", "letters"),
    ],
)
def test_bad_usage_gets_one_hint_and_writes_nothing(arguments, hint, crowdbench, tmp_path):
    done = crowdbench(*arguments.split())
    assert (done.code, done.out) == (2, "") and hint in done.err
    assert not list(tmp_path.iterdir())


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "crowdbench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "evaluate" in done.stdout and "typer" in done.stderr and "numpy" not in done.stderr


def test_a_users_suite(crowdbench, tmp_path):
    suite = 'datasets = ["vote"]\nworkers = [3, 4]\naggregators = ["wawa"]\nloss = [[0, 1], [5, 0]]'
    (tmp_path / "mine.toml").write_text(suite)
    done = crowdbench("evaluate", "--suite=mine.toml", "--metric=risk")
    assert "Suite mine v1: 1 dataset, 2 crowds; risk" in done.out
    (tmp_path / "mine.toml").write_text(suite.replace("workers", "worker"))
    assert "Nearest: workers" in crowdbench("evaluate", "--suite=mine.toml").err


@pytest.mark.parametrize("dataset", ["vote", "multilabel"])
def test_a_written_crowd_scores_as_in_the_benchmark(dataset, crowdbench):
    crowd = ["-d", dataset, "--simulator=uniform:answers_per_item=3", "--workers=9", "--seed=4"]
    assert crowdbench("simulate", *crowd, "-oa.csv", "--gold=g.csv", "--features=x.csv").code == 0
    own = ["--answers=a.csv", "--gold=g.csv", "--features=x.csv"]
    scores = [
        pd.read_csv(io.StringIO(crowdbench("evaluate", *how, "-awawa", "--format=csv").out))["mean"]
        for how in ([*crowd, "--repeats=1"], own)
    ]
    assert scores[0][0] == pytest.approx(scores[1][0], abs=1e-5)


def test_own_crowd_says_when_the_gold_is_too_little(crowdbench):
    skills = "--simulator=uniform:skills=0.95+0.6+0.6+0.6+0.6"
    crowdbench("simulate", "-dcar", skills, "-oa.csv", "--gold=g.csv")
    answers, gold = pd.read_csv("a.csv"), pd.read_csv("g.csv")
    methods = {"aggregators": ["majority-vote", "dawid-skene"], "quiet": True}
    plenty = cb.evaluate(answers=answers, gold=gold, **methods)
    best = plenty.leaderboard.iloc[0]
    assert (best["aggregator"], best["verdict"]) == ("dawid-skene", "better")
    assert 0 < best["low"] < best["difference"] < best["high"] < best["low"] + 0.05
    assert "too little" in cb.evaluate(answers=answers, gold=gold[-12:], **methods).render()


def test_own_crowd_runs_the_methods_that_fit_it(crowdbench):
    crowdbench("simulate", "-dwine", "-oa.csv", "--gold=g.csv")
    assert "--gold" in crowdbench("evaluate", "--answers=a.csv").err
    done = crowdbench("evaluate", "--answers=a.csv", "--gold=g.csv")
    assert done.code == 0 and "178 items with gold" in done.out and "fusion" in done.out
    assert "not ranked" not in done.out
