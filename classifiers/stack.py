"""The default method: linear models of characters, words, opinions and clauses, under a kernel model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from topicmood.classifiers.base import (
    Seed,
    TextEstimator,
    Texts,
    as_texts,
    class_margins,
    encode_labels,
    fit_sharpness,
    require_held_out,
    stratified_folds,
    tokens_of,
)
from topicmood.classifiers.linear import ClauseSVM, NaiveBayes, NaiveBayesSVM, TfidfSVM
from topicmood.classifiers.ngrams import NGrams
from topicmood.classifiers.sentiment_words import opinion_terms
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.lexicon import Lexicon

_STRETCH = re.compile(r"(\D)\1{3,}")
_DISTANCES = (2, 3, 4)
#: Held-out margins for this many rows are enough to fit the combiner.
_ENOUGH_HELD_OUT = 20_000
#: With this many held-out rows in each class, the combiner counts as much as the plain vote.
_HALF_TRUST = 50


class _Reading(NamedTuple):
    """One review, as the language reads it."""

    text: str
    words: list[str]
    opinions: list[str]
    clauses: list[str]
    summary: list[float]


def _read(text: str, language: Language) -> _Reading:
    clauses = [_plain(text[start:end]) for start, end in language.clauses(text)] or [""]
    opinions = language.opinions(text) if language.lexicon != Lexicon() else []
    polarities = np.array([opinion.polarity for opinion in opinions] or [0])
    praise, blame = polarities.clip(min=0).sum(), -polarities.clip(max=0).sum()
    plain = _plain(text)
    summary = [*np.log1p([len(plain), praise, blame]), (praise - blame) / (praise + blame + 2)]
    tokens = tokens_of(text, language)
    terms = [""]  # In every review, so that there is a term even where there is no opinion.
    for each in opinions:
        terms += [f"{term} {each.polarity}" for term in ("", each.head, *each.subject)] + [*each.mood]
    terms += opinion_terms(opinions, tokens)
    return _Reading(plain, [token.word for token in tokens], terms, clauses, summary)


def _plain(text: str) -> str:
    return " ".join(_STRETCH.sub(r"\1\1\1", text.lower()).split())


@dataclass
class _Counts:
    """Reviews as numbers. `clauses` has a row for each clause, and `sizes` tells how many each review has."""

    characters: sparse.csr_matrix
    words: sparse.csr_matrix
    opinions: sparse.csr_matrix
    clauses: sparse.csr_matrix
    sizes: np.ndarray
    summary: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "_Counts":
        sizes = self.sizes[rows]
        shifts = np.cumsum(self.sizes)[rows] - np.cumsum(sizes)
        clauses = self.clauses[np.arange(sizes.sum()) + np.repeat(shifts, sizes)]
        return _Counts(
            self.characters[rows], self.words[rows], self.opinions[rows], clauses, sizes, self.summary[rows]
        )

    def both(self) -> sparse.csr_matrix:
        return sparse.hstack([self.characters, self.words], format="csr")


class Members:
    """The stack's lower level."""

    def __init__(self, counts: _Counts, codes: np.ndarray) -> None:
        both = counts.both()
        self.tfidf = TfidfSVM([counts.characters, counts.words], codes)
        self.weighted = NaiveBayesSVM(both, codes)
        self.words = NaiveBayesSVM(counts.words, codes)
        self.opinions = NaiveBayesSVM(counts.opinions, codes)
        self.opinions_tfidf = TfidfSVM([counts.opinions, counts.words], codes)
        self.bayes = NaiveBayes(both, codes)
        self.clauses = ClauseSVM(counts.clauses, counts.sizes, codes)

    def judge(self, counts: _Counts) -> tuple[np.ndarray, np.ndarray]:
        """A plain vote for each class, and all the evidence for the combiner."""
        both = counts.both()
        voters = [self.tfidf.margins([counts.characters, counts.words]), self.weighted.margins(both)]
        others = [
            self.words.margins(counts.words),
            self.opinions.margins(counts.opinions),
            self.opinions_tfidf.margins([counts.opinions, counts.words]),
            self.bayes.margins(both),
            self.clauses.margins(counts.clauses, counts.sizes),
        ]
        return class_margins(np.add(*voters)), np.hstack([*voters, *others, counts.summary])


