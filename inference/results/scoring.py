"""Scoring reviews under a fit, which stays as it is. A review's result depends on no other review."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
import xarray as xr
from torch import Tensor

from topicmood.inference.structure.batches import (
    IMPOSSIBLE,
    SETTLED,
    Batch,
    Batches,
    as_lines,
    largest_last,
    one_thread,
    settle,
    shared_evidence,
    summed,
)
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.wiring import Factor
from topicmood.models import SENTIMENTS
from topicmood.preprocessing.corpus import Corpus

_ENTRIES_A_BATCH = 100_000


class Scorer:
    """One chain's estimates, ready to meet a corpus."""

    def __init__(self, posterior: Posterior, corpus: Corpus, chain: int = 0) -> None:
        self.wiring, self.corpus = largest_last(posterior.wiring), corpus
        self.batches = Batches(self.wiring, corpus, posterior.labels)
        self.log_lines = {factor.table: _log_lines(posterior, factor, chain) for factor in self.wiring.shared}
        self.priors = {
            factor.table: _mean_line(factor, posterior.prior(factor.table, chain))
            for factor in self.wiring.factors
            if factor.local
        }

    def __iter__(self) -> Iterator[tuple[slice, Batch]]:
        for first, last in self.corpus.review_ranges(
            len(self.corpus) * self.wiring.cells // _ENTRIES_A_BATCH + 1
        ):
            yield slice(first, last), self.batches.take(np.arange(first, last))

    def score(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each unit's probabilities over the cells, and its log probability given the rest of its review."""
        likelihood, peak = shared_evidence(self.wiring, batch, self.log_lines)
        joint = settle(self.wiring, batch, likelihood, self.priors, SETTLED)[0].flatten(1)
        total = joint.sum(1, keepdim=True)
        return joint / total, total.log().flatten() + peak.flatten()


@one_thread()
def label_passages(posterior: Posterior, corpus: Corpus, chain: int = 0) -> pd.DataFrame:
    """The corpus's passages, each with its likeliest topic and sentiment.

    The new columns are `topic` and `topic_probability` and, for a model with sentiment, `sentiment`, its
    `probability`, and `positive`, the probability of that label. A clause gets the mean over its words.
    """
    scorer = Scorer(posterior, corpus, chain)
    passage = torch.tensor(corpus.units["passage"].to_numpy(), dtype=torch.long)
    reported = [name for name in ("topic", "sentiment") if name in posterior.wiring.latents]
    values = {name: torch.tensor(scorer.wiring.values(name)) for name in reported}
    best = {name: np.zeros(len(corpus.passages), np.int16) for name in reported}
    chance = {name: np.zeros(len(corpus.passages), np.float32) for name in (*reported, "positive")}
    for units, batch in scorer:
        first, last = int(passage[units][0]), int(passage[units][-1]) + 1
        beliefs = scorer.score(batch)[0] * batch.weights.clamp(min=1e-6)[:, None]
        beliefs = beliefs.new_zeros(last - first, beliefs.shape[1]).index_add_(
            0, passage[units] - first, beliefs
        )
        beliefs /= beliefs.sum(1, keepdim=True)
        for name in reported:
            zeros = beliefs.new_zeros(len(beliefs), posterior.wiring.latents[name])
            marginal = zeros.index_add_(1, values[name], beliefs).clamp_(max=1).numpy()
            best[name][first:last], chance[name][first:last] = marginal.argmax(1), marginal.max(1)
        chance["positive"][first:last] = marginal[:, 0]

    labelled = corpus.passages.assign(topic=best["topic"], topic_probability=chance["topic"])
    if not posterior.has_sentiment:
        return labelled
    sentiment = pd.Categorical.from_codes(
        best["sentiment"], SENTIMENTS[: posterior.wiring.latents["sentiment"]]
    )
    return labelled.assign(sentiment=sentiment, probability=chance["sentiment"], positive=chance["positive"])


@one_thread()
def review_table(posterior: Posterior, corpus: Corpus, name: str, chain: int = 0) -> xr.DataArray:
    """A table that has rows for each review, such as LDA's theta, for this corpus's reviews."""
    scorer = Scorer(posterior, corpus, chain)
    factor = scorer.wiring.factor(name)
    if list(factor.covariates) != ["review"]:
        raise KeyError(f"The table {name!r} is not indexed by review and latents alone.")
    review = torch.tensor(corpus.units["review"].to_numpy(), dtype=torch.long)
    counts = torch.zeros(len(corpus.reviews), posterior.wiring.cells)
    for units, batch in scorer:
        counts.index_add_(0, review[units], scorer.score(batch)[0] * batch.weights[:, None])
    counts = counts.reshape(len(counts), 1, *factor.latents.values())
    mass = summed(counts, factor.latents, factor.axes) + scorer.priors[name]
    table = factor.from_lines(mass.expand_as(counts).flatten(2).numpy())
    labels = posterior.labels | {"review": corpus.reviews.index}
    coordinates = [(axis, np.asarray(labels[axis])) for axis in factor.axes]
    return xr.DataArray(table / table.sum(-1, keepdims=True), coordinates, name=name)


@one_thread()
def held_out_scores(posterior: Posterior, corpus: Corpus, chain: int = 0) -> pd.DataFrame:
    """By review, the `log_probability` of every second unit given the rest, and their `symbols`."""
    scorer = Scorer(posterior, corpus, chain)
    hidden = np.arange(len(corpus)) % 2 == 1
    logs = np.zeros(len(corpus))
    for units, batch in scorer:
        logs[units] = scorer.score(replace(batch, weights=batch.weights * torch.tensor(~hidden[units])))[
            1
        ].numpy()
    symbols = sum(bag.lengths for bag in scorer.batches.bags.values())
    scores = pd.DataFrame({"log_probability": logs * hidden, "symbols": symbols * hidden})
    return scores.groupby(corpus.reviews.index[corpus.units["review"]]).sum()


def held_out_perplexity(posterior: Posterior, corpus: Corpus, chain: int = 0) -> float:
    """Perplexity for each symbol, on reviews that the fit has not seen, by document completion."""
    scores = held_out_scores(posterior, corpus, chain).sum()
    return float(np.exp(-scores["log_probability"] / max(scores["symbols"], 1)))


def _log_lines(posterior: Posterior, factor: Factor, chain: int) -> Tensor:
    """A covariate value that the fit has not seen gets the rows of all the others, pooled."""
    counts = posterior.counts[factor.table][chain]
    prior = np.broadcast_to(posterior.prior(factor.table, chain), counts.shape).astype(np.float32)
    for axis in (factor.axes.index(name) for name in factor.covariates):
        counts = np.concatenate([counts, counts.sum(axis, keepdims=True)], axis)
        prior = np.concatenate([prior, prior.mean(axis, keepdims=True)], axis)
    mass = counts + prior
    logs = np.log(np.maximum(mass / mass.sum(-1, keepdims=True), IMPOSSIBLE))
    return as_lines(factor, logs).flatten(0, len(factor.covariates))


def _mean_line(factor: Factor, prior: np.ndarray) -> Tensor:
    return as_lines(factor, prior).flatten(0, len(factor.covariates)).mean(0, keepdim=True)
