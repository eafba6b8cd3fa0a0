"""The layouts and traps that the samples do not show."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import crowdbench as cb
from crowdbench.inputs.loading import load
from crowdbench.inputs.options import Reading


@pytest.fixture
def read(tmp_path):
    """The answers in some text, as "item worker label"."""

    def answers(content, name="file", **reading):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        data = load(tmp_path / name, reading=Reading(**reading))
        (crowd,) = data.crowds
        triples = zip(crowd.item, crowd.worker, crowd.label, strict=True)
        return [f"{data.items[i]} {data.workers[w]} {data.classes[k]}" for i, w, k in triples]

    return answers


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "header", ["item,worker,label", "QUESTION,Annotator,Answer", "task_id,rater id,rating"]
)
def test_a_long_tables_usual_names(read, header):
    assert read(f"{header}\nx,u,a\nx,v,b\n") == ["x u a", "x v b"]


def test_flags_name_other_columns(read):
    flags = {"item_column": "pic", "worker_column": "who", "label_column": "said"}
    assert read("said,pic,who\na,x,u\nb,x,v\n", **flags) == ["x u a", "x v b"]


def test_a_long_table_with_several_questions(read):
    table = "item,question,worker,label\nx,size,u,big\nx,kind,u,cat\ny,size,u,small\n"
    assert read(table, question="size") == ["x u big", "y u small"]
    with pytest.raises(cb.InputError, match="'kind', 'size'"):
        read(table)


def test_a_wide_sheet_leaves_out_notes_and_gold(read):
    sheet = "id,r1,r2,gold,comment\nx,a,b,b,hard\ny,a,-,a,\n"
    assert read(sheet) == ["x r1 a", "x r2 b", "y r1 a"]


def test_a_wide_sheets_marks_can_be_classes(read):
    sheet = "item,r1,r2\nx,+,-\ny,-,N/A\n"
    assert read(sheet, missing=["N/A"]) == ["x r1 +", "x r2 -", "y r1 -"]


def test_a_wide_sheet_with_a_row_for_each_rater(read):
    sheet = "rater,x,y\nu,a,b\nv,a,\n"
    assert read(sheet, input_format="wide:rows=workers") == ["x u a", "x v a", "y u b"]


@pytest.mark.parametrize("option", ["wide:raters", "counts:columns", "qualtrics:items"])
def test_an_option_names_columns_in_any_case(read, option):
    sheet = "id,One,Two,Other\nx,1,0,1\ny,0,1,1\n"
    assert read(sheet, input_format=f"{option}=one+TWO") == read(
        sheet, input_format=f"{option}=One+Two"
    )
    with pytest.raises(cb.InputError, match="no column 'three'"):
        read(sheet, input_format=f"{option}=one+three")


def test_minus_one_abstains_only_for_snorkel(read):
    assert read("0,-1,1\n1,1,-1\n-1,0,0\n") == [
        "0 0 0",
        "0 2 1",
        "1 0 1",
        "1 1 1",
        "2 1 0",
        "2 2 0",
    ]
    assert read("item,worker,label\nx,u,-1\nx,v,0\n") == ["x u -1", "x v 0"]
    assert read("1,-1\n-1,-1\n") == ["0 0 1", "0 1 -1", "1 0 -1", "1 1 -1"]


def test_a_snorkel_array():
    labels = cb.aggregate(np.array([[0, -1, 0], [1, 1, -1], [-1, -1, -1]]), "majority-vote").labels
    assert labels["label"].tolist() == [0, 1, pd.NA]


def test_a_dictionary_of_columns_is_a_table():
    answers = {"item": [1, 1, 2], "worker": np.array([7, 8, 7]), "label": ("a", "a", "b")}
    labels = cb.aggregate(answers, "majority-vote", gold={2: "a"}).labels
    assert labels[["item", "label", "n_answers"]].to_numpy().tolist() == [[1, "a", 2], [2, "a", 1]]


def test_an_item_may_be_named_like_a_column():
    answers = pd.DataFrame({"item": ["dog", "task"], "worker": [7, 7], "label": [["x"], ["y"]]})
    gold = {"dog": ["y"], "task": ["x"]}
    labels = cb.aggregate(answers, "majority-vote", gold=gold, multi_label=True).labels
    assert labels["label"].tolist() == [["y"], ["x"]]


@pytest.mark.parametrize("kind", [list, iter, np.array, pd.Index, pd.Series])
def test_marks_and_classes_come_in_any_collection(kind):
    answers = pd.DataFrame({"item": [1, 1, 2], "worker": [7, 8, 7], "label": [0, -1, 1]})
    for missing in (-1, kind([-1, -9])):
        result = cb.aggregate(answers, "majority-vote", missing=missing, classes=kind([2, 1, 0]))
        assert result.labels.filter(like="p_").to_numpy().tolist() == [[0, 0, 1], [0, 1, 0]]


JUDGES = {
    "a text that repeats": lambda said: [
        {"id": k, "text": "the prompt", "label": label} for k, label in said.items()
    ],
    "labels by id": lambda said: said,
    "records by id": lambda said: {k: {"label": label, "why": k} for k, label in said.items()},
}


@pytest.mark.parametrize("shape", JUDGES)
def test_a_file_for_each_judge(shape, tmp_path):
    for judge, labels in {"u": "aab", "v": "abb", "w": "bab"}.items():
        said = dict(zip("xyz", labels, strict=True))
        (tmp_path / f"{judge}.json").write_text(json.dumps(JUDGES[shape](said)))
    result = cb.aggregate(sorted(tmp_path.glob("*.json")), "majority-vote")
    assert result.labels.set_index("item")["label"].to_dict() == {"x": "a", "y": "a", "z": "b"}
    assert sorted(result.workers["worker"]) == ["u", "v", "w"]


def test_mace(read):
    assert read("a,,b\n,a,a\nb,b,\n") == ["0 0 a", "0 2 b", "1 1 a", "1 2 a", "2 0 b", "2 1 b"]


def test_peerannot(read):
    assert read({"0": {"7": 1, "8": 0}, "1": {"7": 2}}) == ["0 7 1", "0 8 0", "1 7 2"]
    with pytest.raises(cb.InputError, match="no JSON of the form"):
        read("item,worker,label\nx,u,a\n", input_format="peerannot")


def test_ceka_has_the_worker_first(read):
    assert read("1\t10\t0\n2\t10\t1\n1\t11\t1\n", "leaves.response.txt") == [
        "10 1 0",
        "10 2 1",
        "11 1 1",
    ]


def test_mturk_pairs_a_hits_items_by_number(read):
    places = sorted(range(1, 12), key=str)
    header = [f"Input.image{k}" for k in range(1, 12)] + [f"Answer.kind{k}" for k in places]
    cells = [f"i{k:02}" for k in range(1, 12)] + ["ab"[k > 9] for k in places]
    batch = as_csv(
        ["HITId", "WorkerId", "AssignmentStatus", *header], ["h", "u", "Submitted", *cells]
    )
    assert read(batch) == [f"i{k:02} u {'ab'[k > 9]}" for k in range(1, 12)]


@pytest.mark.parametrize(
    "form", [lambda c: {"kind": {"label": c}}, lambda c: {"kind": {k: k == c for k in "ab"}}]
)
def test_mturk_task_answers_hold_json(read, form):
    header = ["HITId", "WorkerId", "Input.image", "Answer.taskAnswers"]
    rows = [["h", worker, "x", json.dumps([form(c)])] for worker, c in ("ua", "vb")]
    assert read(as_csv(header, *rows)) == ["x u a", "x v b"]


def test_label_studio_ground_truth_is_gold_and_no_vote(tmp_path):
    def done(user, choice, **more):
        result = {"from_name": "kind", "value": {"choices": [choice]}}
        return {"completed_by": {"id": user}, "result": [result], **more}

    task = {"id": 1, "data": {}, "annotations": [done(1, "a"), done(2, "b", ground_truth=True)]}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    row = cb.aggregate(tmp_path / "tasks.json").labels.iloc[0]
    assert (row["label"], row["n_answers"], row["is_gold"]) == ("b", 1, True)


def test_label_studio_several_choices_are_multi_label(tmp_path):
    common = {"id": 1, "annotation_id": 1, "lead_time": 2}
    tags = [{"choices": ["a", "b"]}, {"choices": ["a", "b"]}, "a"]
    records = [{**common, "annotator": k, "tags": cell} for k, cell in enumerate(tags)]
    (tmp_path / "min.json").write_text(json.dumps(records))
    assert cb.aggregate(tmp_path / "min.json", "majority-vote").labels["label"][0] == ["a", "b"]


def test_prodigys_binary_view_counts_a_rejection(read):
    tasks = [
        {"_input_hash": 5, "_session_id": worker, "label": "CAT", "answer": answer}
        for worker, answer in (("u", "accept"), ("v", "reject"), ("w", "ignore"))
    ]
    assert read("\n".join(map(json.dumps, tasks))) == ["5 u accept", "5 v reject"]


PLUGIN = """
import crowdbench as cb

class Tally(cb.Format):
    name = "tally"
    def detect(self, source):
        return isinstance(source.json, dict) and "tally" in source.json
    def read(self, source):
        return cb.Answers(*zip(*(line.split() for line in source.json["tally"])))

class Broken(Tally):
    name = "broken"
    def detect(self, source):
        raise KeyError("oops")

@cb.hookimpl
def crowdbench_formats():
    return [Broken, Tally]
"""


def test_a_plugin_reads_a_new_format_beside_a_broken_one(tmp_path):
    (tmp_path / "tally.py").write_text(PLUGIN)
    (tmp_path / "votes").write_text('{"tally": ["x u a", "y u b"]}')
    result = cb.aggregate(tmp_path / "votes", plugins=[tmp_path / "tally.py"])
    assert result.labels["label"].tolist() == ["a", "b"]
    assert any("broken" in note and "oops" in note for note in result.notes)


def test_finding_the_formats_does_not_import_pandas():
    code = "import sys, crowdbench_plugins.formats; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
