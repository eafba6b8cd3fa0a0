"""LLMBar: a list of verdicts for each part and judge. A worker is a judge and an order."""

import json
from pathlib import Path

import pandas as pd

import crowdbench as cb
from crowdbench_datasets.assembling import from_rows


def read(*paths: Path) -> cb.Data:
    rows = []
    for path in paths:
        *part, judge, _prompt, _name = path.name.split("__")
        for position, pair in enumerate(json.loads(path.read_bytes())):
            for order in ("swap = False", "swap = True"):
                if (winner := str(pair["results"][0][order]["winner"])) in ("1", "2"):
                    item = "/".join([*part, f"{position:04}"])
                    rows.append((item, f"{judge}/{order}", int(winner), pair["label"]))
    return from_rows(pd.DataFrame(rows, columns=["item", "worker", "label", "truth"]))
