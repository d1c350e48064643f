"""Units as torch tensors, and the two steps that give their cells' probabilities."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from topicmood.inference.wiring import Factor, Wiring
from topicmood.preprocessing.corpus import Corpus


@contextmanager
def one_thread() -> Iterator[None]:
    """Batches are small enough that torch's threads only wait for each other, badly so on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@dataclass(frozen=True)
class Batch:
    """The units of some whole reviews.

    Attributes:
        lines: For each table, the line of every symbol, or of every unit where the outcome is a latent.
            A review's own table has just the lines that this batch uses.
        offsets: For each observed table, where each unit's symbols start, and where the last end.
        weights: What each unit counts for.
    """

    lines: dict[str, Tensor]
    offsets: dict[str, Tensor]
    local_lines: dict[str, int]
    weights: Tensor

    def __len__(self) -> int:
        return len(self.weights)


class Batches:
    """A corpus in the vocabularies and covariates of a fit.

    A symbol that the fit lacks is dropped. A covariate value that it lacks gets one more line after the known
    ones, and `spare` says whether the tables have such lines.
    """

    def __init__(
        self, wiring: Wiring, corpus: Corpus, labels: Mapping[str, pd.Index], *, spare: bool
    ) -> None:
        self.wiring = wiring
        self.groups = {factor.table: _groups(factor, corpus, labels, spare) for factor in wiring.factors}
        observed = [factor for factor in wiring.factors if factor.observed]
        self.bags = {
            factor.table: corpus.observed(factor.outcome).over(labels[factor.outcome]) for factor in observed
        }
        self.weights = np.ones(len(corpus), np.float32)
        if (weighted := wiring.unit_weights) and weighted.weights is not None:
            bag = self.bags[weighted.table]
            self.weights[:] = 0
            self.weights[bag.lengths > 0] = weighted.weights[bag.symbols]

    def between(self, first: int, last: int) -> Batch:
        lines, offsets, local_lines = {}, {}, {}
        for factor in self.wiring.factors:
            group = self.groups[factor.table][first:last].astype(np.int64)
            if factor.local:
                group, used = pd.factorize(group)
                local_lines[factor.table] = len(used)
            if factor.observed:
                bag = self.bags[factor.table]
                edges = bag.offsets[first : last + 1]
                group = np.repeat(group * factor.symbols, np.diff(edges)) + bag.symbols[edges[0] : edges[-1]]
                offsets[factor.table] = torch.from_numpy(edges - edges[0])
            lines[factor.table] = torch.from_numpy(group)
        return Batch(lines, offsets, local_lines, torch.tensor(self.weights[first:last]))


def _groups(factor: Factor, corpus: Corpus, labels: Mapping[str, pd.Index], spare: bool) -> np.ndarray:
    group = np.zeros(len(corpus), np.int64 if factor.local else np.int32)
    for name in factor.covariates:
        codes, own = corpus.covariate(name)
        known = own if name == "review" else labels[name]
        size = len(known) + spare
        group = group * size + (known.get_indexer(own) % size).astype(np.int32)[codes]
    return group


def shared_evidence(batch: Batch, log_lines: Mapping[str, Tensor]) -> Tensor:
    """unit × cell, the log probability under the shared tables. Only the observed symbols are gathered."""
    terms = (
        embedding_bag(batch.lines[name], lines, batch.offsets[name], mode="sum", include_last_offset=True)
        if name in batch.offsets
        else lines.index_select(0, batch.lines[name])
        for name, lines in log_lines.items()
    )
    evidence = next(terms)
    for term in terms:
        evidence += term
    return evidence


def settle(
    wiring: Wiring, batch: Batch, likelihood: Tensor, priors: Mapping[str, Tensor], rounds: int
) -> Tensor:
    """Multiply unit × cell likelihoods by what the rest of each review suggests, by collapsed updates (CVB0).

    `priors` holds one line for each of the review's own tables. The result is not normalised: a row's sum is
    the unit's probability given the other units of its review.
    """
    local = [factor for factor in wiring.factors if factor.local]
    if not local:
        return likelihood
    names, sizes = list(wiring.latents), tuple(wiring.latents.values())

    def summed(values: Tensor, kept: set[str]) -> Tensor:
        axes = [
            axis + 1 for axis, name in enumerate(names) if name not in kept and values.shape[axis + 1] > 1
        ]
        return values.sum(axes, keepdim=True) if axes else values

    def entries(factor: Factor) -> Tensor:
        return priors[factor.table].reshape(sizes)[
            tuple(slice(None if n in factor.axes else 1) for n in names)
        ]

    # The rounds need only the latents that the review's own tables mention.
    likelihood = likelihood.reshape(-1, *sizes)
    small = summed(likelihood, {name for factor in local for name in factor.axes})
    weights = batch.weights.reshape(-1, *[1] * len(sizes))
    belief = torch.zeros_like(small)
    for done in range(rounds + 1):
        suggested = small.new_ones(())
        for factor in local:
            lines, own = batch.lines[factor.table], summed(belief, set(factor.axes))
            counts = own.new_zeros(batch.local_lines[factor.table], *own.shape[1:]).index_add_(0, lines, own)
            mass = counts.index_select(0, lines).sub_(own).clamp_(min=0).add_(entries(factor))
            suggested = suggested * mass.div_(mass.sum(names.index(factor.outcome) + 1, keepdim=True))
        if done < rounds:
            fresh = small * suggested
            fresh *= weights / summed(fresh, set()).clamp_(min=1e-30)
            # Undamped, the two units of a short review would swap beliefs for ever.
            belief = belief.lerp_(fresh, 0.7) if done else fresh
    return (likelihood * suggested).flatten(1)
