"""What the later passes leave: the mean of the counts, and the draws."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.svi.minibatches import Deal
from topicmood.inference.engines.svi.tables import Places, Tables
from topicmood.models.roles import PERIOD


class Recorder:
    """All stays on the device until `runs`, but for the draws of a review's own tables."""

    def __init__(self, request: Request, tables: Tables, deal: Deal) -> None:
        self.request, self.tables, self.deal = request, tables, deal
        period, periods = request.corpus.covariate(PERIOD)
        self.periods, self.period = len(periods), deal.in_order(period)
        self.places = Places(tables.wiring, tables.wiring.latents, tables.restarts, tables.device)
        self.sums = {name: torch.zeros_like(counts) for name, counts in tables.counts.items()}
        self.passes = 0
        self.tallies: list[Tensor] = []
        self.drawn: dict[str, list[Tensor]] = {
            each.table: [] for each in (*request.kept.factors, *tables.wiring.vectors)
        }
        self.kept_symbols = {
            name: torch.from_numpy(places).to(tables.device) for name, places in request.kept.places.items()
        }

    def keep(self, draws: int) -> None:
        """Add the present counts to the mean, and take this many draws from them."""
        self.passes += 1
        for name, counts in self.tables.counts.items():
            self.sums[name] += counts
        if draws:
            tally = torch.zeros(
                self.periods, *self.places.shape, dtype=torch.int32, device=self.tables.device
            )
            self.places.add(tally, self.period, self.deal.cells, None)
            self.tallies += [tally] * draws
            for name, kept in self.drawn.items():
                kept += [self._kept_counts(name)] * draws

    def _kept_counts(self, name: str) -> Tensor:
        """As `Kept.counts`."""
        tables, lookup = self.tables, self.tables.wiring.lookup(name)
        if name in tables.centres:
            return tables.counts[name].clone()
        if name not in tables.counts:
            return self._own_counts(name)
        counts = tables.worth_of(name, tables.counts[name])
        if lookup.outcome not in self.kept_symbols:
            return counts.float()
        axis = len(lookup.covariates)
        kept = counts.index_select(axis, self.kept_symbols[lookup.outcome])
        rest = counts.sum(axis, keepdim=True) - kept.sum(axis, keepdim=True)
        return torch.cat([kept, rest.clamp(min=0)], axis).float()

    def _own_counts(self, name: str) -> Tensor:
        tables, factor = self.tables, self.tables.wiring.factor(name)
        places = Places(tables.wiring, factor.axes, tables.restarts, tables.device)
        counts = torch.zeros(*factor.line_shape, *places.shape, device=tables.device)
        for part in self.deal.parts:
            lines = part.own_lines(tuple(factor.covariates))
            places.add(counts, lines, part.cells, part.batch.weights[:, None])
        return counts

    def runs(self, trace: pd.DataFrame, objective: np.ndarray) -> list[Run]:
        """`trace` is step × restart, and `objective` draw × restart."""
        tables, latents = self.tables, self.tables.wiring.latents

        def by_restart(lines: Tensor) -> np.ndarray:
            spread = lines.expand(*lines.shape[: -len(latents)], *latents.values())
            return spread.flatten(-len(latents)).movedim(-2, 0).contiguous().cpu().numpy()

        means = {
            name: by_restart(tables.worth_of(name, sums / self.passes).float())
            for name, sums in self.sums.items()
        }
        refitted = {
            f.table: by_restart(tables.priors[f.table]) for f in tables.wiring.factors if f.refit_every
        }
        drawn = {name: by_restart(torch.stack(each)) for name, each in self.drawn.items()}
        tallies, cells = by_restart(torch.stack(self.tallies).float()), self.deal.cells_by_unit()
        order = self.request.wiring.cells_in(tables.wiring)
        return [
            Run(
                counts={name: lines[restart] for name, lines in means.items()},
                refitted={name: lines[restart] for name, lines in refitted.items()},
                drawn={name: lines[restart] for name, lines in drawn.items()},
                tally=tallies[restart],
                objective=objective[:, restart],
                trace=trace[restart],
                cells=cells[restart],
            ).reordered(order)
            for restart in range(tables.restarts)
        ]
