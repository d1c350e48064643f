"""Flattening a wiring and a corpus into a layout."""

import numpy as np

from topicmood.inference.engines.gibbs.lanes import LANES
from topicmood.inference.engines.gibbs.layout import (
    Groups,
    Layout,
    Place,
    Plan,
    is_root,
    padded,
    prior_lines,
    shared_counts,
)
from topicmood.inference.engines.gibbs.visiting import clashing, interleaved
from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Bags, Corpus

_LARGEST_COUNT = 2**31 - 1
# Past this share of clashes, proposing batches is wasted work.
_MOST_CLASHES = 2 / 3
#: Sweeps go symbol by symbol from this many cells on, and this many for each unit of a usual review.
CELLS_FOR_SYMBOLS, CELLS_A_UNIT = 193, 4


def lay_out(wiring: Wiring, corpus: Corpus, shards: int = 1) -> Layout:
    observed = {factor.table: corpus.observed(factor.outcome) for factor in wiring.factors if factor.observed}
    singles, bags = _singles_and_bags(wiring, observed)
    emits = bool(wiring.vectors or wiring.emissions)
    # Drawing a batch at once needs a last total that every unit shares.
    in_batches = not (bags or emits or is_root(singles[-1]) or singles[-1].covariates)
    lengths = _lengths_if_by_symbol(wiring, corpus, singles) if in_batches else None
    in_batches &= lengths is None
    ranges = corpus.review_ranges(shards)
    order = np.concatenate(
        [interleaved(*each) if in_batches else np.arange(*each, dtype=np.int32) for each in ranges]
    )

    lines = _Lines(wiring, _scale(wiring, len(corpus), observed))
    terms = _Terms(lines, corpus, ranges, order)
    for factor in singles:
        terms.add_single(factor, observed.get(factor.table))
    for factor in bags:
        terms.add_bag(factor, observed[factor.table])
    by_unit = np.stack(terms.columns, 1, dtype=np.uint32, casting="unsafe")
    classes = padded(np.array([*terms.classes, np.arange(wiring.cells)]), -1, np.int32)
    features = [each.features(corpus.vectors[each.outcome][order]) for each in wiring.vectors]
    plan = Plan(
        width=(0,) * (classes.shape[1] // LANES),
        roots=(0,) * sum(map(is_root, singles)),
        singles=(0,) * (len(terms.columns) - 2 * len(bags)),
        bags=(0,) * len(bags),
        emits=(0,) * emits,
        lines=by_unit,
        classes=classes,
        distinct=np.array([len(set(each)) == wiring.cells for each in terms.classes]),
        unit_weights=_unit_weights(wiring, observed, order, lines.scale),
        clashes=_clashes(by_unit, ranges) if in_batches else np.empty(0, bool),
        offsets=np.array(terms.offsets, np.uint64).reshape(len(bags), len(corpus) + 1),
        contents=np.concatenate(terms.contents),
        prior_of=lines.prior_of,
        weight_of=lines.weight_of,
        features=np.hstack([np.empty((len(corpus), 0), np.float32), *features]),
    )
    symbols = [] if bags else [each for each in singles if each.outcome in corpus.bags][-1:]
    groups = [_groups(by_unit, terms.entries[each.table], *shard) for each in symbols for shard in ranges]
    if lengths is not None:
        bounds = (
            np.stack([lengths.cumsum() - lengths, lengths.cumsum()], 1).astype(np.uint32).repeat(lengths, 0)
        )
        groups = [each._replace(reviews=bounds[each.units]) for each in groups]
    longest = 0 if lengths is None else int(lengths.max())
    return Layout(
        wiring, plan, lines.places, lines.priors, lines.scale, order, ranges, lines.shared, groups, longest
    )


def _lengths_if_by_symbol(wiring: Wiring, corpus: Corpus, singles: list[Factor]) -> np.ndarray | None:
    """The reviews' lengths, where `sweep_by_symbol` can follow the program and is the faster."""
    if len(singles) != 2 or len(wiring.latents) != 1 or wiring.cells < CELLS_FOR_SYMBOLS:
        return None
    mix, terms = singles
    one_prior = mix.prior is not None and not mix.prior_moves and len(mix.prior) == 1
    by_topic = terms.outcome in corpus.bags and len(terms.index) == 1 and terms.active is None
    if not (mix.index == (REVIEW,) and one_prior and by_topic):
        return None
    lengths = np.bincount(corpus.units[REVIEW])
    return lengths if CELLS_A_UNIT * (lengths @ lengths) <= wiring.cells * len(corpus) else None


def _singles_and_bags(wiring: Wiring, observed: dict[str, Bags]) -> tuple[list[Factor], list[Factor]]:
    """The factors with one line a unit, roots first and the largest last; and the others."""
    bags = [factor for factor in wiring.factors if factor.observed and _is_bag(wiring, factor, observed)]
    singles = [factor for factor in wiring.factors if all(factor is not bag for bag in bags)]
    return sorted(singles, key=lambda each: (not is_root(each), not each.covariates, each.symbols)), bags


def _groups(by_unit: np.ndarray, term: int, first: int, last: int) -> Groups:
    # Numbered from 0, the lines of most vocabularies fit 16 bits, which numpy sorts in linear time.
    codes = by_unit[first:last, term] - by_unit[first:last, term].min()
    units = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    offsets = np.unique(np.append(0, np.bincount(codes).cumsum()))
    return Groups(offsets, (units + first).astype(np.uint32), term, np.empty((0, 2), np.uint32))


def _clashes(by_unit: np.ndarray, ranges: list[tuple[int, int]]) -> np.ndarray:
    found = np.concatenate([clashing(by_unit[first:last, :-1]) for first, last in ranges])
    return found if found.mean() < _MOST_CLASHES else np.empty(0, bool)


def _unit_weights(wiring: Wiring, observed: dict[str, Bags], order: np.ndarray, scale: int) -> np.ndarray:
    if weighted := wiring.unit_weights:
        return _weights(weighted, scale)[observed[weighted.table].symbols[order]]
    return np.full(len(order), scale, np.int32)


class _Terms:
    """Collects, term by term, the line that each unit reads. See `Plan`."""

    def __init__(
        self, lines: "_Lines", corpus: Corpus, ranges: list[tuple[int, int]], order: np.ndarray
    ) -> None:
        self.lines, self.corpus, self.order = lines, corpus, order
        shard_starts = [0, *(lines.add_shared_copy() for _ in ranges[1:])]
        self.to_own_copy = np.repeat(
            np.array(shard_starts, np.int32), [last - first for first, last in ranges]
        )
        self.columns: list[np.ndarray] = []
        self.entries: dict[str, int] = {}
        self.classes: list[np.ndarray] = []
        self.offsets: list[np.ndarray] = []
        self.contents = [np.empty((0, 2), np.uint32)]

    def add_single(self, factor: Factor, outcomes: Bags | None) -> None:
        entry, total = self._first_lines(factor)
        self._add(factor, entry if outcomes is None else entry + outcomes.symbols, total)

    def add_bag(self, factor: Factor, bags: Bags) -> None:
        entry, total = self._first_lines(factor)
        repeats = bags.matrix(np.int32)
        repeats.sum_duplicates()
        self.offsets.append(repeats.indptr.astype(np.int64) + sum(map(len, self.contents)))
        contents = [np.repeat(entry, np.diff(repeats.indptr)) + repeats.indices, repeats.data]
        self.contents.append(np.stack(contents, 1, dtype=np.uint32, casting="unsafe"))
        self._add(factor, repeats @ _weights(factor, self.lines.scale), total)

    def _first_lines(self, factor: Factor) -> tuple[np.ndarray, np.ndarray]:
        place, group = self.lines.places[factor.table], factor.groups(self.corpus)
        copy = 0 if factor.local else self.to_own_copy
        return place.entries.start + copy + group * factor.symbols, place.totals.start + copy + group

    def _add(self, factor: Factor, entry: np.ndarray, total: np.ndarray) -> None:
        self.entries[factor.table] = len(self.columns)
        self.columns.append(entry[self.order])
        self.classes.append(shared_counts(factor))
        if not is_root(factor):
            self.columns.append(total[self.order])
            self.classes.append(shared_counts(factor, of_rows=True))


class _Lines:
    """Numbers the lines of every table, the shared ones first, and gives each its prior and its weight."""

    def __init__(self, wiring: Wiring, scale: int) -> None:
        self.scale, self.shared = scale, 0
        self.places: dict[str, Place] = {}
        self.priors = padded(np.empty((0, wiring.cells)), 0, np.float32)
        self.prior_of, self.weight_of = np.empty(0, np.uint32), np.empty(0, np.int32)
        for factor in sorted(wiring.factors, key=lambda factor: factor.local):
            entries, totals = prior_lines(factor, _roomy_prior(factor))
            total_shape = (*factor.line_shape[:-1], 0 if is_root(factor) else 1)
            # The padding gets a weight of 0 / 1.
            spans = (
                *self._add(factor, entries, factor.line_shape, 0),
                *self._add(factor, totals, total_shape, 1),
            )
            self.places[factor.table] = Place(*spans)
            self.shared = self.shared if factor.local else len(self.prior_of)

    def _add(
        self, factor: Factor, priors: np.ndarray, shape: tuple[int, ...], filler: int
    ) -> tuple[slice, slice]:
        distinct = np.ascontiguousarray(priors.reshape(-1, priors.shape[-1]))
        rows = np.arange(len(distinct))
        if not (factor.refit_every or factor.from_program):
            # A lexicon makes few distinct lines, and these stay in the cache.
            _, first, rows = np.unique(distinct.view(f"V{distinct[0].nbytes}").ravel(), True, True)
            distinct = distinct[first]
        rows = np.broadcast_to(rows.reshape(priors.shape[:-1]), shape).ravel()
        first_line, first_row = len(self.prior_of), len(self.priors)
        self.priors = np.concatenate([self.priors, padded(distinct * self.scale, filler, np.float32)])
        self.prior_of = np.concatenate([self.prior_of, (rows + first_row).astype(np.uint32)])
        weights = np.tile(_weights(factor, self.scale), -(-len(rows) // factor.symbols))[: len(rows)]
        self.weight_of = np.concatenate([self.weight_of, weights])
        return slice(first_line, len(self.prior_of)), slice(first_row, len(self.priors))

    def add_shared_copy(self) -> int:
        start = len(self.prior_of)
        self.prior_of = np.concatenate([self.prior_of, self.prior_of[: self.shared]])
        self.weight_of = np.concatenate([self.weight_of, self.weight_of[: self.shared]])
        return start


def _roomy_prior(factor: Factor) -> np.ndarray:
    """In the shape of any prior that may take its place."""
    if factor.prior is None or factor.prior_moves:
        return np.ones(factor.shape, np.float32)
    return factor.pooled(factor.prior) if factor.refit_every else factor.prior


def _is_bag(wiring: Wiring, factor: Factor, observed: dict[str, Bags]) -> bool:
    """Whether it needs more than one line a unit, or a weight of its own."""
    weighs_alone = factor.weights is not None and factor is not wiring.unit_weights
    return weighs_alone or bool((observed[factor.table].lengths != 1).any())


def _weights(factor: Factor, scale: int) -> np.ndarray:
    weights = np.ones(factor.symbols) if factor.weights is None else factor.weights
    # Only a symbol that never occurs can weigh this much.
    return np.round(np.minimum(weights * scale, _LARGEST_COUNT)).astype(np.int32)


def _scale(wiring: Wiring, units: int, observed: dict[str, Bags]) -> int:
    """1 without weights; otherwise the largest power of two at which no count can overflow."""
    if all(factor.weights is None for factor in wiring.factors):
        return 1
    heaviest = units
    for table, bags in observed.items():
        weights = wiring.factor(table).weights
        heaviest = max(
            heaviest, (bags.frequencies * (1 if weights is None else np.maximum(weights, 1))).sum()
        )
    return 2 ** int(np.clip(np.log2(_LARGEST_COUNT / (2 * heaviest)), 0, 12))
