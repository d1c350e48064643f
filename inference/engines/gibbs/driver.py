"""Running chains: warm-up, draws, threads and checkpoints."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from topicmood.inference.engines.checkpoints import Checkpoint
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.record import Record, Recorder
from topicmood.inference.engines.gibbs.walk import Walk
from topicmood.inference.engines.gibbs.warming import FEWEST_SWEEPS, Warmup
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.structure.batches import one_thread
from topicmood.inference.structure.wiring import Wiring
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar
from topicmood.support.tasks import cores, run_tasks

UNITS_A_SHARD = 2_000_000
_MOST_SHARDS = 16


@dataclass(frozen=True)
class Gibbs:
    """Settings of the collapsed Gibbs sampler.

    Attributes:
        warmup: Sweeps before the first draw. By default until the log joint is level, and at most 3,000.
        draws: Draws kept from each chain.
        thin: Sweeps from one draw to the next.
        heat: The first two thirds of warm-up cool from this temperature to 1. Units of many symbols freeze
            where they start without it, so the default is the square root of their mean number. Sharp
            priors start soft, too. With 1, neither happens.
        threads: All cores by default. The result does not depend on it.
        min_warmup: Where `warmup` is not given.
    """

    name: ClassVar[str] = "gibbs"
    objective: ClassVar[str] = "log joint"
    is_markov: ClassVar[bool] = True
    device: ClassVar[str] = "cpu"

    warmup: int | None = None
    draws: int = 100
    thin: int = 2
    heat: float | None = None
    threads: int | None = None
    min_warmup: int = FEWEST_SWEEPS

    def __post_init__(self) -> None:
        if (
            min(self.warmup or 0, self.min_warmup) < 0
            or min(self.draws, self.thin, self.threads or 1) < 1
            or not (self.heat or 1) >= 1
        ):
            raise InputError(
                "Gibbs needs a warm-up of 0 or more, and draws, thin, heat and threads of 1 or more."
            )

    @property
    def sweeps(self) -> int:
        """Of each chain; the fewest, where warm-up has no given length."""
        return (self.min_warmup if self.warmup is None else self.warmup) + self.draws * self.thin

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

            def advance(sweeps: int, unforeseen: int = 0) -> None:
                if stopped.is_set():
                    raise InterruptedError
                bar.total += unforeseen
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
    return _Job(settings, replace(request, checkpoints=None)).run(seed, lambda *_: None)


class _Job:
    """What the chains of one fit have in common."""

    def __init__(self, settings: Gibbs, request: Request) -> None:
        self.settings, self.request, wiring, corpus = settings, request, request.wiring, request.corpus
        self.layout = lay_out(wiring, corpus, shard_count(len(corpus)) if request.chains == 1 else 1)
        self.recorder = Recorder(self.layout, corpus, request.kept, settings.draws)
        anneals = settings.heat != 1 and (request.start is None or settings.heat is not None)
        heat = settings.heat or (request.usual_heat if anneals else 1.0)
        self.warmup = Warmup.of(settings.warmup, settings.min_warmup, len(corpus), heat, searches=anneals)

    def checkpoint(self, seed: int) -> Checkpoint:
        schedule = replace(self.settings, threads=None), self.warmup, len(self.layout.shards)
        return Checkpoint(self.request.checkpoints, seed, (self.request.identity, schedule))

    def run(self, seed: int, advance: Callable[..., None], each: Callable[..., Iterable] = map) -> Run:
        settings, request, checkpoint = self.settings, self.request, self.checkpoint(seed)
        drawing = settings.draws * settings.thin
        if saved := checkpoint.load():
            record = Record.of(saved)
        else:
            cells = request.starting_cells(request.seeds.index(seed), np.random.default_rng(seed))
            record = self.recorder.start(
                cells[self.layout.order], self.warmup.most, self.warmup.most + drawing
            )
        chain = Chain(self.layout, record.cells, seed, each)
        walk = Walk(request, self.warmup, settings.thin, self.recorder, record, chain)
        advance(int(record.done), int(max(min(record.done, record.warmup) - self.warmup.fewest, 0)))
        while record.done < record.warmup + drawing:
            walk.step(int(record.done) + 1)
            record.done += 1
            checkpoint.offer(record.plain, final=record.done == record.warmup + drawing)
            advance(1, int(self.warmup.fewest < record.done <= record.warmup))
        return self.recorder.finish(record, chain)
