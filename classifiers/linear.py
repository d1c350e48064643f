"""The linear models that the default method stacks. Each is fitted when made, to classes numbered from 0."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from topicmood.classifiers.base import one_against_rest

# liblinear has one random generator for the whole process, and a cluster's workers have several threads.
_LIBLINEAR = Lock()


def _fit_svm(
    points: sparse.csr_matrix, y: np.ndarray, C: float, weights: np.ndarray | None = None
) -> LinearSVC:
    with _LIBLINEAR:
        return LinearSVC(C=C, tol=0.01, dual=True, random_state=0).fit(points, y, weights)


class TfidfSVM:
    """A linear SVM on TF-IDF, in which each block of counts, and each class, weighs the same."""

    def __init__(self, blocks: Sequence[sparse.csr_matrix], codes: np.ndarray) -> None:
        self.weightings = [TfidfTransformer(sublinear_tf=True).fit(counts) for counts in blocks]
        for weighting, counts in zip(self.weightings, blocks, strict=True):
            weighting.idf_ = weighting.idf_ * (counts.getnnz(axis=0) > 0)  # as if outside the vocabulary
        svm = _fit_svm(
            self._weigh(blocks), codes, 0.3 / len(blocks), compute_sample_weight("balanced", codes)
        )
        self.weights, self.intercepts = svm.coef_.T.astype(np.float32, order="C"), svm.intercept_

    def _weigh(self, blocks: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
        pairs = zip(self.weightings, blocks, strict=True)
        return sparse.hstack([weighting.transform(counts) for weighting, counts in pairs], format="csr")

    def margins(self, blocks: Sequence[sparse.csr_matrix]) -> np.ndarray:
        return self._weigh(blocks) @ self.weights + self.intercepts


class NaiveBayes:
    """Log odds over the square root of the length, since n-grams overlap and long texts overstate them."""

    def __init__(self, counts: sparse.csr_matrix, codes: np.ndarray) -> None:
        bayes = MultinomialNB(alpha=0.3).fit(counts.sign(), codes)
        odds = (bayes.feature_log_prob_ - bayes.feature_log_prob_.mean(axis=0)) * bayes.feature_count_.any(0)
        self.weights = odds[one_against_rest(len(odds))].T.astype(np.float32, order="C")

    def margins(self, counts: sparse.csr_matrix) -> np.ndarray:
        return counts.sign() @ self.weights / np.sqrt(1 + counts.getnnz(axis=1))[:, None]


class NaiveBayesSVM:
    """A linear SVM for each class, on n-grams scaled by their naive Bayes log ratio for that class."""

    def __init__(
        self, counts: sparse.csr_matrix, codes: np.ndarray, C: float = 0.7, weights: np.ndarray | None = None
    ) -> None:
        present = counts.sign()
        self.ratios, self.weights, self.intercepts = [], [], []
        for code in one_against_rest(codes.max() + 1):
            self.ratios.append(_log_ratios(present, codes == code))
            svm = _fit_svm(_scale(present, self.ratios[-1]), codes == code, C, weights)
            self.weights.append(svm.coef_[0].astype(np.float32))
            self.intercepts.append(float(svm.intercept_[0]))

    def margins(self, counts: sparse.csr_matrix) -> np.ndarray:
        models = zip(self.ratios, self.weights, strict=True)
        margins = [_scale(counts, ratios) @ weights for ratios, weights in models]
        return np.column_stack(margins) + self.intercepts


def _log_ratios(present: sparse.csr_matrix, chosen: np.ndarray) -> np.ndarray:
    inside, outside = chosen @ present, ~chosen @ present
    share = inside.sum() / (inside.sum() + outside.sum())
    # Both sides are brought to one size before smoothing, or every rare n-gram would speak for a rare class.
    ratios = (inside / share + 2) / (outside / (1 - share) + 2)
    return np.abs(np.log(ratios)).astype(np.float32)


def _scale(counts: sparse.csr_matrix, ratios: np.ndarray) -> sparse.csr_matrix:
    scaled = sparse.csr_matrix((ratios[counts.indices], counts.indices, counts.indptr), counts.shape)
    return normalize(scaled)


class ClauseSVM:
    """Scores each clause as if it had its review's label, and sums a review up by several statistics.

    A bag of n-grams cannot tell one damning clause, or a closing verdict, from the same words spread thin.
    """

    def __init__(self, counts: sparse.csr_matrix, sizes: np.ndarray, codes: np.ndarray) -> None:
        weights = np.repeat(sizes**-0.5, sizes)
        self.svm = NaiveBayesSVM(counts, np.repeat(codes, sizes), C=0.2, weights=weights)

    def margins(self, counts: sparse.csr_matrix, sizes: np.ndarray) -> np.ndarray:
        margins = self.svm.margins(counts)
        starts = np.cumsum(sizes) - sizes
        total, lowest, highest = (each.reduceat(margins, starts) for each in (np.add, np.minimum, np.maximum))
        first, last = margins[starts], margins[starts + sizes - 1]
        return np.hstack(
            [total / sizes[:, None], total / np.sqrt(sizes)[:, None], lowest, highest, first, last]
        )
