"""The restarts of one fit, side by side on their device: where they start, and a pass."""

from itertools import cycle, islice
from math import prod

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.engines.devices import check_room
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi.first_cells import FirstCells
from topicmood.inference.engines.svi.minibatches import Part, deal
from topicmood.inference.engines.svi.step import Sampler, shared_out
from topicmood.inference.engines.svi.tables import Tables
from topicmood.inference.structure.batches import latent_shape
from topicmood.inference.structure.wiring import Wiring
from topicmood.preprocessing.corpus import Corpus

_SPARE_UNIFORMS = 100_000
_REFIT_EVERY = 15
_BYTES_AN_ENTRY, _BYTES_A_SYMBOL = 40, 10


def bytes_needed(wiring: Wiring, corpus: Corpus, restarts: int) -> int:
    """About what a fit keeps on its device: copies of the shared tables, the corpus, and the units' cells."""
    entries = sum(prod(factor.line_shape) * prod(latent_shape(factor)) for factor in wiring.shared)
    symbols = len(corpus) + sum(
        len(corpus.bags[name].symbols) for name in wiring.observed if name in corpus.bags
    )
    features = len(corpus) * sum(vector.shape[-1] + 2 for vector in wiring.vectors)
    for_each_unit = len(corpus) * (2 + wiring.cells * bool(wiring.emissions))
    return (
        (entries * _BYTES_AN_ENTRY + for_each_unit * 4) * restarts + symbols * _BYTES_A_SYMBOL + features * 4
    )


class Restarts:
    def __init__(
        self, request: Request, device: str, rounds: int, batch: int | None = None, *, fused: bool = False
    ) -> None:
        self.request, wiring, restarts = request, request.wiring.largest_last(), request.chains
        check_room(device, bytes_needed(wiring, request.corpus, restarts))
        random = np.random.default_rng(request.seed)
        # In a single round, no unit would hear the rest of its review.
        self.deal = deal(
            wiring,
            request.corpus,
            size=batch,
            rounds=max(rounds, 2),
            restarts=restarts,
            random=random,
            device=device,
        )
        in_logs = bool(wiring.vectors or wiring.emissions or self.deal.steps[0][0].batch.offsets)
        self.tables = Tables(wiring, restarts, device, in_logs=in_logs)
        longest = max(sum(len(part.batch) for part in parts) for parts in self.deal.steps)
        uniforms = 1 - random.random((longest + _SPARE_UNIFORMS, restarts, 1), np.float32)
        self.uniforms = torch.from_numpy(uniforms).to(device)
        self.sampler = Sampler(self.tables, fused=fused)

    def start(self, *, pilot: bool = False) -> None:
        """Give every unit its first cell, and count them all, or only the pilot's."""
        request, tables = self.request, self.tables
        if request.start is None:
            first_cells = FirstCells(request, tables)
            for step, parts in enumerate(self.deal.steps):
                for part, uniforms in shared_out(self._uniforms(step, starting=True), parts):
                    first_cells.draw(part, uniforms)
            first_cells.check()
        else:
            given = request.start[np.arange(request.chains) % len(request.start)].T
            self.deal.cells.copy_(
                self.deal.in_order(request.wiring.cells_in(tables.wiring).astype(np.int32)[given])
            )
        self._count(self.deal.steps[: self.deal.sample if pilot else None])

    def go_through(
        self, number: int, *, heat: float = 1.0, refits: bool = False, pilot: bool = False
    ) -> Tensor:
        """The pass of this number, from 1. Returns each restart's score, still on the device."""
        steps = self.deal.steps
        first = (number - 1) * len(steps)
        if pilot:
            skipped = first % self.deal.sample
            steps = list(islice(cycle(steps[: self.deal.sample]), skipped, skipped + len(steps)))
        scores = [
            self.sampler.step(parts, self._uniforms(step), heat, refits=refits and step % _REFIT_EVERY == 0)
            for step, parts in enumerate(steps, first + 1)
        ]
        return torch.stack(scores).sum(0, dtype=torch.float64)

    def join(self, number: int, *, first: bool, last: bool) -> Tensor:
        """A pass in which the units outside the pilot follow its tables. After the last, they are counted."""
        steps, sample, scores = self.deal.steps, self.deal.sample, []
        lines = self.tables.lines(self.tables.masses())
        for step, parts in enumerate(steps[sample:], (number - 1) * len(steps) + 1):
            # At first, the rest of a review would only mislead.
            visited = [part._replace(heard={}) for part in parts] if first and lines else parts
            scores.append(self.sampler.visit(visited, lines, self._uniforms(step)))
        if last:
            self._count(steps[sample:])
        return torch.stack(scores).sum(0, dtype=torch.float64) * (len(steps) / len(scores))

    def _count(self, steps: list[list[Part]]) -> None:
        for parts in steps:
            for part in parts:
                self.tables.add(part, 1)

    def _uniforms(self, step: int, *, starting: bool = False) -> Tensor:
        """The same numbers on any device, and after a checkpoint."""
        shift = np.random.SeedSequence([self.request.seed, step, starting]).generate_state(1)[0]
        return self.uniforms[shift % _SPARE_UNIFORMS :]
