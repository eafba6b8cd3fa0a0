"""Resolves a suite's names into the methods and the crowds to run."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
import numpy as np

from crowdbench.benchmark.grids import Grid
from crowdbench.benchmark.suites import Suite
from crowdbench.core import calling
from crowdbench.core.crowd import Crowd
from crowdbench.core.errors import InputError, describe
from crowdbench.core.interfaces import Aggregator, Data, Dataset, Simulator
from crowdbench.core.objectives import Protocol
from crowdbench.core.wording import listed
from crowdbench.inputs import encoder
from crowdbench.plugins import registry, specs
from crowdbench.plugins.code_versions import code_version
from crowdbench.scoring.tuning import NEEDS_FAMILIES

REAL = "real"
"""Stands for the simulator where a dataset has its own crowd."""
SIMULATED = "simulated"
DEFAULT_WORKERS = 5


@dataclass(frozen=True)
class Method:
    label: str
    pickled: bytes
    """The spec or the instance, for the process that runs it."""
    aggregator: Aggregator
    version: str
    grids: dict[str, int] = field(default_factory=dict)
    """The tuned rows that it is a setting of, each with its number of settings."""


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One crowd of an evaluation, on which every method runs."""

    dataset: str
    family: str = ""
    kind: str = ""
    data: Data
    simulator_label: str
    simulator: Simulator | None
    workers: int
    repeat: int
    protocol_label: str
    protocol: Protocol
    seed: int
    shows_features: bool = True
    own_truth: str = ""
    """For a user's own crowd, what its truth is: `gold` (hand-picked) or `audit` (random)."""

    def seed_for(self, purpose: str) -> int:
        """From names alone. The hash keeps one purpose's seed from revealing another's."""
        simulator = specs.spec_of(self.simulator) if self.simulator else REAL
        names = (purpose, self.seed, self.dataset, simulator, self.workers, self.repeat)
        return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:8])

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(self.seed_for(purpose))


def _resolve(kind: str, wanted: Iterable[Any]) -> dict[str, tuple[Any, Any]]:
    """By label: what was given, and its instance."""
    found: dict[str, tuple[Any, Any]] = {}
    for given in wanted:
        instance = registry.current().create(kind, given)
        label = given if isinstance(given, str) else specs.spec_of(instance)
        if label in found and found[label][1] != instance and found[label][0] != given:
            raise InputError(f"Two different {kind}s are called {label!r}. Give each a `name`.")
        found[label] = (given, instance)
    return found


def methods_for(
    wanted: Iterable[Any], note: Callable[[str], None] = print, grids: Sequence[Grid] = ()
) -> list[Method]:
    """One for each configuration, under its shortest spec."""
    settings = [setting for grid in grids for setting in grid.settings]
    found, methods = _resolve("aggregator", [*wanted, *settings]), []
    names = specs.shortest_names({label: instance for label, (_, instance) in found.items()})
    for label, (given, instance) in found.items():
        if (shortest := names[label]) != label:
            if label not in settings:
                note(f"{label} is the same method as {shortest}, and is listed as that.")
            continue
        calling.declared(instance)
        try:
            pickled = cloudpickle.dumps(given if isinstance(given, str) else instance)
        except Exception as error:
            raise InputError(
                f"{label} cannot be sent to another process: {describe(error)}"
            ) from error
        version = code_version(instance, isinstance(given, str))
        within = {g.label: len(g.settings) for g in grids if label in map(names.get, g.settings)}
        methods.append(Method(label, pickled, instance, version, within))
    if not methods:
        raise InputError("There is no aggregator to run. Name one with -a, or add a --plugin.")
    return methods


def _ready(builtin: bool) -> list[str]:
    """The aggregators that need no option."""
    plugins, names = registry.current(), []
    for name, instance in plugins.ready("aggregator").items():
        if plugins.entry("aggregator", name).builtin == builtin:
            with suppress(InputError):
                calling.declared(instance)
                names.append(name)
    return names


def newcomers() -> list[str]:
    """The aggregators of loose files and of other packages."""
    return _ready(builtin=False)


def need_isolation(aggregators: Iterable[Any]) -> bool:
    """Whether code that is not built in may run. Built-in methods keep nothing between calls."""
    entries = registry.current().entries
    outside = any(not e.builtin for k in ("aggregator", "classifier") for e in entries[k].values())
    return outside or not all(isinstance(given, str) for given in aggregators)


