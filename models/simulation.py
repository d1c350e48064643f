"""Running a program forwards."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyro
import torch
from pyro.poutine.messenger import Messenger

from topicmood.models.catalogue import Model, Program, get_model
from topicmood.models.distributions import PADDING, Bag
from topicmood.models.views import View
from topicmood.preprocessing.corpus import Corpus

_PYRO = threading.RLock()


@contextmanager
def isolated(seed: int) -> Iterator[None]:
    """Pyro's handlers, parameters and seed are global: borrow them, and leave them as they were."""
    devices = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    with _PYRO, torch.random.fork_rng(devices), pyro.get_param_store().scope():
        torch.default_generator.manual_seed(seed)
        if devices:
            torch.cuda.manual_seed_all(seed)
        yield


class Simulation(NamedTuple):
    """A generated corpus, and the tables and latents that made it, by site name."""

    corpus: Corpus
    truth: dict[str, np.ndarray]


def simulate(
    model: str | Program | Model,
    pattern: Corpus,
    topics: int,
    *,
    tables: Mapping[str, np.ndarray] | None = None,
    seed: int = 0,
) -> Simulation:
    """Generate a corpus with the reviews, covariates and bag lengths of `pattern`.

    Args:
        tables: Values for some of the program's tables; the others are drawn from their priors.
    """
    model = get_model(model)
    view = model.view(pattern)
    given = {name: torch.as_tensor(np.array(table)) for name, table in (tables or {}).items()}
    with isolated(seed), pyro.poutine.trace() as tracer, _Redraw(view) as redrawn, pyro.condition(data=given):
        model(view, topics)

    corpus = pattern
    for name, values in redrawn.values.items():
        if name in corpus.bags:
            bags = replace(corpus.bags[name], symbols=values[values != PADDING].astype(np.int32))
            corpus = replace(corpus, bags={**corpus.bags, name: bags})
        elif name in corpus.vectors:
            corpus = replace(corpus, vectors={**corpus.vectors, name: values})
        else:
            corpus = corpus.with_covariate(name, values, corpus.labels(name))
    sites: list[Any] = [site for site in tracer.trace.nodes.values() if site["type"] == "sample"]
    truth = {
        site["name"]: site["value"].detach().numpy()
        for site in sites
        if not pyro.poutine.util.site_is_subsample(site)
    }
    return Simulation(corpus, truth)


def render(model: str | Program | Model, corpus: Corpus, topics: int = 2) -> Any:
    """The program's plate diagram by `pyro.render_model`, which needs the graphviz package."""
    model = get_model(model)
    with isolated(0):
        view = model.view(corpus, subsample=np.arange(min(len(corpus), 2)))
        return pyro.render_model(model, (view, topics), render_distributions=True)


class _Redraw(Messenger):
    """Replaces what the units observe with draws from the model."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.values: dict[str, np.ndarray] = {}

    def _pyro_sample(self, site: Any) -> None:
        name = next((name for name, value in self.view.given.items() if value is site["value"]), None)
        if name is None:
            return
        if isinstance(site["fn"], Bag):
            drawn = site["fn"].draw(site["value"].T.shape).T
            site["value"] = drawn.masked_fill(site["value"] == PADDING, PADDING)
        else:
            site["value"] = site["fn"].sample()
        # Where masks share out the units among several sites, each site draws its own.
        mask = np.asarray(site["mask"] is None or site["mask"]).reshape(-1, *[1] * (site["value"].ndim - 1))
        self.values[name] = np.where(mask, site["value"], self.values.get(name, self.view.values(name)))
