"""Have the chains settled, and do they move? Pyro computes R-hat and ESS here, as it is already loaded."""

import numpy as np
import pandas as pd
import torch
from pyro.ops.stats import effective_sample_size, gelman_rubin

from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.batches import one_thread

FEWEST_DRAWS = 20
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


@one_thread()
def mixing(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rank-normalised split R-hat and bulk ESS of chain × draw × quantity; NaN under 4 draws."""
    half = draws.shape[1] // 2
    if half < 2:
        return np.full(draws.shape[2], np.nan), np.full(draws.shape[2], np.nan)
    split = np.concatenate([draws[:, :half], draws[:, -half:]])
    bulk, tails = _normal_scores(split), _normal_scores(np.abs(split - np.median(split, (0, 1))))
    r_hat = torch.maximum(gelman_rubin(bulk), gelman_rubin(tails))
    # As in Stan, a lucky negative autocorrelation earns only so much.
    count = 2 * half * len(draws)
    ess = (1 / effective_sample_size(bulk)).clamp(min=1 / (count * np.log10(count))).reciprocal()
    return r_hat.numpy(), ess.numpy()


def _normal_scores(draws: np.ndarray) -> torch.Tensor:
    ranks = pd.DataFrame(draws.reshape(-1, draws.shape[-1])).rank().to_numpy()
    return torch.special.ndtri(torch.tensor((ranks - 3 / 8) / (len(ranks) + 1 / 4))).reshape(draws.shape)
