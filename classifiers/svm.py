"""A kernel SVM whose training time is linear in the rows."""

from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from topicmood.classifiers.base import Seed, class_margins, encode_labels, one_against_rest, stratified_order
from topicmood.support.errors import InputError

KERNELS = ("rbf", "linear", "poly", "sigmoid")
#: The most rows in one exact SVM, whose kernel matrix then takes 200 MB.
SHARD = 5000

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix


class KernelSVM(ClassifierMixin, BaseEstimator):
    """scikit-learn's SVC, each class against the rest. Past 5,000 rows, the mean of SVMs on equal shards.

    Args:
        kernel: "rbf", "linear", "poly" for (γ⟨x, y⟩ + 1)^degree, or "sigmoid" for tanh(γ⟨x, y⟩).
    """

    def __init__(
        self, kernel: str = "rbf", C: float = 1.0, gamma: float = 1.0, degree: int = 2, random_state: Seed = 0
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.kernel not in KERNELS:
            raise InputError(f"Unknown kernel {self.kernel!r}: choose one of {', '.join(KERNELS)}.")
        points, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        self.classes_, codes = encode_labels(points, y)
        order = stratified_order(codes, check_random_state(self.random_state))
        shards = -(-len(codes) // SHARD)
        modelled = one_against_rest(len(self.classes_))
        duals, intercepts = np.zeros((len(codes), len(modelled))), np.zeros(len(modelled))
        for rows in (order[shard::shards] for shard in range(shards)):
            gram = self._kernel(points[rows], points[rows])
            for column, code in enumerate(modelled):
                chosen = codes[rows] == code
                if chosen.all() or not chosen.any():
                    intercepts[column] += 1 if chosen[0] else -1
                    continue
                svm = SVC(kernel="precomputed", C=self.C).fit(gram, chosen)
                duals[rows[svm.support_], column] = svm.dual_coef_[0]
                intercepts[column] += svm.intercept_[0]
        support = duals.any(axis=1)
        self.support_vectors_ = points[support]
        self.dual_coef_, self.intercept_ = duals[support] / shards, intercepts / shards
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        margins = self.margins(X)
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def margins(self, X: ArrayLike) -> np.ndarray:
        """The decision function, with a column for each class even where there are two."""
        check_is_fitted(self)
        points = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        if sparse.issparse(self.support_vectors_):  # SciPy would follow a saved file's indices unchecked.
            self.support_vectors_.check_format()
        batches = gen_batches(points.shape[0], SHARD**2 // len(self.dual_coef_))
        sums = [self._kernel(points[rows], self.support_vectors_) @ self.dual_coef_ for rows in batches]
        return class_margins(np.vstack(sums) + self.intercept_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.margins(X).argmax(axis=1)
        return self.classes_[best]

    def _kernel(self, left: Matrix, right: Matrix) -> np.ndarray:
        settings = {"gamma": self.gamma, "degree": self.degree, "coef0": int(self.kernel == "poly")}
        return pairwise_kernels(left, right, metric=self.kernel, filter_params=True, **settings)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
