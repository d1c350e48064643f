"""What the estimators share: text input, labels, languages and held-out rows."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from topicmood.classifiers.rules import rules_of, script_of
from topicmood.preprocessing.language import Language, Token
from topicmood.preprocessing.languages import recognise
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.reading.cleaning import blank_noise
from topicmood.support.errors import InputError

Texts: TypeAlias = Sequence[str] | np.ndarray | pd.Series | pd.DataFrame
Seed = int | np.random.RandomState | None
FOLDS = 5


class OnTexts(BaseEstimator):
    """An estimator whose samples are texts."""

    def __getstate__(self) -> dict[str, object]:
        """A folder is saved as a string, since a file may hold no Path."""
        state = super().__getstate__().items()
        return {name: str(value) if isinstance(value, PurePath) else value for name, value in state}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


class TextEstimator(OnTexts):
    """An estimator that reads texts by the fixed rules. Fitted, it holds each language's whole lexicon."""

    language: str | None
    lexicon: Lexicon | None
    #: The lexicons of the training texts' languages but the main one. Files of release 0.1 have none.
    other_languages_: Mapping[str, Lexicon] = {}

    def _fit_language(self, texts: Sequence[str]) -> None:
        self.language_ = self.language or recognise(texts)
        self.lexicon_ = self.lexicon or rules_of(self.language_).lexicon
        self.other_languages_ = {} if self.language else other_languages(texts, self.language_, self.lexicon)

    def _with_languages(self, texts: Sequence[str]) -> list[tuple[str, Language]]:
        check_is_fitted(self)
        return with_languages(texts, {self.language_: self.lexicon_, **self.other_languages_})


def other_languages(texts: Sequence[str], main: str, own: Lexicon | None) -> dict[str, Lexicon]:
    """The lexicon of each of our languages that some text is in, but the main one."""
    known = dict.fromkeys([main, "chinese", "thai", "english"])
    found = sorted({script_of(text, known) for text in texts} - {main})
    return {name: rules_of(name).lexicon | (own or Lexicon()) for name in found}


def with_languages(
    texts: Sequence[str],
    lexicons: Mapping[str, Lexicon | None],
    load: Callable[[str, Lexicon | None], Language] = rules_of,
) -> list[tuple[str, Language]]:
    """Each text with its own language, if that is among these, or else with the first."""
    languages = {name: load(name, lexicon) for name, lexicon in lexicons.items()}
    return [(text, languages[script_of(text, languages)]) for text in texts]


def as_texts(texts: Texts) -> list[str]:
    """The texts with markup blanked. A missing one is empty."""
    values = np.asarray(texts, dtype=object)
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if values.ndim != 1 or not len(values):
        raise InputError("Expected a list or one column of texts, with one text at least.")
    values = np.where(pd.isna(values), "", values)
    for value in values:
        if not isinstance(value, str):
            raise InputError(f"Expected texts, and found the {type(value).__name__} {value!r:.40}.")
    return [blank_noise(value) for value in values]


def tokens_of(text: str, language: Language) -> list[Token]:
    """The tokens of every clause, with their spans in `text`."""
    return [
        Token(word, tag, offset + start, offset + end)
        for offset, stop in language.clauses(text)
        for word, tag, start, end in language.tokens(text[offset:stop])
    ]


def encode_labels(samples: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each sample's place among them."""
    labels = column_or_1d(y, warn=True)
    check_consistent_length(samples, labels)
    if pd.isna(labels).any():
        raise InputError("Some labels are missing (NaN): leave those rows out.")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"There is only one class, {classes[0]}: training needs two labels or more.")
    return classes, codes


def require_held_out(codes: np.ndarray) -> None:
    if (np.bincount(codes) > 1).sum() < 2:
        raise InputError("There are too few reviews: training needs two labels with two reviews each.")


def stratified_order(codes: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """The rows class by class, shuffled within each. Every n-th of them makes a stratified sample."""
    return np.lexsort((random.random_sample(len(codes)), codes))


def stratified_folds(
    codes: np.ndarray, random: np.random.RandomState, at_most: int | None, enough: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and held-out rows over about `at_most` rows, for five folds or till `enough` are held out.

    Unlike scikit-learn's splitters, it takes classes of any size: a class's first row is in every training
    part, and never held out.
    """
    order = stratified_order(codes, random)
    firsts = np.unique(codes[order], return_index=True)[1]
    anchors, others = order[firsts], np.delete(order, firsts)
    if at_most is not None and len(others) > at_most:
        others = others[np.linspace(0, len(others) - 1, at_most).astype(int)]
    fold = np.arange(len(others)) % FOLDS
    needed = np.unique(fold)[: -(-enough * FOLDS // max(len(others), 1))]
    return [(np.r_[anchors, others[fold != each]], others[fold == each]) for each in needed]


def fit_sharpness(margins: np.ndarray, codes: np.ndarray) -> float:
    """The factor that makes softmax(factor × margins) the best probabilities of held-out labels."""

    def loss(log_factor: float) -> float:
        likelihood = log_softmax(np.exp(log_factor) * margins, axis=1)[np.arange(len(codes)), codes].sum()
        return log_factor**2 - likelihood  # The prior keeps a few rows, all right, from giving certainty.

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 5), method="bounded").x))


def one_against_rest(n_classes: int) -> range:
    """The classes that need a binary model of their own."""
    return range(1 if n_classes == 2 else 0, n_classes)


def class_margins(margins: np.ndarray) -> np.ndarray:
    """A column for each class, given a column for each binary model."""
    return np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins
