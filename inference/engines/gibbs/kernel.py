"""Sweeps of collapsed Gibbs sampling.

Drawn one by one, each unit waits for the last one's result, and the processor mostly idles. Yet units from
distant reviews seldom share any count but the last total, which the batch can move only a little. So a batch
is drawn at once under a floor for that total, and rejection sampling makes each draw exact. A unit that is
rejected, or that shares another count, is drawn again in its turn.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, uint64

from topicmood.inference.engines.gibbs.compiling import compiled, compiled_for_each_plan, inlined
from topicmood.inference.engines.gibbs.conditional import (
    conditional,
    first_terms,
    flattened,
    one_term,
    sharing,
)
from topicmood.inference.engines.gibbs.lanes import (
    load,
    pick,
    prefetch,
    spread,
    store,
    to_float,
    total,
    where,
)
from topicmood.inference.engines.gibbs.layout import Plan, aligned_zeros
from topicmood.inference.engines.gibbs.visiting import BATCH

_FLOOR, _SPARE = BATCH, BATCH + 1


class Scratch(NamedTuple):
    """One thread's working memory.

    Attributes:
        lines: The weights of each unit of a batch, the floor under the last total, and a spare line.
        proposals: Each unit's proposed cell.
        trials: The uniform number that will accept or reject it.
        pending: The units that may have to move.
    """

    lines: np.ndarray
    proposals: np.ndarray
    trials: np.ndarray
    pending: np.ndarray

    @classmethod
    def of(cls, cells: int) -> "Scratch":
        # Each row is a cache line of its own, which no other thread writes.
        small = aligned_zeros(3, BATCH, np.uint32)
        return cls(aligned_zeros(BATCH + 2, cells, np.float32), small[0], small[1].view(np.float32), small[2])


@compiled_for_each_plan
def sweep(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    logs: np.ndarray,
    cells: np.ndarray,
    scratch: Scratch,
    units: tuple[int, int],
    keys: np.ndarray,
    heat: float,
) -> None:
    """Redraw a range of units once for each random key. `heat` above 1 flattens the conditionals."""
    in_batches = len(plan.bags) == 0 and len(plan.clashes) > 0 and heat == 1
    for key in keys:
        first, last = uint64(units[0]), uint64(units[1])
        while first < last:
            size = min(uint64(BATCH), last - first)
            proposed = in_batches and size == BATCH
            pending = _propose(plan, priors, counts, cells, scratch, first, key) if proposed else size
            for turn in range(pending):
                slot = uint64(scratch.pending[turn]) if proposed else turn
                unit = first + slot
                old, new = cells[unit], scratch.proposals[slot]
                if not (proposed and _accepted(plan, priors, counts, scratch, unit, slot, old)):
                    new = _draw(plan, priors, counts, logs, scratch, unit, old, ~key, heat)
                if new != old:
                    cells[unit] = new
                    move(plan, counts, unit, old, new, 1, 1)
            first += size


@compiled_for_each_plan
def count(plan: Plan, counts: np.ndarray, cells: np.ndarray) -> None:
    """Add every unit to `counts`."""
    for unit in range(uint64(len(cells))):
        move(plan, counts, unit, cells[unit], cells[unit], 0, 1)


@compiled
def add_features(features: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    """Add every unit's features to `sums`, which is cell × feature."""
    for unit in range(len(cells)):
        row = sums[cells[unit]]
        for feature in range(features.shape[1]):
            row[feature] += features[unit, feature]


@inlined
def _draw(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    logs: np.ndarray,
    scratch: Scratch,
    unit: int,
    old: int,
    key: int,
    heat: float,
) -> int:
    """A cell from the unit's conditional as it now stands."""
    weights = conditional(plan, priors, counts, logs, unit, old)
    if heat != 1:
        weights = flattened(weights, float32(1 / heat))
    store(scratch.lines, _SPARE, weights)
    stay, choose = uniforms(key, unit)
    # Asking first whether the unit stays spares most units the search.
    if stay * total(weights) < scratch.lines[_SPARE, old]:
        return old
    itself = sharing(plan, len(plan.distinct), old)
    new = pick(where(itself, spread(float32(0), plan.width), weights), choose)
    return new if scratch.lines[_SPARE, new] > 0 else old


