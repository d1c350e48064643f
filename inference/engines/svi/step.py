"""The state of all restarts, and one stochastic update of it. Nothing here waits for the device.

The update is collapsed (SCVB0), with one change. SCVB0 lets a unit see its own earlier counts, which on rare
symbols outweigh all else and hold it where it started. So each fold of the reviews keeps its counts apart,
and a unit sees only those of the other folds.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from topicmood.inference.engines.svi.minibatches import Minibatch
from topicmood.inference.structure.batches import (
    SETTLED,
    TINY,
    Batch,
    as_lines,
    latent_shape,
    log_of,
    masks_of,
    own_priors,
    settle,
    shared_evidence,
    summed,
)
from topicmood.inference.structure.factors import SMALLEST_REFITTED, Factor, VectorFactor
from topicmood.inference.structure.wiring import Wiring

_HIDDEN_ONE_IN = 4
_PULL_TO_EVEN = 0.05
_SMOOTHING = 0.1


class Beliefs(NamedTuple):
    """What a batch's units make of the tables.

    Attributes:
        cells: Each unit's probabilities, times its weight.
        score: By restart, the log probability of the units, each given the rest of its review.
        masses: As `settle` gives them.
    """

    cells: Tensor
    score: Tensor
    masses: dict[str, Tensor]


def believe(
    wiring: Wiring,
    batch: Batch,
    log_lines: Mapping[str, Tensor],
    priors: Mapping[str, Tensor],
    rounds: int,
    heard: Tensor | None = None,
) -> Beliefs:
    """`heard` is what each unit counts for within its review, if not its weight."""
    own = own_priors(wiring, batch, priors)
    likelihood, peak = shared_evidence(wiring, batch, log_lines, own)
    suggested, masses = settle(
        wiring, batch if heard is None else replace(batch, weights=heard), likelihood, own, rounds
    )
    joint = likelihood if suggested is None else likelihood * suggested
    total = summed(joint, wiring.latents, ()).clamp(min=TINY)
    weights = batch.weights.reshape(-1, *[1] * (total.ndim - 1))
    score = ((total.log() + peak) * weights).sum(0).flatten()
    return Beliefs(joint.mul_(weights / total), score, masses)


def add_counts(
    wiring: Wiring, batch: Batch, cells: Tensor, counts: Mapping[str, Tensor], masks: Mapping[str, Tensor]
) -> None:
    """Add the units to the lines of the shared tables."""
    for factor in wiring.shared:
        name = factor.table
        heard = cells * masks[name] if name in masks else cells
        values = batch.by_line(name, summed(heard, wiring.latents, factor.axes))
        counts[name].flatten(0, len(factor.covariates)).index_add_(0, batch.lines[name], values)
    for vector in wiring.vectors:
        values = summed(cells, wiring.latents, vector.axes)
        counts[vector.table].flatten(1).addmm_(batch.features[vector.table].T, values.flatten(1))


def pick(cells: Tensor, uniforms: Tensor) -> Tensor:
    """A cell for each uniform number: unit × restart × draw, from weights that are unit × restart × cell."""
    running = cells.cumsum(2)
    return torch.searchsorted(running, uniforms * running[..., -1:], right=True).clamp_(
        max=cells.shape[2] - 1
    )


def visit(
    wiring: Wiring,
    batch: Batch,
    log_lines: Mapping[str, Tensor],
    priors: Mapping[str, Tensor],
    rounds: int,
    counts: Mapping[str, Tensor],
    masks: Mapping[str, Tensor],
    uniforms: Tensor | None,
) -> Tensor:
    """All the work that grows with the batch, as one function for torch.compile to fuse.

    With `uniforms`, a unit is counted in one cell drawn from its beliefs.
    """
    cells, score, _ = believe(wiring, batch, log_lines, priors, rounds)
    if uniforms is not None:
        flat = cells.flatten(2)
        cells = (
            torch.zeros_like(flat).scatter_(2, pick(flat, uniforms), flat.sum(2, keepdim=True)).view_as(cells)
        )
    add_counts(wiring, batch, cells, counts, masks)
    return score


class Tables:
    """Expected counts and priors, as covariates… × symbol × restart × latents.

    Attributes:
        folds: Each shared table's counts, with the fold first.
    """

    def __init__(self, wiring: Wiring, folds: int, restarts: int, device: str) -> None:
        self.wiring, self.restarts, self.device = wiring, restarts, device
        self.priors = {factor.table: self._prior(factor) for factor in wiring.factors}
        self.folds = {name: empty.new_zeros(folds, *empty.shape) for name, empty in self.no_counts().items()}
        self.smoothing = {factor.table: _smoothing(factor).to(device) for factor in wiring.shared}
        self.worth = {factor.table: _worth(wiring, factor).to(device) for factor in wiring.shared}
        self.worth |= {vector.table: torch.ones((), device=device) for vector in wiring.vectors}
        self.masks = masks_of(wiring, device)
        self.centres = {vector.table: _on_device(vector, device) for vector in wiring.vectors}

    def set_priors(self, factor: Factor, by_restart: list[np.ndarray]) -> None:
        lines = [as_lines(factor, np.broadcast_to(prior, factor.shape)) for prior in by_restart]
        self.priors[factor.table] = torch.cat(lines, len(factor.line_shape)).to(self.device)

    def _prior(self, factor: Factor) -> Tensor:
        prior = _known_prior(factor)
        lines = as_lines(factor, factor.pooled(prior) if factor.refit_every else prior)
        outer = lines.shape[: len(factor.line_shape)]
        if factor.local and prod(outer) > 1:
            outer = torch.Size(factor.line_shape)
        restarts = self.restarts if factor.refit_every or factor.local else 1
        return lines.expand(*outer, restarts, *latent_shape(factor)).contiguous().to(self.device)

    def no_counts(self) -> dict[str, Tensor]:
        return {
            each.table: torch.zeros(*each.line_shape, self.restarts, *latent_shape(each), device=self.device)
            for each in (*self.wiring.shared, *self.wiring.vectors)
        }

    def start(self, minibatch: Minibatch, cells: np.ndarray) -> None:
        """Give a fold the counts of a minibatch whose units lie in `cells`, which is unit × restart."""
        counts = self.no_counts()
        for batch, units in zip(minibatch.batches, minibatch.units, strict=True):
            chosen = torch.from_numpy(cells[units].astype(np.int64)).to(self.device)
            certain = one_hot(chosen, self.wiring.cells) * batch.weights[:, None, None]
            add_counts(
                self.wiring,
                batch,
                certain.unflatten(2, list(self.wiring.latents.values())),
                counts,
                self.masks,
            )
        self._blend(minibatch, counts, 1.0)

    def masses(self, fold: int) -> dict[str, Tensor]:
        """The prior plus the counts of the other folds, scaled up to the whole corpus."""
        masses = {}
        for name, folds in self.folds.items():
            # Summed afresh: a running total less this fold would lose small counts to rounding.
            others = folds[:fold].sum(0).add_(folds[fold + 1 :].sum(0))
            scale = len(folds) / max(len(folds) - 1, 1)
            prior = 0 if name in self.centres else self.priors[name] + self.smoothing[name]
            masses[name] = others.mul_(scale).add_(prior)
        return masses

    def log_lines(self, masses: Mapping[str, Tensor]) -> dict[str, Tensor]:
        lines = {}
        for factor in self.wiring.shared:
            rows = masses[factor.table] / _row_totals(factor, masses[factor.table])
            logs = log_of(rows).flatten(0, len(factor.covariates))
            lines[factor.table] = logs * self.masks[factor.table] if factor.table in self.masks else logs
        for name in filter(masses.__contains__, self.centres):
            centres = self.centres[name].centres(masses[name].movedim(0, -1))[0]
            lines[name] = self.centres[name].slopes(centres).movedim(-1, 0)
        return lines

    def step(
        self,
        minibatch: Minibatch,
        rate: float,
        rounds: int,
        refit: bool,
        visit: Callable[..., Tensor],
        noise: Callable[[int], Tensor | None],
    ) -> Tensor:
        """Move one fold's counts towards what a minibatch suggests. Returns its score, by restart."""
        wiring, masses, counts = self.wiring, self.masses(minibatch.fold), self.no_counts()
        log_lines = self.log_lines(masses)
        scores = [
            visit(wiring, batch, log_lines, self.priors, rounds, counts, self.masks, noise(len(batch)))
            for batch in minibatch.batches
        ]
        for factor in wiring.factors:
            if refit and factor.refit_every:
                # Minka's fixed point: what a prior gains over what it costs.
                up, down = (
                    self._local_slopes(factor, minibatch, log_lines)
                    if factor.local
                    else _shared_slopes(factor, self.priors[factor.table], masses[factor.table])
                )
                prior = self.priors[factor.table]
                moved = (prior * (up + TINY) / (down + TINY)).clamp_(min=SMALLEST_REFITTED)
                # Or a rare outcome's prior would shrink until no review could take it up.
                moved.lerp_(_row_totals(factor, moved) / factor.shape[-1], _PULL_TO_EVEN)
                prior.lerp_(moved * (prior > 0), rate)
        self._blend(minibatch, counts, rate)
        return torch.stack(scores).sum(0)

    def _local_slopes(self, factor: Factor, minibatch: Minibatch, log_lines: Mapping[str, Tensor]) -> Tensor:
        """Leave-one-out slopes, on units that their review has not heard, since it would echo the others."""
        slopes = []
        for batch in minibatch.batches:
            heard = batch.weights.clone()
            heard[::_HIDDEN_ONE_IN].zero_()
            beliefs = believe(self.wiring, batch, log_lines, self.priors, SETTLED, heard)
            counts = summed(beliefs.cells[::_HIDDEN_ONE_IN], factor.latents, factor.axes)
            masses = beliefs.masses[factor.table][::_HIDDEN_ONE_IN]
            up = counts / masses.clamp(min=TINY)
            down = _row_totals(factor, counts) / _row_totals(factor, masses)
            slopes.append(torch.stack([up.sum(0), down.sum(0).expand(up.shape[1:])]))
        return torch.stack(slopes).sum(0)

    def _blend(self, minibatch: Minibatch, counts: Mapping[str, Tensor], rate: float) -> None:
        for name, folds in self.folds.items():
            folds[minibatch.fold].lerp_(counts[name].mul_(self.worth[name] * minibatch.scale), rate)


