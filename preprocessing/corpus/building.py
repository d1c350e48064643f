"""From reviews to a corpus."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.preprocessing.corpus.periods import UNKNOWN, periods_of, suitable_period
from topicmood.preprocessing.corpus.units import UNITS, Passage, cut_reviews
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.opinions.extractor import Extractor, Rules
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.errors import InputError

#: The values of the covariates "polarity" and "rating", in order.
POLARITIES = (2, 1, 0, -1, -2)
RATINGS = ("1", "2", "3", "4", "5", UNKNOWN)

_REVIEWS_A_SHARD = 2_000
# Below this many reviews, a symbol seen once is too large a part of the evidence to drop.
_SMALL_CORPUS = 1_000
# An opinion has one or two terms, and even a term seen once tells its theme.
_SMALL_CORPUS_OF_OPINIONS = 20_000


class Shard(NamedTuple):
    """The units of a run of reviews, compact enough to hold a million reviews' worth."""

    passages: pd.DataFrame
    units: pd.DataFrame
    bags: list[tuple[np.ndarray, pd.Categorical]]
    polarity: dict[str, int]
    vectors: dict[str, np.ndarray]


#: Calls `function(shared, cell)` for every cell, and gives the results in order.
Runner = Callable[[Callable, Sequence, object], Iterable]


def build_corpus(
    reviews: Reviews,
    extractor: Extractor | Language,
    unit: str,
    *,
    period: str | None = None,
    min_count: int | None = None,
    run: Runner | None = None,
) -> Corpus:
    """Cut reviews into "words", "pairs", "sentences" or "opinions".

    Args:
        extractor: Reads each review in the language that it is marked with, or else in the main one. A
            language stands for its rules.
        period: "week", "month", "quarter" or "year"; by default, what suits the dates.
        min_count: Rarer symbols are dropped. By default 2, or 1 for pairs and for small corpora.
        run: Spreads the shards over processes, as `topicmood.support.tasks.run_tasks` does.
    """
    if min_count is None:
        small = _SMALL_CORPUS_OF_OPINIONS if unit == "opinions" else _SMALL_CORPUS
        min_count = 1 if unit == "pairs" or len(reviews) < small else 2
    if min_count < 1:
        raise InputError(f"--min-count must be at least 1, not {min_count}.")
    table = reviews.table
    covariates = covariates_of(reviews.columns, table["time"], table["rating"], period)
    starts = range(0, max(len(table), 1), _REVIEWS_A_SHARD)
    if isinstance(extractor, Language):
        extractor = Rules(Languages((extractor,)))
    marked = table[["clean"]].assign(language=table.get("language", extractor.languages.main.name))
    marked["sides"] = reviews.sided_stretches()
    texts = [marked.iloc[start : start + _REVIEWS_A_SHARD] for start in starts]
    job = (extractor, unit)
    shards = run(cut_shard, texts, job) if run else (cut_shard(job, shard) for shard in texts)
    return _without_rare(_joined(unit, list(shards), covariates), min_count)


def covariates_of(
    columns: pd.DataFrame, times: pd.Series, stars: pd.Series, period: str | None = None
) -> pd.DataFrame:
    """The user's columns, and those that every corpus has. A column of theirs named `time` stays."""
    return columns.drop(columns=["period", "rating", "review"], errors="ignore").assign(
        time=columns.get("time", times),
        period=periods_of(times, period or suitable_period(times)),
        rating=pd.Categorical.from_codes((stars + 0.5).fillna(6).astype(int) - 1, RATINGS),
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A shard makes many tuples and no cycles, and each full collection would walk all of torch."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def cut_shard(job: tuple[Extractor, str], texts: pd.DataFrame) -> Shard:
    extractor, unit = job
    by_review, polarity, vectors = cut_reviews(
        extractor, unit, *(texts[name].tolist() for name in ("clean", "language", "sides"))
    )
    found = [(row, *passage) for row, each in zip(texts.index, by_review, strict=True) for passage in each]
    passages = pd.DataFrame(found, columns=["row", *Passage._fields])
    grouped = passages.pop("units")
    units = list(chain.from_iterable(grouped))
    bags = []
    for position in range(len(UNITS[unit].bags)):
        contents = [each.bags[position] for each in units]
        codes, symbols = pd.factorize(np.array(list(chain.from_iterable(contents)), dtype=object))
        lengths = np.fromiter(map(len, contents), np.int32, len(contents))
        bags.append((lengths, pd.Categorical.from_codes(codes, pd.Index(symbols, dtype=object))))
    text = pd.StringDtype("pyarrow", na_value=np.nan)
    passages = passages.astype(
        {"row": np.int64, "start": np.int32, "end": np.int32, "aspect": text, "opinion": text, "head": text}
    )
    passages["polarity"] = pd.Categorical(passages["polarity"], categories=POLARITIES)
    spans = pd.DataFrame([each[:2] for each in units], columns=["start", "end"], dtype=np.int32)
    spans["passage"] = np.repeat(np.arange(len(grouped), dtype=np.int32), list(map(len, grouped)))
    return Shard(passages, spans, bags, polarity, vectors)


def _joined(unit: str, shards: list[Shard], covariates: pd.DataFrame) -> Corpus:
    passages = pd.concat([shard.passages for shard in shards], ignore_index=True)
    firsts = np.cumsum([0, *(len(shard.passages) for shard in shards)], dtype=np.int32)
    units = pd.concat([shard.units for shard in shards], ignore_index=True)
    units["passage"] += np.repeat(firsts[:-1], [len(shard.units) for shard in shards])
    review, rows = pd.factorize(passages["row"])
    units["review"] = review.astype(np.int32)[units["passage"]]
    polarity = {symbol: side for shard in shards for symbol, side in shard.polarity.items()}
    bags = {}
    for position, name in enumerate(UNITS[unit].bags):
        lengths, contents = zip(*(shard.bags[position] for shard in shards), strict=True)
        symbols = union_categoricals(contents)
        sides = np.array([polarity.get(symbol, 0) for symbol in symbols.categories])
        bags[name] = Bags.of(np.concatenate(lengths), symbols.codes, symbols.categories, sides)
    vectors = {name: np.concatenate([shard.vectors[name] for shard in shards]) for name in shards[0].vectors}
    return Corpus(unit, covariates.loc[rows].rename_axis("row"), passages, units, bags, vectors)


def _without_rare(corpus: Corpus, min_count: int) -> Corpus:
    """Also sorts each vocabulary, commonest first."""
    bags = {}
    for name, bag in corpus.bags.items():
        frequencies = bag.frequencies
        order = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies >= min_count)]
        bags[name] = bag.over(bag.vocabulary[order])
    corpus = replace(corpus, bags=bags)
    # An opinion with no symbol left still has its polarity; any other unit has nothing.
    return corpus if corpus.unit == "opinions" else corpus.keep(bags["term"].lengths > 0)
