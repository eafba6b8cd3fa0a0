"""Stored runs: a file each in `DIR/runs`, written atomically, with no pickle.

A file is a NumPy `.npz`: `record` holds UTF-8 JSON, and the other arrays hold the predictions.
"""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crowdbench.core.crowd import Array
from crowdbench.core.errors import InputError, describe
from crowdbench.files import atomic

FORMAT = 2
"""2 added `kind`, the columns of plugins' metrics, a record's `used`, and tuning."""
_KEYS = ("key", "row", "suites", "limits", "libraries", "diagnostics", "used")
_ARRAYS = {"items", "probabilities", "confidence"}
_DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zlib.error)


@dataclass(frozen=True)
class Stored:
    record: dict[str, Any]
    arrays: dict[str, Array]


def check_format(written: Any, path: Path) -> None:
    if written not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has result format {written}, and this crowdbench reads up to "
            f"{FORMAT}. Upgrade it."
        )


class Store:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self.folder, self._report = folder / "runs", report

    @classmethod
    def create(cls, folder: Path, report: Callable[[str], None]) -> "Store":
        """Make the folder at once, so that a bad one is refused before anything runs."""
        store = cls(folder, report)
        try:
            store.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep results in {folder}: {error.strerror}.") from error
        return store

    def path(self, dataset: str, aggregator: str, *rest: Any) -> Path:
        """A run's file. A stale run has the same one, and is replaced."""
        identity = hashlib.sha256(repr((dataset, aggregator, *rest)).encode()).hexdigest()[:16]
        words = [re.sub(r"[^a-z0-9-]+", "_", name.lower())[:40] for name in (dataset, aggregator)]
        return self.folder / f"{'.'.join([*words, identity])}.npz"

    def write(self, path: Path, stored: Stored) -> None:
        text = json.dumps({**stored.record, "format": FORMAT}).encode()
        arrays = {**stored.arrays, "record": np.frombuffer(text, np.uint8)}
        # np.savez_compressed has one level, which takes four times as long to save a tenth more.
        with (
            atomic.replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    def read(self, path: Path) -> Stored | None:
        """None if it is missing, or damaged; the archive's checksums cover every array."""
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            record = {"used": {}} | json.loads(arrays.pop("record").tobytes())
            check_format(record["format"], path)
            if record["row"]["status"] == "ok" and not arrays.keys() >= _ARRAYS:
                raise ValueError("its predictions are missing")
            return Stored({key: record[key] for key in _KEYS}, arrays)
        except InputError:
            raise
        except (*_DAMAGE, zipfile.BadZipFile) as error:
            self._report(f"{path} is damaged, and counts as not run: {describe(error)}")
            return None

    def mark_current(self, path: Path) -> None:
        with suppress(OSError):
            path.touch()

    def runs(self) -> Iterator[Stored]:
        """Every sound run, the most recently used last."""
        paths = sorted(self.folder.glob("*.npz"), key=lambda path: (path.stat().st_mtime_ns, path))
        return filter(None, map(self.read, paths))
