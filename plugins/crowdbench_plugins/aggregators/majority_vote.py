from dataclasses import dataclass

import numpy as np

import crowdbench as cb


@dataclass(frozen=True)
class MajorityVote(cb.Aggregator):
    """Each class's share of an item's answers."""

    name = "majority-vote"

    def aggregate(self, crowd: cb.Crowd, rng: np.random.Generator) -> cb.Aggregation:
        return cb.Aggregation(crowd.vote_shares())
