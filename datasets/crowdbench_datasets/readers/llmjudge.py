"""LLMJudge: TREC qrels for each submitted run, then the assessors'."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import first_answers


def _grades(path: Path) -> pd.Series:
    """By query and passage, such as q49 and p3659, joined into one number for speed."""
    numbers = io.BytesIO(path.read_bytes().translate(None, b"qp"))
    query, _, passage, grade = np.loadtxt(numbers, dtype=np.int64, unpack=True)
    return pd.Series(grade, index=(query << 32) + passage)


def read(*paths: Path) -> cb.Data:
    *runs, gold = map(_grades, paths)
    grades = pd.concat(runs)
    worker = np.repeat(np.arange(len(runs)), [len(run) for run in runs])
    return first_answers(grades.index, worker, grades.where(grades.between(0, 3)), gold)
