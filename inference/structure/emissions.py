"""What only the program can compute: emissions, tables and priors, given its continuous sites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.structure.sites import by_cell, enumerated, in_plate, is_deterministic, refuse
from topicmood.inference.structure.tracing import Tracer
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Bag, Model, Row
from topicmood.models.roles import TOPIC
from topicmood.models.views import View

COMES_AND_GOES = "is there for some units and not for others; put the condition into its value"
# The most numbers in one tensor of a run on a piece of the corpus.
_ENTRIES_A_PIECE = 2_000_000
#: The log likelihood that stands for an impossible cell.
NEVER = -1e30

Values = Mapping[str, Tensor]


@dataclass(frozen=True)
class BoundProgram:
    """A program on one corpus, with what is known of its structure."""

    model: Model
    view: View
    wiring: Wiring

    @property
    def topics(self) -> int:
        return self.wiring.latents[TOPIC]

    def run(self, values: Values, view: View | None = None, cells: np.ndarray | None = None) -> Tracer:
        """Run on the units of a view, by default the first, each in its cell or else in all at once."""
        run = _Fixing(self._first_unit if view is None else view, self.wiring, values, cells)
        with run.running():
            self.model(run.view, self.topics)
        lookups = {each.site for each in (*self.wiring.factors, *self.wiring.vectors)}
        others = {name for name, site in run.inner.items() if type(site["fn"]) not in (Row, Bag)} - lookups
        for name in sorted(others ^ set(self.wiring.emissions)):
            refuse(name, COMES_AND_GOES)
        return run

    def site_values(self, values: Values) -> dict[str, np.ndarray]:
        """Of all the wiring's sites, given the continuous ones and the parameters."""
        with torch.no_grad():
            run = self.run(values)
        factors = [factor for factor in self.wiring.factors if factor.from_program]
        tensors = run.values | {factor.source: run.table(factor) for factor in factors}
        found = {site.name: tensors[site.name].detach().cpu().numpy() for site in self.wiring.sites}
        for factor in factors:
            totals = found[factor.source].sum(-1)
            if not (np.isfinite(totals).all() and totals.all() and found[factor.source].min() >= 0):
                refuse(factor.site, "reads a table or a prior that is negative, infinite or NaN")
            if factor.prior is None and not np.allclose(totals, 1, atol=1e-3):
                refuse(factor.site, "reads a table whose rows do not sum to 1")
        return found

    def evidence(self, values: Values, sites: Sequence[str] = ()) -> np.ndarray:
        """unit × cell, the log likelihood of some emissions, by default all."""
        evidence = torch.zeros(len(self.view), self.wiring.cells)
        for units, view in self._pieces_for_all_cells:
            with torch.no_grad():
                run = self.run(values, view)
            for site in sites or self.wiring.emissions:
                logs = run.log_densities[site]
                if not (logs < torch.inf).all():
                    refuse(site, "gives a log probability that is NaN or infinitely large")
                evidence[units] += by_cell(
                    site, logs.clamp(min=NEVER), self.wiring.latents, len(evidence[units])
                )
        if (impossible := (evidence.amax(1) <= NEVER).nonzero()).numel():
            row = self.view.corpus.passages["row"].iloc[
                self.view.corpus.units["passage"].iloc[int(impossible[0])]
            ]
            refuse(self.wiring.emissions[0], f"leaves no value of the latents possible for row {row}")
        return evidence.numpy()

    def emitted(self, values: Values, cells: np.ndarray) -> Tensor:
        """The log likelihood of all emissions, with each unit in its cell."""
        runs = (self.run(values, view, cells[units]) for units, view in self._pieces_for_one_cell)
        sums = [run.log_densities[site].double().sum() for run in runs for site in self.wiring.emissions]
        return torch.stack(sums).sum()

    @cached_property
    def _pieces_for_all_cells(self) -> list[tuple[slice, View]]:
        return self._pieces(self.wiring.cells)

    @cached_property
    def _pieces_for_one_cell(self) -> list[tuple[slice, View]]:
        return self._pieces(1)

    def _pieces(self, cells: int) -> list[tuple[slice, View]]:
        corpus, columns = self.view.corpus, self.wiring.columns
        widths = [cells * vectors.shape[1] for name, vectors in corpus.vectors.items() if name in columns]
        widths += [bag.lengths.max() for name, bag in corpus.bags.items() if name in columns]
        size, units = max(_ENTRIES_A_PIECE // max([cells, *widths]), 1), np.arange(len(corpus))
        return [
            (at, self.view.of(units[at])) for at in (slice(first, first + size) for first in units[::size])
        ]

    @cached_property
    def _first_unit(self) -> View:
        return self.view.of(np.zeros(1, np.int64))


class _Fixing(Tracer):
    def __init__(self, view: View, wiring: Wiring, values: Values, cells: np.ndarray | None) -> None:
        super().__init__(view)
        self.wiring, self.fixed, self.cells = wiring, values, cells

    def scores(self, site: Any) -> bool:
        if in_plate(site):
            return site["name"] in self.wiring.emissions
        sampled = (each.name for each in self.wiring.continuous if not each.conjugate)
        return site["is_observed"] or site["name"] in sampled

    def value_for(self, site: Any) -> Tensor:
        name, latents, shape = site["name"], self.wiring.latents, site["fn"].shape()
        if name in latents and self.cells is None:
            return enumerated(list(latents).index(name), latents[name])
        if name in latents:
            return torch.from_numpy(self.wiring.values(name)[self.cells])
        if name not in self.fixed:
            # It is summed out, and nothing that is asked of this run depends on it.
            return torch.tensor(1 / max([1, *shape[-1:]])).expand(shape)
        if self.fixed[name].shape != shape:
            refuse(name, "has another shape for these reviews than for those that were fitted")
        return self.fixed[name]

    def _pyro_sample(self, site: Any) -> None:
        super()._pyro_sample(site)
        # So a statistic of the fitted corpus, such as a column's mean, also serves new reviews.
        kept = self.fixed.get(site["name"]) if is_deterministic(site) else None
        if kept is not None and kept.shape == site["value"].shape:
            site["value"] = kept

    def _pyro_param(self, site: Any) -> None:
        if site["name"] in self.fixed:
            site["value"], site["done"] = self.fixed[site["name"]], True
