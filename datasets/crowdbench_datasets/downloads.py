"""Finds a dataset's files: in `CROWDBENCH_DATA`, then in the user's cache, then on the network."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ATTEMPTS = 3
TIMEOUT_SECONDS = (5, 30)
"""To connect, and between two pieces of a reply."""
_UNREACHABLE_SECONDS = 60
_unreachable_since: dict[str, float] = {}
"""Spares an offline user a wait for each file."""


@dataclass(frozen=True)
class RemoteFile:
    dataset: str
    name: str
    url: str
    sha256: str

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def obtain(files: Sequence[RemoteFile]) -> list[Path]:
    """Each file's checked path, or one `OSError` that names all that are missing."""
    paths, missing = [], []
    for file in files:
        try:
            paths.append(_obtain(file))
        except OSError as error:
            missing.append(f"  {file.name} ({error}): {file.url}")
    if missing:
        dataset = files[0].dataset
        advice = f"Save these files in {_cache() / dataset} or in $CROWDBENCH_DATA/{dataset}:"
        raise OSError("\n".join([advice, *missing]))
    return paths


def _cache() -> Path:
    import pooch

    return Path(pooch.os_cache("crowdbench"))


def _obtain(file: RemoteFile) -> Path:
    folder = os.environ.get("CROWDBENCH_DATA")
    given = Path(folder).expanduser() / file.dataset / file.name if folder else None
    if given and file.is_at(given):
        return given
    cached = _cache() / file.dataset / file.name
    if not file.is_at(cached):
        try:
            _download(file, cached)
        except OSError as error:
            with suppress(OSError):
                cached.parent.rmdir()  # Only if it is empty.
            wrong = [f"{p} has the wrong checksum; " for p in (given, cached) if p and p.exists()]
            raise OSError("".join([*wrong, str(error)])) from error
    return cached


def _download(file: RemoteFile, path: Path) -> None:
    import pooch
    import requests
    from rich.console import Console
    from rich.progress import Progress

    host = urlsplit(file.url).netloc
    if time.monotonic() - _unreachable_since.get(host, -float("inf")) < _UNREACHABLE_SECONDS:
        raise OSError("no connection")
    pooch.get_logger().setLevel("WARNING")
    console, connection_failures = Console(stderr=True), 0
    for attempt in range(ATTEMPTS):
        time.sleep(attempt * 0.3)
        try:
            with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
                bar = _Bar(bars, f"{file.dataset}/{file.name}")
                fetch = pooch.HTTPDownloader(bar, chunk_size=65536, timeout=TIMEOUT_SECONDS)
                pooch.retrieve(file.url, file.sha256, path.name, path.parent, downloader=fetch)
        except requests.HTTPError as error:
            reason = f"HTTP {error.response.status_code}"
            if error.response.status_code < 500 and error.response.status_code != 429:
                break
        except requests.ConnectionError:
            reason, connection_failures = "no connection", connection_failures + 1
            if connection_failures == 2:
                _unreachable_since[host] = time.monotonic()
                break
        except requests.RequestException:
            reason = "the download was cut off"
        except ValueError:
            reason = "the download has the wrong checksum"
        else:
            console.print(f"Downloaded {file.dataset}/{file.name}", markup=False, highlight=False)
            return
    raise OSError(reason)


class _Bar:
    """A rich progress bar with the interface that pooch drives."""

    def __init__(self, bars: Any, title: str) -> None:
        self.bars, self.task, self.total = bars, bars.add_task(title, total=None), 0

    def update(self, size: int) -> None:
        self.bars.update(self.task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self.bars.reset(self.task)

    def close(self) -> None:
        self.bars.stop_task(self.task)
