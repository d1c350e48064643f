"""Have the chains settled, and do they move?"""

import numpy as np
import pandas as pd

from topicmood.inference.engines.levelling import LEAST_SPREAD, climb
from topicmood.inference.results.posterior import Posterior

FEWEST_DRAWS = 20
_FEWEST_FOR_ARVIZ = 4
# A level chain's `climb` has a standard deviation of about 2.
_CLIMB_OF_ONE, _CLIMB_OF_MANY = 6, 3
# In standard deviations of the last draws: the first were kept before the chain had settled.
_LEAP = 10


def chain_summary(posterior: Posterior) -> pd.DataFrame:
    """By chain or restart: the mean `objective`, and a `problem` of "too_short", "stuck" or ""."""
    objective = posterior.draws["objective"].to_numpy()
    problem = np.full(len(objective), "", object)
    if posterior.is_markov and objective.shape[1] < FEWEST_DRAWS:
        problem[:] = "too_short"
    elif posterior.is_markov:
        rounding = 1e-9 * np.abs(objective).max()
        climbs = _climbs(posterior)
        together = climbs.mean() > max(_CLIMB_OF_ONE / len(climbs) ** 0.5, _CLIMB_OF_MANY)
        problem[(climbs > _CLIMB_OF_ONE) | together] = "too_short"
        first, last = objective[:, : objective.shape[1] // 10], objective[:, objective.shape[1] // 2 :]
        problem[last.mean(1) - first.mean(1) > _LEAP * last.std(1).clip(LEAST_SPREAD)] = "too_short"
        # Where all chains mostly rest in one and the same state, the posterior just has no doubt in it.
        if np.ptp(np.median(objective, 1)) > rounding:
            problem[np.ptp(objective, axis=1) <= rounding] = "stuck"
    index = pd.RangeIndex(len(objective), name="chain" if posterior.is_markov else "restart")
    return pd.DataFrame({"objective": objective.mean(1), "problem": problem}, index)


def _climbs(posterior: Posterior) -> np.ndarray:
    """Of each chain, past the first two thirds of its warm-up, in which it may have been heated."""
    traces, draws = (trace.dropna() for _, trace in posterior.trace.items()), posterior.draws.sizes["draw"]
    return np.array([climb(trace[trace.index >= trace.index[-draws] * 2 / 3]) for trace in traces])


def site_mixing(posterior: Posterior) -> pd.DataFrame:
    """By continuous site that Markov chains drew, the worst `r_hat` and `ess` of its entries."""
    worst = {}
    for site in posterior.wiring.continuous if posterior.is_markov else ():
        if not site.conjugate and site.name in posterior.draws:
            draws = posterior.draws[site.name].to_numpy()
            r_hat, ess = mixing(draws.reshape(*draws.shape[:2], -1))
            worst[site.name] = r_hat.max(), ess.min()
    return pd.DataFrame.from_dict(worst, "index", columns=["r_hat", "ess"])


def mixing(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ArviZ's rank-normalised split R-hat and bulk ESS of chain × draw × quantity."""
    if draws.shape[1] < _FEWEST_FOR_ARVIZ:
        return np.full(draws.shape[2], np.nan), np.full(draws.shape[2], np.nan)
    from arviz_stats.base import array_stats  # It brings scipy.stats, which predicting is spared.

    return array_stats.rhat(draws, chain_axis=0, draw_axis=1), array_stats.ess(
        draws, chain_axis=0, draw_axis=1
    )
