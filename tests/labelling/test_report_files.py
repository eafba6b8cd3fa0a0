"""The report's tables and its folder, and output in a real spreadsheet program."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crowdbench as cb
from crowdbench.labelling.report.folder import NAMES
from support import ROOT

COLUMNS = ["item", "worker", "label"]
ANSWERS = ROOT / "examples/answers.csv"
UNSTAMPED = Path(__file__).parent / "unstamped_report"


@pytest.fixture(scope="module")
def result():
    votes = {"sure": "aaa", "split": "aab", "tied": "ab", "empty": " ", "golden": "ab"}
    names = ["=u()", "v", "w"]
    rows = [(item, names[w], c) for item, cs in votes.items() for w, c in enumerate(cs)]
    return cb.aggregate(pd.DataFrame(rows, columns=COLUMNS), "majority-vote", gold={"golden": "a"})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_tables(result, tmp_path):
    result.write_report(tmp_path)
    workers, confusion, relabel = (pd.read_csv(tmp_path / name) for name in NAMES[1:])
    assert relabel["item"].tolist() == ["empty", "tied", "split"]
    assert relabel["reason"].tolist() == ["no label", "tie", "unsure"]
    assert workers["worker"].tolist() == ["'=u()", "v", "w"]
    assert workers["agreement"].tolist() == [0.5, 0.5, 0.5]
    own = confusion[confusion["worker"] == "w"]
    assert own.to_numpy().tolist() == [["w", "a", "a", 1], ["w", "a", "b", 1]]


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 5), st.sampled_from(["u", "<v>", "w"])),
        st.lists(st.sampled_from("abc"), min_size=1, unique=True).map(sorted),
        min_size=1,
    ),
    st.booleans(),
    st.sampled_from([None, "gold", "audit"]),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_page_holds_every_answer_as_it_was_given(tmp_path_factory, cells, several, known):
    rows = [(*key, labels if several else labels[0]) for key, labels in cells.items()]
    truth = {known: {rows[0][0]: rows[0][2]}} if known else {}
    answers = pd.DataFrame(rows, columns=COLUMNS)
    result = cb.aggregate(answers, "majority-vote", multi_label=several, **truth)
    page = result.write_report(tmp_path_factory.mktemp("report")).read_text(encoding="utf-8")
    held = json.loads(re.search(r'id="records">(.*?)</script>', page)[1])
    items = pd.Series(held["items"]["name"]).repeat(held["items"]["n_answers"])
    codes = (divmod(answer, len(held["choices"])) for answer in held["answers"])
    found = [
        (int(item), held["workers"]["name"][worker - 1], held["choices"][choice])
        for item, (worker, choice) in zip(items, codes, strict=True)
    ]
    assert sorted(found) == sorted((item, worker, "|".join(label)) for item, worker, label in rows)


@pytest.mark.parametrize("name", NAMES[1:])
def test_new_columns_follow_the_released_ones(result, tmp_path, name):
    result.write_report(tmp_path)
    old, new = (list(pd.read_csv(folder / name)) for folder in (UNSTAMPED, tmp_path))
    assert new[: len(old)] == old


def test_what_the_user_does_to_the_tables_changes_nothing_else(tmp_path):
    answers, audit = (ROOT / f"examples/project/{name}.csv" for name in ("week1", "audit"))
    result = cb.aggregate(answers, "majority-vote", audit=audit)
    wanted = result.next_items(600)
    result.write_report(tmp_path / "before")
    for table in (result.labels, result.workers, result.estimates):
        for column in list(table):
            del table[column]
    result.write_report(tmp_path / "after")
    assert contents(tmp_path / "after") == contents(tmp_path / "before")
    assert result.next_items(600).equals(wanted)


@pytest.mark.parametrize("earlier", ["stamped", "unstamped"])
def test_a_report_replaces_an_earlier_one(result, tmp_path, earlier):
    folder = tmp_path / "report"
    if earlier == "stamped":
        cb.aggregate(ANSWERS, "majority-vote").write_report(folder)
    else:
        shutil.copytree(UNSTAMPED, folder)
    (folder / "confusion.csv").unlink()
    (folder / "notes.txt").write_text("mine")
    result.write_report(folder)
    result.write_report(tmp_path / "fresh")
    assert contents(folder) == {**contents(tmp_path / "fresh"), "notes.txt": b"mine"}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("beside", ["nothing", "stamped", "unstamped", "edited"])
def test_a_users_own_file_is_never_replaced(result, tmp_path, name, beside):
    if beside == "unstamped":
        shutil.copytree(UNSTAMPED, tmp_path, dirs_exist_ok=True)
    elif beside != "nothing":
        result.write_report(tmp_path)
    with open(tmp_path / name, "a" if beside == "edited" else "w") as file:
        file.write("worker,pay\nv,12\n")
    before = contents(tmp_path)
    with pytest.raises(cb.InputError, match=f"{name} is not part of a report"):
        result.write_report(tmp_path)
    assert contents(tmp_path) == before


def test_the_command_refuses_before_any_work(crowdbench):
    Path("index.html").write_text("<h1>Mine</h1>")
    done = crowdbench("aggregate", ANSWERS, "--report", ".", "-o", "labels.csv")
    assert (done.code, contents(Path())) == (2, {"index.html": b"<h1>Mine</h1>"})
    assert "will not be overwritten" in done.err
    assert "Read answers.csv" not in done.err


def test_libreoffice_keeps_text_and_runs_no_formula(crowdbench, tmp_path):
    if not (program := shutil.which("soffice")):
        pytest.skip("needs LibreOffice's soffice on the PATH")
    texts = ["007", "café Łódź 猫", "1e5", "=1+1", "+2*3", "-2+3", "@SUM(1)", " =1+1", "a;=1+1"]
    rows = [(text, worker, text) for text in texts for worker in texts[:4]]
    rows += [(text, "dissenter", "=2+2") for text in texts]
    pd.DataFrame(rows, columns=COLUMNS).to_csv("in.csv", index=False)
    for flags in (["-o", "book.xlsx"], ["-o", "labels.csv", "--report", "."]):
        assert crowdbench("aggregate", "in.csv", "-a", "majority-vote", *flags).code == 0
    written = ["book.xlsx", "labels.csv", *NAMES[1:]]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program, profile, "--headless", "--convert-to", "xlsx", "--outdir", "opened"]
    subprocess.run([*convert, "in.csv", *written], check=True, capture_output=True, timeout=300)

    def opened(name):
        return openpyxl.load_workbook(Path("opened", name).with_suffix(".xlsx")).active

    def formulas(name):
        found = {cell.value for row in opened(name) for cell in row if cell.data_type == "f"}
        return found - {"=TRUE()", "=FALSE()"}  # How LibreOffice saves a boolean.

    assert formulas("in.csv"), "a plain CSV does run them"
    assert [name for name in written if formulas(name)] == []
    labels = {item: label for item, label, *_ in opened("book.xlsx").iter_rows(2, values_only=True)}
    assert labels == {text.strip(): text.strip() for text in texts}
