"""The parts of fusion that benchmarks/fusion_ablation.py leaves out, one at a time."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Design:
    workers: Literal["blend", "skill", "confusion"] = "blend"
    centred: bool = True
    anchored: bool = True
    fallback: bool = True
    calibrated: bool = True
    learners: tuple[str, ...] = ("linear", "radial", "forest")
    rounds: int = 2
    shared_errors: bool = True
    second_start: bool = True
