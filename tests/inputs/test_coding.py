"""The quick ways to code a column agree with the plain ones."""

import numpy as np
import pandas as pd
import pytest

import crowdbench as cb
from crowdbench.files import cells

NUMERALS = ["10", "7", "0", "7"]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([3, -2, 3, 0], dtype="int32"),
        pd.Series([2**63 - 1, -(2**63), 5, 5]),
        pd.Series([2**63 - 1, 2**63 - 3]),
        *(
            pd.Series([*NUMERALS, last], dtype=dtype)
            for last in ("8", "007", "00", "-0", "+7", "0x7", " 7", "", None, "9" * 9, "9" * 10)
            for dtype in ("string[pyarrow]", "string[python]")
        ),
    ],
)
def test_ids_are_coded_as_any_column_is(column, monkeypatch):
    monkeypatch.setattr(cells, "_QUICK_TO_HASH", 0)
    quick, plain = (cells.in_order(code(column)) for code in (cells.coded_ids, cells.factorized))
    assert quick.codes.tolist() == plain.codes.tolist()
    pd.testing.assert_index_equal(quick.values, plain.values)


def test_answers_are_told_apart_where_items_times_workers_pass_32_bits():
    # In 32 bits, the last answer would repeat the first.
    item, worker = np.arange(2**16 + 1), np.arange(2**16 + 1) % 2**16
    answers = pd.DataFrame({"item": item, "worker": worker, "label": item % 3})[::-1]
    assert cb.aggregate(answers, "majority-vote").labels["label"].tolist() == list(item % 3)
