"""Draws for SVI. Those from its beliefs are too narrow, so a short Gibbs chain goes on from each restart."""

from dataclasses import replace

import numpy as np

from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.structure.symmetry import Symmetry

#: By default a chain takes this many sweeps, or as many as these updates of units allow.
USUAL_SWEEPS, USUAL_UPDATES = 300, 200_000_000


def with_sampled_draws(runs: list[Run], request: Request, sweeps: int | None, draws: int) -> list[Run]:
    """The estimates stay those of SVI. With fewer sweeps than draws, the draws do too."""
    if sweeps is None:
        sweeps = min(USUAL_SWEEPS, USUAL_UPDATES // len(request.corpus)) if request.wiring.is_whole else 0
    if not (thin := sweeps * 4 // 5 // draws):
        return runs
    request = replace(request, start=np.stack([run.cells for run in runs]), checkpoints=None)
    chains = Gibbs(sweeps - draws * thin, draws, thin).run(request)
    symmetry, sampled = Symmetry(request.wiring), []
    for run, chain in zip(runs, chains, strict=True):
        chain = chain.relabelled(symmetry.towards(run.cells, chain.cells), request.wiring)
        sites = replace(run.sites, draws=chain.sites.draws)
        sampled.append(replace(run, drawn=chain.drawn, tally=chain.tally, sites=sites, sampled=True))
    return sampled