def _on_device(vector: VectorFactor, device: str) -> VectorFactor:
    """With tensors of restart × latents × width in place of its arrays."""
    moved = {name: as_lines(vector, getattr(vector, name)).movedim(0, -1) for name in ("mean", "scale")}
    moved["origin"] = torch.tensor(vector.origin, dtype=torch.float32)
    return replace(vector, **{name: each.to(device) for name, each in moved.items()})  # type: ignore[arg-type]


def _known_prior(factor: Factor) -> np.ndarray:
    """A computed table has a flat one until the program gives it."""
    return np.ones([1] * len(factor.shape)) if factor.prior is None else factor.prior


def _worth(wiring: Wiring, factor: Factor) -> Tensor:
    """What a count in each entry is worth: nothing where the prior forbids it, or a trace would grow."""
    worth = (_known_prior(factor) > 0) * 1.0
    if factor.weights is not None and factor is not wiring.unit_weights:
        worth = worth * factor.weights
    return as_lines(factor, worth)


def _smoothing(factor: Factor) -> Tensor:
    """What the updates add to a sharp prior over symbols, except where it speaks against a symbol.

    In the posterior, a rare symbol wanders among the cells. Under a sharp prior its few occurrences would
    instead hold each other in one, and the counts would overfit.
    """
    prior = _known_prior(factor)
    usual = prior >= np.median(prior[prior > 0]) / 2
    wanted = usual & factor.observed & (factor.refit_every == 0)
    return as_lines(factor, np.maximum(_SMOOTHING - prior, 0) * wanted)


def _row_totals(factor: Factor, lines: Tensor) -> Tensor:
    if factor.observed:
        return lines.sum(len(factor.covariates), keepdim=True)
    return summed(lines, factor.latents, factor.index)


def _shared_slopes(factor: Factor, prior: Tensor, masses: Tensor) -> Tensor:
    """The slopes of the Dirichlet-multinomial likelihood of the expected counts."""
    up = (masses.digamma() - prior.digamma()).where(prior > 0, 0.0)
    down = _row_totals(factor, masses).digamma() - _row_totals(factor, prior).digamma()
    return torch.stack([up.sum_to_size(prior.shape), down.expand_as(up).sum_to_size(prior.shape)])
