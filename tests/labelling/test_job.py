"""Gold, features, and the files that `aggregate` writes."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import crowdbench as cb

EXAMPLES = Path(__file__).parents[2] / "examples"
VOTES = pd.DataFrame({"item": list("xxyy"), "worker": list("uvuv"), "label": list("aabb")})


def test_gold_overrides_the_workers():
    labels = cb.aggregate(VOTES, "majority-vote", gold={"x": "b"}).labels
    assert labels[["label", "confidence", "is_gold", "p_a"]].to_numpy().tolist() == [
        ["b", 1, True, 0],
        ["b", 1, False, 0],
    ]


def test_gold_for_a_matrix_is_an_array_and_numbers_stay_numbers():
    matrix = np.array([[0, 0, -1], [1, 1, 0], [0, 0, 1]])
    labels = cb.aggregate(matrix, gold=np.array(["1", "1", "2"])).labels
    assert labels["label"].tolist() == [1, 1, 2]


def test_multi_label_gold():
    labels = cb.aggregate(VOTES, "majority-vote", gold={"x": "a|b"}, multi_label=True).labels
    assert labels["label"].tolist() == [["a", "b"], ["b"]]


@pytest.mark.parametrize(("uses", "known"), [(("known",), [1, -1]), ((), None)])
def test_gold_reaches_only_a_method_that_asks(uses, known):
    seen = []

    @dataclass(frozen=True)
    class Spy(cb.Aggregator):
        name = "spy"

        def aggregate(self, crowd, rng):
            seen.append(None if crowd.known is None else crowd.known.tolist())
            return cb.Aggregation(crowd.vote_shares())

    Spy.uses = uses
    cb.aggregate(VOTES, Spy, gold={"x": "b"})
    assert seen == [known]


@pytest.mark.parametrize("method", [None, "majority-vote", "crowd-certain:members=2,folds=2"])
def test_items_with_features_and_no_answers_get_labels(method):
    size = np.r_[np.linspace(0, 1, 20), np.linspace(2, 3, 20)]
    answered = [i for i in range(40) if i not in (5, 35)]
    answers = pd.DataFrame(
        [(i, w, "sl"[i // 20]) for i in answered for w in "uvw"], columns=[*VOTES]
    )
    labels = cb.aggregate(answers, method, features=size[:, None]).labels
    assert labels.loc[[5, 35], ["label", "n_answers"]].to_numpy().tolist() == [["s", 0], ["l", 0]]


def test_an_item_with_neither_answers_nor_features_gets_no_label():
    answers = pd.concat([VOTES, pd.DataFrame({"item": ["z"], "worker": "u", "label": ""})])
    features = pd.DataFrame({"item": ["x", "y"], "size": [1, 2]})
    labels = cb.aggregate(answers, "majority-vote", features=features).labels
    assert labels["label"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-a", "crowd-certain"], "Pass --features"),
        (["-a", "kos"], "two classes"),
        (["-a", "majority"], "majority-vote"),
        (["-a", "mace", "--save-model", "m"], "needs --features"),
        (["-o", "."], "is a folder"),
        (["-o", "r/workers.csv", "--report", "r"], "another output"),
    ],
)
def test_bad_usage_writes_nothing(crowdbench, arguments, message):
    done = crowdbench("aggregate", EXAMPLES / "answers.csv", *arguments)
    assert (done.code, done.out, os.listdir()) == (2, "", [])
    assert message in done.err


def test_a_report_that_is_refused_does_not_cost_the_labels(crowdbench, monkeypatch):
    def too_large(*given):
        raise cb.Unsupported("it is too large")

    monkeypatch.setattr("crowdbench.labelling.report.workers.ConfusionModel", too_large)
    VOTES.to_csv("a.csv", index=False)
    done = crowdbench("aggregate", "a.csv", "-amajority-vote", "-o", "l.csv", "--report", "r")
    assert done.code == 2 and "Cannot judge the workers" in done.err
    assert pd.read_csv("l.csv")["label"].tolist() == ["a", "b"]


def test_a_misspelt_argument_gets_the_nearest():
    with pytest.raises(cb.InputError, match="multi_label"):
        cb.aggregate(VOTES, multilabel=True)


@pytest.mark.parametrize(
    "arguments",
    [["-o", "./workers.csv"], ["-o", "link.csv"], ["--report", "."], ["-o", "gold.csv"]],
)
def test_an_input_is_never_overwritten(crowdbench, arguments):
    VOTES.to_csv("workers.csv")
    Path("gold.csv").write_text("item,gold\nx,a\n")
    os.link("workers.csv", "link.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = crowdbench("aggregate", "workers.csv", "--gold", "gold.csv", *arguments)
    assert done.code == 2
    assert "will not be overwritten" in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


RISKY = pd.DataFrame(
    {"item": ["=1+1", "@x", 'a "b",\nc'], "worker": "u", "label": ["-1", "+", "-2+A1"]}
)


def test_a_formula_stays_text_in_csv_and_a_number_stays_a_number(crowdbench):
    RISKY.to_csv("votes.csv", index=False)
    done = crowdbench("aggregate", "votes.csv", "-a", "majority-vote")
    table = pd.read_csv(io.StringIO(done.out), dtype=str)
    assert table["item"].tolist() == ["'=1+1", "'@x", 'a "b",\nc']
    assert table["label"].tolist() == ["-1", "+", "'-2+A1"]


def test_a_formula_stays_text_in_xlsx(crowdbench):
    RISKY.to_csv("votes.csv", index=False)
    crowdbench("aggregate", "votes.csv", "-a", "majority-vote", "-o", "labels.xlsx")
    cell = openpyxl.load_workbook("labels.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


READERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "json": pd.read_json,
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "parquet": pd.read_parquet,
    "xlsx": pd.read_excel,
}


@pytest.mark.parametrize("suffix", READERS)
def test_each_container_holds_the_same_labels(crowdbench, suffix):
    crowdbench("aggregate", EXAMPLES / "answers.csv", "-a", "dawid-skene", "-o", f"out.{suffix}")
    expected = cb.aggregate(EXAMPLES / "answers.csv", "dawid-skene").labels
    found = READERS[suffix](f"out.{suffix}")
    assert list(found)[:3] == ["item", "label", "confidence"]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6)


def test_what_was_read_is_told_before_the_fit(crowdbench):
    done = crowdbench("aggregate", EXAMPLES / "answers.csv", "-a", "kos")
    assert done.err.startswith("Read") and "kos cannot aggregate" in done.err.splitlines()[-1]


def test_the_command_is_the_function(crowdbench):
    done = crowdbench("aggregate", EXAMPLES / "answers.csv", "-a", "ibcc")
    assert done.err.splitlines() == cb.aggregate(EXAMPLES / "answers.csv", "ibcc").notes
