"""The exact posterior of a tiny corpus, from the Pyro program alone. It shares no formula with an engine."""

from typing import Any

import numpy as np
import torch
from pyro import poutine
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample

from topicmood.models import Bag, Model, Row, Table
from topicmood.models.simulation import isolated
from topicmood.preprocessing.corpus import Corpus


def exact_log_joint(model: Model, corpus: Corpus, topics: int, latents: dict[str, np.ndarray]) -> np.ndarray:
    """log p(symbols, latents) with the tables summed out, for each row of the state × unit arrays given.

    By Bayes, this is p(symbols, latents | tables) p(tables) / p(tables | symbols, latents) at any tables.
    The last is Dirichlet, and its counts are the gradient of the log likelihood in the tables' logarithms.
    """
    values = {name: torch.as_tensor(array) for name, array in latents.items()}
    with isolated(0), torch.enable_grad(), poutine.trace() as tracer, _Fix(values) as fixed:
        model(model.view(corpus), topics)
    sites: list[Any] = [site for site in tracer.trace.nodes.values() if isinstance(site.get("fn"), Row | Bag)]
    log_joint = sum(site["fn"].log_prob(site["value"]).sum(-1) for site in sites)
    assert isinstance(log_joint, torch.Tensor)

    # The likelihood's graph serves every state: row i of the identity picks the gradient of state i.
    picks = torch.eye(len(log_joint), dtype=log_joint.dtype)
    tables = [table for table, _ in fixed.tables]
    gradients = torch.autograd.grad(log_joint, tables, picks, is_grads_batched=True, allow_unused=True)
    log_joint = log_joint.detach()
    for (table, prior), gradient in zip(fixed.tables, gradients, strict=True):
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
        self.tables: list[tuple[torch.Tensor, torch.Tensor]] = []

    def _pyro_sample(self, site: Any) -> None:
        if site["name"] in self.latents:
            site["value"] = self.latents[site["name"]]
        elif not (site["is_observed"] or site_is_subsample(site)):
            distribution = site["fn"]
            while not hasattr(distribution, "concentration"):
                distribution = distribution.base_dist
            prior = distribution.concentration.double()
            allowed = (prior > 0).double()
            site["value"] = (allowed / allowed.sum(-1, keepdim=True)).requires_grad_()
            self.tables.append((site["value"], prior))
