"""Turns a table with categories and gaps into the finite matrix that aggregators see."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crowdbench.crowd import Array
from crowdbench.errors import InputError

MAX_CATEGORIES = 100
"""A column's rarer categories get no indicator, which bounds the matrix's width."""


def _as_numbers(column: pd.Series) -> Array:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan)


def _plan(column: pd.Series) -> dict[str, Any]:
    if pd.api.types.is_numeric_dtype(column):
        values = _as_numbers(column)
        gaps = np.isnan(values)
        if gaps.all():
            return {"categories": []}
        return {"fill": float(np.median(values[~gaps])), "mark_gaps": bool(gaps.any())}
    counts = column.dropna().astype(str).value_counts().sort_index()
    categories = sorted(counts.sort_values(ascending=False, kind="stable").index[:MAX_CATEGORIES])
    redundant = len(categories) <= 2 and not column.isna().any()
    return {"categories": categories[1:] if redundant else categories}


@dataclass(frozen=True)
class FeatureEncoder:
    """One-hot categories; numbers with gaps filled by the median and marked.

    It never sees a label. `columns` is plain JSON, so a saved model can hold it.
    """

    columns: dict[str, dict[str, Any]]

    @classmethod
    def fit(cls, table: pd.DataFrame) -> FeatureEncoder:
        return cls({str(name): _plan(column) for name, column in table.items()})

    def transform(self, table: pd.DataFrame) -> Array:
        table = table.rename(columns=str)
        if missing := [name for name in self.columns if name not in table.columns]:
            raise InputError(f"The features lack the columns {', '.join(missing[:10])}.")
        encoded: list[Array] = []
        for name, plan in self.columns.items():
            if "categories" in plan:
                text = table[name].astype(str).where(table[name].notna())
                codes = pd.Index(plan["categories"], dtype=object).get_indexer(text)
                encoded.extend(codes == code for code in range(len(plan["categories"])))
                continue
            try:
                values = _as_numbers(table[name])
            except (TypeError, ValueError) as error:
                raise InputError(f"The feature {name!r} must hold numbers: {error}") from error
            encoded.append(np.nan_to_num(values, nan=plan["fill"]))
            if plan["mark_gaps"]:
                encoded.append(np.isnan(values))
        return np.stack(encoded or [np.zeros(len(table))], axis=1, dtype=np.float32)


def encode(features: Any) -> Array:
    """An array or a DataFrame as a finite float32 matrix."""
    if isinstance(features, np.ndarray) and features.dtype.kind in "fiub":
        matrix = features.astype(np.float32).reshape(len(features), -1)
        if np.isfinite(matrix).all():
            return matrix
    table = pd.DataFrame(features).infer_objects()
    return FeatureEncoder.fit(table).transform(table)
