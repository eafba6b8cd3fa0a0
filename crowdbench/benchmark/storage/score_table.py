"""Runs as one long table, which `results.csv` holds, with the data for the plots beside it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crowdbench.benchmark.execution.messages import FAILED
from crowdbench.benchmark.storage import run_files
from crowdbench.benchmark.storage.about import About
from crowdbench.core.errors import InputError, describe
from crowdbench.core.objectives import Metric
from crowdbench.files import atomic, escaping
from crowdbench.plugins import registry
from crowdbench.scoring import tuning
from crowdbench.scoring.ranking import CROWD, table_name

COLUMNS: dict[str, type] = {
    **{"dataset": str, "simulator": str, "workers": int, "repeat": int, "protocol": str},
    **{"aggregator": str, "status": str},
    **dict.fromkeys(["accuracy", "f1", "auc", "brier", "ece", "seconds"], float),
    **{"log_loss": float, "risk": float, "message": str, "sees": str, "family": str},
    **{"suite": str, "suite_version": int, "planned": int, "seed": int},
    **{"crowd": str, "code": str, "note": str, "format": int, "kind": str, "tuning": str},
}
"""A plugin's metric is a further column of floats."""
SCORE_COLUMNS = ("accuracy", "f1", "auc", "brier", "ece", "log_loss", "risk")
ORDER = ["suite", *CROWD, "aggregator"]
_TEXT = [name for name, kind in COLUMNS.items() if kind is str]
_MAX_POINTS = 100

Plots = dict[str, dict[str, dict[str, Any]]]
"""By `table_name` and method: pooled calibration `bins`, and (skill, weight) `points`.
For a user's own crowd, also the accuracy on each of its `items` with gold."""
RecordOf = Callable[[run_files.Stored], dict[str, Any]]


@dataclass(frozen=True)
class Scores:
    runs: pd.DataFrame
    """`COLUMNS`, any further metrics, and `diagnostics` where the run's own record was at hand."""
    saved_plots: Plots
    about: About = field(default_factory=About)

    @classmethod
    def from_records(cls, records: Iterable[dict[str, Any]]) -> Scores:
        rows = [
            {
                "kind": _kind_in_format_1(record["row"]["dataset"], record["row"]["simulator"]),
                **record["row"],
                **{"suite": name, "suite_version": suite["version"], "planned": suite["planned"]},
                **{"format": run_files.FORMAT, "diagnostics": record["diagnostics"]},
                "tuning": json.dumps(suite["grids"], sort_keys=True) if suite.get("grids") else "",
            }
            for record in records
            for name, suite in record["suites"].items()
        ]
        names = dict.fromkeys([*COLUMNS, "diagnostics", *(name for row in rows for name in row)])
        return cls(pd.DataFrame(rows, columns=list(names)).astype(COLUMNS), {})

    @classmethod
    def read(cls, folder: Path, report: Callable[[str], None], record_of: RecordOf) -> Scores:
        """From a folder's stored runs or, where it has none, from its `results.csv`."""
        if (folder / "runs").is_dir():
            records = list(map(record_of, run_files.Store(folder, report).runs()))
            scores = cls.from_records(_with_latest_plugins(records, report))
            try:
                return replace(scores, about=About.read(folder))
            except InputError as error:  # The runs are whole without it.
                report(str(error))
                return scores
        path, plots = folder / "results.csv", folder / "plots.json"
        if not path.is_file():
            raise InputError(f"{folder} holds no results: it has neither runs/ nor results.csv.")
        try:
            text = pd.read_csv(path, dtype=str, keep_default_na=False)
            for written in text["format"].unique():
                run_files.check_format(int(written), path)
            saved = json.loads(plots.read_bytes())["suites"] if plots.is_file() else {}
            text["tuning"] = text.get("tuning", "")
            if (text["format"] == "1").all():
                text, saved = _from_format_1(text, saved)
            text = text.rename(columns=_unescaped).filter(regex="^(?!Unnamed: )")
            kinds = COLUMNS | {name: float for name in text if name not in COLUMNS}
            numbers = text[[name for name in kinds if name not in _TEXT]].replace("", "nan")
            runs = _respelt(text, _unescaped)[_TEXT].join(numbers)[list(kinds)].astype(kinds)
            runs = tuning.with_grids_pooled(runs[~tuning.is_tuned(runs)])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"The results in {folder} are damaged: {describe(error)}") from error
        return cls(
            runs.assign(diagnostics=None, format=run_files.FORMAT), saved, About.read(folder)
        )

    @property
    def ok(self) -> bool:
        return not self.runs["status"].isin(FAILED).any()

    def with_tuned_rows(self, column: str, metric: Metric, note: Callable[[str], None]) -> Scores:
        runs = tuning.with_tuned_rows(self.runs, column, metric.higher_is_better, note)
        return replace(self, runs=runs)

    def table(self) -> pd.DataFrame:
        further = sorted(self.runs.columns.difference([*COLUMNS, "diagnostics"]))
        return self.runs.sort_values(ORDER, ignore_index=True)[[*COLUMNS, *further]]

    def plots(self) -> Plots:
        plots: Plots = {}
        runs = self.runs[[*ORDER, "diagnostics"]].sort_values(ORDER)
        datasets, diagnostics = runs["dataset"].to_numpy(), runs["diagnostics"].to_numpy()
        groups = runs.groupby(["suite", "protocol", "aggregator"]).indices
        for (*of_table, method), rows in sorted(groups.items()):
            suite = table_name(*of_table)
            own = [run for run in diagnostics[rows] if isinstance(run, dict)]
            pooled = _pooled(own) if own else self.saved_plots.get(suite, {}).get(method, {})
            if own and len(set(datasets[rows])) == 1 and all("items" in run for run in own):
                means = pd.DataFrame([run["items"] for run in own], dtype=float).mean()
                pooled["items"] = means.astype(object).where(means.notna(), None).tolist()
            if pooled:
                plots.setdefault(suite, {})[method] = pooled
        return plots

    def write(self, folder: Path) -> None:
        table = _respelt(self.table(), escaping.spreadsheet).rename(columns=escaping.spreadsheet)
        atomic.write_text(folder / "results.csv", table.to_csv(index=False, lineterminator="\n"))
        plots = {"format": run_files.FORMAT, "about": self.about.as_json(), "suites": self.plots()}
        atomic.write_text(folder / "plots.json", json.dumps(plots, separators=(",", ":")) + "\n")


