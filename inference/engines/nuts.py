"""Pyro's NUTS, one step at a time, on a density that changes between the steps.

Pyro learns a mass matrix from hundreds of draws of one density. Here there are few, and they spread wider
than the density of the moment. So the space is whitened by that density's own curvature instead.
"""

from collections.abc import Callable

import numpy as np
import torch
from pyro.infer import NUTS
from torch import Tensor

Energy = Callable[[Tensor], Tensor]

_ACCEPTANCE = 0.8
_MOST_DOUBLINGS = 5
# The curvature is measured at these steps of the tuning, while the units settle.
_MEASURED_AT = (0, 4, 12, 28, 56, 112, 224, 448)
# In the flattest direction, a step is at most about this long.
_WIDEST = 10.0


class Nuts:
    """Keeps all that it learns in `state`, as arrays."""

    def __init__(self, state: dict[str, np.ndarray]) -> None:
        self.state = state

    def step(self, energy: Energy, point: Tensor, *, tuning: bool) -> Tensor:
        """Unless `tuning`, this leaves the density exp(-energy) as it is."""
        state, tuned = self.state, int(self.state.get("tuned", 0))
        if not state or (tuning and tuned in _MEASURED_AT):
            state["axes"] = _whitening(energy, point).numpy()
            state["step"] = np.array(len(point) ** -0.25)
        axes = torch.from_numpy(state["axes"])
        kernel = NUTS(
            potential_fn=lambda sites: energy(point + axes @ sites["shift"]),
            step_size=float(state["step"]),
            adapt_step_size=False,
            adapt_mass_matrix=False,
            max_tree_depth=_MOST_DOUBLINGS,
        )
        kernel.initial_params = {"shift": torch.zeros_like(point)}
        kernel.setup(0)
        shift = kernel.sample(kernel.initial_params)["shift"].detach()
        if tuning:
            state["step"] = state["step"] * np.exp(float(kernel.logging()["acc. prob"]) - _ACCEPTANCE)
            state["tuned"] = np.array(tuned + 1)
        return point + axes @ shift


def _whitening(energy: Energy, point: Tensor) -> Tensor:
    """Columns along each of which the energy curves by about 1."""
    point = point.clone().requires_grad_()
    (slope,) = torch.autograd.grad(energy(point), point, create_graph=True)
    rows = [torch.autograd.grad(each, point, retain_graph=True)[0] for each in slope]
    sizes, directions = torch.linalg.eigh(torch.stack(rows).nan_to_num(0, 0, 0))
    return directions / sizes.abs().clamp(min=_WIDEST**-2).sqrt()
