"""From the options of `evaluate` to the suite that it runs, with its aggregators named."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from crowdbench.benchmark import plan, suites
from crowdbench.benchmark.suites import PLAIN, Suite
from crowdbench.plugins import registry

DEFAULT = "quick"


def suite_for(
    name: str | Path | None, changes: dict[str, Any], compared_with: Collection[str] | None
) -> Suite:
    """`changes` are fields of a suite. `compared_with` names the suites that `--against` holds."""
    base = suites.load(name or DEFAULT)
    if compared_with is None:
        return base.overridden(**{"aggregators": plan.default_aggregators(base), **changes})
    is_open = name is None and not changes.keys() & {"simulators", "workers"}
    if is_open and not _holds(base, changes):
        base = _fullest_holder(compared_with, changes) or base
    return base.overridden(**{"aggregators": plan.newcomers(), **changes})


def _holds(suite: Suite, changes: dict[str, Any]) -> bool:
    return suite.overridden(**changes).name == suite.name


def _fullest_holder(names: Collection[str], changes: dict[str, Any]) -> Suite | None:
    registered = sorted(registry.current().usable("suite").keys() & set(names))
    return min(
        (suite for suite in map(suites.load, registered) if _holds(suite, changes)),
        key=lambda s: (s.protocols != PLAIN, not s.features, bool(s.aggregators), -len(s.datasets)),
        default=None,
    )
