"""The workers, items and answers that the page holds, as columns for its script."""

from typing import Any

import numpy as np
import pandas as pd

from crowdbench.core.crowd import Array
from crowdbench.files.writing import cell_text
from crowdbench.inputs.loading import Annotations
from crowdbench.labelling.report.workers import WorkerTables

MAX_WORKERS = 50_000
MAX_ITEMS = 200_000
MAX_ANSWERS = 1_000_000
MATRIX_CLASSES = 6
"""With more classes, a worker's commonest mistakes stand in for their confusion matrix."""
MISTAKES = 10
WORKER_COLUMNS = ["n_answers", "n_compared", "flag", "reason"]
WORKER_SHARES = ["accuracy", "accuracy_low", "accuracy_high", "agreement"]


def _hundredths(shares: pd.Series) -> list[int]:
    return (shares * 100).round().fillna(-1).astype(int).tolist()


def _worker_columns(data: Annotations, tables: WorkerTables, shown: Array) -> dict[str, Any]:
    """`confusion` has a list for each worker: others, answer, label and count, cell after cell."""
    workers, cells = tables.workers.iloc[shown], tables.confusion
    matrix = not data.multi_label and len(data.classes) <= MATRIX_CLASSES
    if not matrix:
        cells = cells[cells["others"] != cells["answer"]]
        cells = cells.sort_values(["worker", "count"], ascending=[True, False])
        cells = cells.groupby("worker").head(MISTAKES)
    starts = np.searchsorted(cells["worker"], np.arange(len(data.workers) + 1))
    values = cells.drop(columns="worker").to_numpy()
    return {
        "name": [*map(cell_text, workers["worker"].tolist())],
        **{name: workers[name].tolist() for name in WORKER_COLUMNS},
        **{name: _hundredths(workers[name]) for name in WORKER_SHARES},
        "matrix": matrix,
        "confusion": [values[starts[w] : starts[w + 1]].ravel().tolist() for w in shown],
    }


def _choices(data: Annotations, rows: Array) -> pd.Categorical:
    """Some answers as text."""
    if not data.multi_label:
        return pd.Categorical([*map(cell_text, data.classes)]).take(data.crowds[0].label[rows])
    ticks = np.column_stack([crowd.label[rows] > 0 for crowd in data.crowds])
    packed = np.packbits(ticks, axis=1)
    _, first, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    sets = [[data.classes[k] for k in np.flatnonzero(row)] for row in ticks[first]]
    return pd.Categorical([*map(cell_text, sets)]).take(codes)


def records(
    data: Annotations,
    labels: pd.DataFrame,
    marked: pd.DataFrame,
    item_order: Array,
    tables: WorkerTables,
    worker_order: Array,
) -> dict[str, Any]:
    """The orders are most urgent first, and are cut at the limits.

    An answer is `worker * len(choices) + choice`, where workers count from 1 and 0 is one who is
    left out. Answers follow their items' order.
    """
    items = item_order[data.answer_counts[item_order].cumsum() <= MAX_ANSWERS][:MAX_ITEMS]
    labels, marked = labels.iloc[items], marked.iloc[items]
    crowd, shown, sizes = data.crowds[0], worker_order[:MAX_WORKERS], labels["n_answers"].to_numpy()
    starts = np.searchsorted(crowd.item, items)
    rows = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    given = _choices(data, rows)
    decided = pd.Categorical([*map(cell_text, labels["label"].astype(object).tolist())])
    choices = given.categories.union(decided.categories)
    number = np.zeros(crowd.n_workers, np.int64)
    number[shown] = np.arange(len(shown)) + 1
    answers = number[crowd.worker[rows]] * len(choices) + given.set_categories(choices).codes
    return {
        "classes": [*map(cell_text, data.classes)],
        "multiLabel": data.multi_label,
        "choices": choices.tolist(),
        "marks": list(marked),
        "workers": _worker_columns(data, tables, shown),
        "items": {
            "name": [*map(cell_text, labels["item"].tolist())],
            "label": decided.set_categories(choices).codes.tolist(),
            "confidence": _hundredths(labels["confidence"]),
            "n_answers": sizes.tolist(),
            "marks": (marked.to_numpy() @ 2 ** np.arange(marked.shape[1])).tolist(),
        },
        "answers": answers.tolist(),
    }