def default_aggregators(suite: Suite) -> list[str]:
    """The suite's, or else all built-in ones; and every newcomer."""
    return list(dict.fromkeys([*(suite.aggregators or _ready(builtin=True)), *newcomers()]))


def load(dataset: Dataset, features: bool = True) -> Data:
    """Its data with encoded features; for simulation, only the items whose truth is known."""
    data = dataset.load()
    if not isinstance(data, Data):
        raise TypeError("load must return a cb.Data")
    wanted = features or data.crowd is None  # A simulator may need them.
    matrix = encoder.encode(data.features) if wanted and data.features is not None else None
    if data.crowd is not None:
        return replace(data, features=matrix)
    kept = (data.truth.reshape(len(data.truth), -1) >= 0).all(axis=1)
    return replace(data, truth=data.truth[kept], features=None if matrix is None else matrix[kept])


def cells_for(suite: Suite, unavailable: Callable[[str], None]) -> list[list[Cell]]:
    """Each dataset's cells. One that cannot be loaded is reported, and has none."""
    datasets = _resolve("dataset", suite.datasets)
    protocols = [
        (label, each) for label, (_, each) in _resolve("protocol", suite.protocols).items()
    ]
    settings = [
        (label, simulator, int(workers))
        for label, (_, simulator) in _resolve("simulator", suite.simulators).items()
        for workers in dict.fromkeys(suite.workers or [simulator.workers or DEFAULT_WORKERS])
    ]
    for label, simulator, workers in settings:
        if workers > (simulator.workers or workers):
            raise InputError(f"{label} describes {simulator.workers} workers, not {workers}.")
    cells: list[list[Cell]] = []
    for name, (_, dataset) in datasets.items():
        cells.append([])
        try:
            data = load(dataset, features=suite.features)
        except Exception as error:
            reason = error if isinstance(error, OSError | InputError) else describe(error)
            unavailable(f"The dataset {name} is left out. {reason}")
            continue
        crowds = [data.crowd] if isinstance(data.crowd, Crowd) else data.crowd
        real = [(REAL, None, crowds[0].n_workers)] if crowds else []
        cells[-1] = [
            Cell(
                dataset=name,
                family=dataset.family or dataset.name or name,
                kind=dataset.kind if real else SIMULATED,
                data=data,
                simulator_label=label,
                simulator=simulator,
                workers=size,
                repeat=repeat,
                protocol_label=spec,
                protocol=protocol,
                seed=int(suite.seed),
                shows_features=suite.features,
                own_truth=suite.own_truth,
            )
            for label, simulator, size in real or settings
            for spec, protocol in protocols
            for repeat in range(suite.repeats)
        ]
    return cells


def check_tunable(cells: list[list[Cell]]) -> None:
    if len(families := {cell.family for of_dataset in cells for cell in of_dataset}) < 2:
        raise InputError(
            f"{NEEDS_FAMILIES}, and this has {len(families)}. Add datasets, or compare the "
            "settings with -a."
        )


def check_simulated(cells: list[list[Cell]], note: Callable[[str], None]) -> None:
    """For a user who asked for simulators or workers: refuse that for real crowds, or say so."""
    loaded = [of_dataset[0] for of_dataset in cells if of_dataset]
    real = [cell.dataset for cell in loaded if cell.simulator is None]
    if real:
        message = (
            f"--simulator and --workers do not apply to a real crowd ({listed(real, 3)}). "
            "For fewer answers an item, use --protocol thinned:answers=3."
        )
        if len(real) == len(loaded):
            raise InputError(message)
        note(message)


def parse_shard(shard: str | None) -> tuple[int, int]:
    index, _, count = (shard or "1/1").partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise InputError(f"A shard is I/N with I from 1 to N, such as 2/4; not {shard!r}.")
    return int(index), int(count)


def shard_of(cells: list[list[Cell]], index: int, count: int) -> list[Cell]:
    """Largest first, so that jobs end together. A missing dataset moves no other's cells."""
    own = [
        cell
        for offset, of_dataset in enumerate(cells)
        for position, cell in enumerate(of_dataset)
        if (offset + position) % count == index - 1
    ]
    return sorted(own, key=lambda cell: -cell.data.truth.size)
