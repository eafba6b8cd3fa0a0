"""Times one method in any release's environment: `probe.py CROWD.npz SPEC WAY`, to JSON.

WAY is `alone` for the method's own call, or `frame` for `cb.aggregate` from a DataFrame.
"""

import json
import resource
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
import sklearn.ensemble  # noqa: F401  Imports are no part of a method's time.

import crowdbench as cb


def alone(crowd: cb.Crowd, spec: str) -> Any:
    return cb.get_aggregator(spec).aggregate(crowd, np.random.default_rng(0)).probabilities


def frame(crowd: cb.Crowd, spec: str) -> Any:
    answers = pd.DataFrame({"item": crowd.item, "worker": crowd.worker, "label": crowd.label})
    return cb.aggregate(answers, spec).labels.iloc[:, -crowd.n_classes :]


if __name__ == "__main__":
    with np.load(sys.argv[1]) as saved:
        columns = saved["item"], saved["worker"], saved["label"]
        items, workers, classes = saved["sizes"]
        crowd = cb.Crowd(*columns, items, workers, classes, saved.get("features"))
        truth = saved["truth"]
    way, times = {"alone": alone, "frame": frame}[sys.argv[3]], list[float]()
    while len(times) < 3 and sum(times) < 3:
        result = None  # Or two would count toward the peak.
        started = time.perf_counter()
        result = way(crowd, sys.argv[2])
        times.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    chances = np.asarray(result)[truth >= 0]
    best = chances >= chances.max(axis=1, keepdims=True) - 1e-9
    credit = best[np.arange(len(best)), truth[truth >= 0]] / best.sum(axis=1)
    print(json.dumps({"seconds": min(times), "GB": peak, "accuracy": credit.mean()}))
