"""Running a program forwards."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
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
        torch.manual_seed(seed)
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
        else:
            corpus = _with_covariate(corpus, name, values)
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
        self.values[name] = site["value"].numpy()


def _with_covariate(corpus: Corpus, name: str, codes: np.ndarray) -> Corpus:
    """A review or passage has one value, so it takes that of its first unit."""
    table, owner = ("reviews", "review") if name in corpus.reviews else ("passages", "passage")
    frame = getattr(corpus, table)
    first_units = np.searchsorted(corpus.units[owner], np.arange(len(frame)))
    column = pd.Categorical.from_codes(codes[first_units], corpus.labels(name))
    return replace(corpus, **{table: frame.assign(**{name: column})})
