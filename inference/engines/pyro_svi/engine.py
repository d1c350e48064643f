"""Fitting by Pyro's own SVI, which also takes programs whose tables are not Dirichlet draws."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pyro
import torch
from pyro.infer import TraceEnum_ELBO, config_enumerate
from pyro.optim import ClippedAdam
from torch import Tensor

from topicmood.inference.engines.devices import run_on
from topicmood.inference.engines.draws import SiteDraws
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.pyro_svi.guide import Guide
from topicmood.inference.engines.pyro_svi.start import starting_values
from topicmood.inference.engines.svi.alternating import hand_over
from topicmood.inference.engines.svi.drawing import draw_runs
from topicmood.inference.engines.svi.engine import SVI
from topicmood.inference.engines.svi.minibatches import cut_up
from topicmood.inference.engines.svi.step import Tables
from topicmood.inference.structure.batches import SETTLED, Batches, as_lines
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.simulation import isolated
from topicmood.models.views import View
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
        guide: Your own, called as `guide(corpus, topics)`. The sites that it leaves out get the automatic
            one. A program may also carry its own, as its attribute `guide`.
    """

    name: ClassVar[str] = "svi"
    objective: ClassVar[str] = "ELBO"
    is_markov: ClassVar[bool] = False

    steps: int = 300
    batch: int = 4_000
    learning_rate: float = 0.05
    start_passes: int = 100
    draws: int = 40
    device: str = "cpu"
    guide: Callable[[View, int], object] | None = None

    def __post_init__(self) -> None:
        if min(self.steps, self.batch, self.start_passes, self.draws) < 1 or not self.learning_rate > 0:
            raise InputError(
                "PyroSVI needs steps, batch, start_passes and draws of 1 or more, and a learning_rate over 0."
            )

    def on(self, device: str) -> "PyroSVI":
        return replace(self, device=device)

    def obstacle(self, wiring: Wiring) -> None:
        return None

    def run(self, request: Request) -> list[Run]:
        return run_on(self.device, _run, self, request)


class _Trained(NamedTuple):
    """One restart: the mean of each table that could be summed out, the other sites, and the ELBO by step."""

    tables: dict[str, np.ndarray]
    sites: SiteDraws
    trace: pd.Series


def _run(request: Request, settings: PyroSVI) -> list[Run]:
    starts = starting_values(request, SVI(settings.start_passes, draws=1, device=settings.device, sweeps=0))
    with progress_bar(
        request.progress, "Fitting by gradients", request.chains * settings.steps, "step"
    ) as bar:
        trained = [
            _train(request, settings, start, seed, bar.update)
            for start, seed in zip(starts, request.seeds, strict=True)
        ]
    runs = _counted(request, settings, trained)
    return [replace(run, refitted={}, sites=each.sites) for run, each in zip(runs, trained, strict=True)]


def _counted(request: Request, settings: PyroSVI, trained: list[_Trained]) -> list[Run]:
    """From here on it is as with closed forms: the units are counted under all that was found."""
    wiring, corpus, device = request.wiring.largest_last(), request.corpus, settings.device
    tables, random = Tables(wiring, 0, request.chains, device), np.random.default_rng(request.seed)
    minibatches = cut_up(Batches(wiring, corpus), corpus, None, request.chains, random, device)
    hand_over(request.program, [each.sites.means for each in trained], tables, minibatches)

    masses = {}
    for factor in wiring.shared:
        found = [
            (each.sites.means if factor.prior is None else each.tables)[factor.table] for each in trained
        ]
        masses[factor.table] = torch.cat([as_lines(factor, each) for each in found], len(factor.line_shape))
    log_lines = tables.log_lines({name: mass.to(device) for name, mass in masses.items()})
    for vector in wiring.vectors:
        slopes = [vector.slopes(each.tables.get(vector.table, vector.mean)) for each in trained]
        log_lines[vector.table] = torch.cat([as_lines(vector, each) for each in slopes], 1).to(device)
    trace = pd.concat([each.trace for each in trained], axis=1, ignore_index=True)
    return draw_runs(request, tables, minibatches, lambda _: log_lines, trace, SETTLED, settings.draws)


def _train(
    request: Request, settings: PyroSVI, start: dict[str, Tensor], seed: int, advance: Callable
) -> _Trained:
    program, random = request.program, np.random.default_rng(seed)
    size = _batch_size(request, settings.batch)

    def some_units() -> View:
        return program.view.of(random.choice(len(request.corpus), size, replace=False))

    # What a program makes with torch.zeros and the like then lands on the device.
    with isolated(seed), nullcontext() if settings.device == "cpu" else torch.device(settings.device):
        own = settings.guide or getattr(program.model.program, "guide", None)
        guide = Guide(program, {name: value.to(settings.device) for name, value in start.items()}, own)
        # The clip is off: gradients grow with the corpus, and Adam does not mind their scale.
        rates = {
            "lr": settings.learning_rate,
            "lrd": _FINAL_RATE ** (1 / settings.steps),
            "clip_norm": np.inf,
        }
        loss = TraceEnum_ELBO(max_plate_nesting=guide.plate_nesting)
        svi = pyro.infer.SVI(config_enumerate(program.model), guide, ClippedAdam(rates), loss)
        elbo = np.empty(settings.steps)
        for step in range(settings.steps):
            elbo[step] = -svi.step(some_units(), program.topics)
            if not np.isfinite(elbo[step]):
                raise InputError(
                    f"The ELBO of {program.model.name} became {elbo[step]} at step {step + 1}; "
                    "check that its tables hold probabilities, or lower PyroSVI's learning_rate."
                )
            advance()

        shared = [each.table for each in (*request.wiring.shared, *request.wiring.vectors)]
        tables: dict[str, np.ndarray] = {}
        sites = SiteDraws()
        for draw in range(settings.draws):
            values = guide.draw()
            sites.keep(request.kept, program.site_values(values), draw, settings.draws)
            for name in values.keys() & shared:
                tables[name] = tables.get(name, 0) + values[name].cpu().numpy() / settings.draws
    # One subsample's ELBO is too noisy to rank restarts by.
    stretches = np.array_split(np.arange(settings.steps), min(_TRACE_POINTS, settings.steps))
    return _Trained(tables, sites, pd.Series({steps[-1] + 1: elbo[steps].mean() for steps in stretches}))


def _batch_size(request: Request, most: int) -> int:
    corpus, wiring = request.corpus, request.wiring
    lengths = [corpus.bags[name].lengths for name in wiring.columns if name in corpus.bags]
    widths = [corpus.vectors[name].shape[1] for name in wiring.columns if name in corpus.vectors]
    symbols = max([1, *widths, *(each.mean() for each in lengths)])
    entries = max([symbols * wiring.cells, *(each.max() for each in lengths)])
    return min(most, len(corpus), int(_MOST_ENTRIES / entries) + 1)
