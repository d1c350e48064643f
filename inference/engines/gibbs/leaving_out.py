"""How likely each review is, given the cells of all the others.

A review's own cells are summed out by importance sampling: its units are taken out, and put back one by one
from their conditionals. One of the tries is the cells that it has. Those are a posterior draw, which makes
the estimate's reciprocal unbiased, and that reciprocal is all that leaving one out needs.
"""

from math import exp, log

import numpy as np
from numba import uint64

from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.compiling import compiled_for_each_plan, inlined
from topicmood.inference.engines.gibbs.conditional import conditional
from topicmood.inference.engines.gibbs.kernel import move, uniforms
from topicmood.inference.engines.gibbs.lanes import load, pick, store, to_float, total
from topicmood.inference.engines.gibbs.layout import Plan, aligned_zeros, is_root

TRIES = 5
_LEAST_CHANCE = 1e-30


def review_log_likelihoods(chain: Chain, offsets: np.ndarray, number: int) -> np.ndarray:
    """`offsets` says where each review starts among the corpus's units. `number` picks the random numbers."""
    layout, wiring = chain.layout, chain.layout.wiring
    keys = np.random.SeedSequence([chain.seed, number, 3]).generate_state(TRIES, np.uint64)
    found, tried = np.empty(len(offsets) - 1), np.empty_like(chain.cells)
    state = chain.priors, chain.counts, chain.logs, chain.cells, tried
    line = aligned_zeros(1, wiring.cells, np.float32)
    _leave_out(layout.plan, *state, layout.places_of_units, offsets, line, keys, found)
    # A root's total is taken over the cells, so it counts each outcome once for every cell that has it.
    repeats = sum(log(wiring.cells / factor.shape[-1]) for factor in wiring.factors if is_root(factor))
    return found + repeats * np.diff(offsets)


@compiled_for_each_plan
def _leave_out(
    plan: Plan,
    priors: np.ndarray,
    counts: np.ndarray,
    logs: np.ndarray,
    cells: np.ndarray,
    tried: np.ndarray,
    units: np.ndarray,
    offsets: np.ndarray,
    line: np.ndarray,
    keys: np.ndarray,
    found: np.ndarray,
) -> None:
    for review in range(len(found)):
        places = range(offsets[review], offsets[review + 1])
        for place in places:
            tried[place] = cells[units[place]]
        peak, scaled = -np.inf, 0.0
        for attempt in range(len(keys)):
            for place in places:
                move(plan, counts, uint64(units[place]), tried[place], tried[place], 1, 0)
            weight = 0.0
            for place in places:
                unit = uint64(units[place])
                cell = cells[unit]
                move(plan, counts, unit, cell, cell, 0, 1)
                weights = conditional(plan, priors, counts, logs, unit, cell)
                move(plan, counts, unit, cell, cell, 1, 0)
                store(line, 0, weights)
                drawn = pick(weights, uniforms(keys[attempt], unit)[0])
                usable = drawn if line[0, drawn] > 0 else cell
                # Any cell's own chance over its share of the weights is the sum over all cells.
                share = max(line[0, usable] / total(weights), _LEAST_CHANCE)
                weight += _log_chance(plan, priors, counts, logs, unit, usable) - log(share)
                tried[place] = cell if attempt == len(keys) - 1 else usable
                move(plan, counts, unit, tried[place], tried[place], 0, 1)
            higher = max(peak, weight)
            peak, scaled = higher, scaled * exp(peak - higher) + exp(weight - higher)
        found[review] = peak + log(scaled / len(keys))


@inlined
def _log_chance(
    plan: Plan, priors: np.ndarray, counts: np.ndarray, logs: np.ndarray, unit: int, cell: int
) -> float:
    """That a unit which is not counted takes this cell and emits what it does."""
    one, chance = uint64(1), 0.0
    for term in range(uint64(len(plan.roots))):
        line = plan.lines[unit, term]
        masses = to_float(load(counts, line, plan.width)) + load(priors, plan.prior_of[line], plan.width)
        chance += log(_mass(plan, priors, counts, line, cell) / total(masses))
    for term in range(len(plan.roots), len(plan.singles), 2):
        above = _mass(plan, priors, counts, plan.lines[unit, term], cell)
        chance += log(above / _mass(plan, priors, counts, plan.lines[unit, term + 1], cell))
    for bag in range(uint64(len(plan.bags))):
        below = _mass(
            plan, priors, counts, plan.lines[unit, uint64(len(plan.singles)) + bag + bag + one], cell
        )
        for entry in range(plan.offsets[bag, unit], plan.offsets[bag, unit + one]):
            above = _mass(plan, priors, counts, plan.contents[entry, 0], cell)
            for repeat in range(plan.contents[entry, 1]):
                chance += log((above + repeat) / below)
                below += 1
    features = uint64(plan.features.shape[1])
    for feature in range(features):
        chance += float(logs[feature, cell]) * plan.features[unit, feature]
    return chance + logs[features + unit, cell] if uint64(len(logs)) > features else chance


@inlined
def _mass(plan: Plan, priors: np.ndarray, counts: np.ndarray, line: int, cell: int) -> float:
    return counts[line, cell] + float(priors[plan.prior_of[line], cell])
