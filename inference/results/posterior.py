"""The result of a fit, whichever engine made it."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from topicmood.inference.results.exporting import arviz_data
from topicmood.inference.structure.factors import VectorFactor
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Model, Program, get_model
from topicmood.models.roles import PERIOD, POSITIVE, SENTIMENT, TERM, TOPIC
from topicmood.preprocessing.corpus import Corpus


def labelled(
    name: str, values: np.ndarray, axes: Sequence[str | None], labels: Mapping[str, pd.Index]
) -> xr.DataArray:
    """An axis with no name is numbered, as in ArviZ. A short one holds the first of its labels."""
    own = [axis for axis in axes if axis not in ("chain", "draw")]
    dims = [axis or f"{name}_dim_{place - len(axes) + len(own)}" for place, axis in enumerate(axes)]
    coordinates = [
        (dim, np.asarray(labels[dim][:size]) if dim in labels else np.arange(size))
        for dim, size in zip(dims, values.shape, strict=True)
    ]
    return xr.DataArray(values, coordinates, name=name)


@dataclass(frozen=True, repr=False)
class Posterior:
    """A fitted model. It scores new reviews by its tables, and by the program where that has emissions.

    All chains are relabelled to match chain 0, the one that fits best. Estimates come from that chain alone,
    since chains may settle on different topics, and an average of unlike topics is no topic.

    Attributes:
        labels: The values along each axis of the tables.
        counts: chain × table, the mean counts of each table that all reviews share.
        refitted: chain × prior, for the priors that were estimated, or that moved in a relabelling.
        draws: By chain and draw: `units`, their number in each period, topic and sentiment; `objective`, the
            log joint or ELBO; the small tables and the continuous sites, with the commonest symbols of a
            vocabulary, or those that `fit` was asked for.
        trace: The objective from the start, by step and chain.
        cells: chain × unit, the cell that each unit ended in.
        settings: How it was fitted: `model`, `engine`, `seed` and more.
        means: chain × site, for each of the wiring's sites.
        orders: chain × cell, the cell of the program that each chain's cell was.
        terms: chain × topic × sentiment × term, counted at the end, where no table has them.
        model: The program, where scoring needs it. It is never saved.
    """

    wiring: Wiring
    labels: dict[str, pd.Index]
    counts: dict[str, np.ndarray]
    refitted: dict[str, np.ndarray]
    draws: xr.Dataset
    trace: pd.DataFrame
    cells: np.ndarray
    settings: dict[str, Any]
    means: dict[str, np.ndarray] = field(default_factory=dict)
    orders: np.ndarray | None = None
    terms: np.ndarray | None = None
    model: Model | None = None

    @property
    def topics(self) -> int:
        return self.wiring.latents[TOPIC]

    @property
    def chains(self) -> int:
        return self.draws.sizes["chain"]

    @property
    def has_sentiment(self) -> bool:
        return SENTIMENT in self.wiring.latents

    @property
    def is_markov(self) -> bool:
        """Whether the chain axis holds Markov chains, and not the restarts of an optimiser."""
        return self.settings["is_markov"]

    @property
    def has_sampled_draws(self) -> bool:
        """Whether Markov chains made the draws, so that they give intervals. They may go on from restarts."""
        return self.settings["sampled"]

    def prior(self, table: str, chain: int = 0) -> np.ndarray:
        """A table's concentrations, in a shape that broadcasts to it. A computed table is its own prior."""
        prior = self.refitted[table][chain] if table in self.refitted else self.wiring.factor(table).prior
        assert prior is not None
        return prior

    def table(self, name: str, chain: int = 0) -> xr.DataArray:
        """The posterior mean of a site or of a table that all reviews share, with its axes labelled."""
        sites = {site.name: site for site in self.wiring.sites}
        if name in sites:
            return labelled(name, self.means[name][chain], sites[name].axes, self.labels)
        if name not in self.counts and name in self.draws:
            return self.draws[name].isel(chain=chain, drop=True).mean("draw")
        if name not in self.counts:
            known = ", ".join(dict.fromkeys([*self.counts, *sites]))
            raise KeyError(f"The shared tables and sites are {known}; see review_table() for the others.")
        lookup, counts = self.wiring.lookup(name), self.counts[name][chain]
        if isinstance(lookup, VectorFactor):
            centres = lookup.relabelled(self.order(chain)).centres(counts)[0]
            return labelled(name, centres, lookup.axes, self.labels)
        mass = counts + self.prior(name, chain)
        return labelled(name, mass / mass.sum(-1, keepdims=True), lookup.axes, self.labels)

    def order(self, chain: int = 0) -> np.ndarray:
        return np.arange(self.wiring.cells) if self.orders is None else self.orders[chain]

    def term_counts(self, chain: int = 0, bag: str = TERM) -> xr.DataArray:
        """How often each topic used each symbol, and under which sentiment where the model tells."""
        if bag == TERM and self.terms is not None:
            counts = labelled(bag, self.terms[chain], (TOPIC, SENTIMENT, bag), self.labels)
            return counts if self.has_sentiment else counts.squeeze(SENTIMENT, drop=True)
        emitting = [each for each in self.wiring.shared if each.outcome == bag and TOPIC in each.index]
        if not emitting:
            raise KeyError(f"No table of this model gives {bag!r} by topic.")
        by_table = [
            labelled(bag, self.counts[each.table][chain], each.axes, self.labels) for each in emitting
        ]
        kept = {TOPIC, SENTIMENT, bag}.intersection(*(each.dims for each in by_table))
        first, *others = (each.sum([axis for axis in each.dims if axis not in kept]) for each in by_table)
        return sum(others, first).transpose(TOPIC, ..., bag)

    def top_terms(self, count: int = 10, sentiment: str | None = None, chain: int = 0) -> pd.Series:
        """Each topic's commonest terms, as a list."""
        counts = self.term_counts(chain)
        if SENTIMENT in counts.dims:
            counts = counts.sum(SENTIMENT) if sentiment is None else counts.sel({SENTIMENT: sentiment})
        table = counts.to_pandas()
        return table.apply(lambda row: list(row[row > 0].nlargest(count).index), axis=1).rename("terms")

    def share_draws(self, *, by_period: bool = False) -> xr.Dataset:
        """chain × draw × topic: `topic_share` of all units and, with sentiment, the topic's `positive_share`.

        Each is drawn from its Beta posterior, given that draw's counts and Jeffreys' prior.
        """
        random = np.random.default_rng(self.settings["seed"])
        units = self.draws["units"].sum([] if by_period else PERIOD, dtype=float)
        sizes = units.sum(SENTIMENT) if self.has_sentiment else units
        fractions = {"topic_share": (sizes, sizes.sum(TOPIC))}
        if self.has_sentiment:
            fractions["positive_share"] = (units.isel({SENTIMENT: POSITIVE}, drop=True), sizes)
        return xr.Dataset(
            {
                name: part.copy(data=random.beta(part + 0.5, (whole - part).transpose(*part.dims) + 0.5))
                for name, (part, whole) in fractions.items()
            }
        )

    def to_arviz(self, corpus: Corpus | None = None) -> Any:
        """The aligned draws, in the form that the installed ArviZ's summaries and plots take.

        Where no Markov chain made the draws, only the best restart's are given, since the others would pass
        for chains.

        Args:
            corpus: The one that was fitted. It adds each review's log likelihood, for `arviz.loo` and
                `arviz.compare`, and replicates of the terms, for the predictive plots.
        """
        from topicmood.inference.results.pointwise import pointwise_groups

        chains = self.chains if self.has_sampled_draws else 1
        periodic = self.share_draws(by_period=True)
        periodic = periodic.rename({name: f"{name}_by_period" for name in periodic})
        draws = self.share_draws().assign(periodic).assign(self.draws.drop_vars(["objective", "units"]))
        groups = {"posterior": draws.isel(chain=slice(chains))}
        if self.is_markov:
            groups["sample_stats"] = self.draws[["objective"]].rename(objective="lp")
        groups["posterior"].attrs = {"inference_library": "topicmood", "engine": self.settings["engine"]}
        shared = [each.table for each in self.wiring.shared if each.prior is not None]
        if missing := [
            name for name in (*shared, *(each.name for each in self.wiring.continuous)) if name not in draws
        ]:
            warnings.warn(
                f"Too large to have draws: {', '.join(missing)}. See fit's drawn_tables.", stacklevel=2
            )
        return arviz_data(groups | ({} if corpus is None else pointwise_groups(self, corpus, chains)))

    def with_model(self, model: str | Program | Model) -> "Posterior":
        """With the program that a saved posterior lacks, under the fit's settings unless it has its own."""
        settings = {} if isinstance(model, Model) else self.settings["model_settings"]
        return replace(self, model=get_model(model, **settings))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `Posterior.load` reads."""
        from topicmood.inference.results.storage import save_posterior

        save_posterior(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str], *, model: str | Program | Model | None = None) -> "Posterior":
        """Loading runs no code from the file, so a program with emissions is given again as `model`."""
        from topicmood.inference.results.storage import load_posterior

        posterior = load_posterior(path)
        return posterior if model is None else posterior.with_model(model)

    def __repr__(self) -> str:
        return f"<Posterior of {self.settings['model']}: {self.topics} topics, by {self.settings['engine']}>"