@inlined
def _propose(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    cells: np.ndarray,
    scratch: Scratch,
    first: int,
    key: int,
) -> int:
    """Propose a cell for each unit of a batch, list those that do not surely stay, and count them.

    Each loop is short and has no branch to mispredict, so its rounds overlap.
    """
    slots, entry = range(uint64(BATCH)), uint64(len(plan.singles) - 2)
    slack = int32(0)
    for slot in slots:
        slack += plan.unit_weights[first + slot]
    line = plan.lines[first, entry + uint64(1)]
    least = load(counts, line, plan.width) - slack
    floor = to_float(where(least > 0, least, 0)) + load(priors, plan.prior_of[line], plan.width)
    store(scratch.lines, _FLOOR, floor)
    reciprocal = spread(float32(1), plan.width) / floor

    ahead = min(first + uint64(BATCH), uint64(len(cells) - BATCH))
    for slot in slots:
        prefetch(counts, plan.lines[ahead + slot, entry], plan.width)
        unit = first + slot
        weights = one_term(plan, priors, counts, unit, cells[unit], entry) * reciprocal
        store(scratch.lines, slot, weights * first_terms(plan, priors, counts, unit, cells[unit], entry))
    # A review's own lines are new to the cache. Fetching one term a batch, in rotation, finds most in time.
    ahead, term = min(ahead + uint64(3 * BATCH), uint64(len(cells) - BATCH)), first // uint64(BATCH) % entry
    for slot in slots:
        prefetch(counts, plan.lines[ahead + slot, term], plan.width)
        choose, scratch.trials[slot] = uniforms(key, first + slot)
        scratch.proposals[slot] = pick(load(scratch.lines, slot, plan.width), choose)

    pending, swing = uint64(0), float32(2) * float32(slack)
    for slot in slots:
        old = cells[first + slot]
        bound = scratch.lines[_FLOOR, old]
        stays = (scratch.proposals[slot] == old) & (scratch.trials[slot] * (bound + swing) < bound)
        scratch.pending[pending] = slot
        pending += uint64(plan.clashes[first + slot] | (not stays))
    return pending


@inlined
def _accepted(
    plan: Plan, priors: np.ndarray, counts: np.ndarray, scratch: Scratch, unit: int, slot: int, old: int
) -> bool:
    """True with probability floor / total, which turns the proposal into the true conditional."""
    term, new = uint64(len(plan.singles) - 1), scratch.proposals[slot]
    line = plan.lines[unit, term]
    own = plan.unit_weights[unit] * (plan.classes[term, new] == plan.classes[term, old])
    true_total = float32(int32(counts[line, new] - own)) + priors[plan.prior_of[line], new]
    fits = scratch.trials[slot] * true_total < scratch.lines[_FLOOR, new]
    return fits & (scratch.lines[slot, new] > 0) & (not plan.clashes[unit])


@inlined
def uniforms(key: int, unit: int) -> tuple[float, float]:
    """Two numbers in [0, 1) by SplitMix64. It has no state, so a chain has no generator to save."""
    bits = uint64(key) + uint64(unit) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    bits ^= bits >> uint64(31)
    step = float32(2.0**-24)
    return float32(int32(bits >> uint64(40))) * step, float32(int32(bits & uint64(0xFFFFFF))) * step


@inlined
def move(plan: Plan, counts: np.ndarray, unit: int, old: int, new: int, leaves: int, joins: int) -> None:
    """Take a unit from the cell `old` if `leaves` is 1, and add it to `new` if `joins` is."""
    one, own = uint64(1), plan.unit_weights[unit]
    for term in range(uint64(len(plan.singles))):
        _shift(plan, counts, term, plan.lines[unit, term], old, new, own * leaves, own * joins)
    for bag in range(uint64(len(plan.bags))):
        term = uint64(len(plan.singles)) + bag + bag
        weight = int32(plan.lines[unit, term])
        _shift(plan, counts, term, plan.lines[unit, term + one], old, new, weight * leaves, weight * joins)
        for entry in range(plan.offsets[bag, unit], plan.offsets[bag, unit + one]):
            line = plan.contents[entry, 0]
            weight = int32(plan.weight_of[line] * plan.contents[entry, 1])
            _shift(plan, counts, term, line, old, new, weight * leaves, weight * joins)


@inlined
def _shift(
    plan: Plan, counts: np.ndarray, term: int, line: int, old: int, new: int, lost: int, gained: int
) -> None:
    if plan.distinct[term]:
        counts[line, old] -= lost
        counts[line, new] += gained
    else:
        found = load(counts, line, plan.width)
        found = where(sharing(plan, term, old), found - lost, found)
        store(counts, line, where(sharing(plan, term, new), found + gained, found))
