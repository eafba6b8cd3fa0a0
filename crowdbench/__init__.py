"""A benchmark and toolkit for label aggregation.

The names in `__all__`, and `crowdbench.testing`, are the public interface. They load on first
use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from crowdbench.crowd import Aggregation, Crowd
    from crowdbench.errors import InputError, Unsupported
    from crowdbench.hookspecs import hookimpl
    from crowdbench.interfaces import Aggregator, Classifier, Data, Dataset, Simulation, Simulator
    from crowdbench.registry import get_classifier
    from crowdbench.sharing import shared

_HOMES = {
    "Aggregation": "crowd",
    "Aggregator": "interfaces",
    "Classifier": "interfaces",
    "Crowd": "crowd",
    "Data": "interfaces",
    "Dataset": "interfaces",
    "InputError": "errors",
    "Simulation": "interfaces",
    "Simulator": "interfaces",
    "Unsupported": "errors",
    "get_classifier": "registry",
    "hookimpl": "hookspecs",
    "shared": "sharing",
}

__all__ = [
    "Aggregation",
    "Aggregator",
    "Classifier",
    "Crowd",
    "Data",
    "Dataset",
    "InputError",
    "Simulation",
    "Simulator",
    "Unsupported",
    "get_classifier",
    "hookimpl",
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
