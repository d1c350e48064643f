"""A plain verdict on each topic."""

import numpy as np
import pandas as pd

from topicmood.inference.diagnostics.mixing import chain_summary, mixing
from topicmood.inference.diagnostics.overlap import agreeing_chains, agreement, has_twin
from topicmood.inference.results.posterior import Posterior
from topicmood.models.roles import SENTIMENT, TOPIC

#: What to do, by `problem`. Where a topic has several, the first here is reported.
ADVICE = {
    "too_small": "Too few opinions to judge. Use fewer `topics`, or more reviews.",
    "too_short": "Sampling stopped before it had settled. Run again with more `sweeps`.",
    "stuck": "The sampler stopped moving. Try another `seed`, or larger priors with `settings`.",
    "twin": "Another topic is much the same, and they share its opinions. Use fewer `topics`.",
    "one_run": "One run has nothing to be compared with, so this cannot be judged. Use `chains=4`.",
    "unstable": "Other runs split or merge this topic differently. Read it as a hint, or use fewer `topics`.",
    SENTIMENT: "The runs find this topic but disagree on how people feel about it. Read its reviews.",
    "": "",
}

FEWEST_UNITS = 10
#: Positive shares that differ by less than this, beyond their own noise, lead to the same conclusions.
SAME_SHARE = 0.1
MOST_R_HAT, LEAST_ESS = 1.05, 100


def topic_verdicts(posterior: Posterior) -> pd.DataFrame:
    """By topic, whether most independent runs found it, with much the same sentiment.

    Columns:
        reliable: The verdict; missing where there is only one run.
        problem, advice: A key of `ADVICE` and its text; both empty for a reliable topic.
        units: The topic's mean number of opinions, words or other units in the best run.
        found_by: How many runs found the topic, the best one included.
        agreement: The median over the other runs of their overlap with the best, from 0 to 1.
        r_hat, ess: The worse of those of `topic_share` and `positive_share`, over all chains; NaN for SVI.
        converged: The stricter test that R-hat is at most 1.05 and ESS at least 100; missing for SVI.
    """
    shares, runs = posterior.share_draws(), posterior.chains
    agreeing = agreeing_chains(posterior)
    alike = agreeing
    if posterior.has_sentiment:
        positive = shares["positive_share"].to_numpy()
        alike = agreeing & (np.abs(positive.mean(1) - positive[0].mean(0)) < SAME_SHARE + positive[0].std(0))
    chains = chain_summary(posterior)["problem"]
    units = posterior.draws["units"][0].mean("draw").transpose(TOPIC, ...).to_numpy()
    units = units.reshape(posterior.topics, -1).sum(1)
    found = {
        "too_small": units < FEWEST_UNITS,
        # A fault of the best chain, or of so many others that no majority is left, is a fault of every topic.
        **{
            fault: chains[0] == fault or ((chains == fault).any() and (chains == "").sum() <= runs / 2)
            for fault in ("too_short", "stuck")
        },
        "twin": has_twin(posterior),
        "one_run": runs == 1,
        "unstable": agreeing.sum(0) <= runs / 2,
        SENTIMENT: alike.sum(0) <= runs / 2,
    }
    index = pd.RangeIndex(posterior.topics, name=TOPIC)
    problem = pd.Series(
        np.select([np.broadcast_to(each, len(index)) for each in found.values()], list(found), "")
    )

    r_hat = ess = np.full(len(index), np.nan)
    if posterior.is_markov:
        r_hats, sample_sizes = zip(*(mixing(draws.to_numpy()) for draws in shares.values()), strict=True)
        r_hat, ess = np.max(r_hats, 0), np.min(sample_sizes, 0)
    converged = pd.Series((r_hat <= MOST_R_HAT) & (ess >= LEAST_ESS), dtype="boolean")
    columns = {
        "reliable": (problem == "").astype("boolean").mask(problem == "one_run"),
        "problem": problem,
        "units": units,
        "found_by": agreeing.sum(0),
        "agreement": np.median(agreement(posterior)[1:], 0) if runs > 1 else np.nan,
        "r_hat": r_hat,
        "ess": ess,
        "converged": converged.mask(np.isnan(r_hat)),
        "advice": problem.map(ADVICE),
    }
    return pd.DataFrame(columns, index)
