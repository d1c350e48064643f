"""Running chains: warm-up, draws, threads and checkpoints."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.checkpoints import Checkpoint
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.start import starting_cells
from topicmood.inference.results.alignment import Symmetry
from topicmood.inference.results.assembling import Request, Run, drawn_counts, drawn_factors
from topicmood.inference.structure.probing import FamilyError
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar
from topicmood.support.tasks import cores, run_tasks

UNITS_A_SHARD = 2_000_000
_MOST_SHARDS = 16
_WARMUP_TRACE_POINTS = 15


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

    def run(self, request: Request) -> list[Run]:
        if request.wiring.obstacles:
            raise FamilyError(f"Gibbs cannot fit this model. {request.wiring.obstacles[0]} Use --engine svi.")
        seeds = np.random.SeedSequence(request.seed).generate_state(request.chains).tolist()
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
        self.settings, self.folder, self.wiring = settings, request.checkpoints, request.wiring
        self.corpus = corpus = request.corpus
        self.layout = lay_out(self.wiring, corpus, shard_count(len(corpus)) if request.chains == 1 else 1)
        self.symmetry = Symmetry(self.wiring)
        period, labels = corpus.covariate("period")
        self.period_offsets, self.periods = period[self.layout.order] * self.wiring.cells, len(labels)
        bags = [corpus.bags[f.outcome] for f in self.wiring.factors if f.outcome in corpus.bags]
        self.heat = settings.heat or max(1.0, sum(len(bag.symbols) for bag in bags) / len(corpus)) ** 0.5

    def checkpoint(self, seed: int) -> Checkpoint:
        settings = self.settings
        schedule = (settings.warmup, settings.draws, settings.thin, self.heat)
        return Checkpoint(self.folder, seed, (self.layout, self.period_offsets, schedule))

    def run(self, seed: int, advance: Callable[[int], None], each: Callable[..., Iterable] = map) -> Run:
        settings, checkpoint = self.settings, self.checkpoint(seed)
        state = checkpoint.load() or self._start(seed)
        chain = Chain(self.layout, state["cells"], seed, each)
        refittable = [factor for factor in self.wiring.factors if factor.refit_every]
        for factor in refittable:
            if (prior := state.get(f"refitted/{factor.table}")) is not None:
                chain.set_prior(factor, prior)
        advance(int(state["done"]))

        cooled = settings.warmup * 2 // 3
        for number in range(int(state["done"]) + 1, settings.sweeps + 1):
            chain.sweep(number, self.heat ** (1 - number / cooled) if number < cooled else 1.0)
            draw, past = divmod(number - settings.warmup, settings.thin)
            if number <= settings.warmup:
                for factor in refittable:
                    if number % factor.refit_every == 0:
                        chain.refit(factor)
                        state[f"refitted/{factor.table}"] = chain.refitted[factor.table]
                if number % max(1, settings.warmup // _WARMUP_TRACE_POINTS) == 0:
                    state["trace"][number] = chain.log_joint()
            elif not past:
                state["trace"][number] = chain.log_joint()
                self._keep(chain, draw - 1, state)
            state["done"][...] = number
            checkpoint.offer(state, final=number == settings.sweeps)
            advance(1)
        return self._finish(chain, state)

    def _start(self, seed: int) -> dict[str, np.ndarray]:
        """All that a chain must remember, as arrays by name, which is also the form of a checkpoint."""
        draws, cells = self.settings.draws, self.wiring.cells
        state = {
            "done": np.zeros((), np.int64),
            "cells": starting_cells(self.wiring, self.corpus, np.random.default_rng(seed))[self.layout.order],
            "reference": np.zeros(len(self.corpus), np.uint16),
            "order": np.arange(cells),
            "trace": np.full(self.settings.sweeps + 1, np.nan),
            "tally": np.zeros((draws, self.periods, cells), np.float32),
            "sums": np.zeros((self.layout.shared_lines, cells), np.int64),
        }
        for factor in drawn_factors(self.wiring):
            shape = drawn_counts(np.broadcast_to(np.float32(0), (*factor.line_shape, cells))).shape
            state[f"drawn/{factor.table}"] = np.zeros((draws, *shape), np.float32)
        return state

    def _keep(self, chain: Chain, draw: int, state: dict[str, np.ndarray]) -> None:
        """Record a draw, relabelled to match the chain's first."""
        if draw == 0:
            state["reference"][:] = chain.cells
        order = state["order"] = self.symmetry.towards(state["reference"], chain.cells)
        columns = slice(len(order)) if (np.diff(order) == 1).all() else order
        state["sums"] += chain.counts[: self.layout.shared_lines, columns]
        tally = np.bincount(self.period_offsets + chain.cells, minlength=self.periods * len(order))
        state["tally"][draw] = tally.reshape(self.periods, -1)[:, order]
        for factor in drawn_factors(self.wiring):
            counts = drawn_counts(self.layout.entries(factor, chain.counts))
            state[f"drawn/{factor.table}"][draw] = counts[..., order] / self.layout.scale

    def _finish(self, chain: Chain, state: dict[str, np.ndarray]) -> Run:
        wiring, order = self.wiring, state["order"]
        means = (state["sums"] / (self.settings.draws * self.layout.scale)).astype(np.float32)
        trace = pd.Series(state["trace"]).dropna()
        cells = np.empty_like(chain.cells)
        cells[self.layout.order] = np.argsort(order).astype(cells.dtype)[chain.cells]
        return Run(
            counts={factor.table: self.layout.entries(factor, means) for factor in wiring.shared},
            refitted={
                name: wiring.factor(name).to_lines(prior)[..., order]
                for name, prior in chain.refitted.items()
            },
            drawn={factor.table: state[f"drawn/{factor.table}"] for factor in drawn_factors(wiring)},
            tally=state["tally"],
            objective=trace.to_numpy()[-self.settings.draws :],
            trace=trace,
            cells=cells,
        )
