"""What the program gives a pass of SVI, and the continuous sites that are drawn between the passes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import torch

from topicmood.inference.engines.checkpoints import State
from topicmood.inference.engines.continuous import Continuous, ContinuousState
from topicmood.inference.engines.draws import SiteDraws
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi.minibatches import Minibatch
from topicmood.inference.engines.svi.step import Tables, believe, pick
from topicmood.inference.structure.batches import as_evidence
from topicmood.inference.structure.emissions import BoundProgram


def hand_over(
    program: BoundProgram,
    sites: Sequence[Mapping[str, np.ndarray]],
    tables: Tables,
    minibatches: list[Minibatch],
) -> None:
    """Set the tables, priors and emissions that follow from each restart's values of the wiring's sites."""
    wiring = tables.wiring
    for factor in wiring.factors:
        if factor.from_program:
            tables.set_priors(factor, [factor.as_prior(each[factor.source]) for each in sites])
    if wiring.emissions:
        values = [{name: torch.from_numpy(value) for name, value in each.items()} for each in sites]
        # Where no site can differ between the restarts, one array serves them all.
        evidence = np.stack([program.evidence(each) for each in values[: None if wiring.sites else 1]], 1)
        evidence = evidence[..., wiring.cells_in(program.wiring)]
        for minibatch in minibatches:
            minibatch.batches[:] = (
                replace(batch, evidence=as_evidence(wiring, evidence[units], tables.device))
                for batch, units in zip(minibatch.batches, minibatch.units, strict=True)
            )


class Alternation:
    """Draws each restart's continuous sites as Gibbs does, given cells that are drawn from the beliefs."""

    def __init__(
        self, request: Request, tables: Tables, minibatches: list[Minibatch], rounds: int, saved: State
    ) -> None:
        self.request, self.tables, self.minibatches, self.rounds = request, tables, minibatches, rounds
        self.restarts = [
            Continuous(request.program, seed, ContinuousState(**saved.get(str(seed), {})))
            for seed in request.seeds
        ]
        self._hand_over()

    def state(self) -> State:
        return {str(each.seed): asdict(each.state) for each in self.restarts}

    def step(self, number: int, *, tuning: bool = True) -> None:
        wiring, corpus = self.request.wiring, self.request.corpus
        if not wiring.continuous:
            return
        for restart, cells in zip(self.restarts, self._drawn_cells(number), strict=True):
            counts = {each.table: each.count(corpus, cells) for each in wiring.factors if each.from_program}
            restart.draw_tables(counts, number, exactly=not tuning)
            restart.draw_others(counts, cells, number, tuning=tuning)
        self._hand_over()

    def draws(self, first: int, count: int) -> list[SiteDraws]:
        """Each restart's draws. The tables and emissions are left at their means."""
        kept = [SiteDraws() for _ in self.restarts]
        for draw in range(count):
            self.step(first + draw, tuning=False)
            for each, sites in zip(kept, self.sites, strict=True):
                each.keep(self.request.kept, sites, draw, count)
        hand_over(self.request.program, [each.means for each in kept], self.tables, self.minibatches)
        return kept

    def _hand_over(self) -> None:
        program = self.request.program
        self.sites = [program.site_values(each.values) for each in self.restarts]
        hand_over(program, self.sites, self.tables, self.minibatches)

    def _drawn_cells(self, number: int) -> np.ndarray:
        """restart × unit"""
        tables, random = self.tables, np.random.default_rng([self.request.seed, number, 1])
        cells = np.empty((tables.restarts, len(self.request.corpus)), np.int64)
        for minibatch in self.minibatches:
            log_lines = tables.log_lines(tables.masses(minibatch.fold))
            for batch, units in zip(minibatch.batches, minibatch.units, strict=True):
                beliefs = believe(tables.wiring, batch, log_lines, tables.priors, self.rounds).cells.flatten(
                    2
                )
                uniforms = torch.from_numpy(random.random((len(batch), tables.restarts, 1), np.float32))
                cells[:, units] = pick(beliefs, uniforms.to(tables.device))[..., 0].T.cpu().numpy()
        return tables.wiring.cells_in(self.request.wiring)[cells]
