"""Reviews to the sentence encoder's vectors, and to what the head that `analyze` uses makes of them."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from topicmood.classifiers.base import OnTexts, Texts, as_texts
from topicmood.preprocessing.encoder.examples import plain_form
from topicmood.preprocessing.encoder.source import EncoderName, find_encoder
from topicmood.preprocessing.encoder.training import learnt
from topicmood.support.errors import InputError

#: The last columns of a row, which sum up the head's log odds of its clauses.
VERDICTS = ("balance", "total", "worst", "best", "first", "last", "judging", "most_judging")

# No language's rules cut the clauses, so those may change and leave a saved classifier as it was.
_CLAUSE_END = re.compile(r"(?<=[。！？，；…～\n])|(?<=[.!?,;~])(?![0-9])|(?<=[^\x00-\u0dff] )")
_REVIEWS_AT_ONCE = 5000


class SentenceVectors(TransformerMixin, OnTexts):
    """Each text's vector, of length one, and then its `VERDICTS`. It reads any language of the encoder's.

    A text is encoded clause by clause, so none is cut short. Once fitted, this holds the encoder's name and
    revision, and the whole head.

    Args:
        encoder: A name on the model hub, or a folder.
    """

    def __init__(self, encoder: EncoderName = "default") -> None:
        self.encoder = encoder

    def fit(self, X: Texts, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Texts, y: object = None) -> np.ndarray:
        texts, encoder = as_texts(X), find_encoder(self.encoder)
        if encoder is None:
            raise InputError("SentenceVectors needs an encoder: name one, or a folder.")
        self.encoder_, self.head_ = encoder, learnt(encoder)[0]
        vectors, verdicts = self._encode(texts)
        variance = vectors.var(axis=0)
        # A few texts may happen to agree on an entry.
        self.centre_, self.spread_ = vectors.mean(axis=0), np.sqrt(variance + np.median(variance) / 10 + 1e-9)
        return self._rows(vectors, verdicts)

    def transform(self, X: Texts) -> np.ndarray:
        check_is_fitted(self)
        return self._rows(*self._encode(as_texts(X)))

    def find_at(self, place: EncoderName) -> None:
        """Take the same encoder from another place."""
        found = find_encoder(place)
        if found is None or found.revision != self.encoder_.revision:
            raise InputError(
                f"The classifier was trained with the encoder {self.encoder_}, and works with no other: "
                "leave --encoder out, or train again."
            )
        self.encoder, self.encoder_ = found.name, found

    def _rows(self, vectors: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
        return np.hstack([normalize((vectors - self.centre_) / self.spread_), verdicts], dtype=np.float32)

    def _encode(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        batches = [self._encode_batch(texts[rows]) for rows in gen_batches(len(texts), _REVIEWS_AT_ONCE)]
        vectors, verdicts = map(np.vstack, zip(*batches, strict=True))
        return vectors, verdicts

    def _encode_batch(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        each = list(map(_clauses, texts))
        numbers: dict[str, int] = {}
        places = np.array([numbers.setdefault(clause, len(numbers)) for own in each for clause in own])
        distinct, sizes = list(numbers), np.array(list(map(len, each)))
        tone = self.encoder_.network().encode(distinct).tone
        log_odds = self.head_.log_odds(self.head_.scores(distinct, tone), "other")
        weights = np.sqrt([[len(clause) + 1] for clause in distinct], dtype=np.float32)[places]
        starts = np.cumsum(sizes) - sizes
        vectors = np.add.reduceat(weights * tone[places], starts) / np.add.reduceat(weights, starts)
        return vectors, _verdicts(log_odds[places], starts, sizes)


def _clauses(text: str) -> list[str]:
    clauses = (plain_form(clause, "english") for clause in _CLAUSE_END.split(text))
    return [clause for clause in clauses if any(map(str.isalnum, clause))] or [""]


def _verdicts(log_odds: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each is scaled to lie mostly between -1 and 1. A clause counts as far as it judges anything."""
    side, judging = log_odds.T
    weight, leaning = expit(judging), np.tanh(side / 3)
    judged = np.add.reduceat(weight, starts)
    return np.column_stack(
        [
            np.add.reduceat(weight * leaning, starts) / (judged + 0.5),
            np.add.reduceat(weight * side, starts) / np.sqrt(sizes) / 4,
            np.minimum.reduceat(side, starts) / 6,
            np.maximum.reduceat(side, starts) / 6,
            leaning[starts] / 2,
            leaning[starts + sizes - 1] / 2,
            judged / sizes,
            np.maximum.reduceat(judging, starts) / 6,
        ]
    )
