"""A benchmark and toolkit for label aggregation.

The names in `__all__`, and `crowdbench.testing`, are the public interface. They load on first
use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from crowdbench.benchmarking import evaluate, leaderboard
    from crowdbench.crowd import Aggregation, Crowd
    from crowdbench.errors import InputError, Unsupported
    from crowdbench.hookspecs import hookimpl
    from crowdbench.interfaces import Aggregator, Classifier, Data, Dataset, Simulation, Simulator
    from crowdbench.labelling.job import Labelling, aggregate, predict
    from crowdbench.registry import get_aggregator, get_classifier
    from crowdbench.results import Results
    from crowdbench.sharing import shared
    from crowdbench.tables.format import Answers, Format, Source

_HOMES = {
    "Aggregation": "crowd",
    "Aggregator": "interfaces",
    "Answers": "tables.format",
    "Classifier": "interfaces",
    "Crowd": "crowd",
    "Data": "interfaces",
    "Dataset": "interfaces",
    "Format": "tables.format",
    "InputError": "errors",
    "Labelling": "labelling.job",
    "Results": "results",
    "Simulation": "interfaces",
    "Simulator": "interfaces",
    "Source": "tables.format",
    "Unsupported": "errors",
    "aggregate": "labelling.job",
    "evaluate": "benchmarking",
    "get_aggregator": "registry",
    "get_classifier": "registry",
    "hookimpl": "hookspecs",
    "leaderboard": "benchmarking",
    "predict": "labelling.job",
    "shared": "sharing",
}

__all__ = [
    "Aggregation",
    "Aggregator",
    "Answers",
    "Classifier",
    "Crowd",
    "Data",
    "Dataset",
    "Format",
    "InputError",
    "Labelling",
    "Results",
    "Simulation",
    "Simulator",
    "Source",
    "Unsupported",
    "aggregate",
    "evaluate",
    "get_aggregator",
    "get_classifier",
    "hookimpl",
    "leaderboard",
    "predict",
    "shared",
]

if not TYPE_CHECKING:  # Hidden from type checkers, so that they still catch a misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'crowdbench' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"crowdbench.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
