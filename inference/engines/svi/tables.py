"""The counts and priors of all restarts, as covariates… × symbol × restart × latents."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import prod

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.engines.softening import can_soften, softened
from topicmood.inference.engines.svi.minibatches import Part
from topicmood.inference.structure.batches import TINY, as_lines, latent_shape, log_of, masks_of, summed
from topicmood.inference.structure.factors import SMALLEST_REFITTED, Factor, VectorFactor
from topicmood.inference.structure.wiring import Wiring

#: What a line of probabilities is read as. It has the range of a float32 in half the bytes, to within 0.4%.
BRIEF = torch.bfloat16
_PULL_TO_EVEN = 0.05
# In the posterior, a rare symbol wanders among the cells. A sharp prior would hold it in one.
_SOFTNESS = 0.5


class Places:
    """Where units are counted, in lines that tell only some of the latents apart."""

    def __init__(self, wiring: Wiring, axes: Collection[str], restarts: int, device: str) -> None:
        sizes = [size if name in axes else 1 for name, size in wiring.latents.items()]
        self.shape = (restarts, *sizes)
        self.of_restarts = torch.arange(restarts, dtype=torch.int32, device=device) * prod(sizes)
        classes = torch.arange(prod(sizes), dtype=torch.int32, device=device).view(sizes)
        self.of_cells = classes.expand(*wiring.latents.values()).flatten()
        self.pools = prod(sizes) < wiring.cells

    def within_line(self, cells: Tensor) -> Tensor:
        """unit × restart"""
        classes = self.of_cells.index_select(0, cells.flatten()).view_as(cells) if self.pools else cells
        return classes + self.of_restarts if self.shape[0] > 1 else classes

    def add(
        self, counts: Tensor, lines: Tensor, cells: Tensor, weights: Tensor | None, sign: int = 1
    ) -> None:
        places = self.within_line(cells).add(lines[:, None], alpha=prod(self.shape))
        amounts = counts.new_ones(()) if weights is None else weights.to(counts.dtype)
        counts.view(-1).index_add_(0, places.flatten(), amounts.expand_as(places).flatten(), alpha=sign)


class Tables:
    """Shared counts are float64, so that a unit is added and taken out exactly, and in any order.

    Attributes:
        priors: The program's own, or their refitted values.
        soft: What the updates use in place of a sharp prior.
        in_logs: Whether a unit's evidence is a sum of logarithms, and not a product of a few lines.
    """

    def __init__(self, wiring: Wiring, restarts: int, device: str, *, in_logs: bool) -> None:
        self.wiring, self.restarts, self.device, self.in_logs = wiring, restarts, device, in_logs
        self.priors = {factor.table: self._prior(factor) for factor in wiring.factors}
        self.soft = {
            factor.table: as_lines(factor, softened(_known_prior(factor), _SOFTNESS)).to(device)
            for factor in filter(can_soften, wiring.shared)
        }
        shared = (*wiring.shared, *wiring.vectors)
        self.places = {each.table: Places(wiring, each.axes, restarts, device) for each in shared}
        self.counts = {
            each.table: torch.zeros(
                *each.line_shape, restarts, *latent_shape(each), dtype=torch.float64, device=device
            )
            for each in shared
        }
        self.own_factors: dict[tuple[str, ...], list[Factor]] = {}
        for factor in wiring.factors:
            if factor.local:
                self.own_factors.setdefault(tuple(factor.covariates), []).append(factor)
        self.own_places = {
            names: Places(wiring, {axis for each in factors for axis in each.axes}, restarts, device)
            for names, factors in self.own_factors.items()
        }
        self.worth = {
            factor.table: _worth(wiring, factor).to(device)
            for factor in wiring.shared
            if factor.forbids or (factor.weights is not None and factor is not wiring.unit_weights)
        }
        self.masks = masks_of(wiring, device)
        self.centres = {vector.table: _on_device(vector, device) for vector in wiring.vectors}
        self.weighted = wiring.unit_weights is not None

    def _prior(self, factor: Factor) -> Tensor:
        prior = _known_prior(factor)
        lines = as_lines(factor, factor.pooled(prior) if factor.refit_every else prior)
        outer = lines.shape[: len(factor.line_shape)]
        if factor.local and prod(outer) > 1:
            outer = torch.Size(factor.line_shape)
        restarts = self.restarts if factor.refit_every else 1
        spread = lines.expand(*outer, restarts, *latent_shape(factor))
        return spread.contiguous().to(self.device)

    def set_priors(self, factor: Factor, by_restart: list[np.ndarray]) -> None:
        lines = [as_lines(factor, np.broadcast_to(prior, factor.shape)) for prior in by_restart]
        self.priors[factor.table] = torch.cat(lines, len(factor.line_shape)).to(self.device)

    def add(self, part: Part, sign: int) -> None:
        """Count a part's units in the shared tables or, with a sign of -1, take them out."""
        batch = part.batch
        for factor in self.wiring.shared:
            name = factor.table
            cells = batch.by_line(name, part.cells)
            weights = batch.by_line(name, batch.weights)[:, None] if self.weighted else None
            if name in self.masks:
                active = self.masks[name].flatten()[cells]
                weights = active if weights is None else active * weights
            self.places[name].add(self.counts[name], batch.lines[name], cells, weights, sign)
        for name, features in batch.features.items():
            sums = self.counts[name].flatten(1)
            chosen = features.new_zeros(len(batch), sums.shape[1])
            places = self.places[name].within_line(part.cells).long()
            chosen.scatter_(1, places, batch.weights[:, None].expand_as(places))
            sums.add_(features.T @ chosen, alpha=sign)

    def masses(self) -> dict[str, Tensor]:
        """Each shared table's prior plus its counts; and the summed features of each table of centres."""
        masses = {
            name: counts.new_empty(counts.shape, dtype=torch.float32) for name, counts in self.counts.items()
        }
        for name, counts in self.counts.items():
            prior = 0 if name in self.centres else self.soft.get(name, self.priors[name])
            torch.add(self.worth_of(name, counts), prior, out=masses[name])
        return masses

    def worth_of(self, table: str, counts: Tensor) -> Tensor:
        return counts * self.worth[table] if table in self.worth else counts

    def lines(self, masses: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The shared tables as units read them: probabilities, or their logarithms."""
        lines = {}
        for factor in self.wiring.shared:
            name = factor.table
            rows = masses[name].new_empty(masses[name].shape, dtype=torch.float32 if self.in_logs else BRIEF)
            rows = torch.div(masses[name], row_totals(factor, masses[name]), out=rows)
            rows = (log_of(rows) if self.in_logs else rows).flatten(0, len(factor.covariates))
            if name in self.masks:
                rows = rows.where(self.masks[name] > 0, 0.0 if self.in_logs else 1.0)
            lines[name] = rows
        for name in filter(masses.__contains__, self.centres):
            centres = self.centres[name].centres(masses[name].movedim(0, -1))[0]
            lines[name] = self.centres[name].slopes(centres).movedim(-1, 0)
        return lines

    def refit(self, factor: Factor, slopes: Tensor) -> None:
        """Minka's fixed point: what a prior gains over what it costs."""
        prior, (up, down) = self.priors[factor.table], slopes
        moved = (prior * (up + TINY) / (down + TINY)).clamp_(min=SMALLEST_REFITTED)
        # Or a rare outcome's prior would shrink until no review could take it up.
        moved.lerp_(row_totals(factor, moved) / factor.shape[-1], _PULL_TO_EVEN)
        prior.copy_(moved * (prior > 0))


def row_totals(factor: Factor, lines: Tensor) -> Tensor:
    if factor.observed:
        return lines.sum(len(factor.covariates), keepdim=True)
    return summed(lines, factor.latents, factor.index)


def slopes_of(factor: Factor, prior: Tensor, masses: Tensor) -> Tensor:
    """Of the Dirichlet-multinomial likelihood of the counts: from its entries, and from its totals."""
    up = masses.digamma().sub_(prior.digamma()).sum_to_size(prior.shape).where(prior > 0, 0.0)
    down = row_totals(factor, masses).digamma() - row_totals(factor, prior).digamma()
    return torch.stack([up, down.sum_to_size(row_totals(factor, prior).shape).expand_as(up)])


def _on_device(vector: VectorFactor, device: str) -> VectorFactor:
    """With tensors of restart × latents × width in place of its arrays."""
    moved = {name: as_lines(vector, getattr(vector, name)).movedim(0, -1) for name in ("mean", "scale")}
    moved["origin"] = torch.tensor(vector.origin, dtype=torch.float32)
    return replace(vector, **{name: each.to(device) for name, each in moved.items()})  # type: ignore[arg-type]


def _known_prior(factor: Factor) -> np.ndarray:
    """A computed table has a flat one until the program gives it."""
    return np.ones([1] * len(factor.shape)) if factor.prior is None else factor.prior


def _worth(wiring: Wiring, factor: Factor) -> Tensor:
    """What a count in each entry is worth: nothing where the prior forbids it, or a stray one would grow."""
    worth = (_known_prior(factor) > 0) * 1.0
    if factor.weights is not None and factor is not wiring.unit_weights:
        worth = worth * factor.weights
    return as_lines(factor, worth)
