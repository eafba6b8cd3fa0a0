"""Examiners' conclusions on pairs of samples, each study on its own scale."""

from pathlib import Path

import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import first_answers


def read(path: Path, scale: str, different: list[int], same: list[int]) -> cb.Data:
    """Other grades, which say inconclusive or of no value, are no answer."""
    rows = pd.read_csv(path)
    label = rows[scale].map(dict.fromkeys(different, 0) | dict.fromkeys(same, 1))
    mated = rows.set_index("pairID")["ground_truth"].str.startswith("M").astype(int)
    return first_answers(rows["pairID"], rows["exID"], label, mated)
