"""Runs in crowd-kit's own environment: `peer.py ANSWERS.parquet CLASS ARGUMENTS`, to JSON."""

import json
import sys
import time
import warnings

import pandas as pd
from crowdkit.aggregation import classification

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    answers = pd.read_parquet(sys.argv[1])
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:  # As `measuring.timed`, which cannot be imported here.
        model = getattr(classification, sys.argv[2])(**json.loads(sys.argv[3]))
        started = time.perf_counter()
        labels = model.fit_predict(answers)
        times.append(time.perf_counter() - started)
    rounds = len(getattr(model, "loss_history_", ()))
    print(json.dumps([min(times), labels.index.tolist(), labels.tolist(), rounds]))
