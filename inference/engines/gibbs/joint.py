"""The collapsed log joint, and the priors that raise it."""

from math import lgamma, prod

import numpy as np
import pandas as pd
from scipy.special import digamma

from topicmood.inference.engines.gibbs.compiling import compiled
from topicmood.inference.engines.gibbs.layout import Layout, is_root
from topicmood.inference.structure.factors import SMALLEST_REFITTED, Factor

_REFIT_STEPS = 20


def log_joint(layout: Layout, priors: np.ndarray, counts: np.ndarray) -> float:
    """log p(symbols, cells), with the tables summed out; without those that come from the program."""
    result, plan = 0.0, layout.plan
    for factor in (each for each in layout.wiring.factors if not each.from_program):
        place = layout.places[factor.table]
        active = np.flatnonzero(factor.when_active(np.ones(layout.wiring.cells), 0))
        entries, rows = (
            active[np.unique(factor.classes(of_rows=flag)[active], return_index=True)[1]]
            for flag in (False, True)
        )
        for lines, cells, sign in ((place.entries, entries, 1), (place.totals, rows, -1)):
            result += sign * _log_rising(
                counts[lines],
                priors,
                plan.prior_of[lines],
                cells.astype(np.uint32),
                1 / layout.scale,
                is_root(factor),
            )
    return result


@compiled
def _log_rising(
    counts: np.ndarray,
    priors: np.ndarray,
    prior_of: np.ndarray,
    cells: np.ndarray,
    unit: float,
    of_root: bool,
) -> float:
    """Σ log Γ(count + prior) / Γ(prior). A root has no lines of totals, so they are summed here."""
    result, known, known_log = 0.0, 1.0, 0.0
    summed_row, prior_sum = -1, 0.0
    for line in range(len(counts)):
        found, own, count_sum = counts[line], priors[prior_of[line]], 0.0
        for cell in cells:
            if not found[cell]:
                continue
            count, prior = found[cell] * unit, own[cell] * unit
            count_sum += count
            if count == 1:
                result += np.log(prior)
            else:
                if prior != known:
                    known, known_log = prior, lgamma(prior)
                result += lgamma(count + prior) - known_log
        if of_root:
            if prior_of[line] != summed_row:
                summed_row, prior_sum = prior_of[line], 0.0
                for cell in cells:
                    prior_sum += own[cell] * unit
            result -= lgamma(count_sum + prior_sum) - lgamma(prior_sum)
    return result


def refitted_prior(factor: Factor, counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Minka's fixed point for the concentrations, shared by all values of the factor's covariates."""
    prior = factor.pooled(prior)
    shape = prior.shape
    entries, entry_counts, entry_repeats = _distinct(counts, shape)
    rows, row_counts, row_repeats = _distinct(counts @ np.ones(shape[-1], counts.dtype), shape[:-1])
    for _ in range(_REFIT_STEPS):
        of_entry, of_row = prior.ravel()[entries], prior.sum(-1).ravel()[rows]
        above = np.bincount(
            entries, entry_repeats * (digamma(entry_counts + of_entry) - digamma(of_entry)), prior.size
        )
        below = np.bincount(
            rows, row_repeats * (digamma(row_counts + of_row) - digamma(of_row)), prior[..., 0].size
        )
        below = below.reshape(*shape[:-1], 1)
        ratio = np.divide(above.reshape(shape), below, out=np.ones(shape), where=below > 0)
        prior = np.maximum(prior * ratio, SMALLEST_REFITTED) * (prior > 0)
    return prior


def _distinct(counts: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of a position in `shape` and a count above 0, and its repeats. Short reviews give few."""
    used = np.flatnonzero(counts > 0)
    positions = np.broadcast_to(np.arange(prod(shape)).reshape(shape), counts.shape).flat[used]
    codes, values = pd.factorize(counts.ravel()[used])
    pair_codes, pairs = pd.factorize(positions * len(values) + codes)
    return pairs // max(len(values), 1), values[pairs % max(len(values), 1)], np.bincount(pair_codes)
