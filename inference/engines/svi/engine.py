"""Running restarts as one batch: the schedule, and when to stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch

from topicmood.inference.engines.checkpoints import Checkpoint, State
from topicmood.inference.engines.devices import run_on
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.svi.alternating import Alternation
from topicmood.inference.engines.svi.drawing import draw_runs
from topicmood.inference.engines.svi.minibatches import FOLDS, Minibatch, cut_up
from topicmood.inference.engines.svi.sampling import with_sampled_draws
from topicmood.inference.engines.svi.step import Tables, visit
from topicmood.inference.structure.batches import Batches
from topicmood.inference.structure.wiring import Wiring
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar

MOST_GIGABYTES = 16
# In steps. The score barely moves while topics are still alike, or while a prior is being refitted.
_FEWEST_STEPS, _WINDOW = 70 * FOLDS, 5 * FOLDS
_STEADY_STEPS = 10 * FOLDS
_REFIT_EVERY = 7
_SPARE_UNIFORMS = 100_000
# The mean weighs the nth pass by about n ** (_RECENCY - 1).
_RECENCY = 3


@dataclass(frozen=True)
class SVI:
    """Settings of stochastic variational inference with closed-form updates.

    Attributes:
        passes: The most passes over the corpus.
        tolerance: It stops once the score's change over the last 40 steps, or the last pass, is under this
            share of its change so far, in every restart.
        batch: The most units in a step; by default 32,000 on a CPU and a million on a GPU.
        rounds: How often the units of a review update each other in a step.
        draws: Draws kept from each restart.
        compile: Fuse a step with torch.compile, which takes up to a minute first.
        sweeps: Of the Gibbs chain that goes on from each restart, on the CPU, to give its draws. By default
            300, or fewer on a large corpus. With 0, the draws come from the beliefs, and are too narrow.
    """

    name: ClassVar[str] = "svi"
    objective: ClassVar[str] = "score"
    is_markov: ClassVar[bool] = False

    passes: int = 200
    tolerance: float = 0.01
    batch: int | None = None
    rounds: int = 4
    draws: int = 40
    compile: bool = False
    device: str = "cpu"
    sweeps: int | None = None

    def __post_init__(self) -> None:
        least = min(self.passes, self.rounds, self.draws, 1 if self.batch is None else self.batch)
        if least < 1 or not self.tolerance >= 0 or (self.sweeps or 0) < 0:
            raise InputError(
                "SVI needs passes, batch, rounds and draws from 1 up, and a tolerance and sweeps from 0 up."
            )

    def on(self, device: str) -> "SVI":
        return replace(self, device=device)

    def obstacle(self, wiring: Wiring) -> str | None:
        weighted = any(factor.weights is not None for factor in wiring.factors)
        for factor in wiring.factors:
            # Cells that are drawn one by one from beliefs do not show how much reviews differ.
            if factor.prior_moves:
                return f"Site {factor.table!r} has a prior that depends on another site."
            if factor.prior is None and (factor.local or weighted):
                return f"Site {factor.site!r} reads a table that is computed for each review, or is weighted."
        return next(iter(wiring.obstacles), None)

    def run(self, request: Request) -> list[Run]:
        runs = run_on(self.device, _run, self, request)
        return with_sampled_draws(runs, request, self.sweeps, self.draws)


class Fit:
    """The restarts of one fit, on their device."""

    def __init__(self, settings: SVI, request: Request) -> None:
        self.settings, corpus, wiring = settings, request.corpus, request.wiring.largest_last()
        entries = sum(prod(factor.line_shape) for factor in wiring.shared) * wiring.cells * request.chains
        if (gigabytes := entries * 4 * (2 * FOLDS) / 2**30) > MOST_GIGABYTES:
            raise InputError(
                f"SVI's tables would take {gigabytes:.0f} GB; the limit is {MOST_GIGABYTES}. "
                "Choose fewer `chains` or `topics`, or a higher `min_count`."
            )
        random, source = np.random.default_rng(request.seed), Batches(wiring, corpus)
        self.minibatches = cut_up(source, corpus, settings.batch, request.chains, random, settings.device)
        self.tables = Tables(wiring, min(FOLDS, len(self.minibatches)), request.chains, settings.device)
        cells = np.stack([request.starting_cells(chain, random) for chain in range(request.chains)], 1)
        cells = request.wiring.cells_in(wiring).astype(np.uint16)[cells]
        for minibatch in self.minibatches[:FOLDS]:
            self.tables.start(minibatch, cells)
        # With no table of a review's own, only chance parts the topics, and expected counts would fit it.
        # The counts are then drawn, and the result is their mean over the later passes.
        self.seed, self.means, self.uniforms = request.seed, self.tables.folds, None
        if not any(factor.local for factor in wiring.factors):
            longest = max(len(batch) for minibatch in self.minibatches for batch in minibatch.batches)
            uniforms = random.random((longest + _SPARE_UNIFORMS, request.chains, 1), np.float32)
            self.uniforms = torch.from_numpy(uniforms).to(settings.device)
            self.means = {name: counts.clone() for name, counts in self.tables.folds.items()}
        self.visit: Callable[..., Any] = torch.compile(visit) if settings.compile else visit
        identity = (settings, request.chains, request.identity)
        self.checkpoint = Checkpoint(request.checkpoints, request.seed, identity)
        saved = self.checkpoint.load()
        self.scores = list(saved.get("scores", ()))
        for kind, tensors in self.state().items() if saved else ():
            for name, tensor in tensors.items():
                tensor.copy_(torch.from_numpy(saved[kind][name]))
        self.alternation = None
        if not wiring.is_whole or wiring.derived:
            arguments = request, self.tables, self.minibatches, settings.rounds
            self.alternation = Alternation(*arguments, saved.get("continuous", {}))

    def go_through(self, done: int) -> torch.Tensor:
        """One more pass. Returns each restart's score, still on the device."""
        first = done * len(self.minibatches)
        scores = [self._step(each, number) for number, each in enumerate(self.minibatches, first)]
        if self.uniforms is not None:
            for name, counts in self.tables.folds.items():
                self.means[name].lerp_(counts, _RECENCY / (done + _RECENCY))
        return torch.stack(scores).double().sum(0)

    def _step(self, minibatch: Minibatch, number: int) -> torch.Tensor:
        # The rate never falls below the minibatch's share of its fold: a whole fold replaces its counts.
        rate = max((1 + number / _STEADY_STEPS) ** -0.7, 1 / minibatch.scale)
        random = np.random.default_rng([self.seed, number])

        def noise(units: int) -> torch.Tensor | None:
            """The same numbers on any device, and after a checkpoint."""
            return (
                None if self.uniforms is None else self.uniforms[random.integers(_SPARE_UNIFORMS) :][:units]
            )

        refit = number % _REFIT_EVERY == 0
        return self.tables.step(minibatch, rate, self.settings.rounds, refit, self.visit, noise)

    def converged(self) -> bool:
        scores, steps = self.scores, max(len(self.minibatches), FOLDS)
        window = -(-_WINDOW // steps)
        if len(scores) * steps < _FEWEST_STEPS or len(scores) <= window:
            return False
        lately, so_far = abs(scores[-1] - scores[-1 - window]), abs(scores[-1] - scores[0])
        return bool((lately < self.settings.tolerance * np.maximum(so_far, 1)).all())

    def state(self) -> dict[str, dict[str, torch.Tensor]]:
        """The tensors that change."""
        refitted = [factor.table for factor in self.tables.wiring.factors if factor.refit_every]
        return {
            "folds": self.tables.folds,
            "means": {} if self.uniforms is None else self.means,
            "priors": {name: self.tables.priors[name] for name in refitted},
        }

    def saved(self) -> State:
        tensors = {
            kind: {name: tensor.cpu().numpy() for name, tensor in each.items()}
            for kind, each in self.state().items()
        }
        continuous = self.alternation.state() if self.alternation else {}
        return {**tensors, "scores": np.array(self.scores), "continuous": continuous}


def _run(request: Request, settings: SVI) -> list[Run]:
    fit = Fit(settings, request)
    scores, tables = fit.scores, fit.tables
    with progress_bar(request.progress, "Fitting", settings.passes, "pass") as bar:
        bar.update(len(scores))
        while len(scores) < settings.passes and not fit.converged():
            scores.append(fit.go_through(len(scores)).cpu().numpy())
            if fit.alternation:
                fit.alternation.step(len(scores))
            fit.checkpoint.offer(fit.saved, final=False)
            bar.update()
    tables.folds = fit.means
    sites = fit.alternation.draws(len(scores) + 1, settings.draws) if fit.alternation else None
    runs = draw_runs(
        request,
        tables,
        fit.minibatches,
        lambda fold: tables.log_lines(tables.masses(fold)),
        pd.DataFrame(scores, range(1, len(scores) + 1)),
        settings.rounds,
        settings.draws,
    )
    fit.checkpoint.discard()
    return [replace(run, sites=each) for run, each in zip(runs, sites, strict=True)] if sites else runs