def _kind_in_format_1(dataset: str, simulator: str) -> str:
    if simulator != "real":
        return "simulated"
    entry = registry.current().entries["dataset"].get(dataset)
    return str(entry.plugin.kind) if entry else ""


def _from_format_1(text: pd.DataFrame, plots: Plots) -> tuple[pd.DataFrame, Plots]:
    """It had no `kind`, no further metrics, and one protocol a suite."""
    kinds = list(map(_kind_in_format_1, text["dataset"], text["simulator"]))
    protocols = dict(zip(text["suite"].map(_unescaped), text["protocol"], strict=True))
    renamed = {table_name(s, protocols[s]): pooled for s, pooled in plots.items() if s in protocols}
    return text.assign(kind=pd.Series(kinds, dtype=str))[list(COLUMNS)], renamed


def _with_latest_plugins(
    records: list[dict[str, Any]], report: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    """Without the runs of a method that were built on an older version of another plugin."""
    latest = {(r["row"]["aggregator"], n): v for r in records for n, v in r["used"].items()}
    for record in records:
        name = record["row"]["aggregator"]
        if all(latest[name, used] == version for used, version in record["used"].items()):
            yield record
        else:
            report(f"Some runs of {name} are left out: later ones had other code or options.")


def _respelt(table: pd.DataFrame, spell: Callable[[str], str]) -> pd.DataFrame:
    """With `spell` applied to each text. It changes few, so it is asked once of each."""
    changed = [name for name in _TEXT if any(spell(t) != t for t in table[name].unique())]
    return table.assign(**{name: table[name].map(spell) for name in changed})


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and escaping.spreadsheet(text[1:]) == text else text


def _pooled(diagnostics: list[dict[str, Any]]) -> dict[str, Any]:
    points = [point for run in diagnostics for point in run["points"]]
    kept = np.linspace(0, len(points) - 1, min(len(points), _MAX_POINTS)).astype(int)
    bins = np.mean([run["bins"] for run in diagnostics], axis=0)
    return {"bins": bins.round(6).tolist(), "points": [points[index] for index in kept]}
