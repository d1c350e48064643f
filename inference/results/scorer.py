"""One chain's estimates, ready to meet a corpus."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
from torch import Tensor

from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.replaying import replay
from topicmood.inference.structure.batches import (
    SETTLED,
    TINY,
    Batch,
    Batches,
    as_evidence,
    as_lines,
    log_of,
    masks_of,
    own_priors,
    settle,
    shared_evidence,
)
from topicmood.inference.structure.factors import Factor
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

_ENTRIES_A_BATCH = 100_000


class Scorer:
    """Iterating gives the corpus in batches of whole reviews, each with the range of its units."""

    def __init__(self, posterior: Posterior, corpus: Corpus, chain: int = 0) -> None:
        self.wiring, self.corpus = (
            posterior.wiring.with_masks_in(posterior.order(chain)).largest_last(),
            corpus,
        )
        self.batches = Batches(self.wiring, corpus, posterior.labels)

        self.log_lines = {factor.table: _log_lines(posterior, factor, chain) for factor in self.wiring.shared}
        for name, mask in masks_of(self.wiring).items():
            self.log_lines[name] = self.log_lines[name] * mask
        for vector in self.wiring.vectors:
            centres = posterior.table(vector.table, chain).to_numpy()
            self.log_lines[vector.table] = as_lines(vector, vector.slopes(centres))

        evidence, priors = replay(posterior, corpus, chain)
        self.evidence = (
            None if evidence is None else evidence[:, None, self.wiring.cells_in(posterior.wiring)]
        )
        self.priors = {
            factor.table: _own_lines(factor, priors[factor.site], len(corpus.reviews))
            for factor in self.wiring.factors
            if factor.local
        }

    def __iter__(self) -> Iterator[tuple[slice, Batch]]:
        pieces = len(self.corpus) * self.wiring.cells // _ENTRIES_A_BATCH + 1
        for first, last in self.corpus.review_ranges(pieces):
            batch = self.batches.take(np.arange(first, last))
            if self.evidence is not None:
                batch = replace(batch, evidence=as_evidence(self.wiring, self.evidence[first:last]))
            yield slice(first, last), batch

    def beliefs(self, batch: Batch) -> Tensor:
        """unit × cell probabilities."""
        likelihood, _, suggested = self._settled(batch)
        joint = (likelihood * suggested).flatten(1)
        return joint / joint.sum(1, keepdim=True).clamp(min=TINY)

    def log_probabilities(self, batch: Batch, of: Collection[str]) -> Tensor:
        """Of some of each unit's outcomes, given the rest of its review and its own emissions."""
        wiring, own = self.wiring, own_priors(self.wiring, batch, self.priors)
        likelihood, peak, suggested = self._settled(batch)

        def log_total(outcomes: Collection[str]) -> Tensor:
            lines = {
                name: each for name, each in self.log_lines.items() if wiring.lookup(name).outcome in outcomes
            }
            whole = len(lines) == len(self.log_lines)
            chances, top = (likelihood, peak) if whole else shared_evidence(wiring, batch, lines, own)
            return (chances * suggested).flatten(1).sum(1).clamp(min=TINY).log() + top.flatten()

        logs = log_total({*of, *wiring.latents})
        return logs - log_total(wiring.latents) if wiring.emissions else logs

    def _settled(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor | float]:
        """As `shared_evidence` gives, and then what the rest of its review suggests for each unit."""
        own = own_priors(self.wiring, batch, self.priors)
        likelihood, peak = shared_evidence(self.wiring, batch, self.log_lines, own)
        suggested = settle(self.wiring, batch, likelihood, own, SETTLED)[0]
        return likelihood, peak, 1.0 if suggested is None else suggested


def _log_lines(posterior: Posterior, factor: Factor, chain: int) -> Tensor:
    """A covariate value that the fit has not seen gets the rows of all the others, pooled."""
    counts = posterior.counts[factor.table][chain]
    prior = np.broadcast_to(posterior.prior(factor.table, chain), counts.shape).astype(np.float32)
    for axis in map(factor.axes.index, factor.covariates):
        counts = np.concatenate([counts, counts.sum(axis, keepdims=True)], axis)
        prior = np.concatenate([prior, prior.mean(axis, keepdims=True)], axis)
    mass = counts + prior
    return log_of(as_lines(factor, mass / mass.sum(-1, keepdims=True))).flatten(0, len(factor.covariates))


def _own_lines(factor: Factor, prior: np.ndarray, reviews: int) -> Tensor:
    """One line for all, or one for each review and value of the other covariates, with the unseen last."""
    axes = {name: factor.axes.index(name) for name in factor.covariates}
    if any(prior.shape[axis] > 1 for axis in axes.values()):
        shape = [
            reviews if name == REVIEW else size for name, size in zip(factor.axes, factor.shape, strict=True)
        ]
        prior = np.broadcast_to(prior, shape)
        for axis in (axis for name, axis in axes.items() if name != REVIEW):
            prior = np.concatenate([prior, prior.mean(axis, keepdims=True)], axis)
    return as_lines(factor, np.broadcast_to(prior, (*prior.shape[:-1], factor.shape[-1])))
