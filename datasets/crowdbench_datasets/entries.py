"""Turns the entries of catalog/*.toml into datasets."""

import tomllib
from pathlib import Path
from typing import Any

import crowdbench as cb
from crowdbench_datasets.downloads import RemoteFile, obtain


class CatalogEntry(cb.Dataset):
    """A dataset that a function of `readers` makes from its files and options."""

    def __init__(self, name: str, entry: dict[str, Any]) -> None:
        self.name, self.description = name, entry["description"]
        self.source, self.licence, self.credit = entry["source"], entry["licence"], entry["credit"]
        self.family = entry.get("family", "")
        self.reader, self.options = entry["reader"], entry.get("options", {})
        self.files = [
            RemoteFile(name, file, entry.get("urls", {}).get(file, self.source + file), sha256)
            for file, sha256 in entry.get("files", {}).items()
        ]

    def fetch(self) -> None:
        obtain(self.files)

    def load(self) -> cb.Data:
        from crowdbench_datasets import readers

        data: cb.Data = getattr(readers, self.reader)(*obtain(self.files), **self.options)
        return data


def load_catalog() -> list[CatalogEntry]:
    return [
        CatalogEntry(name, entry)
        for path in sorted((Path(__file__).parent / "catalog").glob("*.toml"))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]
