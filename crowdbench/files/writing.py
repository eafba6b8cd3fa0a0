"""Writes a table in the container that its name asks for, and never over an input."""

import gzip
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdbench.core import limits
from crowdbench.core.errors import InputError
from crowdbench.core.spelling import text
from crowdbench.files import atomic, escaping, streams
from crowdbench.files.cells import arrow
from crowdbench.files.opening import file_and_tab

DECIMALS = 6
_BATCH_CELLS = 1_000_000
_XLSX_ROWS = 1_048_575


def _identity(path: Any) -> Any:
    """What two names of one regular file share; None for a device or a pipe."""
    if path == "-":
        with suppress(OSError, ValueError):  # Standard input may be a redirected file.
            status = os.fstat(sys.stdin.fileno())
            return status.st_dev, status.st_ino
    elif os.path.isfile(path):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    elif not os.path.exists(path):
        return os.path.realpath(path)
    return None


def check_targets(targets: Iterable[Path | None], inputs: Iterable[Any]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy an input."""
    taken = {_identity(file_and_tab(path)[0]): "an input" for path in inputs if path is not None}
    for target in targets:
        if target is None or str(target) == "-":
            continue
        if target.is_dir():
            raise InputError(f"{target} is a folder. Name a file to write.")
        folder = next(parent for parent in target.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"Cannot write {target}: {folder} is not a folder.")
        if (identity := _identity(target)) is None:
            continue
        if identity in taken:
            raise InputError(f"{target} is {taken[identity]}; it will not be overwritten.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {target}: no permission for {folder}.")
        taken[identity] = "another output"


def cell_text(value: Any) -> str:
    """A cell as text. A set of labels is a|b, or JSON where that would be ambiguous."""
    if not isinstance(value, list):
        return text(value)
    parts = [text(part) for part in value]
    ambiguous = any(re.search(r"[|;,]", part) for part in parts)
    return json.dumps(parts, ensure_ascii=False) if ambiguous else "|".join(parts)


def _changed(cells: Any, pattern: str, change: Callable[[str], str]) -> Any:
    chosen = pc.match_substring_regex(cells, pattern)
    if not chosen.true_count:
        return cells
    new = [change(cell) for cell in cells.filter(chosen).to_pylist()]
    return pc.replace_with_mask(cells, chosen, pa.array(new, cells.type))


def _fields(column: pd.Series, separator: str) -> Any:
    if column.dtype == object:
        column = column.map(cell_text)
    values = arrow(column.round(DECIMALS) if column.dtype.kind == "f" else column)
    cells = values.cast(pa.string()).fill_null("")
    if column.dtype.kind in "iufb":
        return cells
    cells = _changed(cells, r"^[\s\pZ]*[=+@-]", escaping.spreadsheet)
    # A semicolon is quoted too: some spreadsheets split on it, and would run what follows.
    return _changed(cells, f'["\r\n\t;{separator}]', lambda c: '"{}"'.format(c.replace('"', '""')))


def _batches(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    size = _BATCH_CELLS // len(table.columns) + 1
    return (table.iloc[start : start + size] for start in range(0, len(table), size))


def write_delimited(table: pd.DataFrame, file: Any, separator: str = ",") -> None:
    header = _fields(pd.Series(table.columns, dtype=object), separator).to_pylist()
    file.write(f"{separator.join(header)}\n".encode())
    for batch in _batches(table):
        columns = [_fields(column, separator) for _, column in batch.items()]
        lines = pc.binary_join_element_wise(*columns, separator)
        whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        file.write(whole[0].as_buffer().to_pybytes() + b"\n")


def _write_json(table: pd.DataFrame, file: Any, lines: bool = False) -> None:
    for batch in _batches(table) if lines else [table]:
        records = batch.to_json(
            orient="records", lines=lines, force_ascii=False, double_precision=DECIMALS
        )
        file.write(f"{records.rstrip()}\n".encode())


def _write_workbook(table: pd.DataFrame, file: Any) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    limits.check(len(table), _XLSX_ROWS, "rows", "The xlsx sheet", "Write CSV or Parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("labels")

    def cell(value: Any) -> Any:
        if isinstance(value, bool | float) or (isinstance(value, int) and abs(value) < 10**15):
            return value
        if not (written := cell_text(value)):
            return None
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", written))
        made.data_type = "s"  # Or text that begins with = would be a formula.
        return made

    sheet.append([cell(name) for name in table])
    for batch in _batches(table):
        for row in batch.round(DECIMALS).astype(object).where(batch.notna(), None).to_numpy():
            sheet.append([cell(value) for value in row])
    book.save(file)


_WRITERS: dict[str, Callable[[pd.DataFrame, Any], None]] = {
    ".tsv": lambda table, file: write_delimited(table, file, "\t"),
    ".json": _write_json,
    ".jsonl": lambda table, file: _write_json(table, file, lines=True),
    ".parquet": lambda table, file: table.to_parquet(file, index=False),
    ".xlsx": _write_workbook,
}


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    """CSV, unless the name's ending asks for another container. None or - is standard output."""
    if path is None or str(path) == "-":
        with streams.writing(sys.stdout):
            write_delimited(table, sys.stdout.buffer)
        return
    name = path.name.lower()
    write = _WRITERS.get(Path(name.removesuffix(".gz")).suffix, write_delimited)
    with atomic.replacing(path) as file:
        if name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                write(table, packed)
        else:
            write(table, file)
