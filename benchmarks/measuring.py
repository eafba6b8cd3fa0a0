"""Timers, test crowds and output that the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from tabulate import tabulate

import crowdbench as cb
from crowdbench.core.crowd import Array
from crowdbench.plugins import registry

T = TypeVar("T")
CROWDBENCH = [sys.executable, "-m", "crowdbench"]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The best of up to five runs; no run starts after two seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def output_of(*command: str | Path) -> str:
    # A child's peak memory starts at its parent's size, so a small process does the starting.
    starter = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    return _python(starter, *command)


def run_command(*command: str | Path) -> tuple[float, float]:
    """A command's seconds and peak gigabytes, on Linux."""
    starter = (
        "import resource, subprocess as s, sys, time; t = time.perf_counter(); "
        "s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); "
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, kibibytes = map(float, _python(starter, *command).split())
    return seconds, kibibytes * 1024 / 1e9


def _python(code: str, *arguments: str | Path) -> str:
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def simulated(items: int, workers: int, classes: int, per_item: int) -> tuple[cb.Crowd, Array]:
    """A sparse crowd with long-tailed activity, and its truth."""
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=items)
    simulator = registry.current().create("simulator", f"uniform:answers_per_item={per_item}")
    return simulator.simulate(cb.Data(truth), workers, rng).crowd, truth


def as_frame(crowd: cb.Crowd) -> pd.DataFrame:
    """In crowd-kit's columns, and shuffled, so that neither side gains from sorted rows."""
    table = pd.DataFrame({"task": crowd.item, "worker": crowd.worker, "label": crowd.label})
    return table.sample(frac=1, random_state=0, ignore_index=True)


def accuracy(items: Any, labels: Any, truth: Array) -> float:
    expected = truth[np.asarray(items, dtype=int)]
    return float((np.asarray(labels, dtype=int) == expected)[expected >= 0].mean())


def show(rows: Sequence[dict[str, Any]]) -> None:
    print(tabulate(rows, "keys", "github", floatfmt=".4g"))
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
