"""Moving many occurrences of a symbol at once.

Under a sharp prior they hold each other in place. Call the units that share a symbol's line a *group*, and
those of them that lie in one cell a *block*. A block is redrawn as one, among its own cell and those that the
rest of its group leaves free. That keeps the blocks as they are, so it is an exact Gibbs step.

It keeps to cells with the same prior for its symbol. A lexicon's hint is worth a few nats, which would not
hold a frequent word on its side.
"""

import numpy as np
from numba import float32, int32, uint64

from topicmood.inference.engines.gibbs.compiling import compiled_for_each_plan, inlined
from topicmood.inference.engines.gibbs.conditional import conditional, sharing
from topicmood.inference.engines.gibbs.kernel import move, uniforms
from topicmood.inference.engines.gibbs.lanes import load, pick, spread, store, total, where
from topicmood.inference.engines.gibbs.layout import Groups, Plan

# Against the sum over the cells. Denormal numbers would be slow and inexact.
_NEGLIGIBLE = 1e-20
_NONE = -1


@compiled_for_each_plan
def redraw_blocks(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    logs: np.ndarray,
    cells: np.ndarray,
    groups: Groups,
    lines: np.ndarray,
    heads: np.ndarray,
    following: np.ndarray,
    key: int,
) -> None:
    """`heads` holds the place of each cell's first unit, and `following` that of the next in its block."""
    for group in range(len(groups.offsets) - 1):
        start, stop = groups.offsets[group], groups.offsets[group + 1]
        store(heads, 0, spread(int32(_NONE), plan.width))
        for place in range(stop - 1, start - 1, -1):
            cell = cells[groups.units[place]]
            following[place], heads[0, cell] = heads[0, cell], place
        for first in range(start, stop):
            old = cells[groups.units[first]]
            if heads[0, old] != first or following[first] == _NONE:
                continue
            # Count the block in every cell at once. Taking its units out in turn then gives the chain rule.
            place = first
            while place != _NONE:
                _count_elsewhere(plan, counts, groups.units[place], old, 1)
                place = following[place]
            heads[0, old] = _NONE
            weights = where(load(heads, 0, plan.width) == _NONE, spread(float32(1), plan.width), 0)
            prior = plan.prior_of[plan.lines[groups.units[first], groups.term]]
            weights = where(load(priors, prior, plan.width) == priors[prior, old], weights, 0)
            place = first
            while place != _NONE:
                unit = uint64(groups.units[place])
                _count_elsewhere(plan, counts, unit, old, -1)
                weights = weights * conditional(plan, priors, counts, logs, unit, old)
                weights = weights * (float32(1) / total(weights))
                weights = where(weights > _NEGLIGIBLE, weights, 0)
                move(plan, counts, unit, old, old, 1, 0)
                place = following[place]
            store(lines, 0, weights)
            new = pick(weights, uniforms(key, groups.units[first])[0])
            # Where its own cell is negligible there would be no way back, so the block stays.
            new = new if lines[0, old] > 0 and lines[0, new] > 0 else old
            place = heads[0, new] = first
            while place != _NONE:
                cells[groups.units[place]] = new
                move(plan, counts, uint64(groups.units[place]), new, new, 0, 1)
                place = following[place]


@inlined
def _count_elsewhere(plan: Plan, counts: np.ndarray, unit: int, cell: int, sign: int) -> None:
    """Add a unit to, or take it from, every count of its lines but those of its own cell."""
    for term in range(uint64(len(plan.singles))):
        found = load(counts, plan.lines[unit, term], plan.width)
        changed = found + sign * plan.unit_weights[unit]
        store(counts, plan.lines[unit, term], where(sharing(plan, term, cell), found, changed))
