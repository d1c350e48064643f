"""Fitting by Pyro's own SVI, which also takes programs whose tables are not Dirichlet draws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pyro
import torch
from pyro.infer import TraceEnum_ELBO, config_enumerate
from pyro.optim import ClippedAdam
from torch import Tensor

from topicmood.inference.engines.devices import programs_on, run_on
from topicmood.inference.engines.draws import SiteDraws
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.pyro_svi.guide import Guide
from topicmood.inference.engines.pyro_svi.start import starting_values
from topicmood.inference.engines.svi.alternating import hand_over
from topicmood.inference.engines.svi.drawing import Recorder
from topicmood.inference.engines.svi.engine import SVI
from topicmood.inference.engines.svi.restarts import Restarts
from topicmood.inference.engines.svi.schedule import spread
from topicmood.inference.structure.batches import SETTLED, as_lines
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.simulation import isolated
from topicmood.models.views import View
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar

_FINAL_RATE = 0.1
_TRACE_POINTS, _COUNTED_PASSES = 20, 40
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
    start_passes: int = 300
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
    starts = starting_values(request, SVI(settings.start_passes, draws=1, device=settings.device))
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
    """From here on it is as with closed forms: the units are drawn and counted under all that was found."""
    restarts = Restarts(request, settings.device, SVI.rounds)
    restarts.start()
    tables, wiring, device = restarts.tables, restarts.tables.wiring, settings.device
    hand_over(request.program, [each.sites.means for each in trained], restarts)

    masses = {}
    for factor in wiring.shared:
        found = [
            (each.sites.means if factor.prior is None else each.tables)[factor.table] for each in trained
        ]
        masses[factor.table] = torch.cat([as_lines(factor, each) for each in found], len(factor.line_shape))
    lines = tables.lines({name: mass.to(device) for name, mass in masses.items()})
    for vector in wiring.vectors:
        slopes = [vector.slopes(each.tables.get(vector.table, vector.mean)) for each in trained]
        lines[vector.table] = torch.cat([as_lines(vector, each) for each in slopes], 1).to(device)
    restarts.sampler.given = lines

    recorder = Recorder(request, tables, restarts.deal)
    for number, draws in enumerate(
        [0] * SETTLED + spread(settings.draws, max(settings.draws, _COUNTED_PASSES)), 1
    ):
        restarts.go_through(number)
        if number > SETTLED:
            recorder.keep(draws)
    trace = pd.concat([each.trace for each in trained], axis=1, ignore_index=True)
    return recorder.runs(trace, np.tile(trace.iloc[-1], (settings.draws, 1)))


def _train(
    request: Request, settings: PyroSVI, start: dict[str, Tensor], seed: int, advance: Callable
) -> _Trained:
    program, random = request.program, np.random.default_rng(seed)
    size = _batch_size(request, settings.batch)

    def some_units() -> View:
        return program.view.of(random.choice(len(request.corpus), size, replace=False))

    with isolated(seed), programs_on(settings.device):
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
