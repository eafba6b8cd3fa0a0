"""The kinds of plugin that make a crowd and aggregate it."""

from __future__ import annotations

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdbench.core.crowd import Aggregation, Array, Crowd
from crowdbench.core.errors import InputError, Unsupported

NEEDS = ("features", "two-classes", "known", "ordinal")
USES = ("features", "known")


class Plugin:
    """Something that users pick by `name`. The fields of a dataclass are its options."""

    name: str = ""


class Aggregator(Plugin, ABC):
    """Infers each item's class from a crowd. Set `needs` and `uses` as class attributes."""

    note: str = ""
    """A caveat that is printed under every leaderboard that ranks it."""
    bibtex: str = ""
    """An entry for each work to cite."""
    developed_on: Collection[str] = ()
    """The datasets whose scores shaped its design or its defaults, by name."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if inspect.isfunction(own := vars(cls).get("aggregate")):
            cls.aggregate = _checking_needs(own)  # type: ignore[method-assign]

    @property
    def needs(self) -> Collection[str]:
        """What it cannot run without: `features`, `two-classes`, `known`, `ordinal`."""
        return ()

    @property
    def uses(self) -> Collection[str]:
        """What it takes when there is any: `features`, `known`."""
        return ()

    @property
    def reveal(self) -> float:
        """The share of gold, at most 0.5, to give it as `known` where a protocol gives none."""
        return 0.1 if "known" in self.needs else 0.0

    @abstractmethod
    def aggregate(self, crowd: Crowd, rng: np.random.Generator) -> Aggregation:
        """Return probabilities for every item, drawing any randomness from `rng`."""

    def restore_predictor(self, arrays: Mapping[str, Array]) -> Callable[[Array], Array]:
        """Rebuild a predictor from what its optional `to_arrays()` returned.

        A saved model whose predictor has no arrays is fitted again when it is opened.
        """
        raise NotImplementedError

    def restore_labeller(self, arrays: Mapping[str, Array]) -> Callable[[Crowd], Array]:
        """Rebuild an `Aggregation.labeller` from what its `to_arrays()` returned."""
        raise NotImplementedError


def unmet_need(aggregator: Aggregator, crowd: Crowd) -> str | None:
    """Why the aggregator cannot run on this crowd, if it cannot."""
    unmet = {
        "features": crowd.features is None and "item features",
        "two-classes": crowd.n_classes > 2 and f"two classes, not {crowd.n_classes}",
        "known": (crowd.known is None or crowd.known.max(initial=-1) < 0) and "known labels",
        "ordinal": crowd.n_classes > 2 and not crowd.ordinal and "ordinal classes",
    }
    return next((f"needs {unmet[n]}" for n in sorted(aggregator.needs) if unmet.get(n)), None)


def _checking_needs(aggregate: Callable[..., Aggregation]) -> Callable[..., Aggregation]:
    """So that `needs` holds for a direct call as it does in the harness."""

    @functools.wraps(aggregate)
    def checked(self: Aggregator, *given: Any, **named: Any) -> Aggregation:
        crowd = given[0] if given else named.get("crowd")
        if isinstance(crowd, Crowd) and (reason := unmet_need(self, crowd)):
            raise Unsupported(reason)
        return aggregate(self, *given, **named)

    return checked


class Classifier(Plugin, ABC):
    """A kind of ensemble member."""

    deterministic: bool = True
    """Whether the seed has no effect. Such members each train on a bootstrap sample."""

    @abstractmethod
    def build(self, seed: int) -> Any:
        """Return an unfitted scikit-learn classifier."""


@dataclass(frozen=True, eq=False)
class Data:
    """A loaded dataset. It never reaches an aggregator."""

    truth: Array
    """A class for each item, or -1 if unknown. For multi-label data: items x labels, 0 or 1."""
    features: Any = None
    """An array or a DataFrame, a row an item. Categories and missing values are allowed.
    A function that returns them spares the work where a suite withholds features."""
    crowd: Crowd | Sequence[Crowd] | None = None
    """Real answers; for multi-label data, a two-class crowd for each label. None: simulate."""
    ordinal: bool = False

    def __post_init__(self) -> None:
        truth = np.asarray(self.truth)
        if truth.dtype.kind not in "iub" or truth.ndim not in (1, 2) or not (truth >= 0).any():
            raise InputError("A dataset's truth must be integer classes, at least one known.")
        object.__setattr__(self, "truth", truth.astype(np.int64))
        given = self.features is not None and not callable(self.features)
        if given and len(self.features) != len(truth):
            raise InputError("A dataset's features need one row for each item.")

    @property
    def n_classes(self) -> int:
        """The number of exclusive classes; 2 for each label of multi-label data."""
        if isinstance(self.crowd, Crowd):
            return self.crowd.n_classes
        return max(2, int(self.truth.max()) + 1)


class Dataset(Plugin, ABC):
    """Items with their true classes, and perhaps features and a real crowd."""

    description: str = ""
    source: str = ""
    licence: str = ""
    credit: str = ""
    bibtex: str = ""
    """An entry for each work to cite."""
    kind: str = ""
    """Who answers: `people`, `language-models`, `classifiers`, `rules`, or `simulated`."""
    family: str = ""
    """Datasets that share items share a family, and count once in a ranking."""

    @abstractmethod
    def load(self) -> Data:
        """Return the data. Raise `OSError` if its files cannot be had."""

    def fetch(self) -> None:
        """Get the files ahead of time."""
        self.load()


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulator's result."""

    crowd: Crowd
    skills: Array | None = None
    """Each worker's true accuracy."""


class Simulator(Plugin, ABC):
    """Invents workers' answers. Multi-label data is simulated one label at a time."""

    @property
    def workers(self) -> int | None:
        """The number of workers that its options describe, if they do."""
        return None

    @abstractmethod
    def simulate(self, data: Data, n_workers: int, rng: np.random.Generator) -> Simulation:
        """Answer the items of `data`, whose features, if any, are a finite float array."""
