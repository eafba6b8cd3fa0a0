"""What an aggregator is given, and what it returns."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdbench.core.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]


def _sealed(values: ArrayLike, dtype: type) -> Array:
    """A copy backed by `bytes`: it cannot be made writable, and leads to no other array."""
    array: Array = np.asarray(values, dtype=dtype)
    owner = array.base.base if isinstance(array.base, np.ndarray) else array.base
    if isinstance(owner, bytes) and len(owner) == array.nbytes and not array.flags.writeable:
        return array
    return np.frombuffer(array.tobytes(), dtype=dtype).reshape(array.shape)


def digest(*arrays: Array | None) -> str:
    """A hash of the arrays' shapes and contents."""
    hasher = hashlib.sha256()
    for array in arrays:
        hasher.update(repr(None if array is None else array.shape).encode())
        if array is not None:
            hasher.update(np.ascontiguousarray(array).tobytes())
    return hasher.hexdigest()[:16]


@dataclass(frozen=True, eq=False, repr=False)
class Crowd:
    """Who gave which label to which item, one array entry an answer.

    Answers are kept sorted by item, worker and label, so the order given has no effect.
    A worker may have no answers, or several to one item. An aggregator meets an item with no
    answers only if it sees features.

    >>> Crowd([0, 0, 1], [0, 1, 0], [1, 1, 0], n_items=2, n_workers=2, n_classes=2).vote_counts()
    array([[0., 2.],
           [1., 0.]])
    """

    item: Array
    worker: Array
    label: Array
    n_items: int
    n_workers: int
    n_classes: int
    features: Array | None = None
    """Finite float32, a row an item. Present only for an aggregator that declares it."""
    known: Array | None = None
    """An item's true class, or -1. Present only for an aggregator that declares it."""
    ordinal: bool = False
    """Whether the classes are ordered grades."""
    known_is_random: bool = False
    """Whether the known items are a random sample. Hand-picked ones say nothing of error rates."""

    def __post_init__(self) -> None:
        for name in ("n_items", "n_workers", "n_classes"):
            object.__setattr__(self, name, int(getattr(self, name)))
        columns = self._sorted(*self._checked_answers())
        for name, column in zip(("item", "worker", "label"), columns, strict=True):
            object.__setattr__(self, name, _sealed(column, np.int64))
        if self.features is not None:
            features = _sealed(self.features, np.float32)
            if features.ndim != 2 or len(features) != self.n_items:
                raise InputError(f"Features need one row for each of {self.n_items} items.")
            object.__setattr__(self, "features", features)
        if self.known is not None:
            known = _sealed(self.known, np.int64)
            if known.shape != (self.n_items,) or (known >= self.n_classes).any():
                raise InputError("Known labels need one class, or -1, for each item.")
            object.__setattr__(self, "known", known)

    def _checked_answers(self) -> list[Array]:
        columns = []
        sizes = {"item": self.n_items, "worker": self.n_workers, "label": self.n_classes}
        for name, size in sizes.items():
            column = np.asarray(getattr(self, name))
            if column.shape != (len(self.item),):
                raise InputError("A crowd's item, worker and label must be equally long vectors.")
            if column.size and (
                column.dtype.kind not in "iub" or column.min() < 0 or column.max() >= size
            ):
                raise InputError(f"A crowd's {name} must hold integers from 0 to {size - 1}.")
            columns.append(column.astype(np.int64, copy=False))
        return columns

    def _sorted(self, item: Array, worker: Array, label: Array) -> tuple[Array, Array, Array]:
        key = (item * self.n_workers + worker) * self.n_classes + label
        if (key[1:] >= key[:-1]).all():
            return item, worker, label
        if self.n_items * self.n_workers * self.n_classes < 2**31:
            key = key.astype(np.int32)  # Half the bytes sort in half the time.
        key.sort()
        pair = key // self.n_classes  # Several times quicker than divmod.
        item = pair // self.n_workers
        return item, pair - item * self.n_workers, key - pair * self.n_classes

    def __reduce__(self) -> tuple[type[Crowd], tuple[Any, ...]]:
        # Rebuilding seals the arrays again in the process that receives them.
        return Crowd, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    def __repr__(self) -> str:
        return (
            f"Crowd({len(self.item)} answers, {self.n_items} items, "
            f"{self.n_workers} workers, {self.n_classes} classes)"
        )

    def vote_counts(self, weights: Array | None = None) -> Array:
        """Items x classes: how many answers chose each class, or the sum of their `weights`."""
        cells = self.item * self.n_classes + self.label
        counts = np.bincount(cells, weights, minlength=self.n_items * self.n_classes)
        return counts.reshape(self.n_items, self.n_classes).astype(float, copy=False)

    def vote_shares(self, weights: Array | None = None) -> Array:
        """`vote_counts` with rows that sum to 1; uniform where an item has no vote."""
        counts = self.vote_counts(weights)
        totals = counts @ np.ones(self.n_classes)
        empty = totals <= 0
        counts[empty], totals[empty] = 1.0, self.n_classes
        counts /= totals[:, None]
        return counts

    @cached_property
    def indicator(self) -> csr_array:
        """Sparse items x (workers * classes): column `worker * n_classes + label` is an answer."""
        from scipy.sparse import csr_array

        width = self.n_workers * self.n_classes
        index = np.int32 if max(width, len(self.item)) < 2**31 else np.int64
        starts = np.zeros(self.n_items + 1, dtype=index)
        np.cumsum(np.bincount(self.item, minlength=self.n_items), out=starts[1:])
        columns = (self.worker * self.n_classes + self.label).astype(index)
        return csr_array((np.ones(len(columns)), columns, starts), shape=(self.n_items, width))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything in the crowd."""
        flags = self.ordinal + 2 * self.known_is_random
        sizes = np.array([self.n_items, self.n_workers, self.n_classes, flags], np.int64)
        return digest(sizes, self.item, self.worker, self.label, self.features, self.known)


@dataclass(frozen=True, eq=False)
class Aggregation:
    """An aggregator's result."""

    probabilities: Array
    """Items x classes; each row sums to 1."""
    worker_weights: Array | None = None
    """One number a worker, higher for those whom the method trusts more."""
    predictor: Callable[[Array], Array] | None = None
    """From new items' features to their probabilities."""
    confidence: Array | None = None
    """Confidence in each item's label, where the method defines it apart from the probability."""
    details: Mapping[str, Array] = field(default_factory=dict)
    """The method's other estimates by name, such as `confusion` (workers x truth x answer)."""
    converged: bool | None = None
    """Whether its iterations settled. False is reported beside the result."""
    labeller: Callable[[Crowd], Array] | None = None
    """From a crowd of new items to their probabilities, by the workers as they were fitted.

    Workers keep their numbers; those from this crowd's `n_workers` up are unknown. An item's row
    must depend only on its own answers and features. Saving needs a method `to_arrays()`.
    """
