"""The built-in datasets and suites."""

from pathlib import Path

import crowdbench as cb
from crowdbench_datasets.entries import load_catalog


@cb.hookimpl
def crowdbench_datasets() -> list[cb.Dataset]:
    return [*load_catalog()]


@cb.hookimpl
def crowdbench_suites() -> list[Path]:
    return sorted((Path(__file__).parent / "suites").glob("*.toml"))
