"""A guide for any program, so that its author writes none, or only a part."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, cast

import numpy as np
import pyro
import torch
from pyro.infer.autoguide import AutoDelta, AutoNormal, init_to_mean, init_to_value
from pyro.poutine.util import site_is_subsample
from torch import Tensor
from torch.distributions import constraints

from topicmood.inference.structure.emissions import BoundProgram
from topicmood.inference.structure.sites import concentration, in_plate, refuse
from topicmood.models import Table
from topicmood.models.views import View


class Guide:
    """A point estimate for each Dirichlet table, and a normal distribution for each other continuous site.

    A table whose prior is learnt gets a Dirichlet instead, since a prior can shrink onto a point for ever.
    So do a review's own rows where another site reads them, since points would bend to fit that site.
    The units' latents are left to `TraceEnum_ELBO`, which sums them out.

    Args:
        start: Starting values, by site.
        own: The user's guide, for any of the sites.
    """

    def __init__(
        self, program: BoundProgram, start: Mapping[str, Tensor], own: Callable[[View, int], object] | None
    ) -> None:
        self.own, self.arguments = own, (program.view.of(np.zeros(1, np.int64)), program.topics)
        model = partial(program.model, *self.arguments)
        trace = pyro.poutine.trace(model).get_trace()
        frames = [frame for site in trace.nodes.values() for frame in site.get("cond_indep_stack", ())]
        self.plate_nesting = max(-(frame.dim or 0) for frame in frames)
        self.parameters = [name for name, site in trace.nodes.items() if site["type"] == "param"]

        sites = _drawn(trace)
        for name, site in (_drawn(pyro.poutine.trace(own).get_trace(*self.arguments)) if own else {}).items():
            if sites.pop(name, None) is None or in_plate(site):
                refuse(name, "is drawn by the guide, and is no continuous site of the model")
        sites = {name: site for name, site in sites.items() if not in_plate(site)}
        self.dirichlets = {
            each.table: _pseudo_counts(start[each.table], len(program.view))
            for each in program.wiring.factors
            if (each.prior_moves or (each.local and each.prior is None))
            and each.table in sites
            and concentration(sites[each.table]) is not None
            and not sites[each.table]["cond_indep_stack"]
        }
        rest = [name for name in sites if name not in self.dirichlets]
        tables = [name for name in rest if _is_simplex(sites[name])]
        starting = init_to_value(values=dict(start), fallback=init_to_mean)
        self.parts = [
            kind(pyro.poutine.block(model, expose=names), init_loc_fn=starting)
            for kind, names in (
                (AutoDelta, tables),
                (AutoNormal, [name for name in rest if name not in tables]),
            )
            if names
        ]

    def __call__(self, view: View, topics: int) -> None:
        if self.own:
            self.own(view, topics)
        for name, start in self.dirichlets.items():
            logs = pyro.param(f"{name}_log_counts", start.clamp(min=1e-6).log())
            pyro.sample(name, Table(logs.exp() * (start > 0), *start.shape))
        for part in self.parts:
            values = part()
            if isinstance(part, AutoDelta):
                # The mode among logits is counts + prior. On the simplex, a prior under 1 has no mode at all.
                jacobian = sum(table.where(table > 0, 1.0).log().sum() for table in values.values())
                pyro.factor("logit_basis", -torch.as_tensor(jacobian), has_rsample=True)

    @torch.no_grad()
    def draw(self) -> dict[str, Tensor]:
        """A value of every site, and the model's own parameters."""
        sites = _drawn(pyro.poutine.trace(self).get_trace(*self.arguments))
        values = {name: site["value"] for name, site in sites.items()}
        return {
            name: each.detach()
            for name, each in (values | {n: pyro.param(n) for n in self.parameters}).items()
        }


def _drawn(trace: Any) -> dict[str, Any]:
    return {name: site for name, site in trace.iter_stochastic_nodes() if not site_is_subsample(site)}


def _is_simplex(site: Any) -> bool:
    support = cast(Any, site["fn"]).support
    return getattr(support, "base_constraint", support) is constraints.simplex


def _pseudo_counts(table: Tensor, units: int) -> Tensor:
    return table * (table.shape[-1] + units * table.shape[-1] / table.numel())
