"""`--help` beside importing pandas, and the default `evaluate` beside another release's.

Run `python -m benchmarks.commands OTHER_PYTHON [PAIRS]`.
"""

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


def evaluate(other: str, pairs: int = 3) -> None:
    """Several pairs, since a shared machine's speed drifts from one minute to the next."""
    rows = []
    for _ in range(pairs):
        row: dict[str, float] = {}
        for side, python in (("ours", sys.executable), ("other", other)):
            with tempfile.TemporaryDirectory() as out:
                command = [python, "-P", "-m", "crowdbench", "evaluate", f"--out={out}"]
                row[f"seconds, {side}"] = measuring.run_command(*command)[0]
                runs = pd.read_csv(Path(out, "results.csv"))
            row |= {f"runs, {side}": len(runs), f"accuracy, {side}": runs["accuracy"].mean()}
        rows.append({**row, "share": row["seconds, ours"] / row["seconds, other"]})
    measuring.show(rows)


if __name__ == "__main__":
    start_up()
    evaluate(sys.argv[1], *map(int, sys.argv[2:]))
