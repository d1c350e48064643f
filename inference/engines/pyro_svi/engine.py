"""Fitting by Pyro's own SVI, which also takes programs whose tables are not Dirichlet draws."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyro
import torch
from pyro.infer import TraceEnum_ELBO, config_enumerate
from pyro.optim import ClippedAdam
from torch import Tensor

from topicmood.inference.engines.devices import run_on
from topicmood.inference.engines.pyro_svi.guide import Guide
from topicmood.inference.engines.svi.drawing import draw_runs
from topicmood.inference.engines.svi.engine import SVI
from topicmood.inference.engines.svi.minibatches import cut_up
from topicmood.inference.engines.svi.step import Tables
from topicmood.inference.results.assembling import Request, Run, drawn_counts
from topicmood.inference.structure.batches import IMPOSSIBLE, SETTLED, Batches, as_lines, largest_last
from topicmood.inference.structure.wiring import Factor, Wiring
from topicmood.models import Bag, Row
from topicmood.models.simulation import isolated
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar

_FINAL_RATE = 0.1
_TRACE_POINTS = 20
# Symbols × cells in a step, or symbols with their padding.
_MOST_ENTRIES = 20_000_000


@dataclass(frozen=True)
class PyroSVI:
    """Settings of `pyro.infer.SVI`, with the latents summed out, subsampled units and an automatic guide.

    Attributes:
        steps: Gradient steps for each restart.
        batch: The most units in a step.
        learning_rate: Adam's, at first; it falls to a tenth.
        start_passes: The Dirichlet tables start from at most this many passes of closed-form `SVI`, since
            gradients part topics slowly.
        draws: Draws kept from each restart.
    """

    steps: int = 300
    batch: int = 4_000
    learning_rate: float = 0.05
    start_passes: int = 100
    draws: int = 40
    device: str = "cpu"

    def __post_init__(self) -> None:
        if min(self.steps, self.batch, self.start_passes, self.draws) < 1 or not self.learning_rate > 0:
            raise InputError(
                "PyroSVI needs steps, batch, start_passes and draws of 1 or more, and a learning_rate over 0."
            )

    def run(self, request: Request) -> list[Run]:
        return run_on(self.device, _run, self, request)


class _Trained(NamedTuple):
    """One restart: each table's mean, draws of the computed ones as `Run.drawn`, and the ELBO by step."""

    means: dict[str, np.ndarray]
    drawn: dict[str, list[np.ndarray]]
    trace: pd.Series


def _run(request: Request, settings: PyroSVI) -> list[Run]:
    nearest = _nearest_in_family(request)
    starts = SVI(settings.start_passes, draws=1, device=settings.device).run(replace(request, wiring=nearest))
    seeds = np.random.SeedSequence(request.seed).generate_state(request.chains).tolist()
    with progress_bar(request.progress, "Fitting by gradients", len(seeds) * settings.steps, "step") as bar:
        trained = [
            _train(request, settings, start, seed, bar.update)
            for start, seed in zip(starts, seeds, strict=True)
        ]

    # From here on it is as with closed forms: the units are counted under the tables that were found.
    wiring, device = largest_last(nearest), settings.device
    tables = Tables(wiring, 0, request.chains, device)

    def stacked(factor: Factor, each: list[np.ndarray]) -> Tensor:
        return torch.cat([as_lines(factor, table) for table in each], len(factor.line_shape)).to(device)

    log_lines, matched = {}, {}
    for factor in wiring.factors:
        name, means = factor.table, [each.means[factor.table] for each in trained]
        if not factor.local:
            log_lines[name] = (
                stacked(factor, means).clamp(min=IMPOSSIBLE).log().flatten(0, len(factor.covariates))
            )
        elif request.wiring.factor(name).prior is None:
            matched[name] = [_matched_prior(factor, table) for table in means]
            tables.priors[name] = stacked(factor, matched[name])
    random = np.random.default_rng(request.seed)
    minibatches = cut_up(
        Batches(wiring, request.corpus), request.corpus, None, request.chains, random, device
    )
    trace = pd.concat([each.trace for each in trained], axis=1, ignore_index=True)
    runs = draw_runs(request, tables, minibatches, lambda _: log_lines, trace, SETTLED, settings.draws)

    for restart, (run, each) in enumerate(zip(runs, trained, strict=True)):
        for factor in request.wiring.factors:
            name = factor.table
            if name in matched:
                run.refitted[name] = factor.to_lines(matched[name][restart])
            elif factor.prior is None:
                run.counts[name] = factor.to_lines(each.means[name])
                if name in run.drawn:
                    run.drawn[name] = np.stack(each.drawn[name])
    return runs


