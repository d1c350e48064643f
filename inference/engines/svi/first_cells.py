"""Where the units start: as `starting_cells` has it, but drawn on the device."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.starting import FORBIDDEN, preferences, starting_cells
from topicmood.inference.engines.svi.minibatches import Part
from topicmood.inference.engines.svi.step import pick
from topicmood.inference.engines.svi.tables import Tables
from topicmood.inference.structure.batches import shared_evidence

# Times this, the least preference of a prior decides a unit's cell.
_DECISIVE = 1e3


class FirstCells:
    def __init__(self, request: Request, tables: Tables) -> None:
        self.request, self.tables, wiring = request, tables, tables.wiring
        self.lifts, self.own, self.worst = {}, {}, torch.zeros((), device=tables.device)
        for factor, found in preferences(wiring):
            lines = torch.tensor(found * _DECISIVE, dtype=torch.float32, device=tables.device)
            lines = lines.expand(*factor.line_shape, -1)
            self.lifts[factor.table] = lines.reshape(-1, 1, *wiring.latents.values())
            if factor.local:
                self.own[factor.table] = tuple(factor.covariates)
        # Where one line decides and nothing is forbidden, as under a lexicon, its best cells can be listed.
        self.listed = None
        if len(self.lifts) == 1 and not (tables.in_logs or factor.forbids):
            lifts = self.lifts[factor.table].flatten(1)
            best = lifts == lifts.amax(1, keepdim=True)
            self.listed = (
                factor.table,
                best.sum(1, keepdim=True),
                best.argsort(dim=1, descending=True, stable=True),
            )

    def draw(self, part: Part, uniforms: Tensor) -> None:
        if not self.lifts:
            part.cells.copy_(_one_of(self.tables.wiring.cells, uniforms))
        elif self.listed:
            name, counts, cells = self.listed
            lines = part.batch.lines[name]
            places = _one_of(counts.index_select(0, lines), uniforms).add_(
                lines[:, None], alpha=cells.shape[1]
            )
            part.cells.copy_(cells.take(places))
        else:
            read = part.batch.lines | {name: part.own_lines(names) for name, names in self.own.items()}
            batch = replace(part.batch, lines=read, evidence=None)
            favoured, peak = shared_evidence(self.tables.wiring, batch, self.lifts, {})
            pick(self.tables, [favoured], uniforms, part.cells)
            self.worst = self.worst.minimum(peak.min())

    def check(self) -> None:
        """Where nothing is possible for some unit, `starting_cells` raises the error that names its row."""
        forbids = any(factor.forbids for factor in self.tables.wiring.factors)
        if forbids and self.worst.cpu() < FORBIDDEN * _DECISIVE / 2:
            starting_cells(self.request.wiring, self.request.corpus, np.random.default_rng(0))


def _one_of(count: Tensor | int, uniforms: Tensor) -> Tensor:
    return (uniforms[..., 0] * count).ceil_().sub_(1).long()
