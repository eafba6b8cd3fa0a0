"""A report's folder. It replaces the files of an earlier report, and nobody else's."""

import hashlib
import io
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from crowdbench.core.errors import InputError
from crowdbench.files import atomic, writing

NAMES = ("index.html", "workers.csv", "confusion.csv", "relabel.csv")
_STAMP = re.compile(rb"<!doctype html>\n<!-- crowdbench report, format 1: ([0-9a-f ]+) -->\n")
"""Opens the page. It has a hash of each file, and for the page of all that follows it."""
_UNSTAMPED = (
    rb'(?s)\s*<!doctype html>.{0,400}href="data:,">\n<title>Annotation report: ',
    rb"worker,n_answers,n_compared,accuracy,accuracy_low,accuracy_high,agreement,flag,copy_group,",
    rb"worker,others,answer,count\n",
    rb"item,label,confidence,n_answers,tie\n",
)
"""How each file begins in a report of the first release, which has no stamp."""


def report_files(folder: Path) -> list[Path]:
    return [folder / name for name in NAMES]


def _hash(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:16].encode()


def check_replaceable(folder: Path) -> None:
    """Refuse a folder in which a report's file name is taken by anything but a report's file."""
    page, *tables = (path.read_bytes() if path.is_file() else b"" for path in report_files(folder))
    if stamp := _STAMP.match(page):
        ours = [_hash(content) in stamp[1].split() for content in (page[stamp.end() :], *tables)]
    else:
        ours = [bool(re.match(*pair)) for pair in zip(_UNSTAMPED, (page, *tables), strict=True)]
        ours = [ours[0] and each for each in ours]
    for path, content, replaceable in zip(report_files(folder), (page, *tables), ours, strict=True):
        if content and not replaceable:
            raise InputError(
                f"{path} is not part of a report, or was changed since; it will not be "
                "overwritten. Move it, or write the report into another folder."
            )


def write(folder: Path, page: str, tables: Sequence[pd.DataFrame]) -> Path:
    """`page` is the HTML after the doctype. No file is replaced until all are written."""
    contents = [page.encode()]
    for table in tables:
        writing.write_delimited(table, buffer := io.BytesIO())
        contents.append(buffer.getvalue())
    hashes = b" ".join(map(_hash, contents))
    contents[0] = b"<!doctype html>\n<!-- crowdbench report, format 1: %b -->\n%b" % (
        hashes,
        contents[0],
    )
    with ExitStack() as drafts:
        for path, content in zip(report_files(folder), contents, strict=True):
            file = drafts.enter_context(atomic.replacing(path))
            file.write(content)
            file.flush()
    return folder / NAMES[0]
