"""How well predicted labels match true ones."""

from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.utils.multiclass import unique_labels


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Scores over the labels that are true or predicted for some review.

    Attributes:
        classes: Each label's precision, recall, f1, and number of reviews.
        confusion: Counts, with a row for each true label and a column for each predicted one.
    """

    classes: pd.DataFrame
    confusion: pd.DataFrame

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike) -> "Evaluation":
        labels = pd.Index(unique_labels(truth, predicted), name="label")
        scores = precision_recall_fscore_support(
            truth, predicted, labels=labels, average=None, zero_division=0
        )
        classes = pd.DataFrame(
            dict(zip(("precision", "recall", "f1", "reviews"), scores, strict=True)), labels
        )
        counts = confusion_matrix(truth, predicted, labels=labels)
        return cls(classes, pd.DataFrame(counts, labels.rename("true"), labels.rename("predicted")))

    @property
    def accuracy(self) -> float:
        return float(self.confusion.to_numpy().trace() / self.classes["reviews"].sum())

    @property
    def macro_f1(self) -> float:
        return float(self.classes["f1"].mean())

    def __repr__(self) -> str:
        headline = f"accuracy {self.accuracy:.4f}, macro-F1 {self.macro_f1:.4f}"
        with pd.option_context("display.unicode.east_asian_width", True):
            tables = self.classes.to_string(float_format="{:.3f}".format), self.confusion.to_string()
        return "\n\n".join([headline, *tables])
