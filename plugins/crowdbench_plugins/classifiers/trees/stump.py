"""AdaBoost's default base estimator, without the work that scikit-learn repeats in every round."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin

from crowdbench.kit import Array
from crowdbench_plugins.classifiers.trees import growing


class Stump(ClassifierMixin, BaseEstimator):
    """A tree of one split. `AdaBoostClassifier` has checked the input."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    # The inherited forms of these two read the constructor's signature at every call.
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"random_state": self.random_state}

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.random_state)

    def fit(self, features: Array, labels: Array, sample_weight: Array) -> Self:
        features = _dense(features)
        self.classes_ = np.unique(labels)
        targets = growing.indicators(labels, self.classes_)
        ties = np.random.RandomState(np.random.SFC64(self.random_state))
        self.tree_ = growing.grower()(features, targets, sample_weight, 1, features.shape[1], ties)
        return self

    def predict_proba(self, features: Array) -> Array:
        shares = growing.class_shares(self.tree_.value[:, :, 0], len(self.classes_))
        return shares.take(self.tree_.apply(_dense(features)), axis=0)

    def predict(self, features: Array) -> Array:
        return self.classes_.take(self.predict_proba(features).argmax(axis=1))

    @property
    def feature_importances_(self) -> Array:
        return np.asarray(self.tree_.compute_feature_importances())


def _dense(features: Any) -> Array:
    return np.asarray(features.toarray() if issparse(features) else features, dtype=np.float32)
