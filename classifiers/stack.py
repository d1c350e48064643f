"""The default method: linear models of characters, words, opinions and clauses, under a kernel model."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from topicmood.classifiers.base import (
    Seed,
    Texts,
    as_texts,
    class_margins,
    encode_labels,
    fit_sharpness,
    require_held_out,
    stratified_folds,
)
from topicmood.classifiers.counts import CountingEstimator, Counts
from topicmood.classifiers.linear import ClauseSVM, JointSVM, NaiveBayes, NaiveBayesSVM, TfidfSVM
from topicmood.classifiers.vectors import VERDICTS
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.lexicon import Lexicon

#: Held-out margins for this many rows are enough to fit the combiner.
_ENOUGH_HELD_OUT = 20_000
#: With this many held-out rows in each class, the combiner counts as much as the plain vote.
_HALF_TRUST = 50


class Members:
    """The stack's lower level."""

    joint: JointSVM | None = None

    def __init__(self, counts: Counts, codes: np.ndarray) -> None:
        both = counts.both()
        self.tfidf = TfidfSVM([counts.characters, counts.words], codes)
        self.weighted = NaiveBayesSVM(both, codes)
        self.words = NaiveBayesSVM(counts.words, codes)
        self.opinions = NaiveBayesSVM(counts.opinions, codes)
        self.opinions_tfidf = TfidfSVM([counts.opinions, counts.words], codes)
        self.bayes = NaiveBayes(both, codes)
        self.clauses = ClauseSVM(counts.clauses, counts.sizes, codes)
        if counts.vectors.size:
            self.joint = JointSVM(counts, codes)

    def judge(self, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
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
        evidence = np.hstack([*voters, *others, counts.summary])
        if self.joint is None:
            return class_margins(np.add(*voters)), evidence
        joint = self.joint.margins(counts)
        return class_margins(joint), np.hstack([evidence, joint, counts.vectors[:, -len(VERDICTS) :]])


class StackedClassifier(ClassifierMixin, CountingEstimator):
    """The most accurate of our classifiers, for any labels. Training time is linear in the text.

    Linear models read characters, words, opinions, clauses and the encoder's vectors. A kernel logistic
    regression learns from their held-out margins, and from the verdicts of the lexicon and the encoder, how
    to combine them. Last, rare classes are weighted up as far as that raises accuracy + macro-F1.

    Args:
        language: "chinese", "thai", "english" or "tokenised". Recognised from the texts if None.
        lexicon: Used in place of the language's own.
        encoder: The sentence encoder: its name on the hub, a folder, or "none".
    """

    def __init__(
        self,
        language: str | None = None,
        lexicon: Lexicon | None = None,
        random_state: Seed = 0,
        encoder: EncoderName = "default",
    ) -> None:
        self.language = language
        self.lexicon = lexicon
        self.random_state = random_state
        self.encoder = encoder

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = as_texts(X)
        self.classes_, codes = encode_labels(texts, y)
        require_held_out(codes)
        self._fit_language(texts)
        counts = self._fit_counts(texts, self._encoder_at_hand())
        random = check_random_state(self.random_state)
        folds = stratified_folds(codes, random, None, _ENOUGH_HELD_OUT)
        judged = [Members(counts[train], codes[train]).judge(counts[held]) for train, held in folds]
        votes, evidence = map(np.vstack, zip(*judged, strict=True))
        self._fit_combiner(votes, evidence, np.concatenate([codes[held] for _, held in folds]), random)
        self.members_ = Members(counts, codes)
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Each class's probability, after the weighting of rare classes."""
        counts = self._counts(as_texts(X))
        weighted = self._combine(*self.members_.judge(counts)) * self.class_weights_
        return weighted / weighted.sum(axis=1, keepdims=True)

    def predict(self, X: Texts) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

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
