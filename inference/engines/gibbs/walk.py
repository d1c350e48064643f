"""One chain on its way: sweeps, in turn with the priors and sites that a sweep takes as given."""

import numpy as np

from topicmood.inference.engines.continuous import Continuous
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.record import Record, Recorder
from topicmood.inference.engines.gibbs.regrouping import can_regroup, regroup
from topicmood.inference.engines.gibbs.warming import FEWEST_SWEEPS, Warmup
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.softening import can_soften, softened
from topicmood.support.errors import InputError

# Every so many sweeps, one moves whole blocks of a symbol in place of single units.
_BLOCKS_EVERY = 8
# That costs four sweeps, or ten by symbol. Then, and where it moves few of many units, it is left for longer.
_IDLE_BLOCKS_EVERY, _IDLE_SHARE, _MANY_UNITS = 128, 0.05, 20_000
_YOUNG_REFIT_EVERY = 10
# In warm-up: while the chain is young, and after.
_YOUNG_NUTS_EVERY, _NUTS_EVERY = 5, 20
_YOUNG_REGROUP_EVERY, _REGROUP_EVERY = 10, 50
_STEPS_TO_CATCH_UP = 5


def moves_blocks(chain: Chain, number: int, *, idle: bool = False) -> bool:
    """Whether the step of this number is one that moves blocks."""
    rarely = idle or chain.layout.longest_review
    return bool(chain.layout.groups) and number % (_IDLE_BLOCKS_EVERY if rarely else _BLOCKS_EVERY) == 0


class Walk:
    def __init__(
        self, request: Request, warmup: Warmup, thin: int, recorder: Recorder, record: Record, chain: Chain
    ) -> None:
        self.wiring, self.warmup, self.thin = request.wiring, warmup, thin
        self.recorder, self.record, self.chain = recorder, record, chain
        # Among hundreds of small topics, a soft prior drowns the counts, and only delays the chain.
        softens = warmup.searches and not chain.layout.longest_review
        self.sharp = [factor for factor in self.wiring.factors if softens and can_soften(factor)]
        self.regroups, self.continuous = warmup.searches and can_regroup(self.wiring), None
        self.site_values: dict[str, np.ndarray] = {}
        for name, prior in record.refitted.items():
            chain.set_prior(self.wiring.factor(name), prior)
        if not self.wiring.is_whole or self.wiring.derived:
            self.continuous = Continuous(request.program, chain.seed, record.continuous)
            self.site_values = chain.follow(request.program, self.continuous.values)
        if request.start is not None and not record.done:
            self._catch_up()
        if record.done < warmup.cooling:
            self._soften(0, warmup.warmth(int(record.done - record.done % warmup.stride)))

    def step(self, number: int) -> None:
        warmup, record, chain = self.warmup, self.record, self.chain
        if moves_blocks(chain, number, idle=bool(record.blocks_idle)):
            self._move_blocks(number)
        else:
            chain.sweep(number, warmup.heat ** warmup.warmth(number))
        if number <= record.warmup:
            self._warm_up(number)
            return
        draw, past = divmod(number - int(record.warmup), self.thin)
        self._draw_sites(number, by_nuts=not past)
        if not past:
            record.trace[number] = self._log_joint()
            self.recorder.keep(record, chain, self.site_values, draw - 1)

    def _move_blocks(self, number: int) -> None:
        before = self.chain.cells.copy()
        self.chain.move_blocks(number)
        # Once draws are kept, the schedule must not depend on the state.
        if number <= self.record.warmup and len(before) > _MANY_UNITS:
            self.record.blocks_idle[...] = (before != self.chain.cells).mean() < _IDLE_SHARE

    def _warm_up(self, number: int) -> None:
        young = number <= FEWEST_SWEEPS
        if self.regroups and number % (_YOUNG_REGROUP_EVERY if young else _REGROUP_EVERY) == 0:
            regroup(self.chain, number)
        self._draw_sites(number, by_nuts=number % (_YOUNG_NUTS_EVERY if young else _NUTS_EVERY) == 0)
        # While the units settle, a prior that lags behind them would hold them back.
        self._refit(number, _YOUNG_REFIT_EVERY if young else None)
        if number % self.warmup.stride == 0:
            self._soften(number, 0.0)
            self.record.trace[number] = self._log_joint()
        if number % self.warmup.stride == 0 or number == self.warmup.cooling:
            self._soften(number, self.warmup.warmth(number))
        if self.warmup.ends_at(number, self.record.trace):
            self.record.warmup[...] = number

    def _catch_up(self) -> None:
        """Bring the priors and sites to the given cells, or the first sweep would scatter those."""
        if not np.isfinite(self.chain.log_joint()):
            raise InputError("`start` puts a unit where a prior of 0 forbids it.")
        for _ in range(_STEPS_TO_CATCH_UP):
            self._draw_sites(0, by_nuts=True)
            self._refit(0)

    def _soften(self, number: int, warmth: float) -> None:
        for factor in self.sharp if number <= self.warmup.cooling else ():
            assert factor.prior is not None
            self.chain.soften(factor, softened(factor.prior, warmth))

    def _refit(self, number: int, also_every: int | None = None) -> None:
        for factor in self.wiring.factors:
            every = min(factor.refit_every, also_every or factor.refit_every)
            if factor.prior is not None and every and number % every == 0:
                prior = self.chain.refitted(factor, self.record.refitted.get(factor.table, factor.prior))
                self.record.refitted[factor.table] = prior
                self.chain.set_prior(factor, prior)

    def _draw_sites(self, number: int, *, by_nuts: bool) -> None:
        continuous, chain = self.continuous, self.chain
        if not continuous:
            return
        by_nuts = by_nuts and bool(continuous.sampled)
        if not (by_nuts or continuous.conjugate):
            return
        counts = self._counts()
        continuous.draw_tables(counts, number, exactly=number >= self.warmup.cooling)
        if by_nuts:
            continuous.draw_others(
                counts, chain.cells_by_unit, number, tuning=number <= int(self.record.warmup)
            )
        self.site_values = chain.follow(continuous.program, continuous.values, emissions=by_nuts)

    def _counts(self) -> dict[str, np.ndarray]:
        return {
            each.table: self.chain.table_counts(each) for each in self.wiring.factors if each.from_program
        }

    def _log_joint(self) -> float:
        rest = self.continuous.log_density(self._counts(), self.chain.cells_by_unit) if self.continuous else 0
        return self.chain.log_joint() + rest
