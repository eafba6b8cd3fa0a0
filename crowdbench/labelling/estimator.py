"""`cb.estimator`: any aggregator, in the shape of crowd-kit's."""

from typing import Any

import numpy as np
import pandas as pd

from crowdbench.core.errors import InputError
from crowdbench.inputs.options import Reading
from crowdbench.labelling.fitting import method_for
from crowdbench.labelling.job import Job
from crowdbench.labelling.models import Model
from crowdbench.labelling.request import read_request


class Estimator:
    """`data` is a table of `task`, `worker` and `label`. A worker's repeated answers all count."""

    labels_: pd.Series | None = None
    """The label of each task in the latest `data`."""
    probas_: pd.DataFrame | None = None
    """Its tasks x classes."""
    skills_: pd.Series | None = None
    """Each fitted worker's weight in the method or, if it has none, agreement with its labels."""

    def __init__(self, aggregator: Any, seed: int) -> None:
        self._method, self._seed = method_for(aggregator), seed
        self._model: Model | None = None

    def __repr__(self) -> str:
        return f"Estimator({self._method.name})"

    def _run(self, data: pd.DataFrame, **options: Any) -> Job:
        if isinstance(data, pd.DataFrame) and {"task", "worker", "label"} <= set(data):
            data = data[["task", "worker", "label"]]
        request = read_request(data, Reading(duplicates="all"), seed=self._seed, **options)
        if request.data.multi_label:
            raise InputError("An estimator takes one class an answer; use cb.aggregate for sets.")
        job = Job(request)
        labels = job.labels().set_index("item").rename_axis("task")
        classes = pd.Index(job.data.classes, name="label")
        self.labels_ = labels["label"].rename("agg_label")
        self.probas_ = labels.iloc[:, -len(classes) :].set_axis(classes, axis=1)
        return job

    def fit(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> "Estimator":
        """`true_labels`, by task, are hand-picked gold."""
        job = self._run(data, aggregator=self._method, gold=true_labels)
        crowd, skills = job.data.crowds[0], job.fit.results[0].worker_weights
        if skills is None:
            agrees = crowd.label == job.codes[0][crowd.item]
            skills = np.bincount(crowd.worker, agrees) / np.bincount(crowd.worker)
        self.skills_ = pd.Series(skills, job.data.workers.rename("worker"), name="skill")
        self._model = job.as_model()
        return self

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """Labels for new answers, by the fitted workers."""
        if self._model is None:
            raise InputError("Call fit before predict.")
        self._run(data, model=self._model)
        return self.labels_

    def predict_proba(self, data: pd.DataFrame) -> pd.DataFrame:
        self.predict(data)
        return self.probas_

    def fit_predict(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> pd.Series:
        return self.fit(data, true_labels).labels_

    def fit_predict_proba(
        self, data: pd.DataFrame, true_labels: pd.Series | None = None
    ) -> pd.DataFrame:
        return self.fit(data, true_labels).probas_


def estimator(aggregator: Any = None, *, seed: int = 0) -> Estimator:
    """An aggregator with crowd-kit's `fit`, `predict`, `predict_proba`, `fit_predict` and
    `fit_predict_proba`, and its `labels_`, `probas_` and `skills_`."""
    return Estimator(aggregator, seed)
