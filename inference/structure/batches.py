"""Units as torch tensors, and the two steps that give their cells' probabilities.

Tensors here are line × restart × latents, or unit × restart × latents, with an axis for each latent. It has
length 1 where the latent makes no difference.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from topicmood.inference.structure.factors import Factor, Lookup
from topicmood.inference.structure.wiring import Wiring
from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.support.errors import InputError

#: Rounds of `settle` after which a review's beliefs hardly move.
SETTLED = 12
#: Keeps a quotient or a logarithm finite.
TINY = 1e-30
# Stands for log 0, so that a unit which nothing could emit gets its least impossible cell.
_LOG_IMPOSSIBLE = -1e4
# Keeps the arithmetic clear of denormal numbers, which are slow.
_FLOOR = -50


@contextmanager
def one_thread() -> Iterator[None]:
    """Batches are small enough that torch's threads only wait for each other, badly so on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def latent_shape(factor: Lookup) -> tuple[int, ...]:
    return tuple(size if name in factor.axes else 1 for name, size in factor.latents.items())


def as_lines(factor: Lookup, table: np.ndarray) -> Tensor:
    """A table as covariates… × symbol × one restart × latents. An axis of length 1 stays so."""
    lines = factor.to_lines(table)
    lines = lines.reshape(*lines.shape[:-1], 1, *factor.latents.values())
    used: tuple = (..., *map(slice, latent_shape(factor)))
    return torch.from_numpy(lines[used].astype(np.float32, order="C"))


def log_of(probabilities: Tensor) -> Tensor:
    return probabilities.log().clamp_(min=_LOG_IMPOSSIBLE)


def summed(values: Tensor, latents: Collection[str], kept: Collection[str]) -> Tensor:
    """Sum out all latents but those `kept`."""
    axes = [
        axis
        for axis, name in enumerate(latents, -len(latents))
        if name not in kept and values.shape[axis] > 1
    ]
    return values.sum(axes, keepdim=True) if axes else values


@dataclass(frozen=True)
class Batch:
    """The units of some whole reviews.

    Attributes:
        lines: For each table, the line of every symbol, or of every unit where the outcome is a latent.
            For a review's own table, it is a position in `local_lines`.
        offsets: For each table of which a unit may emit any number of symbols, where each unit's symbols
            start, and where the last end.
        local_lines: For each of a review's own tables, the lines that this batch uses.
        weights: What each unit counts for.
        features: For each table of centres, unit × feature.
        evidence: The log likelihood of the other emissions.
    """

    lines: dict[str, Tensor]
    offsets: dict[str, Tensor]
    local_lines: dict[str, Tensor]
    weights: Tensor
    features: dict[str, Tensor]
    evidence: Tensor | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def by_line(self, table: str, values: Tensor) -> Tensor:
        """Each unit's values once for each of its `lines`."""
        if table not in self.offsets:
            return values
        # Without output_size, the host would wait for the device to add up the lengths.
        return values.repeat_interleave(self.offsets[table].diff(), 0, output_size=len(self.lines[table]))


class Batches:
    """A corpus in the vocabularies and covariates of a fit or, without `labels`, in its own.

    A symbol that the fit lacks is dropped. A covariate value that it lacks gets one more line after the known
    ones.
    """

    def __init__(self, wiring: Wiring, corpus: Corpus, labels: Mapping[str, pd.Index] | None = None) -> None:
        self.wiring = wiring
        self.groups = {each.table: each.groups(corpus, labels) for each in wiring.factors if each.covariates}
        self.bags = {}
        for factor in wiring.factors:
            if factor.observed:
                bag = corpus.observed(factor.outcome)
                self.bags[factor.table] = bag if labels is None else bag.over(labels[factor.outcome])
        self.vectors = {
            each.table: corpus.vectors.get(each.outcome, np.empty((0, 0))) for each in wiring.vectors
        }
        for each in wiring.vectors:
            if self.vectors[each.table].shape[1] != each.shape[-1]:
                raise InputError(f"The fit needs {each.shape[-1]} numbers as {each.outcome!r} for each unit.")
        self.ragged = {name for name, bag in self.bags.items() if not _is_single(bag)}
        self.weights: np.ndarray | None = None
        if (weighted := wiring.unit_weights) and weighted.weights is not None:
            bag = self.bags[weighted.table]
            self.weights = np.zeros(len(corpus), np.float32)
            self.weights[bag.lengths > 0] = weighted.weights[bag.symbols]

    def take(self, units: np.ndarray, device: str = "cpu") -> Batch:
        lines, offsets, local_lines = {}, {}, {}
        for factor in self.wiring.factors:
            name = factor.table
            group = self.groups[name].take(units) if factor.covariates else np.zeros(len(units), np.int32)
            if factor.local:
                group, local_lines[name] = pd.factorize(group)
            if name in self.ragged:
                bag = self.bags[name].take(units)
                group = np.repeat(group * factor.symbols, bag.lengths) + bag.symbols
                offsets[name] = bag.offsets.astype(np.int32)
            elif factor.observed:
                symbols = self.bags[name].symbols.take(units)
                group = group * factor.symbols + symbols if factor.covariates else symbols
            lines[name] = group

        def moved(arrays: dict[str, np.ndarray]) -> dict[str, Tensor]:
            return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}

        features = {
            each.table: each.features(self.vectors[each.table][units]) for each in self.wiring.vectors
        }
        return Batch(
            moved(lines), moved(offsets), moved(local_lines), self.weights_of(units, device), moved(features)
        )

    def weights_of(self, units: np.ndarray, device: str) -> Tensor:
        if self.weights is None:
            return torch.ones((), device=device).expand(len(units))
        return torch.from_numpy(self.weights[units]).to(device)


