"""From a clause to whether it judges anything, and which way: kernel ridge regression on the examples.

Two clauses are alike by their vectors and, less so, by their spelling, which tells where the encoder
misreads a word: it takes 一般, "so-so", for "general".
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.linalg import lapack
from scipy.sparse import csr_array

from topicmood.support.workers import cores

#: What each label teaches of the side, and of whether a clause judges. "So-so" is a mild complaint.
_TARGETS = {"praise": (1, 1), "complaint": (-1, 1), "middling": (-0.5, 1), "none": (0, -1)}
_SHARPNESS, _SHARE_OF_SPELLING, _RIDGE = 4.0, 0.4, 2.0
_WIDTH, _BUCKETS, _LENGTH = 128, 1 << 17, 127
_ROWS_AT_ONCE = 128
_LEAST_ACCURACY, _HARMLESS = 0.8, 0.03
_SYLLABIC = re.compile("[ぁ-ヿ㐀-鿿가-힣]")


@dataclass(frozen=True, eq=False)
class Head:
    """Plain arrays, so that a saved model can hold them.

    Attributes:
        centre, axes: What shortens a vector.
        landmarks: The examples' short vectors.
        weights, spelling: For each landmark and each bucket of letters, its say on the side and on judging.
        slopes, offsets: By language, what turns those two into log odds. They are fitted to examples that
            were left out, so an encoder that is poor at a language is unsure of it, and the rules decide.
        accuracy: By language, of the side of examples that were left out.
    """

    centre: np.ndarray
    axes: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray
    spelling: np.ndarray
    slopes: dict[str, list[float]]
    offsets: dict[str, list[float]]
    accuracy: dict[str, float]

    @classmethod
    def fit(cls, vectors: np.ndarray, examples: pd.DataFrame) -> "Head":
        centre, spread = vectors.mean(0), vectors.std(0) + 1e-6
        principal = np.linalg.eigh(np.cov(((vectors - centre) / spread).T)).eigenvectors[:, -_WIDTH:]
        axes = (principal / spread[:, None]).astype(np.float32)
        landmarks, letters = _shortened(vectors, centre, axes), _letters(examples["text"].tolist())
        targets = np.array([_TARGETS[label] for label in examples["label"]], np.float32)
        likeness = _kernel(landmarks, landmarks)
        for start in range(0, len(likeness), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            likeness[rows] += _SHARE_OF_SPELLING * (letters @ letters[rows].T).toarray().T
        weights, left_out = _ridge(likeness, targets)
        spelling = (_SHARE_OF_SPELLING * (letters.T @ weights)).astype(np.float16)
        slopes, offsets, accuracy = {}, {}, {}
        for language, rows in examples.groupby("language").indices.items():
            sided = rows[np.abs(targets[rows, 0]) == 1]
            side = _log_odds(left_out[sided, 0], targets[sided, 0], even=True)
            judging = _log_odds(left_out[rows, 1], targets[rows, 1], even=False)
            slopes[language], offsets[language] = map(list, zip(side, judging, strict=True))
            accuracy[language] = np.mean(left_out[sided, 0] * targets[sided, 0] > 0).item()
        return cls(centre, axes, landmarks.astype(np.int8), weights, spelling, slopes, offsets, accuracy)

    def scores(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """Text × 2, for `log_odds`. Each row is the same to the last bit, whatever the others are."""
        short, landmarks = _shortened(vectors, self.centre, self.axes), self.landmarks.astype(np.float32)
        weights = np.ascontiguousarray(self.weights.T)
        pieces = np.array_split(short, len(short) // _ROWS_AT_ONCE + 1)
        with ThreadPoolExecutor(cores()) as pool:
            by_vector = pool.map(
                lambda piece: np.einsum("tl,sl->ts", _kernel(piece, landmarks), weights), pieces
            )
            return self._by_spelling(texts) + np.concatenate(list(by_vector))

    def look_harmless(self, texts: Sequence[str]) -> np.ndarray:
        """Whether each text's spelling speaks against a complaint. This takes no encoding."""
        side, judging = self._by_spelling(texts).T
        return side - judging / 2 > _HARMLESS

    def log_odds(self, scores: np.ndarray, language: str) -> np.ndarray:
        """Of praise against complaint, were both equally common, and of judging against not."""
        return scores * self.slopes[self._known(language)] + self.offsets[self._known(language)]

    def knows(self, language: str) -> bool:
        """Whether the encoder tells praise from complaint in that language."""
        return self.accuracy[self._known(language)] >= _LEAST_ACCURACY

    def _by_spelling(self, texts: Sequence[str]) -> np.ndarray:
        return _letters(texts) @ self.spelling.astype(np.float32)

    def _known(self, language: str) -> str:
        return language if language in self.accuracy else "other"


def _shortened(vectors: np.ndarray, centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Of one length, and in whole numbers, whose products are exact."""
    short = (vectors - centre).astype(float) @ axes
    return np.rint(_LENGTH * short / (np.linalg.norm(short, axis=1, keepdims=True) + 1e-9)).astype(np.float32)


def _kernel(short: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    kernel = short @ landmarks.T
    kernel *= _SHARPNESS / _LENGTH**2
    kernel -= _SHARPNESS
    return np.exp(kernel, out=kernel)


def _letters(texts: Sequence[str]) -> csr_array:
    """Text × bucket: the runs of letters in each, as a row of length one."""
    buckets = [
        {crc32(run.encode()) % _BUCKETS for word in text.lower().split() for run in _runs(word)}
        for text in texts
    ]
    counts = np.array(list(map(len, buckets)), int)
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    columns = np.array([bucket for each in buckets for bucket in each], np.int32)
    return csr_array((values, columns, np.append(0, counts.cumsum())), (len(texts), _BUCKETS))


def _runs(word: str) -> list[str]:
    sizes, word = (1, 2, 3) if _SYLLABIC.search(word) else (4, 5, 6), f" {word} "
    runs = (word[at : at + size] for size in sizes for at in range(max(len(word) - size + 1, 1)))
    return [run for run in runs if run != " "]


def _ridge(likeness: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each example's weights, and what it would get if it were left out. This overwrites `likeness`."""
    likeness[np.diag_indices_from(likeness)] += _RIDGE
    factor, _ = lapack.spotrf(likeness.T, overwrite_a=True)
    inverse, _ = lapack.strtri(factor, overwrite_c=True)
    weights = inverse @ (inverse.T @ targets)
    return weights, targets - weights / np.einsum("ij,ij->i", inverse, inverse)[:, None]


def _log_odds(scores: np.ndarray, signs: np.ndarray, *, even: bool) -> tuple[float, float]:
    """The slope and offset of a logistic regression. With `even`, a score of 0 stands for even odds."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=100, fit_intercept=not even).fit(scores[:, None], signs)
    return max(fitted.coef_.item(), 0), np.ravel(fitted.intercept_).item()
