"""The settings of SVI, and a whole fit."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import torch

from topicmood.inference.engines.checkpoints import Checkpoint, State
from topicmood.inference.engines.devices import run_on
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.svi.alternating import Alternation
from topicmood.inference.engines.svi.drawing import Recorder
from topicmood.inference.engines.svi.restarts import Restarts
from topicmood.inference.engines.svi.schedule import Schedule
from topicmood.inference.structure.wiring import Wiring
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar


@dataclass(frozen=True)
class SVI:
    """Settings of stochastic variational inference, with each unit's latents drawn and not summed over.

    Attributes:
        passes: The most passes over the corpus, of which warm-up takes up to half.
        tolerance: Warm-up ends once the score's change from one quarter of its passes to the next is under
            this share of its change so far, in every restart.
        batch: The most units in a step; by default 32,000 on a CPU and a million on a GPU.
        rounds: A pass draws the units of a review in this many turns, and at least two.
        draws: Draws kept from each restart.
        compile: Fuse a step with torch.compile, which takes a minute or two first.
    """

    name: ClassVar[str] = "svi"
    objective: ClassVar[str] = "score"
    is_markov: ClassVar[bool] = False

    passes: int = 500
    tolerance: float = 0.01
    batch: int | None = None
    rounds: int = 4
    draws: int = 40
    compile: bool = False
    device: str = "cpu"

    def __post_init__(self) -> None:
        least = min(self.passes, self.rounds, self.draws, 1 if self.batch is None else self.batch)
        if least < 1 or not self.tolerance >= 0:
            raise InputError(
                "SVI needs passes, batch, rounds and draws from 1 up, and a tolerance from 0 up."
            )

    def on(self, device: str) -> "SVI":
        return replace(self, device=device)

    def obstacle(self, wiring: Wiring) -> str | None:
        weighted = any(factor.weights is not None for factor in wiring.factors)
        for factor in wiring.factors:
            # Units that are drawn side by side understate how much reviews differ.
            if factor.prior_moves:
                return f"Site {factor.table!r} has a prior that depends on another site."
            if factor.prior is None and (factor.local or weighted):
                return f"Site {factor.site!r} reads a table that is computed for each review, or is weighted."
        return next(iter(wiring.obstacles), None)

    def run(self, request: Request) -> list[Run]:
        return run_on(self.device, _run, self, request)


class Fit:
    """The restarts of one fit, on their way."""

    def __init__(self, settings: SVI, request: Request) -> None:
        self.request, wiring, fresh = request, request.wiring, request.start is None
        self.restarts = Restarts(
            request, settings.device, settings.rounds, settings.batch, fused=settings.compile
        )
        self.schedule = Schedule.of(
            settings.passes,
            settings.tolerance,
            settings.draws,
            len(self.restarts.deal.steps),
            refits=any(factor.refit_every for factor in wiring.factors),
            may_pilot=fresh and wiring.is_whole,
        )
        self.heat = request.usual_heat if fresh else 1.0
        self.checkpoint = Checkpoint(
            request.checkpoints, request.seed, (settings, request.chains, request.identity)
        )
        saved = self.checkpoint.load()
        self.scores = list(saved.get("scores", ()))
        if saved:
            for kind, tensors in self.state().items():
                for name, tensor in tensors.items():
                    tensor.copy_(torch.from_numpy(saved[kind][name]))
        else:
            self.restarts.start(pilot=bool(self.schedule.pilot))
        self.alternation = None
        if not wiring.is_whole or wiring.derived:
            self.alternation = Alternation(request, self.restarts, saved.get("continuous", {}))

    def go_through(self, number: int, *, warming: bool = True) -> torch.Tensor:
        """The pass of this number, from 1. Returns each restart's score, still on the device."""
        schedule = self.schedule
        if 0 < (joined := number - schedule.pilot) <= schedule.joining:
            return self.restarts.join(number, first=joined == 1, last=joined == schedule.joining)
        heat = self.heat ** schedule.warmth(number)
        return self.restarts.go_through(number, heat=heat, refits=warming, pilot=number <= schedule.pilot)

    def advance(self, *, warming: bool, draws: int = 0) -> None:
        """One more pass. The host waits for its score."""
        number = len(self.scores) + 1
        self.scores.append(self.go_through(number, warming=warming).cpu().numpy())
        if self.alternation:
            self.alternation.step(number, tuning=warming, drawing=bool(draws))

    def state(self) -> dict[str, dict[str, torch.Tensor]]:
        """The tensors that change."""
        tables = self.restarts.tables
        refitted = [factor.table for factor in tables.wiring.factors if factor.refit_every]
        return {
            "units": {"cells": self.restarts.deal.cells},
            "counts": tables.counts,
            "priors": {name: tables.priors[name] for name in refitted},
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
    scores, recorder = fit.scores, Recorder(request, fit.restarts.tables, fit.restarts.deal)
    with progress_bar(request.progress, "Fitting", settings.passes, "pass") as bar:
        bar.update(len(scores))
        while not fit.schedule.is_warm(scores):
            fit.advance(warming=True)
            fit.checkpoint.offer(fit.saved, final=False)
            bar.update()
        later = fit.schedule.draws_after(len(scores))
        bar.total = len(scores) + len(later)
        for draws in later:
            fit.advance(warming=False, draws=draws)
            recorder.keep(draws)
            if fit.alternation:
                fit.alternation.keep(draws, settings.draws)
            bar.update()
    objective = np.repeat(scores[-len(later) :], later, 0)
    runs = recorder.runs(pd.DataFrame(scores, range(1, len(scores) + 1)), objective)
    fit.checkpoint.discard()
    sites = fit.alternation.kept if fit.alternation else [run.sites for run in runs]
    return [replace(run, sites=each, sampled=True) for run, each in zip(runs, sites, strict=True)]
