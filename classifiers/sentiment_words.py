"""The W-LDA paper's use of a lexicon: sentiment words with their degree and negation, and aspect scores."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import starmap
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from topicmood.classifiers.base import (
    TextEstimator,
    Texts,
    as_texts,
    other_languages,
    tokens_of,
    with_languages,
)
from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.languages import language_class, load_language, recognise
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

# Model-written. The paper gives neither its degree words nor their weights.
_DEGREES = {
    2.0: "非常 极 极其 极为 极度 十分 特别 超 超级 最 太 巨 相当 extremely absolutely incredibly totally "
    "สุด ที่สุด โคตร",
    1.5: "很 挺 蛮 真 真是 真的 更 very really so too มาก จริง จัง เกินไป",
    0.5: "有点 有点儿 有些 有一点 略 略微 稍 稍微 比较 较 还算 slightly somewhat fairly bit "
    "ค่อนข้าง นิดหน่อย หน่อย",
}
_DEGREE_OF = {word: weight for weight, words in _DEGREES.items() for word in words.split()}


def opinion_terms(opinions: Sequence[Opinion], tokens: Sequence[Token]) -> list[str]:
    """The terms of one review, as `SentimentWords` describes them."""
    starts, terms = [token.start for token in tokens], []
    for opinion in opinions:
        side = "=+-"[np.sign(opinion.polarity)]
        inside = tokens[bisect_left(starts, opinion.start) : bisect_left(starts, opinion.end)]
        terms += [f"[{opinion.opinion.lower()}]{side}", *(token.word + side for token in inside)]
    return terms


class SentimentWords(TransformerMixin, TextEstimator):
    """Texts to counts of the terms of their opinions. The rest of a text is dropped.

    An opinion gives its judging phrase whole, with degree and negation, as in [不是很干净], and each of its
    words. A term ends in +, - or = for the lexicon's verdict on its opinion.

    Args:
        max_terms: Only the commonest are kept. W-LDA's σ shrinks as rare terms are added, and its weights
            then erase more of the common sentiment words.
    """

    def __init__(
        self, max_terms: int | None = 300, language: str | None = None, lexicon: Lexicon | None = None
    ) -> None:
        self.max_terms = max_terms
        self.language = language
        self.lexicon = lexicon

    def fit(self, X: Texts, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Texts, y: object = None) -> sparse.csr_matrix:
        texts = as_texts(X)
        self._fit_language(texts)
        terms = self._extract(texts)
        if not any(terms):
            raise InputError("The texts hold no opinion that the lexicon knows: check --text and --language.")
        counts = pd.Series([term for review in terms for term in review]).value_counts().sort_index()
        self.terms_ = counts.sort_values(ascending=False, kind="stable").index[: self.max_terms].tolist()
        return self._count(terms)

    def transform(self, X: Texts) -> sparse.csr_matrix:
        return self._count(self._extract(as_texts(X)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.terms_, dtype=object)

    def _extract(self, texts: Sequence[str]) -> list[list[str]]:
        return [
            opinion_terms(language.opinions(text), tokens_of(text, language))
            for text, language in self._with_languages(texts)
        ]

    def _count(self, terms: Sequence[list[str]]) -> sparse.csr_matrix:
        return CountVectorizer(analyzer=list, vocabulary=self.terms_).transform(terms)


def aspect_scores(
    texts: Texts,
    aspects: Mapping[str, Sequence[str]],
    *,
    language: str | None = None,
    lexicon: Lexicon | None = None,
) -> pd.DataFrame:
    """The lexicon's score for each named aspect, with no training: the W-LDA paper's Figure 4.

    An opinion counts for each aspect that has a word in it, as ±1 times its degree word's weight.

    Args:
        aspects: The words that name each aspect.

    Returns:
        Each aspect's `opinions`, the sums of their `positive` and `negative` scores, and the mean `score`.
    """
    reviews = as_texts(texts)
    main = language or recognise(reviews)
    lexicons = {main: lexicon}
    for name in () if language else other_languages(reviews, main, None):
        lexicons[name] = language_class(name).bundled_lexicon() | (lexicon or Lexicon())
    # Nothing is trained or saved, so this reads with the rules of `analyze`.
    marked = partial(with_languages, lexicons=lexicons, load=load_language)
    wanted = {
        name: list(starmap(_spaced, marked([words] if isinstance(words, str) else words)))
        for name, words in aspects.items()
    }
    scores: dict[str, list[float]] = {name: [] for name in aspects}
    for text, reader in marked(reviews):
        for opinion in (each for each in reader.opinions(text) if each.polarity):
            said = _spaced(f"{opinion.aspect} {text[opinion.start : opinion.end]}", reader)
            for name, words in wanted.items():
                if any(word in said for word in words):
                    scores[name].append(_score(opinion, reader))
    rows = {
        name: (len(each), sum(max(0.0, x) for x in each), sum(min(0.0, x) for x in each))
        for name, each in scores.items()
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["opinions", "positive", "negative"])
    return table.assign(score=(table["positive"] + table["negative"]) / table["opinions"]).rename_axis(
        "aspect"
    )


def _spaced(text: str, language: Language) -> str:
    """In normal spelling, and such that "rice" is not found in "price"."""
    gap = language.separator
    return gap + gap.join(token.word for token in tokens_of(text, language)) + gap


def _score(opinion: Opinion, language: Language) -> float:
    weight, negated = 1.0, False
    for token in tokens_of(opinion.opinion, language):
        negated |= token.tag == Tag.NEGATION
        if token.word in _DEGREE_OF:
            # "Not very clean" is mild, and "very unclean" is not.
            weight = 0.5 if negated else _DEGREE_OF[token.word]
    return weight * np.sign(opinion.polarity)
