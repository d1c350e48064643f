"""A unit's full conditional, for any model of the family.

It is a product over the factors of (count + prior) / (total + prior total), without the unit itself. The unit
is taken out in registers, so nothing is written when it keeps its cell, as most do.
"""

from math import log

import numpy as np
from numba import float32, int32, uint64

from topicmood.inference.engines.gibbs.compiling import inlined
from topicmood.inference.engines.gibbs.lanes import (
    Lanes,
    from_bits,
    largest,
    load,
    spread,
    to_bits,
    to_float,
    to_int,
    total,
    where,
)
from topicmood.inference.engines.gibbs.layout import Plan

_FEW_SYMBOLS, _SAFE_TOTAL = 6, 1e-25
_MANTISSA_BITS = 23
_MANTISSA = (1 << _MANTISSA_BITS) - 1
_BIAS = 127
_ONE = _BIAS << _MANTISSA_BITS
_LEAST_EXPONENT = -(2**28)
_LOG_2 = log(2)


@inlined
def conditional(
    plan: Plan, priors: np.ndarray, counts: np.ndarray, logs: np.ndarray, unit: int, old: int
) -> Lanes:
    """Each cell's weight, for a unit that now lies in `old`. See `Chain` for `logs`."""
    weights = first_terms(plan, priors, counts, unit, old, uint64(len(plan.singles)))
    exponents = spread(int32(0), plan.width)
    if len(plan.emits):
        fractions, exponents = _emitted(plan, logs, unit)
        return _times_bags(plan, priors, counts, unit, old, weights * fractions, exponents, True)
    if not len(plan.bags):
        return weights
    symbols = 0
    for bag in range(len(plan.bags)):
        symbols += plan.lines[unit, len(plan.singles) + 2 * bag]
    if symbols <= _FEW_SYMBOLS:
        # Each symbol only lowers a weight, so whatever underflowed is nothing beside a total this large.
        product = _times_bags(plan, priors, counts, unit, old, weights, exponents, False)
        if total(product) > _SAFE_TOTAL:
            return product
    return _times_bags(plan, priors, counts, unit, old, weights, exponents, True)


@inlined
def first_terms(plan: Plan, priors: np.ndarray, counts: np.ndarray, unit: int, old: int, stop: int) -> Lanes:
    """The product of the roots, and of the pairs of terms before `stop`."""
    one = uint64(1)
    weights = one_term(plan, priors, counts, unit, old, uint64(0))
    term = one
    while term < uint64(len(plan.roots)):
        weights = weights * one_term(plan, priors, counts, unit, old, term)
        term += one
    while term < stop:
        above = one_term(plan, priors, counts, unit, old, term)
        weights = weights * (above / one_term(plan, priors, counts, unit, old, term + one))
        term += one + one
    return weights


@inlined
def one_term(plan: Plan, priors: np.ndarray, counts: np.ndarray, unit: int, old: int, term: int) -> Lanes:
    return _others(
        plan, priors, counts, plan.lines[unit, term], sharing(plan, term, old), plan.unit_weights[unit]
    )


@inlined
def sharing(plan: Plan, term: int, cell: int) -> Lanes:
    """Which cells have the same count as `cell` in this term."""
    return load(plan.classes, term, plan.width) == plan.classes[term, cell]


@inlined
def flattened(weights: Lanes, power: float) -> Lanes:
    """Roughly `weights ** power`: a float's bits are nearly its logarithm, and warm-up needs no more."""
    return where(weights > 0, from_bits(to_int(to_float(to_bits(weights) - _ONE) * power) + _ONE), 0)


@inlined
def _others(plan: Plan, priors: np.ndarray, counts: np.ndarray, line: int, mine: Lanes, own: int) -> Lanes:
    """A line's counts without the unit's own, plus their prior."""
    found = load(counts, line, plan.width)
    return to_float(where(mine, found - own, found)) + load(priors, plan.prior_of[line], plan.width)


@inlined
def _emitted(plan: Plan, logs: np.ndarray, unit: int) -> tuple[Lanes, Lanes]:
    """The likelihood of a unit's emissions, as a number near 1 and a binary exponent over the least."""
    features = uint64(plan.features.shape[1])
    found = spread(float32(0), plan.width)
    if uint64(len(logs)) > features:
        found = load(logs, features + unit, plan.width)
    for feature in range(features):
        found = found + load(logs, feature, plan.width) * plan.features[unit, feature]
    binary = found * (1 / _LOG_2)
    binary = where(binary > _LEAST_EXPONENT, binary, _LEAST_EXPONENT)
    whole = to_int(binary)
    rest = (binary - to_float(whole)) * _LOG_2
    # The series of exp(rest), which is as exact as a float32.
    series = rest * (1 / 8) + 1
    for power in (7, 6, 5, 4, 3, 2, 1):
        series = series * (rest * (1 / power)) + 1
    return series, whole - _LEAST_EXPONENT


@inlined
def _times_bags(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    unit: int,
    old: int,
    weights: Lanes,
    exponents: Lanes,
    long: bool,
) -> Lanes:
    """Each symbol sees those before it, which gives the rising factorials.

    A long bag underflows any float, so with `long` every cell keeps its binary exponent apart, in
    `exponents`, which are 0 or more.
    """
    one = uint64(1)
    for bag in range(uint64(len(plan.bags))):
        term = uint64(len(plan.singles)) + bag + bag
        mine = sharing(plan, term, old)
        below = _others(plan, priors, counts, plan.lines[unit, term + one], mine, plan.lines[unit, term])
        ahead = float32(0)
        for entry in range(plan.offsets[bag, unit], plan.offsets[bag, unit + one]):
            line, repeats = plan.contents[entry, 0], plan.contents[entry, 1]
            step = plan.weight_of[line]
            above = _others(plan, priors, counts, line, mine, step * repeats)
            for _ in range(repeats):
                weights = weights * (above / (below + ahead))
                above, ahead = above + step, ahead + float32(step)
                if long:
                    bits = to_bits(weights)
                    exponents = exponents + (bits >> _MANTISSA_BITS)
                    weights = where(bits > 0, from_bits((bits & _MANTISSA) | _ONE), 0)
    if not long:
        return weights
    exponents = where(weights > 0, exponents, 0)
    exponents = exponents - (largest(exponents) - _BIAS)
    return weights * from_bits(where(exponents > _BIAS // 2, exponents, 0) << _MANTISSA_BITS)
