"""A file of answers and a file of truth."""

from pathlib import Path

import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import first_answers


def read(labels: Path, truth: Path) -> cb.Data:
    rows, gold = pd.read_csv(labels), pd.read_csv(truth, index_col="item")["truth"]
    return first_answers(rows["item"], rows["worker"], rows["label"], gold)
