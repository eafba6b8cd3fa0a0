"""Scores stored runs by a new metric. They hold no truth, so their tasks are built again."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from crowdbench.benchmark import grading, plan, tasks
from crowdbench.benchmark.storage.run_files import Stored
from crowdbench.core.errors import describe
from crowdbench.plugins import registry

_CELL = ("dataset", "simulator", "workers", "repeat", "protocol", "seed")


def rescorer(
    metrics: grading.Metrics, note: Callable[[str], None], failed: Callable[[str], None]
) -> Callable[[Stored], dict[str, Any]]:
    """A function from a stored run to its record, with these metrics' scores where it can."""
    create = registry.current().create
    data_of = lru_cache(4)(lambda name: plan.load(create("dataset", name)))

    unavailable: set[str] = set()  # So that a failing download is tried once, not for each run.

    @lru_cache(32)
    def task_of(name: str, simulator: str, workers: int, repeat: int, spec: str, seed: int) -> Any:
        cell = plan.Cell(
            dataset=name,
            data=data_of(name),
            simulator_label=simulator,
            simulator=None if simulator == plan.REAL else create("simulator", simulator),
            workers=workers,
            repeat=repeat,
            protocol_label=spec,
            protocol=create("protocol", spec),
            seed=seed,
        )
        return tasks.build(cell)

    def rescored(stored: Stored) -> dict[str, Any]:
        row = stored.record["row"]
        # A run of format 1 that saw gold did not predict the items that it was given.
        if not (metrics and stored.arrays) or ("gold" in row["sees"] and "kind" not in row):
            return stored.record
        if row["dataset"] in unavailable:
            return stored.record
        try:
            task = task_of(*(row[column] for column in _CELL))
            if task.fingerprint != row["crowd"]:
                raise ValueError("its crowd has changed")
        except Exception as error:
            if isinstance(error, OSError):
                unavailable.add(row["dataset"])
            note(
                f"The runs on {row['dataset']} keep their stored scores, since their truth cannot "
                f"be had ({describe(error)}). `evaluate` with this folder as --out scores them."
            )
            return stored.record
        scores = grading.score(metrics, task.predictions(stored.arrays), failed)
        return {**stored.record, "row": row | scores}

    return rescored
