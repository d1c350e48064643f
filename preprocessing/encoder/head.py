"""From a clause's vector to whether it judges anything, and which way: kernel ridge regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve

#: What each label teaches of the side, and of whether a clause judges. "So-so" is a mild complaint.
_TARGETS = {"praise": (1, 1), "complaint": (-1, 1), "middling": (-0.5, 1), "none": (0, -1)}
_SHARPNESS, _RIDGE = 2.0, 2.0
_MOST_LANDMARKS = 2_500
_ROWS_AT_ONCE = 1_000
_LEAST_ACCURACY = 0.8


@dataclass(frozen=True, eq=False)
class Head:
    """Plain arrays, so that a saved model can hold them.

    Attributes:
        centre, spread: Of the examples' vectors.
        landmarks: The directions of some examples, in 127ths of each one's largest entry.
        weights: Landmark × 2, for the side and for judging.
        slopes, offsets: By language, what turns those two into log odds. They are fitted to examples that
            were left out, so an encoder that is poor at a language is unsure of it, and the rules decide.
    """

    centre: np.ndarray
    spread: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray
    slopes: dict[str, list[float]]
    offsets: dict[str, list[float]]
    accuracy: dict[str, float]

    @classmethod
    def fit(cls, vectors: np.ndarray, examples: pd.DataFrame) -> "Head":
        centre, spread = vectors.mean(0), vectors.std(0) + 1e-6
        directions = _unit((vectors - centre) / spread)
        chosen = directions[np.linspace(0, len(vectors) - 1, min(len(vectors), _MOST_LANDMARKS)).astype(int)]
        landmarks = np.rint(127 * chosen / (np.abs(chosen).max(1, keepdims=True) + 1e-9)).astype(np.int8)
        targets = np.array([_TARGETS[label] for label in examples["label"]], np.float32)
        weights, left_out = _ridge(directions, _unit(landmarks), targets - [0, targets[:, 1].mean()])
        slopes, offsets, accuracy = {}, {}, {}
        for language, rows in examples.groupby("language").indices.items():
            sided = rows[np.abs(targets[rows, 0]) == 1]
            side = _log_odds(left_out[sided, 0], targets[sided, 0], even=True)
            accuracy[language] = np.mean(left_out[sided, 0] * targets[sided, 0] > 0).item()
            judging = _log_odds(left_out[rows, 1], targets[rows, 1], even=False)
            slopes[language], offsets[language] = map(list, zip(side, judging, strict=True))
        return cls(centre, spread, landmarks, weights.astype(np.float32), slopes, offsets, accuracy)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """Text × 2, for `log_odds`."""
        directions, landmarks = _unit((vectors - self.centre) / self.spread), _unit(self.landmarks)
        pieces = np.array_split(directions, len(directions) // _ROWS_AT_ONCE + 1)
        return np.concatenate([_kernel(piece, landmarks) @ self.weights for piece in pieces])

    def knows(self, language: str) -> bool:
        """Whether the encoder tells praise from complaint in the examples of that language."""
        return self.accuracy[language if language in self.accuracy else "other"] >= _LEAST_ACCURACY

    def log_odds(self, scores: np.ndarray, language: str) -> np.ndarray:
        """Of praise against complaint, were both equally common, and of judging against not."""
        known = language if language in self.slopes else "other"
        return scores * self.slopes[known] + self.offsets[known]


def _unit(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.float32)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _kernel(directions: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.exp(_SHARPNESS * (directions @ landmarks.T - 1))


def _ridge(
    directions: np.ndarray, landmarks: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The landmarks' weights, and what each example would get if it were left out."""
    features = _kernel(directions, landmarks).astype(float)
    penalty = _RIDGE * (_kernel(landmarks, landmarks) + 1e-3 * np.eye(len(landmarks)))
    solution = cho_solve(cho_factor(features.T @ features + penalty), features.T)
    weights, leverage = solution @ targets, np.einsum("ij,ji->i", features, solution)[:, None]
    return weights, (features @ weights - leverage * targets) / (1 - leverage)


def _log_odds(scores: np.ndarray, signs: np.ndarray, *, even: bool) -> tuple[float, float]:
    """The slope and offset of a logistic regression. With `even`, a score of 0 stands for even odds."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=100, fit_intercept=not even).fit(scores[:, None], signs)
    return max(fitted.coef_.item(), 0), np.ravel(fitted.intercept_).item()
