"""What the readers of a program need to know of one of its sites, which Pyro hands over as a dict."""

from typing import Any, NoReturn

import torch
from pyro.distributions import Dirichlet, ExpandedDistribution, Independent
from torch import Tensor

from topicmood.models import Table
from topicmood.models.views import PLATE, View
from topicmood.support.errors import InputError


class FamilyError(InputError):
    """A program does something that an engine cannot follow. The message names the site and the reason."""


def refuse(site: str, reason: str) -> NoReturn:
    raise FamilyError(f"Site {site!r} {reason}.")


def in_plate(site: Any) -> bool:
    return any(frame.name == PLATE for frame in site["cond_indep_stack"])


def is_deterministic(site: Any) -> bool:
    return bool(site["infer"].get("_deterministic"))


def unwrapped(site: Any) -> Any:
    """A site's distribution, without the wrappers that only shape it."""
    distribution = site["fn"]
    while isinstance(distribution, Independent | ExpandedDistribution):
        distribution = distribution.base_dist
    return distribution


def concentration(site: Any) -> Tensor | None:
    """The prior of a site that draws Dirichlet rows, in the shape of the whole table."""
    distribution = unwrapped(site)
    if site["is_observed"] or type(distribution) not in (Table, Dirichlet):
        return None
    return distribution.concentration.expand(site["fn"].shape())


def own_scale(site: Any, view: View) -> Any:
    """A site's scale, less that by which the plate makes up for a subsample."""
    if view.subsample is None or not in_plate(site):
        return site["scale"]
    return site["scale"] * len(view.subsample) / len(view)


def is_scaled(site: Any, view: View) -> bool:
    return bool((abs(torch.as_tensor(own_scale(site, view)) - 1) > 1e-6).any())


def enumerated(position: int, size: int) -> Tensor:
    """All values of a latent at once. As in Pyro, each latent takes the next axis left of the units."""
    return torch.arange(size).reshape(-1, *[1] * (position + 1))


def by_cell(site: str, values: Tensor, latents: dict[str, int], units: int) -> Tensor:
    """unit × cell, from what a site computed on `enumerated` latents."""
    try:
        spread = values.expand(*reversed(latents.values()), units)
    except RuntimeError:
        refuse(
            site, f"must give one number for each unit and value of the latents, not {tuple(values.shape)}"
        )
    return spread.permute(*reversed(range(spread.ndim))).reshape(units, -1)


def parts_of(lookup: Any) -> Tensor:
    """A lookup's table or, for a bag with a switch, the terms that it is the sum of."""
    return lookup.table if getattr(lookup, "parts", None) is None else lookup.parts
