"""A user's features: which rows are which items."""

import os
import re
from typing import Any

import numpy as np
import pandas as pd

from crowdbench.core.crowd import Array
from crowdbench.core.errors import InputError
from crowdbench.core.formats import Source
from crowdbench.core.spelling import column_key
from crowdbench.core.wording import counted, listed
from crowdbench.files.cells import Coded, factorized, in_order, texts
from crowdbench.files.opening import file_and_tab
from crowdbench.files.sheet import Sheet
from crowdbench.inputs.encoder import FeatureEncoder
from crowdbench.inputs.feature_columns import FeatureTable, encode_like, model_columns
from crowdbench.inputs.ids import id_column, positions, with_header
from crowdbench.inputs.options import Reading
from crowdbench.inputs.sources import open_sheet


def _one_row_each(item: Coded, table: pd.DataFrame, sheet: Sheet) -> FeatureTable:
    item = in_order(item)
    rows = np.flatnonzero(item.codes >= 0)
    if not len(rows):
        raise InputError(f"{sheet.name} has no row with an item id.")
    if len(rows) > len(item.values):
        cells = pd.DataFrame({k: factorized(table[name]).codes for k, name in enumerate(table)})
        distinct = cells.assign(item=item.codes).iloc[rows].drop_duplicates()
        rows = distinct.index.to_numpy()
        if len(twice := distinct["item"][distinct["item"].duplicated()].unique()):
            raise InputError(
                f"{sheet.name} gives different features to {listed(item.values[twice], 3)}. "
                "It needs a column of item ids, and one row for each."
            )
    ordered = table.iloc[rows[np.argsort(item.codes[rows])]].reset_index(drop=True)
    return FeatureTable(item.values, ordered, sheet.name, sheet.separator)


def _natural(name: str) -> list[Any]:
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"(\d{1,18})", name))]


def _row_ids(size: int, items: pd.Index, name: str, notes: list[str]) -> pd.Index:
    """The ids of rows that have none."""
    starts = [s for s in (0, 1) if (positions(items, pd.RangeIndex(s, size + s)) >= 0).all()]
    if starts:
        notes.append(f"{name} has no ids; its rows are the items {starts[0]}, {starts[0] + 1}, ...")
        return pd.RangeIndex(starts[0], size + starts[0])
    if size != len(items):
        raise InputError(
            f"{name} has {counted(size, 'row')} and no ids, so they cannot be matched to the "
            f"{counted(len(items), 'item')} ({listed(items, 3)}). Use a table with an id column."
        )
    names = texts(items).to_pylist()
    ids = items[sorted(range(size), key=lambda k: _natural(names[k]))]
    notes.append(
        f"Warning: {name} has no ids; took its rows as the items in sorted order "
        f"({listed(ids, 3)}). If they are in another order, use a table with an id column."
    )
    return ids


def _of_column(wanted: str, fields: Any, item: Coded, name: str) -> FeatureTable:
    columns = [] if fields is None else [str(column) for column in fields]
    found = [c for c in columns if c == wanted] or [
        c for c in columns if column_key(wanted) in (column_key(c), column_key(c.partition(".")[2]))
    ]
    if not found:
        raise InputError(
            f"--features {wanted!r} is neither a file nor a column of {name} "
            f"({listed(columns, 12)})."
        )
    given = factorized(fields[found[0]]).codes >= 0
    filled = Coded(np.where(given, item.codes, -1), item.values).take(np.arange(len(given)))
    return _one_row_each(filled, fields[found[:1]], Sheet(f"the column {found[0]!r} of {name}"))


def read_features(
    given: Any, item: Coded, fields: Any, name: str, reading: Reading, notes: list[str]
) -> FeatureTable:
    """The features of a file, a DataFrame or an array, or of one of the answers' `fields`."""
    if isinstance(given, str) and given != "-" and not os.path.exists(file_and_tab(given)[0]):
        return _of_column(given, fields, item, name)
    sheet = _with_rows(with_header(open_sheet(given, "features", reading), item.values, notes))
    source, table = Source(sheet), sheet.table
    in_memory = not isinstance(given, str | os.PathLike)
    column = None
    if sheet.matrix is None:
        column = id_column(source, item.values, [reading.item_column or "item"])
    named = source.columns(reading.item_column or "item", "Unnamed: 0", role="item")
    if in_memory and column not in named + source.columns(role="id"):
        is_text = column is not None and table[column].dtype.kind not in "iufb"
        column = column if is_text else None
    if column is not None:
        return _one_row_each(factorized(table[column]), table.drop(columns=column), sheet)
    if not table.index.equals(pd.RangeIndex(len(table))):
        return _one_row_each(factorized(table.index), table, sheet)
    if sheet.matrix is None and not in_memory:
        raise InputError(
            f"No column of {sheet.name} ({listed(list(table))}) holds ids that match an item of "
            f"the answers ({listed(item.values, 3)})."
        )
    return _one_row_each(
        factorized(_row_ids(len(table), item.values, sheet.name, notes)), table, sheet
    )


def _with_rows(sheet: Sheet) -> Sheet:
    """Spreads an embedding, which JSON and Parquet keep in one cell, over columns."""
    if isinstance(sheet.json, dict) and sheet.table.empty:  # {item: features}
        records = [v if isinstance(v, dict) else {"value": v} for v in sheet.json.values()]
        frame = pd.DataFrame(records, pd.Index(list(sheet.json), name="item"), dtype=object)
        sheet = Sheet.of_frame(frame, sheet.name)
    table = sheet.table
    if table.empty:
        raise InputError(f"{sheet.name} holds no features.")
    vectors = [
        name
        for name, kind in table.dtypes.items()
        if kind.kind == "O" and isinstance(table[name].iloc[0], list | np.ndarray)
    ]
    if not vectors:
        return sheet
    parts = [table.drop(columns=vectors)]
    for name in vectors:
        try:
            matrix = np.array(table[name].tolist(), dtype=float).reshape(len(table), -1)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"In {sheet.name}, {name!r} must hold lists of numbers, all of one length."
            ) from error
        parts.append(pd.DataFrame(matrix, table.index).add_prefix(f"{name}."))
    return Sheet(sheet.name, pd.concat(parts, axis=1))


def encode_new(
    given: Any, encoder: FeatureEncoder, reading: Reading, notes: list[str]
) -> tuple[pd.Index, Array]:
    """The ids and the encoded features of new items, for an encoder that is already fitted."""
    sheet = _with_rows(with_header(open_sheet(given, "features", reading), None, notes))
    source, table = Source(sheet, item_column=reading.item_column), sheet.table
    found = model_columns(sheet, encoder)
    used = dict.fromkeys(found.values())
    if reading.item_column:
        candidates = [source.choose(table, "item")]
    else:
        named = [*source.columns(role="item"), *source.columns(role="id"), table.columns[0]]
        candidates = [name for name in named if name not in used]
    if not candidates:
        notes.append(f"{sheet.name} has no column of ids; the items are named by their rows.")
    item = factorized(table[candidates[0]] if candidates else table.index)
    features = _one_row_each(item, table[list(used)].set_axis(list(found), axis=1), sheet)
    return features.ids, encode_like(features, encoder)
