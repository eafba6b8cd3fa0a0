"""`crowdbench aggregate` from CSV: 10 million answers beside 1 million."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import measuring

METHODS = ["majority-vote", "dawid-skene", "fusion"]


def main(folder: Path) -> None:
    answers, labels = folder / "answers.csv", folder / "labels.csv"
    rows = []
    first_seconds: dict[str, float] = {}
    for items in (200_000, 2_000_000):
        crowd, truth = measuring.simulated(items, 2000, 5, per_item=5)
        measuring.as_frame(crowd).to_csv(answers, index=False)
        for method in METHODS:
            command = [*measuring.CROWDBENCH, "aggregate", "-a", method]
            seconds, gigabytes = measuring.run_command(*command, answers, "-o", labels)
            found = pd.read_csv(labels)
            rows.append(
                {
                    "method": method,
                    "answers": len(crowd.item),
                    "seconds": seconds,
                    "ratio": seconds / first_seconds.setdefault(method, seconds),
                    "peak GB": gigabytes,
                    "accuracy": measuring.accuracy(found["item"], found["label"], truth),
                }
            )
    measuring.show(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