def _nearest_in_family(request: Request) -> Wiring:
    """The wiring with a flat prior for each computed table, or a firm one where the table is a constant."""
    view = request.model.view(request.corpus, subsample=np.zeros(1, np.int64))
    program = partial(request.model, view, request.wiring.latents["topic"])
    with isolated(0):
        once, again = _tables(program), _tables(program)
    factors = []
    for factor, table, other in zip(request.wiring.factors, once, again, strict=True):
        constant = not table.requires_grad and table.equal(other)
        prior = table.double().numpy() * len(view) if constant else np.ones([1] * table.ndim)
        # The program's own priors hold: refitting is a matter of the closed forms.
        factors.append(replace(factor, prior=prior if factor.prior is None else factor.prior, refit_every=0))
    return replace(request.wiring, factors=tuple(factors), obstacles=())


def _tables(program: Callable[[], None]) -> list[Tensor]:
    """The table of each factor, in one run of a program."""
    used = [site.get("fn") for site in pyro.poutine.trace(program).get_trace().nodes.values()]
    return [each.table for each in used if isinstance(each, Row | Bag) and each.table.shape[-1]]


def _train(request: Request, settings: PyroSVI, start: Run, seed: int, advance: Callable) -> _Trained:
    corpus, wiring, random = request.corpus, request.wiring, np.random.default_rng(seed)
    lengths = [corpus.observed(factor.outcome).lengths for factor in wiring.factors if factor.observed]
    entries = max(1, *(max(each.mean() * wiring.cells, each.max()) for each in lengths))
    size = min(settings.batch, len(corpus), int(_MOST_ENTRIES / entries) + 1)
    view = request.model.view(corpus, subsample=np.arange(size))
    program = partial(request.model, view, wiring.latents["topic"])
    # What a program makes with torch.zeros and the like then lands on the device.
    with isolated(seed), nullcontext() if settings.device == "cpu" else torch.device(settings.device):
        guide = Guide(program, _starting_tables(request, start))
        # The clip is off: gradients grow with the corpus, and Adam does not mind their scale.
        rates = {
            "lr": settings.learning_rate,
            "lrd": _FINAL_RATE ** (1 / settings.steps),
            "clip_norm": np.inf,
        }
        loss = TraceEnum_ELBO(max_plate_nesting=guide.plate_nesting)
        svi = pyro.infer.SVI(config_enumerate(program), guide, ClippedAdam(rates), loss)
        elbo = np.empty(settings.steps)
        for step in range(settings.steps):
            view.subsample = random.choice(len(corpus), size, replace=False)
            elbo[step] = -svi.step()
            if not np.isfinite(elbo[step]):
                raise InputError(
                    f"The ELBO of {request.model.name} became {elbo[step]} at step {step + 1}; "
                    "check that its tables hold probabilities, or lower PyroSVI's learning_rate."
                )
            advance()

        view.subsample = np.zeros(1, np.int64)
        means = {factor.table: np.zeros(factor.shape, np.float32) for factor in wiring.factors}
        drawn: dict[str, list[np.ndarray]] = {each.table: [] for each in wiring.shared if each.prior is None}
        for _ in range(settings.draws):
            with torch.no_grad():
                tables = _tables(pyro.poutine.replay(program, pyro.poutine.trace(guide).get_trace()))
            for factor, table in zip(
                wiring.factors, (each.detach().cpu().numpy() for each in tables), strict=True
            ):
                means[factor.table] += table / settings.draws
                if factor.table in drawn:
                    drawn[factor.table].append(drawn_counts(factor.to_lines(table)))
    # One subsample's ELBO is too noisy to rank restarts by.
    stretches = np.array_split(np.arange(settings.steps), min(_TRACE_POINTS, settings.steps))
    return _Trained(means, drawn, pd.Series({steps[-1] + 1: elbo[steps].mean() for steps in stretches}))


def _starting_tables(request: Request, start: Run) -> dict[str, Tensor]:
    wiring, values = request.wiring, {}
    groups = Batches(wiring, request.corpus).groups
    for factor in wiring.factors:
        if factor.prior is None:
            continue
        if factor.local:
            classes = factor.classes()
            places = groups[factor.table] * wiring.cells + classes[start.cells]
            counts = np.bincount(places, minlength=prod(factor.line_shape) * wiring.cells)
            lines = counts.reshape(*factor.line_shape, -1)[..., classes]
        else:
            lines = start.counts[factor.table]
        mass = (factor.from_lines(lines) + factor.prior) * (factor.prior > 0)
        values[factor.table] = torch.tensor(
            mass / mass.sum(-1, keepdims=True), dtype=torch.get_default_dtype()
        )
    return values


def _matched_prior(factor: Factor, table: np.ndarray) -> np.ndarray:
    """The Dirichlet with the mean and spread of the reviews' rows, which new reviews are scored by."""
    axes = tuple(map(factor.axes.index, factor.covariates))
    mean = table.mean(axes, keepdims=True, dtype=float)
    spread = table.var(axes, keepdims=True, dtype=float).sum(-1, keepdims=True)
    return mean * np.clip((mean * (1 - mean)).sum(-1, keepdims=True) / (spread + 1e-9) - 1, 1e-2, 1e4)
