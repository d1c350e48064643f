"""The last pass over the corpus, which turns estimates into runs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.svi.minibatches import Minibatch
from topicmood.inference.engines.svi.step import Tables, add_counts, believe, pick
from topicmood.inference.structure.batches import Batch, summed
from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import PERIOD


def draw_runs(
    request: Request,
    tables: Tables,
    minibatches: Iterable[Minibatch],
    log_lines: Callable[[int], Mapping[str, Tensor]],
    trace: pd.DataFrame,
    rounds: int,
    draws: int,
) -> list[Run]:
    """Count all units under their final beliefs, and draw each unit's cell from them again and again.

    Args:
        log_lines: The shared tables as the units of a fold see them.
        trace: The objective by step and restart.
    """
    corpus, wiring, restarts, device = request.corpus, tables.wiring, tables.restarts, tables.device
    period, periods = corpus.covariate(PERIOD)
    generator = torch.Generator(device).manual_seed(request.seed)
    counts, likeliest = tables.no_counts(), np.empty((restarts, len(corpus)), np.uint16)
    tally = torch.zeros(restarts * draws, len(periods) * wiring.cells, dtype=torch.float64, device=device)
    drawn = {
        each.table: _Drawn(wiring.factor(each.table), request.kept, restarts * draws, device)
        for each in request.kept.factors
        if not each.local
    }
    for minibatch in minibatches:
        lines = log_lines(minibatch.fold)
        for batch, units in zip(minibatch.batches, minibatch.units, strict=True):
            # A unit that counts for nothing is still somewhere.
            weights = batch.weights.clamp(min=1e-6)
            beliefs = believe(wiring, replace(batch, weights=weights), lines, tables.priors, rounds)
            add_counts(wiring, batch, beliefs.cells, counts, tables.masks)
            cells = beliefs.cells.flatten(2)
            likeliest[:, units] = cells.argmax(2).T.cpu().numpy()
            uniforms = torch.rand(len(batch), restarts, draws, generator=generator, device=device)
            chosen = pick(cells, uniforms).flatten(1).T.contiguous()
            places = chosen + torch.from_numpy(period[units] * wiring.cells).to(device)
            tally.scatter_add_(1, places, tally.new_ones(()).expand(places.shape))
            for each in drawn.values():
                each.add(batch, chosen)

    def by_restart(name: str, lines: Tensor) -> np.ndarray:
        spread = lines.expand(*lines.shape[: -len(wiring.latents)], *wiring.latents.values())
        return spread.flatten(-len(wiring.latents)).movedim(-2, 0).contiguous().cpu().numpy()

    means = {n: by_restart(n, lines * tables.worth[n]) for n, lines in counts.items()}
    refitted = {f.table: by_restart(f.table, tables.priors[f.table]) for f in wiring.factors if f.refit_every}
    sampled = {
        name: each.lines(wiring, tables.masks).reshape(restarts, draws, *each.shape)
        for name, each in drawn.items()
    }
    # Centres are drawn about their expected sums, as they hardly differ from draw to draw.
    sampled |= {each.table: means[each.table][:, None].repeat(draws, 1) for each in wiring.vectors}
    tallies = tally.reshape(restarts, draws, len(periods), -1).float().cpu().numpy()
    order = request.wiring.cells_in(wiring)
    return [
        Run(
            counts={name: lines[restart] for name, lines in means.items()},
            refitted={name: lines[restart] for name, lines in refitted.items()},
            drawn={name: lines[restart] for name, lines in sampled.items()},
            tally=tallies[restart],
            objective=np.full(draws, trace[restart].iloc[-1]),
            trace=trace[restart],
            cells=likeliest[restart],
        ).reordered(order)
        for restart in range(restarts)
    ]


class _Drawn:
    """The counts of one small table in every draw, with its rarer symbols lumped."""

    def __init__(self, factor: Factor, kept: Kept, draws: int, device: str) -> None:
        self.factor = factor
        self.shape = kept.shape(factor)
        places = kept.places.get(factor.outcome, np.arange(factor.symbols))
        self.place_of = torch.full([factor.symbols], len(places), device=device)
        self.place_of[places] = torch.arange(len(places), device=device)
        self.counts = torch.zeros(draws, *self.shape, dtype=torch.float64, device=device)
        self.weights = None if factor.weights is None else torch.tensor(factor.weights, device=device)

    def add(self, batch: Batch, chosen: Tensor) -> None:
        name, (*_, kept, cells) = self.factor.table, self.shape
        group, symbol = batch.lines[name] // self.factor.symbols, batch.lines[name] % self.factor.symbols
        places = batch.by_line(name, chosen.T).T + (group * kept + self.place_of[symbol]) * cells
        weights = batch.by_line(name, batch.weights) if self.weights is None else self.weights[symbol]
        self.counts.flatten(1).scatter_add_(1, places, weights.double().expand(places.shape))

    def lines(self, wiring: Wiring, masks: Mapping[str, Tensor]) -> np.ndarray:
        counts = self.counts.unflatten(-1, list(wiring.latents.values())) * masks.get(self.factor.table, 1)
        return summed(counts, wiring.latents, self.factor.axes).expand_as(counts).float().cpu().numpy()
