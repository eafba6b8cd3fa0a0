"""Li, Rubinstein and Cohn's collection: a file of answers and a file of truth."""

from pathlib import Path

import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import distinct_answers


def read(labels: Path, truth: Path) -> cb.Data:
    return distinct_answers(pd.read_csv(labels), pd.read_csv(truth, index_col="item")["truth"])
