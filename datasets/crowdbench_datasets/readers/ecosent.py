"""The crowd's codings, and the headlines with the authors' own."""

from pathlib import Path

import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import first_answers


def read(codings: Path, gold: Path) -> cb.Data:
    rows, headlines = pd.read_csv(codings), pd.read_csv(gold, index_col="id")
    return first_answers(
        rows["id"], rows["coder"], rows["value"], headlines["value"], headlines["headline"]
    )
