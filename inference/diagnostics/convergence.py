"""One verdict on a whole fit."""

from typing import Literal, NamedTuple

import pandas as pd

from topicmood.inference.diagnostics.mixing import chain_summary, site_mixing
from topicmood.inference.diagnostics.verdicts import MOST_R_HAT, topic_verdicts
from topicmood.inference.results.posterior import Posterior

# Of a few dozen R-hats from 400 draws, chance alone puts one a little over the usual bound.
_LEAST_SHARE_MIXED, _WORST_R_HAT = 0.9, 1.2
_LONGER = 4


class Convergence(NamedTuple):
    """Whether a fit's chains have converged.

    Attributes:
        state: "modes" is for chains that are level and disagree. One chain, or an optimiser's restarts, is
            "unjudged", unless it is still climbing.
        mixed, judged: How many topics have an R-hat of at most 1.05, and how many are large enough to judge.
        same_topics: Whether the chains find the same topics, whatever they make of their sizes.
        more_sweeps: A length that is worth trying next.
    """

    state: Literal["converged", "climbing", "modes", "unjudged"]
    mixed: int
    judged: int
    same_topics: bool
    more_sweeps: int


def convergence(posterior: Posterior, verdicts: pd.DataFrame | None = None) -> Convergence:
    """`verdicts` spares working out `topic_verdicts` again."""
    verdicts = topic_verdicts(posterior) if verdicts is None else verdicts
    verdicts = verdicts[verdicts["problem"] != "too_small"]
    r_hat, problems = verdicts["r_hat"], chain_summary(posterior)["problem"]
    mixed = int((r_hat <= MOST_R_HAT).sum())
    figures = mixed, len(verdicts), bool(verdicts["reliable"].all()), _LONGER * int(posterior.trace.index[-1])
    if problems[0] == "too_short" or (problems == "too_short").mean() >= 0.5:
        return Convergence("climbing", *figures)
    if r_hat.isna().all():
        return Convergence("unjudged", *figures)
    worst = max([r_hat.max(), *site_mixing(posterior)["r_hat"]])
    converged = mixed >= _LEAST_SHARE_MIXED * len(verdicts) and worst <= _WORST_R_HAT
    return Convergence("converged" if converged else "modes", *figures)
