"""`cb.aggregate` and `cb.predict`: a user's annotations or features -> labels."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crowdbench.core.errors import InputError, unknown
from crowdbench.inputs.features import encode_new
from crowdbench.inputs.options import Reading
from crowdbench.labelling import models
from crowdbench.labelling.job import Job
from crowdbench.labelling.labels import Decision, label_table
from crowdbench.labelling.request import REQUEST_ARGUMENTS, read_request
from crowdbench.labelling.result import Labelling, PathLike
from crowdbench.plugins import registry

_READING = {field.name for field in fields(Reading)}


def aggregate(
    answers: Any,
    aggregator: Any = None,
    *,
    features: Any = None,
    gold: Any = None,
    audit: Any = None,
    target_accuracy: float | None = None,
    risk: float | None = None,
    model: Any = None,
    seed: int = 0,
    plugins: Iterable[PathLike] = (),
    **reading: Any,
) -> Labelling:
    """One label for each item of `answers`: a path, a DataFrame, or a list of them.

    `aggregator` is a spec, a class or an instance; `model`, a saved model's path, takes its place.
    `gold` is hand-picked, and `audit` a random sample; only that supports `target_accuracy`,
    which the accepted labels miss with the chance `risk`, by default 0.1.
    `reading` takes the command's other flags, such as `question="animal"` or `multi_label=True`.
    Raises `InputError` with the cause.

    >>> votes = pd.DataFrame({"task": [1, 1, 1], "worker": [1, 2, 3], "label": ["a", "b", "a"]})
    >>> aggregate(votes, "majority-vote").labels["label"].tolist()
    ['a']
    """
    for name in reading.keys() - _READING:
        raise unknown("argument", name, _READING | {*REQUEST_ARGUMENTS})
    with registry.using(plugins):
        request = read_request(
            answers,
            Reading(**reading),
            aggregator=aggregator,
            features=features,
            gold=gold,
            audit=audit,
            target_accuracy=target_accuracy,
            risk=risk,
            model=model,
            seed=seed,
        )
        return Labelling(Job(request))


def predict(
    model: PathLike,
    features: Any,
    *,
    item_column: str | None = None,
    encoding: str | None = None,
    plugins: Iterable[PathLike] = (),
) -> pd.DataFrame:
    """Labels for new items, from a saved model and their features: a path, DataFrame or array.

    The columns are those of `Labelling.labels`, and `attrs["notes"]` says what was done.
    """
    notes: list[str] = []
    with registry.using(plugins):
        saved = models.load(model)
        if saved.encoder is None:
            raise InputError(
                f"{Path(model).name} was fitted without features, so it labels only answers: "
                "give it to `crowdbench aggregate --model`."
            )
        reading = Reading(item_column=item_column, encoding=encoding)
        items, encoded = encode_new(features, saved.encoder, reading, notes)
        decisions = [Decision.of(each) for each in saved.predict(encoded, notes)]
    unanswered = np.zeros(len(items), np.int64)
    labels = label_table(items, saved.classes, saved.multi_label, decisions, unanswered)
    labels.attrs["notes"] = notes
    return labels
