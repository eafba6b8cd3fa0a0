"""The time that is a method's own."""

import importlib
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

_SCHEDULER = Path("/proc/thread-self/schedstat")


def _unhindered() -> float:
    """Seconds, less those spent waiting for a free core, where the system counts them."""
    waited = int(_SCHEDULER.read_bytes().split()[1]) if _SCHEDULER.exists() else 0
    return time.perf_counter() - waited / 1e9


@cache
def own_time() -> Callable[[], float]:
    """A clock that also stops for imports, which only the first run to need a library pays."""
    machinery: Any = importlib._bootstrap  # Every kind of import goes through it.
    load, importing, nested = machinery._find_and_load, 0.0, False

    def timed(*arguments: Any) -> Any:
        nonlocal importing, nested
        if nested:
            return load(*arguments)
        started, nested = _unhindered(), True
        try:
            return load(*arguments)
        finally:
            importing, nested = importing + _unhindered() - started, False

    machinery._find_and_load = timed
    return lambda: _unhindered() - importing
