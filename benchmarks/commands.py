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
    """Three pairs, since a shared machine's speed drifts from one minute to the next."""
    rows = []
    for _ in range(3):
        row: dict[str, float] = {}
        for count in (1, 2):
            with tempfile.TemporaryDirectory() as out:
                command = [*measuring.CROWDBENCH, "evaluate", f"--jobs={count}", f"--out={out}"]
                row[f"seconds, {count}"] = measuring.run_command(*command)[0]
                row[f"accuracy, {count}"] = pd.read_csv(Path(out, "results.csv"))["accuracy"].mean()
        rows.append({**row, "ratio": row["seconds, 1"] / row["seconds, 2"]})
    measuring.show(rows)


if __name__ == "__main__":
    start_up()
    jobs()
