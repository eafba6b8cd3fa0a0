"""Small steps that many methods share."""

import numpy as np

from crowdbench.core.crowd import Array
from crowdbench.core.decisions import row_max
from crowdbench.core.errors import Unsupported

MAX_CELLS = 100_000_000


def require(condition: bool, message: str) -> None:
    """Refuse an option's value, in `__post_init__`. The user sees the message."""
    if not condition:
        raise ValueError(message)


def check_size(cells: int, what: str) -> None:
    """Make the run `unsupported` if an array would hold more than 100 million numbers."""
    if cells > MAX_CELLS:
        raise Unsupported(f"{what} comes to {cells:,}, above the limit of {MAX_CELLS:,}")


def posterior(scores: Array, axis: int = 1) -> tuple[Array, Array]:
    """Log scores as probabilities along `axis`, and the log of what they summed to."""
    chances, largest, totals = _exponentials(scores, axis)
    return chances, (largest + np.log(totals)).squeeze(axis)


def softmax(scores: Array, axis: int = 1) -> Array:
    """Log scores as probabilities along `axis`, with no overflow."""
    return _exponentials(scores, axis)[0]


def _exponentials(scores: Array, axis: int) -> tuple[Array, Array, Array]:
    by_row = axis == 1 and scores.ndim == 2
    largest = row_max(scores)[:, None] if by_row else scores.max(axis=axis, keepdims=True)
    chances = np.subtract(scores, largest, dtype=np.result_type(scores, 1.0))
    np.exp(chances, out=chances)
    totals = _row_sum(chances)[:, None] if by_row else chances.sum(axis=axis, keepdims=True)
    chances /= totals
    return chances, largest, totals


def normalized(values: Array) -> Array:
    """Scale the last axis to sum to 1; uniform where it is all zero."""
    totals = _row_sum(values)[..., None]
    uniform = np.full(values.shape, 1 / values.shape[-1])
    return np.divide(values, totals, out=uniform, where=totals > 0)


def class_shares(belief: Array) -> Array:
    """Each class's mean over the rows of items x classes."""
    return np.ones(len(belief)) @ belief / len(belief)


def _row_sum(values: Array) -> Array:
    """NumPy reduces a short last axis slowly; a product is quicker."""
    return values @ np.ones(values.shape[-1], dtype=values.dtype)
