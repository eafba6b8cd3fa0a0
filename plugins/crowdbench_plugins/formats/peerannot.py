from dataclasses import dataclass
from typing import Literal

import crowdbench as cb


@dataclass(frozen=True)
class Peerannot(cb.Format):
    """peerannot's JSON: {item: {worker: class}}."""

    name = "peerannot"
    keys: Literal["items", "workers"] = "items"
    """What the outer keys are."""

    def detect(self, source: cb.Source) -> float:
        if not isinstance(source.json, dict) or not source.json or not source.table.empty:
            return 0
        return 0.5 * all(isinstance(votes, dict) for votes in source.json.values())

    def read(self, source: cb.Source) -> cb.Answers:
        if not isinstance(source.json, dict):
            raise cb.InputError(
                f"{source.name} is no JSON of the form {{item: {{worker: class}}}}."
            )
        entries = [
            (item, worker, label)
            for item, votes in source.json.items()
            for worker, label in (votes or {"nobody": None}).items()
        ]
        item, worker, label = zip(*entries, strict=True)
        if self.keys == "workers":
            return cb.Answers(worker, item, label)
        outer, inner = len(source.json), len(set(worker))
        note = (
            f"Warning: read the {outer:,} outer keys as items, and the {inner:,} inner ones as "
            "workers. If they are the other way round, use --input-format peerannot:keys=workers."
        )
        return cb.Answers(item, worker, label, notes=[note] * (inner > 5 * outer > 5))
