"""The Thai paper's preprocessing and its five feature sets."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.preprocessing import normalize

from topicmood.classifiers.base import TextEstimator, Texts, as_texts, tokens_of
from topicmood.classifiers.ngrams import NGrams
from topicmood.preprocessing.language import Language, Tag
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

SETS = ("TUW", "TBW", "TUP", "TBP", "TL")
#: The combinations that the paper compares.
FEATURE_SETS = ("TUW", "TUW+TL", "TUW+TL+TUP", "TBW", "TBW+TL", "TBW+TL+TBP")

_SIGN_TAGS = {"!": "EXCLAMATION", "?": "QUESTION", "ๆ": "REPETITION", "…": "ELLIPSIS"}
# ORCHID's numerals, classifiers, prepositions, coordinators, relative pronouns and punctuation.
_STOP_TAGS = {"NCNM", "NONM", "NLBL", "DCNM", "DONM", "CNIT", "CMTR", "RPRE", "JCRG", "PREL", "PUNC"}
_STRETCHED = re.compile(r"([ก-ฮะา])\1{2,}(?![ก-๎])")
_DOTS = re.compile(r"\.{2,}")
_LAUGH = re.compile("5{3,}")
_THAI = re.compile("[ก-ฮ]")
_NEGATION_REACH = 2


class Tagged(NamedTuple):
    """A review's words and their tags, less the stop words, and its positive and negative lexicon scores."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    scores: tuple[int, int]


@lru_cache(maxsize=1 << 15)  # Tagging is slow, and a search over settings meets the same texts again.
def tag_text(text: str, language: Language) -> Tagged:
    tokens = tokens_of(text, language)
    polarities = []
    for at, token in enumerate(tokens):
        negated = any(before.tag == Tag.NEGATION for before in tokens[max(0, at - _NEGATION_REACH) : at])
        polarities.append(language.lexicon.polarity(token.word) * (-1 if negated else 1))
    if language.name == "thai":
        kept = _tag_thai(text, language.lexicon)
    else:
        kept = [(token.word, token.tag.value) for token in tokens if token.tag != Tag.OTHER]
    words, tags = zip(*kept, strict=True) if kept else ((), ())
    return Tagged(words, tags, (polarities.count(1), polarities.count(-1)))


def _tag_thai(text: str, lexicon: Lexicon) -> list[tuple[str, str]]:
    from topicmood.classifiers.rules.thai import plain_segmenter
    from topicmood.preprocessing.thai import fine_tags

    words = [word for word, _, _ in plain_segmenter()(_DOTS.sub("…", _STRETCHED.sub(r"\g<0>ๆ", text)))]
    kept = []
    for word, tag in zip(words, fine_tags(words), strict=True):
        if word in _SIGN_TAGS:
            kept.append((word, _SIGN_TAGS[word]))
        elif _LAUGH.fullmatch(word) or unicodedata.category(word[0]) == "So":
            kept.append((word[:3], "EMOTICON"))
        # The tagger's slips must not cost a sentiment word.
        elif _THAI.search(word) and (tag not in _STOP_TAGS or lexicon.polarity(word)):
            kept.append((word, tag))
    return kept


class MaxTfidf:
    """Each term's count over the largest count in its review, times log(N / df). Terms are runs of `size`."""

    def __init__(self, sequences: Sequence[Sequence[str]], size: int) -> None:
        self.terms = NGrams(sequences, longest=1) if size == 1 else NGrams(sequences, 0, distances=[1])
        self.idf = np.log(len(sequences) / self.terms.count(sequences).getnnz(axis=0))

    def weigh(self, sequences: Sequence[Sequence[str]]) -> sparse.csr_matrix:
        return normalize(self.terms.count(sequences), norm="max").multiply(self.idf).tocsr()


def split_sets(features: str) -> list[str]:
    names = features.upper().split("+")
    if not set(names) <= set(SETS):
        raise InputError(f"Unknown feature set {features!r}: join any of {', '.join(SETS)} with +.")
    return names


def join_sets(blocks: Mapping[str, sparse.csr_matrix], features: str) -> sparse.csr_matrix:
    return sparse.hstack([blocks[name] for name in split_sets(features)], format="csr")


class FeatureSets(TransformerMixin, TextEstimator):
    """Texts to the Thai paper's features. Other languages use their own tokens and coarser tags.

    Args:
        features: Any of TUW and TBW (TF-IDF of words and word pairs), TUP and TBP (the same of their parts
            of speech) and TL (counts of positive and negative lexicon words), joined with +.
    """

    def __init__(
        self, features: str = "+".join(SETS), language: str | None = None, lexicon: Lexicon | None = None
    ) -> None:
        self.features = features
        self.language = language
        self.lexicon = lexicon

    def fit(self, X: Texts, y: object = None) -> Self:
        names, texts = split_sets(self.features), as_texts(X)
        self._fit_language(texts)
        tagged = self._tag(texts)
        if not any(each.words for each in tagged):
            raise InputError(f"The texts hold no {self.language_.capitalize()} words: check --language.")
        self.weightings_ = {
            name: MaxTfidf(_sequences(tagged, name), size=1 if name[1] == "U" else 2)
            for name in names
            if name != "TL"
        }
        return self

    def transform(self, X: Texts) -> sparse.csr_matrix:
        return join_sets(self.blocks(X), self.features)

    def blocks(self, X: Texts) -> dict[str, sparse.csr_matrix]:
        """Each feature set apart, by name."""
        tagged = self._tag(as_texts(X))
        blocks = {name: each.weigh(_sequences(tagged, name)) for name, each in self.weightings_.items()}
        return blocks | {"TL": sparse.csr_matrix([each.scores for each in tagged], dtype=float)}

    def _tag(self, texts: Sequence[str]) -> list[Tagged]:
        return [tag_text(text, language) for text, language in self._with_languages(texts)]


def _sequences(tagged: Sequence[Tagged], name: str) -> list[tuple[str, ...]]:
    return [each.words if name.endswith("W") else each.tags for each in tagged]
