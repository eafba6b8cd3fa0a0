"""`--help` beside importing pandas, and `evaluate` with two jobs beside one."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import measuring


def start_up() -> None:
    commands = {
        "crowdbench --help": [*measuring.CROWDBENCH, "--help"],
        "import pandas": [sys.executable, "-c", "import pandas"],
    }
    measuring.show(
        [
            {"command": name, "seconds": min(measuring.run_command(*words)[0] for _ in range(5))}
            for name, words in commands.items()
        ]
    )


def jobs() -> None:
    rows: list[dict[str, float]] = []
    for count in (1, 2):
        with tempfile.TemporaryDirectory() as out:
            options = ["evaluate", f"--jobs={count}", f"--out={out}"]
            seconds, _ = measuring.run_command(*measuring.CROWDBENCH, *options)
            accuracy = pd.read_csv(Path(out, "results.csv"))["accuracy"].mean()
        ratio = (rows[0]["seconds"] if rows else seconds) / seconds
        rows.append({"jobs": count, "seconds": seconds, "ratio": ratio, "accuracy": accuracy})
    measuring.show(rows)


if __name__ == "__main__":
    start_up()
    jobs()
