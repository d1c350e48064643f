"""A corpus: units, their covariates and their bags of symbols, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.preprocessing.corpus.periods import UNKNOWN
from topicmood.support.errors import InputError


@dataclass(frozen=True)
class Bags:
    """One bag of symbols a unit: unit i holds `symbols[offsets[i]:offsets[i + 1]]`.

    A symbol is a position in `vocabulary` and in `polarity`, the lexicon's verdict on it (1, -1 or 0).
    """

    offsets: np.ndarray
    symbols: np.ndarray
    vocabulary: pd.Index
    polarity: np.ndarray

    @classmethod
    def of(
        cls,
        lengths: np.ndarray,
        symbols: np.ndarray,
        vocabulary: Sequence[str],
        polarity: np.ndarray | None = None,
    ) -> "Bags":
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        polarity = np.zeros(len(vocabulary)) if polarity is None else polarity
        return cls(
            offsets, symbols.astype(np.int32, copy=False), pd.Index(vocabulary), polarity.astype(np.int8)
        )

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def frequencies(self) -> np.ndarray:
        return np.bincount(self.symbols, minlength=len(self.vocabulary))

    def matrix(self, dtype: type) -> csr_array:
        """Unit × symbol counts, with an entry for each occurrence."""
        shape = len(self.offsets) - 1, len(self.vocabulary)
        return csr_array((np.ones(len(self.symbols), dtype), self.symbols, self.offsets), shape, copy=True)

    def take(self, units: np.ndarray) -> "Bags":
        """The bags of these units, in this order."""
        starts = self.offsets[units]
        lengths = self.offsets[units + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return replace(self, offsets=offsets, symbols=self.symbols[positions])

    def over(self, vocabulary: pd.Index) -> "Bags":
        """The same bags in another vocabulary, less the symbols that it lacks."""
        if vocabulary.equals(self.vocabulary):
            return self
        symbols = vocabulary.get_indexer(self.vocabulary).astype(np.int32)[self.symbols]
        lost = np.flatnonzero(symbols < 0)
        polarity = np.append(self.polarity, np.int8(0))[self.vocabulary.get_indexer(vocabulary)]
        return Bags(
            self.offsets - np.searchsorted(lost, self.offsets), symbols[symbols >= 0], vocabulary, polarity
        )


class Covariate(NamedTuple):
    """Each unit's value, as a position in `labels`."""

    codes: np.ndarray
    labels: pd.Index


