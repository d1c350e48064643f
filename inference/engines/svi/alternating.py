"""What the program gives a pass of SVI, and the continuous sites that are drawn between the passes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import torch

from topicmood.inference.engines.checkpoints import State
from topicmood.inference.engines.continuous import Continuous, ContinuousState
from topicmood.inference.engines.draws import SiteDraws
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi.restarts import Restarts
from topicmood.inference.structure.batches import as_evidence
from topicmood.inference.structure.emissions import BoundProgram

_NUTS_EVERY = 3


def hand_over(
    program: BoundProgram,
    sites: Sequence[Mapping[str, np.ndarray]],
    restarts: Restarts,
    *,
    emissions: bool = True,
) -> None:
    """Set the tables, priors and emissions that follow from each restart's values of the wiring's sites."""
    tables, wiring = restarts.tables, restarts.tables.wiring
    for factor in wiring.factors:
        if factor.from_program:
            tables.set_priors(factor, [factor.as_prior(each[factor.source]) for each in sites])
    if emissions and wiring.emissions:
        values = [{name: torch.from_numpy(value) for name, value in each.items()} for each in sites]
        # Where no site can differ between the restarts, one array serves them all.
        evidence = np.stack([program.evidence(each) for each in values[: None if wiring.sites else 1]], 1)
        evidence = evidence[..., wiring.cells_in(program.wiring)]
        for parts in restarts.deal.steps:
            for place, part in enumerate(parts):
                own = as_evidence(wiring, evidence[part.units], tables.device)
                parts[place] = part._replace(batch=replace(part.batch, evidence=own))


class Alternation:
    """Draws each restart's continuous sites as Gibbs does, on the host, given the units' cells.

    Attributes:
        kept: Each restart's draws so far.
    """

    def __init__(self, request: Request, restarts: Restarts, saved: State) -> None:
        self.request, self.restarts = request, restarts
        self.continuous = [
            Continuous(request.program, seed, ContinuousState(**saved.get(str(seed), {})))
            for seed in request.seeds
        ]
        self.kept, self.drawn = [SiteDraws() for _ in self.continuous], 0
        self._hand_over(emissions=True)

    def state(self) -> State:
        return {str(each.seed): asdict(each.state) for each in self.continuous}

    def step(self, number: int, *, tuning: bool, drawing: bool) -> None:
        wiring, corpus, first = self.request.wiring, self.request.corpus, self.continuous[0]
        by_nuts = bool(first.sampled) and (drawing or (tuning and number % _NUTS_EVERY == 1))
        if not (by_nuts or first.conjugate):
            return
        by_restart = self.restarts.tables.wiring.cells_in(wiring)[self.restarts.deal.cells_by_unit()]
        for restart, cells in zip(self.continuous, by_restart, strict=True):
            counts = {each.table: each.count(corpus, cells) for each in wiring.factors if each.from_program}
            restart.draw_tables(counts, number, exactly=not tuning)
            if by_nuts:
                restart.draw_others(counts, cells, number, tuning=tuning)
        self._hand_over(emissions=by_nuts)

    def keep(self, draws: int, of: int) -> None:
        for draw in range(self.drawn, self.drawn + draws):
            for each, sites in zip(self.kept, self.sites, strict=True):
                each.keep(self.request.kept, sites, draw, of)
        self.drawn += draws

    def _hand_over(self, *, emissions: bool) -> None:
        program = self.request.program
        self.sites = [program.site_values(each.values) for each in self.continuous]
        hand_over(program, self.sites, self.restarts, emissions=emissions)
