"""The built-in aggregators, one file each."""

from crowdbench_plugins.aggregators.majority_vote import MajorityVote

AGGREGATORS: list[type] = [MajorityVote]