@dataclass(frozen=True)
class Corpus:
    """The units of some reviews, in input order.

    Attributes:
        unit: "words", "pairs", "sentences" or "opinions".
        reviews: The reviews that have a unit, indexed by input row: `time`, `period`, `rating` and the
            input's other columns.
        passages: What results are reported for: the unit itself or, for a word, its clause. Columns `row`,
            `start`, `end`, `aspect`, `opinion`, `head` and `polarity`.
        units: `review` and `passage`, as positions in those tables, and the unit's own `start` and `end`.
        bags: By name. Every corpus has "term", the symbols that tell its topics apart.
        vectors: By name, unit × width numbers, such as a sentence encoder gives.
    """

    unit: str
    reviews: pd.DataFrame
    passages: pd.DataFrame
    units: pd.DataFrame
    bags: dict[str, Bags]
    vectors: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.units)

    def covariate(self, name: str) -> Covariate:
        """ "review", or any column of `reviews` or `passages`."""
        review = self.units["review"].to_numpy()
        if name == "review":
            return Covariate(review, self.reviews.index)
        if name in self.reviews:
            column, positions = self.reviews[name], review
        elif name in self.passages:
            column, positions = self.passages[name], self.units["passage"].to_numpy()
        else:
            known = ", ".join(map(str, ["review", *self.reviews, *self.bags, *self.vectors]))
            raise InputError(f"The model asks for the column {name!r}, and these reviews have: {known}.")
        values = categories_of(column)
        return Covariate(values.codes.astype(np.int32)[positions], values.categories)

    def numbers(self, name: str, missing: float | None = None) -> np.ndarray:
        """A column of `reviews` as floats. Dates count in years, so that 2020.5 is in July."""
        self.covariate(name)
        column = self.reviews.get(name)
        if column is None:
            raise InputError(f"The model asks for {name!r} as numbers, and it is no column of the reviews.")
        if column.dtype.kind == "M":
            column = column.dt.year + (column.dt.dayofyear - 1) / (365 + column.dt.is_leap_year)
        cells = column.astype("string").str.strip().replace(["", UNKNOWN], None)
        numbers = pd.to_numeric(column if column.dtype.kind in "biuf" else cells, errors="coerce").astype(
            float
        )
        faulty = ~np.isfinite(numbers) & (cells.notna() | (missing is None))
        if faulty.any():
            row, cell = next(cells[faulty].fillna("").items())
            fix = "" if cell else f"; fill it, or ask for corpus.numbers({name!r}, missing=...)"
            raise InputError(f"The column {name!r} must hold numbers, and row {row} has {cell!r}{fix}.")
        return numbers.fillna(missing or 0.0).to_numpy()

    @property
    def first_units(self) -> np.ndarray:
        """The position of each review's first unit."""
        return np.searchsorted(self.units["review"], np.arange(len(self.reviews)))

    def observed(self, name: str) -> Bags:
        """A bag by name; a covariate counts as a bag of one symbol."""
        if name in self.bags:
            return self.bags[name]
        codes, labels = self.covariate(name)
        return Bags.of(np.ones(len(self), np.int64), codes, labels)

    def counts(self, name: str) -> csr_array:
        """review × symbol."""
        bag, shape = self.observed(name), (len(self.reviews), len(self.labels(name)))
        review = np.repeat(self.units["review"].to_numpy(), bag.lengths)
        return csr_array((np.ones(len(review), np.float32), (review, bag.symbols)), shape)

    def labels(self, name: str) -> pd.Index:
        """The values of a covariate, or a bag's vocabulary, or the positions in a vector."""
        if name in self.vectors:
            return pd.RangeIndex(self.vectors[name].shape[1])
        return self.bags[name].vocabulary if name in self.bags else self.covariate(name).labels

    def keep(self, wanted: np.ndarray) -> "Corpus":
        """The units that a mask marks, with their reviews and passages. Vocabularies stay as they are."""
        positions = np.flatnonzero(wanted)
        units = self.units.iloc[positions].reset_index(drop=True)
        review, reviews = pd.factorize(units["review"])
        passage, passages = pd.factorize(units["passage"])
        return Corpus(
            self.unit,
            self.reviews.iloc[reviews],
            self.passages.iloc[passages].reset_index(drop=True),
            units.assign(review=review.astype(np.int32), passage=passage.astype(np.int32)),
            {name: bags.take(positions) for name, bags in self.bags.items()},
            {name: vectors[positions] for name, vectors in self.vectors.items()},
        )

    def with_covariate(self, name: str, codes: np.ndarray, labels: pd.Index) -> "Corpus":
        """With new codes for the units. A review or passage has one value, that of its first unit."""
        table, owner = ("reviews", "review") if name in self.reviews else ("passages", "passage")
        frame = getattr(self, table)
        column = pd.Categorical.from_codes(
            codes[np.searchsorted(self.units[owner], np.arange(len(frame)))], labels
        )
        return replace(self, **{table: frame.assign(**{name: column})})

    def review_ranges(self, pieces: int) -> list[tuple[int, int]]:
        """At most this many runs of units, of about equal length, that split no review."""
        review = self.units["review"].to_numpy()
        cuts = np.searchsorted(review, review[np.arange(pieces) * len(self) // pieces]) if len(self) else []
        edges = np.unique([*cuts, len(self)]).tolist()
        return list(zip(edges, edges[1:], strict=False))  # noqa: RUF007


def categories_of(column: pd.Series) -> pd.Categorical:
    """A column as text labels, with missing values under a label of their own."""
    values = pd.Categorical(column) if isinstance(column.dtype, pd.CategoricalDtype) else None
    if values is None:
        text = column.astype("string").str.strip().replace("", None)
        # 7.0 reads "7", whether or not the column happens to have gaps or fractions.
        values = pd.Categorical(text.str.removesuffix(".0") if column.dtype.kind == "f" else text)
    values = values.rename_categories([str(label) for label in values.categories])
    if values.isna().any():
        values = values.set_categories(values.categories.union([UNKNOWN], sort=False)).fillna(UNKNOWN)
    return values
