"""What a user asks `aggregate` for, checked and read. Nothing is fitted yet."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdbench.core.errors import InputError
from crowdbench.core.interfaces import Aggregator
from crowdbench.inputs.loading import Annotations, load
from crowdbench.inputs.options import Reading
from crowdbench.labelling import models
from crowdbench.labelling.audit.acceptance import Promise
from crowdbench.labelling.fitting import method_for
from crowdbench.labelling.recipes import Recipe
from crowdbench.labelling.stored import load_for

_NOTHING_TO_LEARN = "No worker can be followed from item to item, so nothing shows who is reliable."
_ONLY_VOTES = f"{_NOTHING_TO_LEARN} The labels are therefore the majority vote."


@dataclass(frozen=True, eq=False)
class Request:
    data: Annotations
    recipe: Recipe
    seed: int
    promise: Promise | None
    model: models.Model | None


def read_request(
    answers: Any,
    reading: Reading,
    *,
    aggregator: Any = None,
    features: Any = None,
    gold: Any = None,
    audit: Any = None,
    target_accuracy: float | None = None,
    risk: float | None = None,
    model: Any = None,
    seed: int = 0,
) -> Request:
    """The keywords are those of `cb.aggregate`; `model` may also be one in memory."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    promise = None
    if target_accuracy is not None:
        promise = Promise(target_accuracy, 0.1 if risk is None else risk)
    elif risk is not None:
        raise InputError("--risk needs --target-accuracy: it is the chance of missing that target.")
    if promise and audit is None:
        raise InputError(
            "--target-accuracy needs --audit: only a random sample of true labels can support it. "
            "`crowdbench sample` draws one."
        )
    given = {"gold": gold, "audit": audit, "features": features}
    if model is None:
        method = method_for(aggregator)
        data = load(answers, reading=reading, **given)
        if data.only_votes:
            method = method_for("majority-vote") if aggregator is None else method
            note = _ONLY_VOTES if aggregator is None else _NOTHING_TO_LEARN
            data = replace(data, last_notes=(note,))
    elif aggregator is None:
        model = model if isinstance(model, models.Model) else models.load(model)
        method, data = model.fit.method, load_for(model, answers, reading, **given)
    else:
        raise InputError("A model brings its own method, so -a does not go with --model.")
    recipe = Recipe.of(method, by_hand=isinstance(aggregator, Aggregator))
    return Request(data, recipe, seed, promise, model)


REQUEST_ARGUMENTS = tuple(read_request.__kwdefaults__ or ())
