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
from topicmood.classifiers.counts import Counts
from topicmood.classifiers.vectors import VERDICTS

# liblinear has one random generator for the whole process, and a cluster's workers have several threads.
_LIBLINEAR = Lock()
_WEIGHT_OF_VECTORS, _SCALES_OF_SUMMARY = 1.3, (0.3, 0.4, 0.4, 1)


def _fit_svm(
    points: sparse.csr_matrix, y: np.ndarray, C: float, weights: np.ndarray | None = None
) -> LinearSVC:
    with _LIBLINEAR:
        return LinearSVC(C=C, tol=0.01, dual=True, random_state=0).fit(points, y, weights)


class TfidfSVM:
    """A linear SVM on TF-IDF, in which each block of counts, and each class, weighs the same.

    `extra` has more columns, which are taken as they are.
    """

    def __init__(self, blocks: Sequence[sparse.csr_matrix], codes: np.ndarray, *extra: np.ndarray) -> None:
        self.weightings = [TfidfTransformer(sublinear_tf=True).fit(counts) for counts in blocks]
        for weighting, counts in zip(self.weightings, blocks, strict=True):
            weighting.idf_ = weighting.idf_ * (counts.getnnz(axis=0) > 0)  # as if outside the vocabulary
        svm = _fit_svm(
            self._weigh(blocks, extra), codes, 0.3 / len(blocks), compute_sample_weight("balanced", codes)
        )
        self.weights, self.intercepts = svm.coef_.T.astype(np.float32, order="C"), svm.intercept_

    def _weigh(self, blocks: Sequence[sparse.csr_matrix], extra: Sequence[np.ndarray]) -> sparse.csr_matrix:
        pairs = zip(self.weightings, blocks, strict=True)
        weighted = [weighting.transform(counts) for weighting, counts in pairs]
        return sparse.hstack([*weighted, *map(sparse.csr_matrix, extra)], format="csr")

    def margins(self, blocks: Sequence[sparse.csr_matrix], *extra: np.ndarray) -> np.ndarray:
        return self._weigh(blocks, extra) @ self.weights + self.intercepts


class JointSVM:
    """One SVM on n-grams, vectors and verdicts. With few labels, that beats combining a model of each.

    Args:
        on_verdicts: The weight of what the head and the lexicon say, beside blocks of n-grams that weigh 1.
    """

    def __init__(self, counts: Counts, codes: np.ndarray, on_verdicts: float = 0.75) -> None:
        on_vectors = np.full(counts.vectors.shape[1] - len(VERDICTS), _WEIGHT_OF_VECTORS)
        self.scales = np.r_[on_vectors, on_verdicts * np.r_[np.ones(len(VERDICTS)), _SCALES_OF_SUMMARY]]
        self.centre = np.r_[counts.vectors.mean(axis=0), counts.summary.mean(axis=0)]
        self.svm = TfidfSVM([counts.characters, counts.words, counts.opinions], codes, self._dense(counts))

    def margins(self, counts: Counts) -> np.ndarray:
        return self.svm.margins([counts.characters, counts.words, counts.opinions], self._dense(counts))

    def _dense(self, counts: Counts) -> np.ndarray:
        return ((np.hstack([counts.vectors, counts.summary]) - self.centre) * self.scales).astype(np.float32)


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
