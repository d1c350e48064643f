"""A wiring and a corpus, flattened into the arrays that the kernel walks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from topicmood.inference.gibbs.lanes import LANES
from topicmood.inference.wiring import Factor, Wiring
from topicmood.preprocessing.corpus import Corpus

_LARGEST_COUNT = 2**31 - 1


class Plan(NamedTuple):
    """What the kernel reads and never writes.

    Every count lies in one matrix, a line a row. A factor has *entry* lines, the numerator of its
    conditional, and *total* lines, the denominator. A *term* is one such kind of line.

    Attributes:
        width: One item for every 16 cells.
        roots: The first terms: entries of factors whose total is the same in every cell, and so cancels.
        singles: Where the pairs (entry, total) of the factors with one outcome a unit end. The remaining
            pairs belong to bags.
        lines: unit × term. In place of a bag's entry line stands the bag's total weight.
        classes: term × cell, equal where two cells share a count; -1 in the padding. The last row numbers
            the cells themselves.
        unit_weights: What each unit counts for outside its bags.
        offsets: bag × (unit + 1), into `contents`.
        contents: Each distinct symbol of each bag: its line, and how often it is repeated.
        prior_of: Each line's row in the matrix of priors.
        weight_of: What one occurrence adds to each line of a bag.
    """

    width: tuple[int, ...]
    roots: int
    singles: int
    lines: np.ndarray
    classes: np.ndarray
    unit_weights: np.ndarray
    offsets: np.ndarray
    contents: np.ndarray
    prior_of: np.ndarray
    weight_of: np.ndarray


class Place(NamedTuple):
    """Where a factor lies: its first term, its lines among the counts, and its rows among the priors."""

    term: int
    entries: slice
    totals: slice
    entry_priors: slice
    total_priors: slice


@dataclass(frozen=True)
class Layout:
    """A plan, and the way back from its lines to the model's tables.

    Attributes:
        priors: The distinct lines of priors.
        scale: Counts are int32, so that adding and removing a unit is exact. A weight of 1 is this integer,
            and the priors are multiplied to match.
        shared_lines: The lines of the tables that all reviews share come first, and end here.
    """

    wiring: Wiring
    plan: Plan
    places: dict[str, Place]
    priors: np.ndarray
    scale: int
    shared_lines: int

    def no_counts(self) -> np.ndarray:
        return aligned_zeros(len(self.plan.prior_of), self.priors.shape[1], np.int32)

    def entries(self, factor: Factor, counts: np.ndarray) -> np.ndarray:
        """A view of a factor's counts, times `scale`, in the form of `Factor.to_lines`."""
        return counts[self.places[factor.table].entries, : self.wiring.cells].reshape(*factor.line_shape, -1)


def aligned_zeros(lines: int, width: int, dtype: type) -> np.ndarray:
    """A matrix of 4-byte zeros whose vectors do not straddle cache lines."""
    buffer: np.ndarray = np.zeros(lines * width + LANES, dtype)
    skip = -buffer.ctypes.data % (4 * LANES) // 4
    return buffer[skip : skip + lines * width].reshape(lines, width)


def padded(lines: np.ndarray, width: int, filler: int, dtype: type) -> np.ndarray:
    matrix = aligned_zeros(len(lines), width, dtype)
    matrix[:, : lines.shape[1]], matrix[:, lines.shape[1] :] = lines, filler
    return matrix


