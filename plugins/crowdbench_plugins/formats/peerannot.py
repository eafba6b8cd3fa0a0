from dataclasses import dataclass

import crowdbench as cb


@dataclass(frozen=True)
class Peerannot(cb.Format):
    """peerannot's JSON: {item: {worker: class}}."""

    name = "peerannot"

    def detect(self, source: cb.Source) -> float:
        if not isinstance(source.json, dict) or not source.json:
            return 0
        return 0.5 * all(isinstance(votes, dict) for votes in source.json.values())

    def read(self, source: cb.Source) -> cb.Answers:
        entries = [
            (item, worker, label)
            for item, votes in source.json.items()
            for worker, label in (votes or {"nobody": None}).items()
        ]
        item, worker, label = zip(*entries, strict=True)
        return cb.Answers(item, worker, label)
