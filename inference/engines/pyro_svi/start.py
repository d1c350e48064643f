"""Where the gradients start: they part topics slowly, so closed forms go first."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.engines.svi.engine import SVI
from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.probing import Probe
from topicmood.inference.structure.wiring import Wiring


def starting_values(request: Request, engine: SVI) -> list[dict[str, Tensor]]:
    """For each restart, by site."""
    wiring = request.wiring if not engine.obstacle(request.wiring) else _nearest_whole(request)
    program = replace(request.program, wiring=wiring)
    runs = engine.run(replace(request, program=program, kept=Kept((), (), {}), checkpoints=None))
    return [_values(request, wiring, run) for run in runs]


def _nearest_whole(request: Request) -> Wiring:
    """With a flat prior for each computed table, or a firm one where it is a constant, and no emissions."""
    program = request.program
    probe = Probe(program.model, program.view.of(np.zeros(1, np.int64)), program.topics)

    def fixed(factor: Factor) -> Factor:
        prior, table = factor.prior, probe.table(factor)
        if prior is None:
            prior = np.ones([1] * table.ndim) if table.requires_grad else table.numpy() * len(request.corpus)
        # The program's own priors hold: refitting is a matter of the closed forms.
        return replace(factor, prior=prior, prior_moves=False, refit_every=0)

    wiring = request.wiring
    return Wiring(wiring.unit, wiring.latents, tuple(map(fixed, wiring.factors)), wiring.vectors)


def _values(request: Request, wiring: Wiring, run: Run) -> dict[str, Tensor]:
    values = dict(run.sites.means)
    for factor in wiring.factors:
        if factor.prior is not None:
            shared = not factor.local
            counts = (
                factor.from_lines(run.counts[factor.table])
                if shared
                else factor.count(request.corpus, run.cells)
            )
            mass = (counts + factor.prior) * (factor.prior > 0)
            values[factor.table] = mass / mass.sum(-1, keepdims=True)
    for vector in wiring.vectors:
        values[vector.table] = vector.centres(vector.from_lines(run.counts[vector.table]))[0]
    return {name: torch.tensor(value, dtype=torch.get_default_dtype()) for name, value in values.items()}
