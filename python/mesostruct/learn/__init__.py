"""scikit-learn estimators and protocols on tables of samples."""

from ._classifier import classification_report, default_classifier
from ._features import Features, StructuralSums
from ._naive_bayes import accuracy_table, confusion_matrix, pair_search
from ._splits import folds, splits

__all__ = [
    "Features",
    "StructuralSums",
    "accuracy_table",
    "classification_report",
    "confusion_matrix",
    "default_classifier",
    "folds",
    "pair_search",
    "splits",
]
