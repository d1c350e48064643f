"""Running chains: warm-up, draws, threads and checkpoints."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from topicmood.inference.engines.checkpoints import Checkpoint
from topicmood.inference.engines.continuous import Continuous
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.record import Record, Recorder
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.starting import starting_cells
from topicmood.inference.structure.batches import one_thread
from topicmood.inference.structure.wiring import Wiring
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar
from topicmood.support.tasks import cores, run_tasks

UNITS_A_SHARD = 2_000_000
_MOST_SHARDS = 16
_WARMUP_TRACE_POINTS = 15
_WARMUP_SWEEPS_A_NUTS_STEP = 5


@dataclass(frozen=True)
class Gibbs:
    """Settings of the collapsed Gibbs sampler.

    Attributes:
        warmup: Sweeps before the first draw.
        draws: Draws kept from each chain.
        thin: Sweeps from one draw to the next.
        heat: The first two thirds of warm-up cool from this temperature to 1. Units of many symbols freeze
            where they start without it, so the default is the square root of their mean number.
        threads: All cores by default. The result does not depend on it.
    """

    name: ClassVar[str] = "gibbs"
    objective: ClassVar[str] = "log joint"
    is_markov: ClassVar[bool] = True
    device: ClassVar[str] = "cpu"

    warmup: int = 300
    draws: int = 100
    thin: int = 2
    heat: float | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.warmup < 0 or min(self.draws, self.thin, self.threads or 1) < 1 or not (self.heat or 1) >= 1:
            raise InputError(
                "Gibbs needs a warm-up of 0 or more, and draws, thin, heat and threads of 1 or more."
            )

    @property
    def sweeps(self) -> int:
        return self.warmup + self.draws * self.thin

    @classmethod
    def lasting(cls, sweeps: int) -> "Gibbs":
        """About this many sweeps, of which the first 60% are warm-up."""
        draws = min(cls.draws, max(sweeps * 2 // 5, 1))
        thin = max(sweeps * 2 // 5 // draws, 1)
        return cls(sweeps - draws * thin, draws, thin)

    def on(self, device: str) -> None:
        return None

    def obstacle(self, wiring: Wiring) -> str | None:
        return next(iter(wiring.obstacles), None)

    @one_thread()
    def run(self, request: Request) -> list[Run]:
        seeds = request.seeds
        if request.scheduler:
            title = "Sampling" if request.progress else None
            return run_tasks(
                _run_remotely, seeds, (self, request), scheduler=request.scheduler, progress=title
            )
        job, stopped = _Job(self, request), threading.Event()
        with (
            progress_bar(request.progress, "Sampling", len(seeds) * self.sweeps, "sweep") as bar,
            ThreadPoolExecutor(self.threads or cores()) as pool,
        ):

            def advance(sweeps: int) -> None:
                if stopped.is_set():
                    raise InterruptedError
                bar.update(sweeps)

            try:
                if len(job.layout.shards) > 1:
                    runs = [job.run(seed, advance, pool.map) for seed in seeds]
                else:
                    runs = list(pool.map(lambda seed: job.run(seed, advance), seeds))
            finally:
                stopped.set()
        for seed in seeds:
            job.checkpoint(seed).discard()
        return runs


def shard_count(units: int) -> int:
    """How many shards a lone chain is split into. It follows the corpus, so that threads change no result."""
    return min(1 << (max(units // UNITS_A_SHARD, 1).bit_length() - 1), _MOST_SHARDS)


def _run_remotely(shared: tuple[Gibbs, Request], seed: int) -> Run:
    settings, request = shared
    return _Job(settings, replace(request, checkpoints=None)).run(seed, lambda _: None)


class _Job:
    """What the chains of one fit have in common."""

    def __init__(self, settings: Gibbs, request: Request) -> None:
        self.settings, self.request, self.wiring = settings, request, request.wiring
        corpus = request.corpus
        self.layout = lay_out(self.wiring, corpus, shard_count(len(corpus)) if request.chains == 1 else 1)
        self.recorder = Recorder(self.layout, corpus, settings.draws)
        bags = [corpus.bags[name] for name in self.wiring.observed if name in corpus.bags]
        self.heat = settings.heat or max(1.0, sum(len(bag.symbols) for bag in bags) / len(corpus)) ** 0.5

    def checkpoint(self, seed: int) -> Checkpoint:
        schedule = replace(self.settings, heat=self.heat, threads=None)
        return Checkpoint(
            self.request.checkpoints, seed, (self.request.identity, len(self.layout.shards), schedule)
        )

    def run(self, seed: int, advance: Callable[[int], None], each: Callable[..., Iterable] = map) -> Run:
        checkpoint, sweeps = self.checkpoint(seed), self.settings.sweeps
        if saved := checkpoint.load():
            record = Record.of(saved)
        else:
            cells = starting_cells(self.wiring, self.request.corpus, np.random.default_rng(seed))
            record = self.recorder.start(cells[self.layout.order], sweeps)
        walk = _Walk(self, record, Chain(self.layout, record.cells, seed, each))
        advance(int(record.done))
        while record.done < sweeps:
            walk.step(int(record.done) + 1)
            record.done += 1
            checkpoint.offer(record.plain, final=record.done == sweeps)
            advance(1)
        return self.recorder.finish(record, walk.chain)


class _Walk:
    """One chain on its way: sweeps, in turn with the priors and sites that a sweep takes as given."""

    def __init__(self, job: _Job, record: Record, chain: Chain) -> None:
        self.job, self.settings, self.wiring = job, job.settings, job.wiring
        self.record, self.chain = record, chain
        self.continuous = None
        self.site_values: dict[str, np.ndarray] = {}
        for name, prior in record.refitted.items():
            chain.set_prior(self.wiring.factor(name), prior)
        if not self.wiring.is_whole or self.wiring.derived:
            self.continuous = Continuous(job.request.program, chain.seed, record.continuous)
            self.site_values = chain.follow(job.request.program, self.continuous.values)

    def step(self, number: int) -> None:
        settings, chain, cooled = self.settings, self.chain, self.settings.warmup * 2 // 3
        chain.sweep(number, self.job.heat ** (1 - number / cooled) if number < cooled else 1.0)
        warming = number <= settings.warmup
        draw, past = divmod(number - settings.warmup, settings.thin)
        keeps = not (warming or past)
        if self.continuous and self.wiring.continuous:
            by_nuts = keeps or (warming and number % _WARMUP_SWEEPS_A_NUTS_STEP == 0)
            self._draw_sites(self.continuous, number, by_nuts=by_nuts, exactly=number >= cooled)
        if warming:
            self._refit(number)
        if keeps or (warming and number % max(1, settings.warmup // _WARMUP_TRACE_POINTS) == 0):
            self.record.trace[number] = self._log_joint()
        if keeps:
            self.job.recorder.keep(self.record, chain, self.site_values, draw - 1)

    def _refit(self, number: int) -> None:
        for factor in self.wiring.factors:
            if factor.prior is not None and factor.refit_every and number % factor.refit_every == 0:
                prior = self.chain.refitted(factor, self.record.refitted.get(factor.table, factor.prior))
                self.record.refitted[factor.table] = prior
                self.chain.set_prior(factor, prior)

    def _draw_sites(self, continuous: Continuous, number: int, *, by_nuts: bool, exactly: bool) -> None:
        by_nuts = by_nuts and bool(continuous.sampled)
        if not (by_nuts or continuous.conjugate):
            return
        counts = self._counts()
        continuous.draw_tables(counts, number, exactly=exactly)
        if by_nuts:
            continuous.draw_others(
                counts, self.chain.cells_by_unit, number, tuning=number <= self.settings.warmup
            )
        self.site_values = self.chain.follow(continuous.program, continuous.values, emissions=by_nuts)

    def _counts(self) -> dict[str, np.ndarray]:
        return {
            each.table: self.chain.table_counts(each) for each in self.wiring.factors if each.from_program
        }

    def _log_joint(self) -> float:
        rest = self.continuous.log_density(self._counts(), self.chain.cells_by_unit) if self.continuous else 0
        return self.chain.log_joint() + rest
