"""Have the chains settled, and do they move?"""

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from topicmood.inference.results.posterior import Posterior

FEWEST_DRAWS = 20
_FEWEST_FOR_ARVIZ = 4
# A steady slope spans about 5 of its last half's standard deviations, so more is the steep start of a climb.
_CLIMB = 10


def chain_summary(posterior: Posterior) -> pd.DataFrame:
    """By chain or restart: the mean `objective`, and a `problem` of "too_short", "stuck" or ""."""
    objective = posterior.draws["objective"].to_numpy()
    problem = np.full(len(objective), "", object)
    if posterior.is_markov and objective.shape[1] < FEWEST_DRAWS:
        problem[:] = "too_short"
    elif posterior.is_markov:
        rounding = 1e-9 * np.abs(objective).max()
        first, last = objective[:, : objective.shape[1] // 10], objective[:, objective.shape[1] // 2 :]
        # A chain that hardly moves has no spread to judge by, and a few nats are no climb.
        problem[last.mean(1) - first.mean(1) > _CLIMB * last.std(1).clip(2)] = "too_short"
        # Where all chains mostly rest in one and the same state, the posterior just has no doubt in it.
        if np.ptp(np.median(objective, 1)) > rounding:
            problem[np.ptp(objective, axis=1) <= rounding] = "stuck"
    index = pd.RangeIndex(len(objective), name="chain" if posterior.is_markov else "restart")
    return pd.DataFrame({"objective": objective.mean(1), "problem": problem}, index)


def mixing(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ArviZ's rank-normalised split R-hat and bulk ESS of chain × draw × quantity."""
    if draws.shape[1] < _FEWEST_FOR_ARVIZ:
        return np.full(draws.shape[2], np.nan), np.full(draws.shape[2], np.nan)
    return array_stats.rhat(draws, chain_axis=0, draw_axis=1), array_stats.ess(
        draws, chain_axis=0, draw_axis=1
    )
