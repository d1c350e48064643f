"""Corpora that have no text behind them: from lists of words, from counts, or blank, for a model to fill."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.preprocessing.corpus.building import POLARITIES, RATINGS, covariates_of
from topicmood.preprocessing.corpus.units import UNITS
from topicmood.support.errors import InputError

MOST_TOKENS = 2**31 - 1
_NOT_TOKENS = "Tokens must be strings. For a matrix of counts, use corpus_of_counts."


def corpus_of_words(
    documents: Iterable[Sequence[str]],
    covariates: pd.DataFrame | None = None,
    vectors: ArrayLike | None = None,
    *,
    unit: str = "words",
) -> Corpus:
    """A corpus from lists of tokens. A document's position is its row, and a word's position is its span.

    Args:
        covariates: A row for each document, in order. Dates in `time` give the periods, unless there is a
            column `period`.
        vectors: A row for each document, which all its units get as "vector".
        unit: With "sentences", each document is one unit, and so has one topic.
    """
    if (
        len(getattr(documents, "shape", ())) == 2
        and getattr(documents, "dtype", np.dtype(int)).kind in "biuf"
    ):
        raise InputError(_NOT_TOKENS)
    documents = list(documents)
    if any(isinstance(document, str) or not isinstance(document, Iterable) for document in documents):
        raise InputError(
            "Each document must be a list of tokens. Split the texts, or give them to load_corpus."
        )
    documents = list(map(list, documents))
    symbols, vocabulary = pd.factorize(
        np.fromiter(chain.from_iterable(documents), object), use_na_sentinel=False
    )
    if not all(isinstance(token, str) for token in vocabulary):
        raise InputError(_NOT_TOKENS)
    lengths = np.fromiter(map(len, documents), np.int64)
    return _of_documents(lengths, symbols, vocabulary, covariates, vectors, unit)


def corpus_of_counts(
    counts: ArrayLike,
    covariates: pd.DataFrame | None = None,
    vectors: ArrayLike | None = None,
    *,
    terms: Sequence[str] | None = None,
    unit: str = "words",
) -> Corpus:
    """As `corpus_of_words`, from a document × term matrix, dense or sparse. Fractions round up.

    Args:
        terms: A name for each column; by default a frame's own, or else their numbers.
    """
    try:
        matrix = sparse.csr_array(counts if sparse.issparse(counts) else np.asarray(counts, float))
    except (TypeError, ValueError) as error:
        raise InputError("Counts must be a matrix of numbers. For tokens, use corpus_of_words.") from error
    if matrix.ndim != 2 or not (matrix.data >= 0).all() or np.ceil(matrix.data).sum() > MOST_TOKENS:
        raise InputError(f"Counts must be a matrix of numbers from 0 up, {MOST_TOKENS:,} at most in all.")
    names = pd.Index(getattr(counts, "columns", range(matrix.shape[1])) if terms is None else terms).astype(
        str
    )
    if len(names) != matrix.shape[1] or not names.is_unique:
        raise InputError(f"The counts have {matrix.shape[1]:,} columns, and each needs a term of its own.")
    matrix = matrix.sorted_indices()
    repeats = np.ceil(matrix.data).astype(np.int64)
    lengths = np.diff(np.append(0, repeats.cumsum())[matrix.indptr])
    return _of_documents(lengths, np.repeat(matrix.indices, repeats), names, covariates, vectors, unit)


def _of_documents(
    lengths: np.ndarray,
    symbols: np.ndarray,
    vocabulary: Sequence[str],
    covariates: pd.DataFrame | None,
    vectors: ArrayLike | None,
    unit: str,
) -> Corpus:
    if unit not in ("words", "sentences"):
        raise InputError(f'The unit must be "words" or "sentences", not {unit!r}.')
    by_word = unit == "words"
    terms = Bags.of(np.ones(len(symbols), np.int64) if by_word else lengths, symbols, vocabulary)
    corpus = _corpus(unit, lengths if by_word else np.ones_like(lengths), {"term": terms}, {})
    rows = corpus.reviews.index
    if covariates is not None:
        if len(covariates) != len(lengths):
            raise InputError(
                f"There are {len(lengths):,} documents and {len(covariates):,} rows of covariates."
            )
        corpus = replace(corpus, reviews=_with_roles(covariates).iloc[rows].set_axis(rows))
    if vectors is not None:
        points = np.asarray(vectors, np.float32)
        if points.ndim != 2 or len(points) != len(lengths) or not np.isfinite(points).all():
            raise InputError(f"The vectors must be {len(lengths):,} rows of finite numbers, one a document.")
        corpus = replace(corpus, vectors={"vector": points[rows[corpus.units["review"]]]})
    return corpus


def _with_roles(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's own `period` and `rating` stay as they are."""
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    frame = frame.rename(columns=str).reset_index(drop=True)
    dated = "time" in frame and frame["time"].dtype.kind == "M"
    times = frame["time"].dt.tz_localize(None) if dated else pd.Series(pd.NaT, frame.index)
    usual = covariates_of(frame, times, pd.Series(np.nan, frame.index))
    return usual.assign(**frame.filter(["period", "rating"]))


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