def _is_single(bag: Bags) -> bool:
    """Whether every unit has one symbol."""
    return len(bag.symbols) == len(bag.offsets) - 1 and bool((bag.offsets[1:] != bag.offsets[:-1]).all())


def as_evidence(wiring: Wiring, evidence: np.ndarray, device: str = "cpu") -> Tensor:
    """unit × restart × cell, in the form of `Batch.evidence`."""
    return torch.from_numpy(evidence).unflatten(2, list(wiring.latents.values())).to(device)


def own_priors(wiring: Wiring, batch: Batch, priors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """For each of a review's own tables, one line of priors, or one for each unit."""
    own = {}
    for factor in wiring.factors:
        if factor.local:
            name = factor.table
            lines = priors[name].flatten(0, len(factor.covariates))
            own[name] = lines if len(lines) == 1 else lines[batch.local_lines[name][batch.lines[name]]]
    return own


def shared_evidence(
    wiring: Wiring, batch: Batch, log_lines: Mapping[str, Tensor], priors: Mapping[str, Tensor]
) -> tuple[Tensor, Tensor]:
    """Each cell's likelihood under the shared tables, over the unit's largest, and the log of that largest.

    Only the observed symbols are gathered. Of `own_priors`, only the zeros count here.
    """
    terms = [log_of(lines.sign()) for name, lines in priors.items() if wiring.factor(name).forbids]
    for name, lines in log_lines.items():
        if name in batch.features:
            terms.append((batch.features[name] @ lines.flatten(1)).unflatten(1, lines.shape[1:]))
        elif name in batch.offsets:
            bags = embedding_bag(
                batch.lines[name], lines.flatten(1), batch.offsets[name], mode="sum", include_last_offset=True
            )
            terms.append(bags.unflatten(1, lines.shape[1:]))
        else:
            terms.append(lines.index_select(0, batch.lines[name]))
    if batch.evidence is not None:
        terms.append(batch.evidence)
    if not log_lines:
        terms.append(batch.weights.new_zeros(len(batch), 1, *[1] * len(wiring.latents)))
    evidence = reduce(torch.add, smallest_first(terms))
    peak = evidence.amax(tuple(range(2, 2 + len(wiring.latents))), keepdim=True)
    return evidence.sub_(peak).clamp_(min=_FLOOR).exp_(), peak


def masks_of(wiring: Wiring, device: str = "cpu") -> dict[str, Tensor]:
    """For each table whose site is masked, 1 in the cells where it counts."""
    shape = tuple(wiring.latents.values())
    return {
        factor.table: torch.tensor(factor.active.reshape(shape), dtype=torch.float32, device=device)
        for factor in wiring.factors
        if factor.active is not None
    }


def settle(
    wiring: Wiring, batch: Batch, likelihood: Tensor, priors: Mapping[str, Tensor], rounds: int
) -> tuple[Tensor | None, dict[str, Tensor]]:
    """What the rest of its review suggests for each unit, by collapsed updates (CVB0) from `own_priors`.

    Returns:
        The cells' chances under the review's own tables, if it has any; and for each of those tables, the
        counts of that rest plus the prior.
    """
    latents, local = wiring.latents, [factor for factor in wiring.factors if factor.local]
    masses = {factor.table: priors[factor.table] for factor in local}
    # The rounds need only the latents that the review's own tables mention.
    small = summed(likelihood, latents, {name for factor in local for name in factor.axes})
    weights = batch.weights.reshape(-1, 1, *[1] * len(latents))
    belief = small
    for done in range(rounds if local else 0):
        fresh = small * _suggested(local, masses, normalised=False)
        fresh *= weights / summed(fresh, latents, ()).clamp(min=TINY)
        # Undamped, the two units of a short review would swap beliefs for ever.
        belief = belief.lerp_(fresh, 0.7) if done else fresh
        for factor in local:
            name = factor.table
            lines, own = batch.lines[name], summed(belief, latents, factor.axes)
            counts = own.new_zeros(len(batch.local_lines[name]), *own.shape[1:]).index_add_(0, lines, own)
            masses[name] = counts.index_select(0, lines).sub_(own).clamp_(min=0).add_(priors[name])
    return (_suggested(local, masses, normalised=True) if local else None), masses


def _suggested(local: list[Factor], masses: Mapping[str, Tensor], *, normalised: bool) -> Tensor:
    """The product of the tables' rows. A row's total that is the same in all cells may be left out."""
    terms = []
    for factor in local:
        terms.append(masses[factor.table])
        if normalised or any(name in factor.latents for name in factor.index):
            terms.append(1 / summed(terms[-1], factor.latents, factor.index))
    return reduce(torch.mul, smallest_first(terms))


def smallest_first(terms: list[Tensor]) -> list[Tensor]:
    """So that few operations are of full size."""
    return sorted(terms, key=lambda term: len([size for size in term.shape[2:] if size > 1]))
