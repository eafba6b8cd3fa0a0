"""A function for each file layout. Each takes its entry's files in order, then its options."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import crowdbench as cb


def _included(table: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parent / "tables" / f"{table}.csv.gz")


def bundled(table: str, negative: str) -> cb.Data:
    rows = _included(table)
    return cb.Data((rows.pop("class") != negative).to_numpy(), rows)


def first_classes(table: str, classes: int) -> cb.Data:
    """For scikit-learn's tables. A copy spares its import, and its upgrades cannot change them."""
    rows = _included(table)
    truth = rows.pop("class").to_numpy()
    return cb.Data(truth[truth < classes], rows.to_numpy(float)[truth < classes])


def generated_multilabel() -> cb.Data:
    rng = np.random.RandomState(0)  # Its stream is frozen, unlike Generator's.
    x, noise = rng.normal(size=(600, 10)), rng.normal(scale=0.3, size=(600, 3))
    rules = [x[:, 0] + x[:, 1], x[:, 1] - x[:, 2] - 0.7, np.abs(x[:, 3]) + x[:, 4] / 2 - 1]
    return cb.Data(np.column_stack(rules) + noise > 0, x)


def arff(path: Path, keep: Sequence[int] = (0, 1), missing: Sequence[str] = ()) -> cb.Data:
    header, body = re.split(r"(?im)^@data\s*$", path.read_text(encoding="utf-8"))
    names = re.findall(r"(?im)^@attribute\s+(\S+)", header)
    rows = pd.read_csv(
        io.StringIO(body),
        names=names,
        comment="%",
        na_values=["?", *missing],
        keep_default_na=False,
    )
    rows = rows[rows[names[-1]].isin(keep)].reset_index(drop=True)
    return cb.Data(np.searchsorted(keep, rows.pop(names[-1])), rows)


def _crowd(answers: pd.DataFrame, items: Any, workers: Any, classes: Any) -> cb.Crowd:
    """Exact duplicate rows count once; a worker's conflicting repeats all count."""
    distinct = answers.drop_duplicates()
    item, worker, label = (
        pd.Index(names).get_indexer(distinct.iloc[:, column])
        for column, names in enumerate((items, workers, classes))
    )
    return cb.Crowd(item, worker, label, len(items), len(workers), len(classes))


def _long(answers: pd.DataFrame, gold: pd.Series, features: Any = None) -> cb.Data:
    """From (item, worker, label) rows, and the true labels indexed by item."""
    items, workers, classes = (sorted(column.unique()) for _, column in answers.items())
    truth = pd.Index(classes).get_indexer(gold.reindex(items))
    if features is not None:
        features = features.loc[items]
    return cb.Data(truth, features, _crowd(answers, items, workers, classes))


def long(labels: Path, truth: Path, ordinal: bool = False) -> cb.Data:
    data = _long(pd.read_csv(labels), pd.read_csv(truth, index_col="item")["truth"])
    return cb.Data(data.truth, crowd=data.crowd, ordinal=ordinal)


def music(answers: Path, gold: Path) -> cb.Data:
    rows, clips = pd.read_csv(answers), pd.read_csv(gold, index_col="id")
    return _long(rows[["Input.song", "WorkerID", "Answer.pred_label"]], clips.pop("class"), clips)


def _matrix(answers: Path, gold: Path, features: Any) -> cb.Data:
    """From a row an item and a column a worker, with -1 for no answer."""
    table, truth = np.loadtxt(answers).astype(int), np.loadtxt(gold).astype(int)
    item, worker = np.nonzero(table >= 0)
    crowd = cb.Crowd(item, worker, table[item, worker], len(table), table.shape[1], truth.max() + 1)
    return cb.Data(truth, features, crowd)


def labelme(answers: Path, gold: Path, features: Path) -> cb.Data:
    return _matrix(answers, gold, np.load(features, allow_pickle=False))


def _text_features(texts: Sequence[str], components: int) -> Any:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)
    return TruncatedSVD(components, random_state=0).fit_transform(weights)


def polarity(answers: Path, gold: Path, text: Path) -> cb.Data:
    sentences = text.read_bytes().decode(errors="replace").rstrip("\n").split("\n")
    return _matrix(answers, gold, _text_features(sentences, 200))


def affect(*paths: Path) -> cb.Data:
    *emotions, headlines = (pd.read_csv(path, sep="\t", quoting=3) for path in paths)
    everything = pd.concat(emotions)
    items, workers = (sorted(everything[name].unique()) for name in ("orig_id", "!amt_worker_ids"))
    crowds, truth = [], []
    for rows in emotions:
        answers = rows[["orig_id", "!amt_worker_ids"]].assign(label=rows["response"] >= 25)
        crowds.append(_crowd(answers, items, workers, [False, True]))
        truth.append(rows.groupby("orig_id")["gold"].first().loc[items] >= 25)
    features = pd.DataFrame(_text_features(headlines["headline"], 50), index=headlines["id"])
    return cb.Data(np.column_stack(truth), features.loc[items], crowds)


def vaccine(*paths: Path) -> cb.Data:
    *models, experts = (pd.read_csv(path).dropna(subset="id_tweets") for path in paths)
    gold = experts.set_index("id_tweets")["stance_epfl"]
    answers = pd.concat(
        pd.DataFrame(
            {
                "item": rows["id_tweets"],
                "worker": n * 100 + rows["prompt"],
                "label": rows.iloc[:, 1],
            }
        )
        for n, rows in enumerate(models)
    )
    return _long(answers[answers["item"].isin(gold.index)].dropna(), gold)
