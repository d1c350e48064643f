"""The W-LDA paper's classifier: sentiment words, their topics, and an SVM."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import ClassifierMixin, clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from topicmood.classifiers.base import (
    Seed,
    TextEstimator,
    Texts,
    as_texts,
    encode_labels,
    fit_sharpness,
    require_held_out,
    stratified_folds,
)
from topicmood.classifiers.sentiment_words import SentimentWords
from topicmood.classifiers.svm import KernelSVM
from topicmood.classifiers.wlda import WLDA
from topicmood.preprocessing.lexicon import Lexicon

_COSTS = [0.25, 1.0, 4.0, 16.0]
_GAMMAS = [0.25, 1.0, 4.0]
_SEARCHED_ROWS = 3000
_ENOUGH_HELD_OUT = 1500


class WLDASVM(ClassifierMixin, TextEstimator):
    """An SVM on the square roots of a review's W-LDA topic shares, with C and γ chosen by grid search.

    Args:
        weighted: False gives plain LDA + SVM.
        kernel: "rbf", "linear", "poly" or "sigmoid".
        alpha, sweeps, engine, device: See `WLDA`. The paper's α, 50 / topics, swamps a short review.
        max_terms: See `SentimentWords`.
    """

    def __init__(
        self,
        topics: int = 25,
        weighted: bool = True,
        kernel: str = "rbf",
        alpha: float | None = 0.05,
        max_terms: int | None = 300,
        sweeps: int = 1000,
        engine: str = "gibbs",
        device: str = "cpu",
        language: str | None = None,
        lexicon: Lexicon | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.topics = topics
        self.weighted = weighted
        self.kernel = kernel
        self.alpha = alpha
        self.max_terms = max_terms
        self.sweeps = sweeps
        self.engine = engine
        self.device = device
        self.language = language
        self.lexicon = lexicon
        self.random_state = random_state

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = as_texts(X)
        self.classes_, codes = encode_labels(texts, y)
        require_held_out(codes)
        random = check_random_state(self.random_state)
        seed = random.randint(2**31)
        self.words_ = SentimentWords(self.max_terms, self.language, self.lexicon)
        counts = self.words_.fit_transform(texts)
        self.language_, self.other_languages_ = self.words_.language_, self.words_.other_languages_
        sampling: dict[str, Any] = {"sweeps": self.sweeps, "engine": self.engine, "device": self.device}
        self.topics_ = WLDA(self.topics, self.weighted, self.alpha, random_state=seed, **sampling).fit(counts)
        points = self._points(counts)

        folds = stratified_folds(codes, random, _SEARCHED_ROWS, _ENOUGH_HELD_OUT)
        grid = {"C": _COSTS, "gamma": [1.0] if self.kernel == "linear" else _GAMMAS}
        svm = KernelSVM(self.kernel, random_state=seed)
        search = GridSearchCV(svm, grid, cv=folds, refit=False, error_score="raise").fit(points, codes)
        svm.set_params(**search.best_params_)
        margins = [clone(svm).fit(points[train], codes[train]).margins(points[held]) for train, held in folds]
        self.sharpness_ = fit_sharpness(
            np.vstack(margins), np.concatenate([codes[held] for _, held in folds])
        )
        self.svm_ = svm.fit(points, codes)
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        check_is_fitted(self)
        return softmax(self.sharpness_ * self.svm_.margins(self._points(self.words_.transform(X))), axis=1)

    def predict(self, X: Texts) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _points(self, counts: sparse.csr_matrix) -> np.ndarray:
        return np.sqrt(self.topics_.transform(counts))  # Distances are then Hellinger's.
