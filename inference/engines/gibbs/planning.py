"""Flattening a wiring and a corpus into a layout."""

import numpy as np

from topicmood.inference.engines.gibbs.lanes import LANES
from topicmood.inference.engines.gibbs.layout import Layout, Place, Plan, is_root, padded, prior_lines
from topicmood.inference.engines.gibbs.visiting import clashing, interleaved
from topicmood.inference.structure.wiring import Factor, Wiring
from topicmood.preprocessing.corpus import Bags, Corpus

_LARGEST_COUNT = 2**31 - 1
# Past this share of clashes, proposing batches is wasted work.
_MOST_CLASHES = 2 / 3


def lay_out(wiring: Wiring, corpus: Corpus, shards: int = 1) -> Layout:
    observed = {factor.table: corpus.observed(factor.outcome) for factor in wiring.factors if factor.observed}
    bags = [factor for factor in wiring.factors if factor.observed and _is_bag(wiring, factor, observed)]
    singles = [factor for factor in wiring.factors if all(factor is not bag for bag in bags)]
    singles.sort(key=lambda factor: (not is_root(factor), not factor.covariates, factor.symbols))
    # Drawing a batch at once needs a last total that every unit shares.
    in_batches = not bags and not is_root(singles[-1]) and not singles[-1].covariates
    ranges = corpus.review_ranges(shards)
    order = np.concatenate(
        [interleaved(*each) if in_batches else np.arange(*each, dtype=np.int32) for each in ranges]
    )

    lines = _Lines(wiring, _scale(wiring, len(corpus), observed))
    shard_starts = [0, *(lines.add_shared_copy() for _ in ranges[1:])]
    shift = np.repeat(np.array(shard_starts, np.int32), [last - first for first, last in ranges])

    columns, classes, offsets, contents = [], [], [], [np.empty((0, 2), np.uint32)]
    for position, factor in enumerate([*singles, *bags]):
        place, group = lines.places[factor.table], factor.groups(corpus)
        copy = 0 if factor.local else shift
        entry = place.entries.start + copy + group * factor.symbols
        if position >= len(singles):
            repeats = observed[factor.table].matrix(np.int32)
            repeats.sum_duplicates()
            offsets.append(repeats.indptr.astype(np.int64) + sum(map(len, contents)))
            contents.append(np.empty((repeats.nnz, 2), np.uint32))
            contents[-1][:, 0] = np.repeat(entry, np.diff(repeats.indptr)) + repeats.indices
            contents[-1][:, 1] = repeats.data
            entry = repeats @ _weights(factor, lines.scale)
        elif factor.observed:
            entry += observed[factor.table].symbols
        columns.append(entry[order])
        classes.append(factor.classes())
        if not is_root(factor):
            columns.append((place.totals.start + copy + group)[order])
            classes.append(factor.classes(of_rows=True))
    by_unit = np.stack(columns, 1, dtype=np.uint32, casting="unsafe")

    clashes = np.empty(0, bool)
    if in_batches:
        found = np.concatenate([clashing(by_unit[first:last, :-1]) for first, last in ranges])
        clashes = found if found.mean() < _MOST_CLASHES else clashes
    unit_weights = np.full(len(corpus), lines.scale, np.int32)
    if weighted := wiring.unit_weights:
        unit_weights = _weights(weighted, lines.scale)[observed[weighted.table].symbols[order]]
    class_matrix = padded(np.array([*classes, np.arange(wiring.cells)]), -1, np.int32)
    plan = Plan(
        width=(0,) * (class_matrix.shape[1] // LANES),
        roots=(0,) * sum(map(is_root, singles)),
        singles=(0,) * (len(columns) - 2 * len(bags)),
        bags=(0,) * len(bags),
        lines=by_unit,
        classes=class_matrix,
        distinct=np.array([each.max() == wiring.cells - 1 for each in classes]),
        unit_weights=unit_weights,
        clashes=clashes,
        offsets=np.array(offsets, np.uint64).reshape(len(bags), len(corpus) + 1),
        contents=np.concatenate(contents),
        prior_of=lines.prior_of,
        weight_of=lines.weight_of,
    )
    return Layout(wiring, plan, lines.places, lines.priors, lines.scale, order, ranges, lines.shared)


class _Lines:
    """Numbers the lines of every table, the shared ones first, and gives each its prior and its weight."""

    def __init__(self, wiring: Wiring, scale: int) -> None:
        self.scale, self.shared = scale, 0
        self.places: dict[str, Place] = {}
        self.priors = padded(np.empty((0, wiring.cells)), 0, np.float32)
        self.prior_of, self.weight_of = np.empty(0, np.uint32), np.empty(0, np.int32)
        for factor in sorted(wiring.factors, key=lambda factor: factor.local):
            assert factor.prior is not None
            entries, totals = prior_lines(
                factor, factor.pooled(factor.prior) if factor.refit_every else factor.prior
            )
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
        if not factor.refit_every:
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
