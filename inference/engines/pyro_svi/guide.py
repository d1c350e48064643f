"""A guide for any program, so that its author writes none."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import pyro
import torch
from pyro.infer.autoguide import AutoDelta, AutoNormal, init_to_mean, init_to_value
from pyro.poutine.util import site_is_subsample
from torch import Tensor
from torch.distributions import constraints

from topicmood.inference.structure.probing import FamilyError
from topicmood.models import Row


class Guide:
    """A point estimate for each Dirichlet table, and a normal distribution for each other continuous site.

    The units' latents are left to `TraceEnum_ELBO`, which sums them out.

    Args:
        program: Runs the model.
        start: Starting values, by site.
    """

    def __init__(self, program: Callable[[], None], start: Mapping[str, Tensor]) -> None:
        tables: list[str] = []
        others: list[str] = []
        trace = pyro.poutine.trace(program).get_trace()
        frames = [frame for site in trace.nodes.values() for frame in site.get("cond_indep_stack", ())]
        self.plate_nesting = max(-(frame.dim or 0) for frame in frames)
        for name, site in trace.iter_stochastic_nodes():
            if site_is_subsample(site) or isinstance(site["fn"], Row):
                continue
            support = cast(Any, site["fn"]).support
            if support.is_discrete:
                raise FamilyError(f"Site {name!r} is discrete; only a unit's latents, drawn by Row, may be.")
            is_table = getattr(support, "base_constraint", support) is constraints.simplex
            (tables if is_table else others).append(name)
        starting = init_to_value(values=dict(start), fallback=init_to_mean)
        self.parts = [
            kind(pyro.poutine.block(program, expose=names), init_loc_fn=starting)
            for kind, names in ((AutoDelta, tables), (AutoNormal, others))
            if names
        ]

    def __call__(self) -> None:
        for part in self.parts:
            values = part()
            if isinstance(part, AutoDelta):
                # The mode among logits is counts + prior. On the simplex, a prior under 1 has no mode at all.
                jacobian = sum(table.where(table > 0, 1.0).log().sum() for table in values.values())
                pyro.factor("logit_basis", -torch.as_tensor(jacobian), has_rsample=True)
