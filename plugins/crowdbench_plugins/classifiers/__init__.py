"""The built-in classifiers, one file each."""

from crowdbench_plugins.classifiers.adaboost import AdaBoost
from crowdbench_plugins.classifiers.logistic import Logistic
from crowdbench_plugins.classifiers.mlp import MLP
from crowdbench_plugins.classifiers.random_forest import RandomForest
from crowdbench_plugins.classifiers.svm import SVM
from crowdbench_plugins.classifiers.xgboost import XGBoost

CLASSIFIERS: list[type] = [RandomForest, SVM, AdaBoost, XGBoost, Logistic, MLP]