def lay_out(wiring: Wiring, corpus: Corpus) -> Layout:
    width = -(-wiring.cells // LANES) * LANES
    bags = {factor.table: corpus.observed(factor.outcome) for factor in wiring.factors if factor.observed}
    scale = _scale(wiring, corpus)

    def is_root(factor: Factor) -> bool:
        return not factor.observed and not factor.classes(of_rows=True).any()

    def is_bag(factor: Factor) -> bool:
        weighs_alone = factor.weights is not None and factor is not wiring.unit_weights
        return factor.observed and (weighs_alone or bool((bags[factor.table].lengths != 1).any()))

    ordered = sorted(wiring.factors, key=lambda factor: (not is_root(factor), is_bag(factor)))
    terms = np.cumsum([0, *(1 if is_root(factor) else 2 for factor in ordered)]).tolist()
    first_term = {factor.table: term for factor, term in zip(ordered, terms, strict=False)}
    singles = terms[-1] - 2 * sum(map(is_bag, ordered))

    places, priors, prior_of, weight_of = {}, [], [], []
    line_count = prior_count = 0
    for factor in sorted(wiring.factors, key=lambda factor: factor.local):
        assert factor.prior is not None
        spans, prior = [], factor.prior
        if factor.refit_every:
            prior = pooled_prior(factor, prior)
        for lines, shape, filler in prior_lines(factor, prior):
            distinct, rows = _distinct(lines.reshape(-1, wiring.cells), keep_all=bool(factor.refit_every))
            rows = np.broadcast_to(rows.reshape(lines.shape[:-1]), shape).ravel()
            rows = rows[:0] if filler and is_root(factor) else rows
            priors.append(padded(distinct * scale, width, filler, np.float32))
            prior_of.append(rows + prior_count)
            weight_of.append(np.resize(_weights(factor, scale), len(rows)))
            spans.append(
                (slice(line_count, line_count + len(rows)), slice(prior_count, prior_count + len(distinct)))
            )
            line_count, prior_count = spans[-1][0].stop, spans[-1][1].stop
        places[factor.table] = Place(
            first_term[factor.table], spans[0][0], spans[1][0], spans[0][1], spans[1][1]
        )

    lines = np.empty((len(corpus), terms[-1]), np.uint32)
    classes = np.tile(np.arange(wiring.cells), (terms[-1] + 1, 1))
    offsets, contents = [], [np.empty((0, 2), np.uint32)]
    for factor in ordered:
        place, group = places[factor.table], _groups(factor, corpus)
        classes[place.term] = factor.classes()
        first_line = place.entries.start + group * factor.symbols
        if is_bag(factor):
            bag = bags[factor.table]
            ones = np.ones(len(bag.symbols), np.int32)
            repeats = csr_array((ones, bag.symbols, bag.offsets), (len(corpus), factor.symbols), copy=True)
            repeats.sum_duplicates()
            lines[:, place.term] = repeats @ _weights(factor, scale)
            offsets.append(repeats.indptr.astype(np.int64) + sum(map(len, contents)))
            contents.append(np.empty((repeats.nnz, 2), np.uint32))
            contents[-1][:, 0] = np.repeat(first_line, np.diff(repeats.indptr)) + repeats.indices
            contents[-1][:, 1] = repeats.data
        else:
            lines[:, place.term] = first_line + (bags[factor.table].symbols if factor.observed else 0)
        if not is_root(factor):
            classes[place.term + 1] = factor.classes(of_rows=True)
            lines[:, place.term + 1] = place.totals.start + group

    unit_weights = np.full(len(corpus), scale, np.int32)
    if weighted := wiring.unit_weights:
        unit_weights = _weights(weighted, scale)[bags[weighted.table].symbols]
    plan = Plan(
        (0,) * (width // LANES),
        sum(map(is_root, ordered)),
        singles,
        lines,
        padded(classes, width, -1, np.int32),
        unit_weights,
        np.array(offsets, np.uint64).reshape(len(offsets), len(corpus) + 1),
        np.concatenate(contents),
        np.concatenate(prior_of).astype(np.uint32),
        np.concatenate(weight_of),
    )
    shared_lines = max((places[factor.table].totals.stop for factor in wiring.shared), default=0)
    return Layout(wiring, plan, places, np.concatenate(priors), scale, shared_lines)


def prior_lines(factor: Factor, prior: np.ndarray) -> list[tuple[np.ndarray, tuple[int, ...], int]]:
    """The priors of the entry lines and of the total lines: values, full shape, and the padding's filler."""
    totals = prior.sum(-1, keepdims=True) * (factor.shape[-1] / prior.shape[-1])
    return [
        (factor.to_lines(prior), factor.line_shape, 0),
        (factor.to_lines(totals), (*factor.line_shape[:-1], 1), 1),
    ]


def pooled_prior(factor: Factor, prior: np.ndarray) -> np.ndarray:
    """A prior in the shape that refitting gives it: one for all values of the covariates, free elsewhere."""
    pooled = tuple(map(factor.axes.index, factor.covariates))
    shape = [1 if axis in pooled else size for axis, size in enumerate(factor.shape)]
    return np.broadcast_to(prior.mean(pooled, keepdims=True), shape)


def _distinct(lines: np.ndarray, *, keep_all: bool) -> tuple[np.ndarray, np.ndarray]:
    """A lexicon makes few distinct lines, and these stay in the cache."""
    if keep_all:
        return lines, np.arange(len(lines))
    as_bytes = np.ascontiguousarray(lines).view(f"V{lines.shape[1] * lines.itemsize}").ravel()
    _, first, rows = np.unique(as_bytes, return_index=True, return_inverse=True)
    return lines[first], rows


def _groups(factor: Factor, corpus: Corpus) -> np.ndarray:
    """Each unit's combination of the factor's covariates."""
    group = np.zeros(len(corpus), np.int32)
    for name, size in factor.covariates.items():
        group = group * size + corpus.covariate(name).codes
    return group


def _weights(factor: Factor, scale: int) -> np.ndarray:
    weights = np.ones(factor.symbols) if factor.weights is None else factor.weights
    return np.round(weights * scale).astype(np.int32)


def _scale(wiring: Wiring, corpus: Corpus) -> int:
    """1 without weights; otherwise the largest power of two at which no count can overflow."""
    if all(factor.weights is None for factor in wiring.factors):
        return 1
    heaviest = len(corpus)
    for factor in wiring.factors:
        if factor.observed:
            weights = 1 if factor.weights is None else np.maximum(factor.weights, 1)
            heaviest = max(heaviest, (corpus.observed(factor.outcome).frequencies * weights).sum())
    return 2 ** int(np.clip(np.log2(_LARGEST_COUNT / (2 * heaviest)), 0, 12))
