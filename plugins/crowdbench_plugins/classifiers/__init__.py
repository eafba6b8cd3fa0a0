"""The built-in classifiers."""

from crowdbench_plugins.classifiers.logistic import Logistic
from crowdbench_plugins.classifiers.mlp import MLP
from crowdbench_plugins.classifiers.svm import SVM
from crowdbench_plugins.classifiers.trees import AdaBoost, RandomForest
from crowdbench_plugins.classifiers.xgboost import XGBoost

CLASSIFIERS: list[type] = [RandomForest, SVM, AdaBoost, XGBoost, Logistic, MLP]
