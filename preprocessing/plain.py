"""Corpora that have no text behind them: from lists of words, or blank, for a model to fill."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.preprocessing.corpus.building import POLARITIES, RATINGS
from topicmood.preprocessing.corpus.units import UNITS


def corpus_of_words(documents: Sequence[Sequence[str]]) -> Corpus:
    """A corpus of words. A document's position is its row, and a word's position is its span."""
    symbols, vocabulary = pd.factorize(np.array(list(chain.from_iterable(documents)), dtype=object))
    terms = Bags.of(np.ones(len(symbols), np.int64), symbols, vocabulary)
    return _corpus(
        "words", np.array([len(document) for document in documents], np.int64), {"term": terms}, {}
    )


def blank_corpus(
    unit: str,
    *,
    reviews: int,
    length: int,
    terms: int,
    bag_length: int = 3,
    lexicon: int = 0,
    periods: int = 1,
    columns: Mapping[str, int] | None = None,
    seed: int = 0,
) -> Corpus:
    """A generated corpus of uniformly random symbols, which `simulate` can take as its pattern.

    Args:
        length: Units in a review.
        terms: The size of each vocabulary.
        bag_length: Symbols in each bag of a sentence or an opinion.
        lexicon: The first this many symbols praise, and the next this many blame.
        periods: Reviews are spread evenly over this many, in order.
        columns: More covariates, each with its number of values.
    """
    random = np.random.default_rng(seed)
    lengths = np.full(reviews * length, 1 if unit in ("words", "pairs") else bag_length)
    polarity = np.repeat([1, -1, 0], [lexicon, lexicon, terms - 2 * lexicon])
    bags = {
        name: Bags.of(
            lengths, random.integers(terms, size=lengths.sum(), dtype=np.int32), _names(name, terms), polarity
        )
        for name in UNITS[unit].bags
    }
    covariates = {
        "period": pd.Categorical.from_codes(np.arange(reviews) * periods // reviews, _names("p", periods))
    }
    for name, size in (columns or {}).items():
        covariates[name] = pd.Categorical.from_codes(np.arange(reviews) % size, _names(name, size))
    return _corpus(unit, np.full(reviews, length), bags, covariates)


def _names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]


def _corpus(
    unit: str, lengths: np.ndarray, bags: dict[str, Bags], covariates: Mapping[str, object]
) -> Corpus:
    rows = np.flatnonzero(lengths)
    review = np.repeat(np.arange(len(rows), dtype=np.int32), lengths[rows])
    position = np.arange(len(review), dtype=np.int32)
    start = position - np.searchsorted(review, np.arange(len(rows))).astype(np.int32)[review]
    units = pd.DataFrame({"start": start, "end": start + 1, "passage": position, "review": review})
    if unit == "words":
        units["passage"] = review
        passages = pd.DataFrame({"row": rows, "start": 0, "end": lengths[rows]})
    else:
        passages = pd.DataFrame({"row": rows[review], "start": start, "end": start + 1})
    polarity = pd.Categorical(np.zeros(len(passages), int), categories=POLARITIES)
    reviews = pd.DataFrame(index=pd.Index(rows, name="row"), columns=["period", "rating"], data=RATINGS[-1])
    reviews = reviews.astype({"period": "category", "rating": pd.CategoricalDtype(RATINGS)}).assign(
        **covariates
    )
    return Corpus(
        unit, reviews, passages.assign(aspect="", opinion="", head="", polarity=polarity), units, bags
    )
