"""The exact posterior of a tiny corpus, from the Pyro program alone. It shares no formula with an engine."""

from typing import Any

import numpy as np
import torch
from pyro import poutine
from pyro.distributions.util import scale_and_mask
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample

from topicmood.inference.structure.sites import concentration, in_plate
from topicmood.models import Model, Table
from topicmood.models.simulation import isolated
from topicmood.preprocessing.corpus import Corpus


def exact_log_joint(model: Model, corpus: Corpus, topics: int, latents: dict[str, np.ndarray]) -> np.ndarray:
    """log p(symbols, latents) with the tables summed out, for each row of the state × unit arrays given.

    By Bayes, this is p(symbols, latents | tables) p(tables) / p(tables | symbols, latents) at any tables.
    The last is Dirichlet, and its counts are the gradient of the log likelihood in the tables' logarithms.
    Any other site must be observed, or have its value among the `latents`.
    """
    values = {name: torch.as_tensor(array) for name, array in latents.items()}
    with isolated(0), torch.enable_grad(), poutine.trace() as tracer, _Fix(values) as fixed:
        model(model.view(corpus), topics)
    log_joint = torch.zeros(len(next(iter(latents.values()))), dtype=torch.float64)
    sites: list[Any] = [site for site in tracer.trace.nodes.values() if site["type"] == "sample"]
    for site in sites:
        if site["name"] not in fixed.tables and not site_is_subsample(site):
            logs = scale_and_mask(site["fn"].log_prob(site["value"]), site["scale"], site["mask"])
            log_joint = log_joint + (logs.sum(-1) if in_plate(site) else logs.sum())

    if not fixed.tables:
        return log_joint.detach().numpy()
    # The likelihood's graph serves every state: row i of the identity picks the gradient of state i.
    picks = torch.eye(len(log_joint), dtype=log_joint.dtype)
    tables = [table for table, _ in fixed.tables.values()]
    gradients = torch.autograd.grad(log_joint, tables, picks, is_grads_batched=True, allow_unused=True)
    log_joint = log_joint.detach()
    for (table, prior), gradient in zip(fixed.tables.values(), gradients, strict=True):
        if gradient is not None:
            at = table.detach()
            posteriors = torch.stack([Table(prior + each * at, *at.shape).log_prob(at) for each in gradient])
            log_joint = log_joint + Table(prior, *at.shape).log_prob(at) - posteriors
    return log_joint.numpy()


class _Fix(Messenger):
    """Sets the latents as given, and each table to uniform rows."""

    def __init__(self, latents: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.latents = latents
        self.tables: dict[str, tuple[torch.Tensor, torch.Tensor]] = {}

    def _pyro_sample(self, site: Any) -> None:
        if site["name"] in self.latents:
            site["value"] = self.latents[site["name"]]
        elif not site_is_subsample(site) and (prior := concentration(site)) is not None:
            prior = prior.double()
            allowed = (prior > 0).double()
            site["value"] = (allowed / allowed.sum(-1, keepdim=True)).requires_grad_()
            self.tables[site["name"]] = site["value"], prior