class StackedClassifier(ClassifierMixin, TextEstimator):
    """The most accurate of our classifiers, for any labels. Training time is linear in the text.

    Seven linear models read characters, words, opinions and clauses. A kernel logistic regression learns
    from their held-out margins, and from the lexicon's verdict, how to combine them. Last, rare classes are
    weighted up as far as that raises the sum of accuracy and macro-F1.

    Args:
        language: "chinese", "thai", "english" or "tokenised". Recognised from the texts if None.
        lexicon: Used in place of the language's own.
    """

    def __init__(
        self, language: str | None = None, lexicon: Lexicon | None = None, random_state: Seed = 0
    ) -> None:
        self.language = language
        self.lexicon = lexicon
        self.random_state = random_state

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = as_texts(X)
        self.classes_, codes = encode_labels(texts, y)
        require_held_out(codes)
        self._fit_language(texts)
        counts = self._fit_vocabularies(self._read(texts))
        random = check_random_state(self.random_state)
        folds = stratified_folds(codes, random, None, _ENOUGH_HELD_OUT)
        judged = [Members(counts[train], codes[train]).judge(counts[held]) for train, held in folds]
        votes, evidence = map(np.vstack, zip(*judged, strict=True))
        self._fit_combiner(votes, evidence, np.concatenate([codes[held] for _, held in folds]), random)
        self.members_ = Members(counts, codes)
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Each class's probability, after the weighting of rare classes."""
        counts = self._count(self._read(as_texts(X)))
        weighted = self._combine(*self.members_.judge(counts)) * self.class_weights_
        return weighted / weighted.sum(axis=1, keepdims=True)

    def predict(self, X: Texts) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _read(self, texts: Sequence[str]) -> list[_Reading]:
        return [_read(text, language) for text, language in self._with_languages(texts)]

    def _fit_vocabularies(self, readings: Sequence[_Reading]) -> _Counts:
        # A Chinese character is a syllable. Letters need longer runs, and mean nothing in distant pairs.
        longest, distances = (3, _DISTANCES) if self.language_ == "chinese" else (5, ())
        self.characters_ = NGrams([each.text for each in readings], longest, distances)
        self.words_ = NGrams([each.words for each in readings], 2, _DISTANCES)
        self.opinions_ = NGrams([each.opinions for each in readings], 1)
        self.clauses_ = NGrams([clause for each in readings for clause in each.clauses], longest)
        return self._count(readings)

    def _count(self, readings: Sequence[_Reading]) -> _Counts:
        return _Counts(
            self.characters_.count([each.text for each in readings]),
            self.words_.count([each.words for each in readings]),
            self.opinions_.count([each.opinions for each in readings]),
            self.clauses_.count([clause for each in readings for clause in each.clauses]),
            np.array([len(each.clauses) for each in readings]),
            np.array([each.summary for each in readings]),
        )

    def _fit_combiner(
        self, votes: np.ndarray, evidence: np.ndarray, codes: np.ndarray, random: np.random.RandomState
    ) -> None:
        rows, width = evidence.shape
        kernel = Nystroem(gamma=0.3 / width, n_components=min(300, rows), random_state=random.randint(2**31))
        self.combiner_ = make_pipeline(StandardScaler(), kernel, LogisticRegression(max_iter=500))
        # The same as C=5, a parameter that scikit-learn 1.10 retires.
        self.combiner_.fit(evidence, codes, logisticregression__sample_weight=np.full(len(codes), 5.0))
        self.sharpness_ = fit_sharpness(votes, codes)
        self.trust_ = rows / (rows + _HALF_TRUST * len(self.classes_))
        self.class_weights_ = tune_class_weights(self._combine(votes, evidence))

    def _combine(self, votes: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        probabilities = (1 - self.trust_) * softmax(self.sharpness_ * votes, axis=1)
        probabilities[:, self.combiner_.classes_] += self.trust_ * self.combiner_.predict_proba(evidence)
        return probabilities


def tune_class_weights(probabilities: np.ndarray) -> np.ndarray:
    """A factor for each class's probability, such that the likeliest class has the best accuracy + macro-F1.

    The scores are expectations under the probabilities themselves, which is far less noisy than counting.
    """
    rows, n_classes = probabilities.shape
    actual = probabilities.sum(axis=0)

    def expected_score(weights: np.ndarray) -> float:
        chosen = (probabilities * weights).argmax(axis=1)
        right = np.bincount(chosen, probabilities[np.arange(rows), chosen], n_classes)
        return right.sum() / rows + np.mean(2 * right / (actual + np.bincount(chosen, minlength=n_classes)))

    # Ties go to the first power, which weights nothing.
    return max(((actual.max() / actual) ** power for power in np.linspace(0, 0.6, 13)), key=expected_score)
