"""A dataset as tables that `aggregate` can read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdbench.benchmark import plan, tasks
from crowdbench.benchmark.suites import Suite
from crowdbench.core.crowd import Array
from crowdbench.plugins import registry


class Tables(NamedTuple):
    """What `get_dataset` returns. Items, workers and classes are numbered from 0."""

    answers: pd.DataFrame
    """`item`, `worker`, `label`. A multi-label answer is a list."""
    truth: pd.DataFrame
    """`item`, `label`, for the items that have gold."""
    features: pd.DataFrame | None
    """`item`, and the numbers that a method is given."""


def get_dataset(
    dataset: Any,
    *,
    simulator: Any = None,
    workers: int | None = None,
    seed: int = 0,
    plugins: Iterable[str | Path] = (),
) -> Tables:
    """A dataset's answers, truth and features, in the form that `aggregate` takes.

    One with no real crowd gets the first that `evaluate` would simulate with these options.
    Raises `InputError` for a bad name or option, and `OSError` if its files cannot be had.

    >>> answers, truth, features = get_dataset("iris", workers=3)
    >>> answers.shape, truth.shape, features.shape
    ((300, 3), (100, 2), (100, 5))
    """

    def unavailable(reason: str) -> None:
        raise OSError(reason)

    with registry.using(plugins):
        base = Suite("dataset", (dataset,), seed=seed)
        suite = base.overridden(simulators=simulator, workers=workers)
        cells = plan.cells_for(suite, unavailable)
        if simulator is not None or workers is not None:
            plan.check_simulated(cells, lambda _: None)
        return tables_of(cells[0][0])


def tables_of(cell: plan.Cell) -> Tables:
    data = cell.data
    crowds = [simulation.crowd for simulation in tasks.simulations(cell)]
    each = [pd.DataFrame({"item": c.item, "worker": c.worker, "label": c.label}) for c in crowds]
    golden = np.flatnonzero((data.truth.reshape(len(data.truth), -1) >= 0).all(axis=1))
    answers, truth = each[0], data.truth[golden]
    if truth.ndim == 2:
        marks = pd.concat([t.groupby(["item", "worker"])["label"].max() for t in each], axis=1)
        answers = marks.index.to_frame(index=False).assign(label=_sets(marks.to_numpy() == 1))
        truth = _sets(truth == 1)
    elif data.ordinal or crowds[0].ordinal:
        answers["label"] = pd.Categorical(answers["label"], range(data.n_classes), ordered=True)
    features = None
    if data.features is not None:
        features = pd.DataFrame(data.features).add_prefix("x").reset_index(names="item")
    return Tables(answers, pd.DataFrame({"item": golden, "label": truth}), features)


def _sets(marks: Array) -> Any:
    """Each row's labels as a list, so that an empty set differs from no answer."""
    return [np.flatnonzero(row).tolist() for row in marks]
