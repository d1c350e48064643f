"""Sweeps symbol by symbol, for programs shaped like LDA that have many topics.

There a cell's weight is (the review's count + α) × the symbol's *rate* in the cell. The first part of that
sum has one term for each other unit of the review. The second is the same for all units of a symbol, and each
move changes two of its terms. So a draw is exact, and need not read the review's line at all.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, float64, uint64

from topicmood.inference.engines.gibbs.compiling import compiled_for_each_plan, inlined
from topicmood.inference.engines.gibbs.kernel import uniforms
from topicmood.inference.engines.gibbs.lanes import LANES, load, pick, prefetch_item, store, to_float
from topicmood.inference.engines.gibbs.layout import Groups, Layout, Plan, aligned_zeros

_OWN, _ENTRY, _TOTAL = range(3)
_ONE_VECTOR = (0,)
_AHEAD = 4


class Terms(NamedTuple):
    """One thread's working memory.

    Attributes:
        rates, by_prior: The symbol's rates, and the second part, as matrices of one line.
        sums: Of the second part, over each vector of cells. They are doubles, since taking a unit out may
            leave next to nothing of one.
        rough_sums: The same as a line, whose width is `few`.
        running: The first part, summed up to each of the review's other units.
    """

    rates: np.ndarray
    by_prior: np.ndarray
    sums: np.ndarray
    rough_sums: np.ndarray
    few: tuple[int, ...]
    running: np.ndarray
    weighted: bool

    @classmethod
    def of(cls, layout: Layout) -> "Terms":
        width, cells = layout.plan.width, layout.wiring.cells
        rates, by_prior, rough_sums = (
            aligned_zeros(1, size, np.float32) for size in (cells, cells, len(width))
        )
        running, weighted = (
            np.empty(layout.longest_review, np.float32),
            layout.wiring.unit_weights is not None,
        )
        return cls(rates, by_prior, np.zeros(len(width)), rough_sums, width[::LANES], running, weighted)


class _Read(NamedTuple):
    """A symbol's lines among the counts, and the rows of the priors that go with them."""

    entry: int
    total: int
    entry_prior: int
    total_prior: int
    own_prior: int


@compiled_for_each_plan
def sweep_by_symbol(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    cells: np.ndarray,
    groups: Groups,
    terms: Terms,
    key: int,
) -> None:
    """Redraw a shard, and leave its reviews' lines to `catch_up`."""
    for group in range(len(groups.offsets) - 1):
        start, stop = uint64(groups.offsets[group]), uint64(groups.offsets[group + 1])
        lines, weight = plan.lines[groups.units[start]], plan.unit_weights[groups.units[start]]
        entry, total, own = lines[_ENTRY], lines[_TOTAL], lines[_OWN]
        read = _Read(entry, total, plan.prior_of[entry], plan.prior_of[total], plan.prior_of[own])
        by_prior = _take_up(plan, priors, counts, terms, read)
        for place in range(start, stop):
            prefetch_item(cells, groups.units[min(place + uint64(_AHEAD), uint64(len(groups.units) - 1))])
            unit = uint64(groups.units[place])
            by_prior += _shift(priors, counts, terms, read, cells[unit], -weight)
            first, last = uint64(groups.reviews[place, 0]), uint64(groups.reviews[place, 1])
            new = cells[unit] = _draw(plan, cells, terms, float32(by_prior), unit, first, last, key)
            by_prior += _shift(priors, counts, terms, read, new, weight)


@compiled_for_each_plan
def catch_up(plan: Plan, counts: np.ndarray, before: np.ndarray, cells: np.ndarray) -> None:
    """Bring the reviews' lines from the cells that they last counted to the present ones."""
    for unit in range(uint64(len(cells))):
        counts[plan.lines[unit, _OWN], before[unit]] -= plan.unit_weights[unit]
        counts[plan.lines[unit, _OWN], cells[unit]] += plan.unit_weights[unit]


@inlined
def _take_up(plan: Plan, priors: np.ndarray, counts: np.ndarray, terms: Terms, read: _Read) -> float:
    """Set a symbol's terms, and return the sum of the second part."""
    above = to_float(load(counts, read.entry, plan.width)) + load(priors, read.entry_prior, plan.width)
    below = to_float(load(counts, read.total, plan.width)) + load(priors, read.total_prior, plan.width)
    store(terms.rates, 0, above / below)
    store(terms.by_prior, 0, above / below * load(priors, read.own_prior, plan.width))
    by_prior = 0.0
    for vector in range(len(plan.width)):
        own = 0.0
        for lane in range(LANES):
            own += float64(terms.by_prior[0, vector * LANES + lane])
        terms.sums[vector] = terms.rough_sums[0, vector] = own
        by_prior += own
    return by_prior


@inlined
def _shift(
    priors: np.ndarray, counts: np.ndarray, terms: Terms, read: _Read, cell: int, weight: int
) -> float:
    """Add to a cell's counts, and renew its terms. Returns what the second part gains."""
    entry, total = counts[read.entry, cell] + weight, counts[read.total, cell] + weight
    above, below = (
        float32(entry) + priors[read.entry_prior, cell],
        float32(total) + priors[read.total_prior, cell],
    )
    rate, vector = above / below, uint64(cell) // uint64(LANES)
    term = rate * priors[read.own_prior, cell]
    gain = float64(term) - float64(terms.by_prior[0, cell])
    own = terms.sums[vector] + gain
    counts[read.entry, cell], counts[read.total, cell] = entry, total
    terms.rates[0, cell], terms.by_prior[0, cell] = rate, term
    terms.sums[vector] = terms.rough_sums[0, vector] = own
    return gain


@inlined
def _draw(
    plan: Plan, cells: np.ndarray, terms: Terms, by_prior: float, unit: int, first: int, last: int, key: int
) -> int:
    """A cell for a unit that has been taken out, and whose review has the units from `first` to `last`."""
    one, by_review = uint64(1), float32(0)
    for turn in range(first, last - one):
        other = turn + uint64(turn >= unit)
        weight = float32(plan.unit_weights[other]) if terms.weighted else float32(1)
        by_review += terms.rates[0, cells[other]] * weight
        terms.running[turn - first] = by_review
    which, choose = uniforms(key, unit)
    target = which * (by_review + max(by_prior, float32(0)))
    if target < by_review:
        turn = first
        while terms.running[turn - first] <= target:
            turn += one
        return uint64(cells[turn + uint64(turn >= unit)])
    vector = uint64(pick(load(terms.rough_sums, 0, terms.few), choose))
    vector = min(vector, uint64(len(plan.width) - 1))
    new = vector * uint64(LANES) + pick(load(terms.by_prior, vector, _ONE_VECTOR), uniforms(~key, unit)[0])
    return new if terms.by_prior[0, new] > 0 else uint64(cells[unit])
