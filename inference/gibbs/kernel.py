"""One sweep of collapsed Gibbs sampling, for any model of the family.

A unit's conditional is a product over the factors of (count + prior) / (total + prior total), without the
unit itself. The unit is taken out in registers, so nothing is written when it keeps its cell, as most do.
"""

import numpy as np
from numba import float32, int32, uint64

from topicmood.inference.gibbs.compiling import compiled, inlined
from topicmood.inference.gibbs.lanes import (
    Lanes,
    from_bits,
    largest,
    load,
    pick,
    prefetch,
    spread,
    store,
    to_bits,
    to_float,
    to_int,
    total,
    where,
)
from topicmood.inference.gibbs.layout import Plan

_LOOK_AHEAD = 4
_MANTISSA_BITS = 23
_MANTISSA = (1 << _MANTISSA_BITS) - 1
_BIAS = 127
_ONE = _BIAS << _MANTISSA_BITS


@compiled
def sweep(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    cells: np.ndarray,
    scratch: np.ndarray,
    first: int,
    last: int,
    key: int,
    heat: float,
) -> None:
    """Redraw the cells of the units from `first` to `last`, and keep `counts` in step.

    `key` seeds this sweep. `heat` above 1 flattens the conditionals, for annealing. `scratch` is one line.
    """
    numbers = load(plan.classes, len(plan.classes) - 1, plan.width)
    for unit in range(uint64(first), uint64(last)):
        if unit + uint64(_LOOK_AHEAD) < uint64(last):
            prefetch(
                counts, plan.lines[unit + uint64(_LOOK_AHEAD), uint64(max(plan.singles - 2, 0))], plan.width
            )
        old = cells[unit]
        weights = _conditional(plan, priors, counts, unit, old)
        if heat != 1:
            weights = _flattened(weights, float32(1 / heat))
        store(scratch, 0, weights)
        stay, choose = uniforms(key, unit)
        # Asking first whether the unit stays spares most units the search.
        if stay * total(weights) >= scratch[0, old]:
            new = pick(where(numbers == old, spread(float32(0), plan.width), weights), choose)
            if scratch[0, new] > 0:
                cells[unit] = new
                _move(plan, counts, unit, old, new, 1)


@compiled
def count(plan: Plan, counts: np.ndarray, cells: np.ndarray) -> None:
    """Add every unit to `counts`."""
    for unit in range(uint64(len(cells))):
        _move(plan, counts, unit, cells[unit], cells[unit], 0)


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
def _sharing(plan: Plan, term: int, cell: int) -> Lanes:
    """Which cells have the same count as `cell` in this term."""
    return load(plan.classes, term, plan.width) == plan.classes[term, cell]


@inlined
def _others(plan: Plan, priors: np.ndarray, counts: np.ndarray, line: int, mine: Lanes, own: int) -> Lanes:
    """A line's counts without the unit's own, plus their prior."""
    found = load(counts, line, plan.width)
    return to_float(where(mine, found - own, found)) + load(priors, plan.prior_of[line], plan.width)


@inlined
def _conditional(plan: Plan, priors: np.ndarray, counts: np.ndarray, unit: int, old: int) -> Lanes:
    own, one = plan.unit_weights[unit], uint64(1)
    weights = _others(plan, priors, counts, plan.lines[unit, 0], _sharing(plan, 0, old), own)
    for term in range(one, uint64(plan.roots)):
        weights = weights * _others(
            plan, priors, counts, plan.lines[unit, term], _sharing(plan, term, old), own
        )
    term = uint64(plan.roots)
    while term < uint64(plan.singles):
        above = _others(plan, priors, counts, plan.lines[unit, term], _sharing(plan, term, old), own)
        below = _others(
            plan, priors, counts, plan.lines[unit, term + one], _sharing(plan, term + one, old), own
        )
        weights = weights * (above / below)
        term += uint64(2)
    return _times_bags(plan, priors, counts, unit, old, weights) if len(plan.offsets) else weights


@inlined
def _times_bags(
    plan: Plan, priors: np.ndarray, counts: np.ndarray, unit: int, old: int, weights: Lanes
) -> Lanes:
    """Each symbol sees those before it, which gives the rising factorials.

    A long bag underflows any float, so every cell keeps its binary exponent apart.
    """
    one = uint64(1)
    exponents = spread(int32(0), plan.width)
    for bag in range(uint64(len(plan.offsets))):
        term = uint64(plan.singles) + bag + bag
        mine = _sharing(plan, term + one, old)
        below = _others(plan, priors, counts, plan.lines[unit, term + one], mine, plan.lines[unit, term])
        ahead = float32(0)
        for entry in range(plan.offsets[bag, unit], plan.offsets[bag, unit + one]):
            line, repeats = plan.contents[entry, 0], plan.contents[entry, 1]
            step = plan.weight_of[line]
            above = _others(plan, priors, counts, line, mine, step * repeats)
            for _ in range(repeats):
                weights = weights * (above / (below + ahead))
                above, ahead = above + step, ahead + float32(step)
                bits = to_bits(weights)
                exponents = exponents + (bits >> _MANTISSA_BITS)
                weights = where(bits > 0, from_bits((bits & _MANTISSA) | _ONE), 0)
    exponents = where(weights > 0, exponents, 0)
    exponents = exponents - (largest(exponents) - _BIAS)
    return weights * from_bits(where(exponents > _BIAS // 2, exponents, 0) << _MANTISSA_BITS)


@inlined
def _flattened(weights: Lanes, power: float) -> Lanes:
    """Roughly `weights ** power`: a float's bits are nearly its logarithm, and warm-up needs no more."""
    return where(weights > 0, from_bits(to_int(to_float(to_bits(weights) - _ONE) * power) + _ONE), 0)


@inlined
def _move(plan: Plan, counts: np.ndarray, unit: int, old: int, new: int, leaves: int) -> None:
    """Add a unit to the cell `new` and, if `leaves` is 1, take it from `old`."""
    one = uint64(1)
    for term in range(uint64(plan.singles)):
        _add(
            plan, counts, plan.lines[unit, term], _step(plan, term, old, new, leaves), plan.unit_weights[unit]
        )
    for bag in range(uint64(len(plan.offsets))):
        term = uint64(plan.singles) + bag + bag
        step = _step(plan, term, old, new, leaves)
        _add(plan, counts, plan.lines[unit, term + one], step, plan.lines[unit, term])
        for entry in range(plan.offsets[bag, unit], plan.offsets[bag, unit + one]):
            line = plan.contents[entry, 0]
            _add(plan, counts, line, step, plan.weight_of[line] * plan.contents[entry, 1])


@inlined
def _step(plan: Plan, term: int, old: int, new: int, leaves: int) -> Lanes:
    gained = where(_sharing(plan, term, new), spread(int32(1), plan.width), 0)
    return where(_sharing(plan, term, old), gained - leaves, gained)


@inlined
def _add(plan: Plan, counts: np.ndarray, line: int, step: Lanes, weight: int) -> None:
    store(counts, line, load(counts, line, plan.width) + step * weight)
