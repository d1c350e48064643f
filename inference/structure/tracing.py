"""The record of one run of a program. Pyro hands over each site as a dict."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyro
import torch
from pyro.distributions.util import scale_and_mask
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample
from torch import Tensor

from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.sites import concentration, in_plate, is_deterministic, own_scale, refuse
from topicmood.models.simulation import isolated
from topicmood.models.views import View


class Tracer(Messenger):
    """A subclass gives each latent site its value, and says which sites to score.

    Attributes:
        outer, inner: The sites outside the plate of units and in it, by name.
        parameters: The value of each `pyro.param`.
        log_densities: What each scored site adds to the log joint. In the plate, units are the last axis.
    """

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.outer: dict[str, Any] = {}
        self.inner: dict[str, Any] = {}
        self.parameters: dict[str, Tensor] = {}
        self.log_densities: dict[str, Tensor] = {}

    def value_for(self, site: Any) -> Tensor:
        raise NotImplementedError

    def scores(self, site: Any) -> bool:
        raise NotImplementedError

    @contextmanager
    def running(self) -> Iterator[None]:
        # Always the same seed: a prior that a program makes at random is one fixed prior.
        with isolated(0), pyro.validation_enabled(False), self:
            yield

    @property
    def values(self) -> dict[str, Tensor]:
        """Of the sites outside the plate, and the parameters."""
        return {name: site["value"] for name, site in self.outer.items()} | self.parameters

    def table(self, factor: Factor) -> Tensor:
        """A factor's table where the program computes it, and otherwise its prior."""
        if factor.prior is None:
            return self.inner[factor.site]["fn"].table
        prior = concentration(self.outer[factor.table])
        return refuse(factor.table, "is a table for some units only") if prior is None else prior

    def _pyro_sample(self, site: Any) -> None:
        name = site["name"]
        if site_is_subsample(site) or (is_deterministic(site) and in_plate(site)):
            return
        if name in self.outer or name in self.inner:
            refuse(name, "stands twice in the program")
        (self.inner if in_plate(site) else self.outer)[name] = site
        if not site["is_observed"]:
            site["value"] = self.value_for(site)

    def _pyro_post_sample(self, site: Any) -> None:
        if not (site_is_subsample(site) or is_deterministic(site)) and self.scores(site):
            logs = torch.as_tensor(site["fn"].log_prob(site["value"]))
            self.log_densities[site["name"]] = scale_and_mask(logs, own_scale(site, self.view), site["mask"])

    def _pyro_post_param(self, site: Any) -> None:
        self.parameters[site["name"]] = site["value"]
