"""One stochastic update of all restarts. Nothing here waits for the device.

A step takes its units out of the counts, draws a cell for each from the tables that the other units give, and
counts them again. A drawn cell changes one count, where a probability for each cell would change a whole
line; and unlike such probabilities it leaves a short review as unsure as it should be.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from types import FunctionType

import torch
from torch import Tensor

from topicmood.inference.engines.svi.minibatches import Part
from topicmood.inference.engines.svi.tables import BRIEF, Tables, row_totals, slopes_of
from topicmood.inference.structure.batches import TINY, shared_evidence, smallest_first, summed
from topicmood.inference.structure.factors import Factor

_ROWS_TO_REFIT, _MOST_SKIPPED = 2_500, 4


class Sampler:
    """Steps on one fit's tables.

    Attributes:
        given: The shared tables' lines, where they are not to follow the counts.
    """

    def __init__(self, tables: Tables, *, fused: bool) -> None:
        self.tables = tables
        self.given: Mapping[str, Tensor] = {}
        # Dynamo limits the compilations of one code object, so each fit compiles a copy.
        copy = FunctionType(redraw.__code__.replace(), redraw.__globals__)
        self._redraw: Callable[..., Tensor] = torch.compile(copy, dynamic=True) if fused else redraw

    def step(self, parts: list[Part], uniforms: Tensor, heat: float, *, refits: bool) -> Tensor:
        """Returns the units' score, by restart. `uniforms` is unit × restart × 1, in (0, 1]."""
        tables = self.tables
        for part in parts:
            tables.add(part, -1)
        masses = {} if self.given else tables.masses()
        lines = self.given or tables.lines(masses)
        if heat != 1:
            lines = {
                name: each / heat if tables.in_logs else each ** (1 / heat) for name, each in lines.items()
            }
        score = self.visit(parts, lines, uniforms)
        for part in parts:
            tables.add(part, 1)
        for factor in tables.wiring.factors:
            if refits and factor.refit_every:
                found = _own_masses(tables, parts, factor) if factor.local else [masses[factor.table]]
                slopes = (slopes_of(factor, tables.priors[factor.table], each) for each in found)
                tables.refit(factor, reduce(torch.add, slopes))
        return score

    def visit(self, parts: list[Part], lines: Mapping[str, Tensor], uniforms: Tensor) -> Tensor:
        """Redraw some units, and leave the counts alone."""
        scores = (self._redraw(self.tables, part, lines, own) for part, own in shared_out(uniforms, parts))
        return reduce(torch.add, scores)


def shared_out(uniforms: Tensor, parts: list[Part]) -> Iterator[tuple[Part, Tensor]]:
    for part in parts:
        yield part, uniforms[: len(part.batch)]
        uniforms = uniforms[len(part.batch) :]


def redraw(tables: Tables, part: Part, lines: Mapping[str, Tensor], uniforms: Tensor) -> Tensor:
    """Give each unit a new cell, and return the score. It is one function, for torch.compile to fuse."""
    batch, peak = part.batch, None
    if tables.in_logs:
        likelihood, peak = shared_evidence(tables.wiring, batch, lines, _forbidding(tables, part))
        terms = [likelihood]
    else:
        terms = [each.index_select(0, batch.lines[name]) for name, each in lines.items()]
    terms += [_suggested(tables, part, names).index_select(0, part.rows(names)) for names in part.heard]
    logs = pick(tables, terms, uniforms, part.cells).clamp(min=TINY).log_()
    logs = logs if peak is None else logs + peak.flatten(1)
    return (logs * batch.weights[:, None] if tables.weighted else logs).sum(0)


def pick(tables: Tables, terms: list[Tensor], uniforms: Tensor, cells: Tensor) -> Tensor:
    """Fill `cells` with draws in proportion to the product of the terms, and return that product's sums."""
    *others, largest = smallest_first(terms)
    weights = uniforms.new_empty(*cells.shape, *tables.wiring.latents.values())
    if others:
        torch.mul(largest.expand_as(weights), reduce(torch.mul, others), out=weights)
    else:
        weights.copy_(largest)
    running = weights.flatten(2).cumsum_(2)
    totals = running[..., -1:]
    torch.searchsorted(running, uniforms * totals, out_int32=True, out=cells[..., None])
    return totals[..., 0]


def _suggested(tables: Tables, part: Part, names: tuple[str, ...]) -> Tensor:
    """For each of a block's rows, the cells' chances under the reviews' own tables.

    The priors shrink with the share of the review that is heard, and so keep their weight beside it.
    """
    latents = tables.wiring.latents
    heard = part.heard[names].view(-1, 1, *[1] * len(latents))
    counts = _own_counts(tables, part, names)
    terms: list[Tensor] = []
    # From the last latent to the first, so that a table's totals may serve as the next one's counts.
    totals, kept = counts, set(latents)
    for factor in reversed(tables.own_factors[names]):
        prior, axes = _own_prior(tables, part, factor), latents.keys() & factor.axes
        entries = summed(totals if axes <= kept else counts, latents, axes)
        if factor.forbids:
            entries = entries * (prior > 0)
        totals, kept = summed(entries, latents, factor.index), set() if factor.forbids else set(factor.index)
        mass = entries.new_empty(entries.shape, dtype=torch.float32 if terms else BRIEF)
        terms.append(torch.addcmul(entries, prior, heard, out=mass))
        terms.append(torch.addcmul(totals, row_totals(factor, prior), heard).reciprocal_())
    largest, *others = terms
    rest = reduce(torch.mul, others)
    return torch.mul(largest, rest, out=largest.new_empty(list(map(max, largest.shape, rest.shape))))


def _own_counts(tables: Tables, part: Part, names: tuple[str, ...]) -> Tensor:
    """Of the block's units in the other rounds. They are cheaper to count again than to keep."""
    block, places = part.block, tables.own_places[names]
    counts = block.weights.new_zeros(len(block.rows[names].lines), *places.shape)
    for others in (slice(0, part.first), slice(part.last, len(block.cells))):
        if others.start < others.stop:
            weights = block.weights[others, None] if tables.weighted else None
            places.add(counts, block.rows[names].of_units[others], block.cells[others], weights)
    return counts


def _own_prior(tables: Tables, part: Part, factor: Factor) -> Tensor:
    lines = tables.priors[factor.table].flatten(0, len(factor.covariates))
    rows = part.block.rows[tuple(factor.covariates)]
    return lines if len(lines) == 1 else lines.index_select(0, rows.lines)


def _forbidding(tables: Tables, part: Part) -> dict[str, Tensor]:
    """As `own_priors`, of the tables with zeros. Beside a forbidden cell, all others might vanish."""
    found = {}
    for factor in tables.wiring.factors:
        if factor.local and factor.forbids:
            lines = _own_prior(tables, part, factor)
            found[factor.table] = lines if len(lines) == 1 else lines[part.rows(tuple(factor.covariates))]
    return found


def _own_masses(tables: Tables, parts: list[Part], factor: Factor) -> Iterator[Tensor]:
    """For each part, with rows along the prior's first axis. Digamma is dear, so of many only some."""
    names = tuple(factor.covariates)
    one_in = min(max(sum(len(part.heard[names]) for part in parts) // _ROWS_TO_REFIT, 1), _MOST_SKIPPED)
    for part in parts:
        counts = summed(_own_counts(tables, part, names)[::one_in], factor.latents, factor.axes)
        yield counts[(slice(None), *[None] * len(names))] + tables.priors[factor.table]
