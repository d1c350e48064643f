"""The result of a fit, whichever engine made it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from topicmood.inference.results.exporting import arviz_data
from topicmood.inference.structure.wiring import Wiring


@dataclass(frozen=True, repr=False)
class Posterior:
    """A fitted model. It holds data only, and needs no program to score new reviews.

    All chains are relabelled to match chain 0, the one that fits best. Estimates come from that chain alone,
    since chains may settle on different topics, and an average of unlike topics is no topic.

    Attributes:
        labels: The values along each axis of the tables.
        counts: chain × table, the mean counts of each table that all reviews share.
        refitted: chain × prior, for the priors that were estimated, or that moved in a relabelling.
        draws: By chain and draw: `units`, their number in each period, topic and sentiment; `objective`, the
            log joint or ELBO; and the small tables, with the 100 commonest symbols of a vocabulary.
        trace: The objective from the start, by step and chain.
        cells: chain × unit, the cell that each unit ended in.
        settings: How it was fitted: `model`, `engine`, `seed` and more.
    """

    wiring: Wiring
    labels: dict[str, pd.Index]
    counts: dict[str, np.ndarray]
    refitted: dict[str, np.ndarray]
    draws: xr.Dataset
    trace: pd.DataFrame
    cells: np.ndarray
    settings: dict[str, Any]

    @property
    def topics(self) -> int:
        return self.wiring.latents["topic"]

    @property
    def chains(self) -> int:
        return self.draws.sizes["chain"]

    @property
    def has_sentiment(self) -> bool:
        return "sentiment" in self.wiring.latents

    @property
    def is_markov(self) -> bool:
        """Whether the chain axis holds Markov chains, and not the restarts of an optimiser."""
        return self.settings["engine"] == "gibbs"

    def prior(self, table: str, chain: int = 0) -> np.ndarray:
        """A table's concentrations, in a shape that broadcasts to it; 0 where it is not a Dirichlet draw."""
        factor = self.wiring.factor(table)
        if table in self.refitted:
            return self.refitted[table][chain]
        return np.zeros([1] * len(factor.shape)) if factor.prior is None else factor.prior

    def table(self, name: str, chain: int = 0) -> xr.DataArray:
        """The estimate of a table that all reviews share: its counts plus its prior, each row normalised."""
        if name not in self.counts:
            raise KeyError(
                f"The shared tables are {', '.join(self.counts)}; see review_table() for the others."
            )
        mass = self.counts[name][chain] + self.prior(name, chain)
        coordinates = [(axis, np.asarray(self.labels[axis])) for axis in self.wiring.factor(name).axes]
        return xr.DataArray(mass / mass.sum(-1, keepdims=True), coordinates, name=name)

    def term_counts(self, chain: int = 0, bag: str = "term") -> xr.DataArray:
        """How often each topic used each symbol, and under which sentiment where the model tells."""
        factor = next(factor for factor in self.wiring.shared if factor.outcome == bag)
        coordinates = [(axis, np.asarray(self.labels[axis])) for axis in factor.axes]
        counts = xr.DataArray(self.counts[factor.table][chain], coordinates)
        counts = counts.sum([axis for axis in factor.index if axis not in ("topic", "sentiment")])
        return counts.transpose("topic", ..., bag)

    def top_terms(self, count: int = 10, sentiment: str | None = None, chain: int = 0) -> pd.Series:
        """Each topic's commonest terms, as a list."""
        counts = self.term_counts(chain)
        if "sentiment" in counts.dims:
            counts = counts.sum("sentiment") if sentiment is None else counts.sel(sentiment=sentiment)
        table = counts.to_pandas()
        return table.apply(lambda row: list(row[row > 0].nlargest(count).index), axis=1).rename("terms")

    def share_draws(self, *, by_period: bool = False) -> xr.Dataset:
        """chain × draw × topic: `topic_share` of all units and, with sentiment, the topic's `positive_share`.

        Each is drawn from its Beta posterior, given that draw's counts and Jeffreys' prior.
        """
        random = np.random.default_rng(self.settings["seed"])
        units = self.draws["units"].sum([] if by_period else "period", dtype=float)
        sizes = units.sum("sentiment") if self.has_sentiment else units
        fractions = {"topic_share": (sizes, sizes.sum("topic"))}
        if self.has_sentiment:
            fractions["positive_share"] = (units.isel(sentiment=0, drop=True), sizes)
        return xr.Dataset(
            {
                name: part.copy(data=random.beta(part + 0.5, (whole - part).transpose(*part.dims) + 0.5))
                for name, (part, whole) in fractions.items()
            }
        )

    def to_arviz(self) -> Any:
        """The aligned draws, in the form that the installed ArviZ's summaries and plots take.

        SVI gives only the mean of its best restart, as one draw: restarts are no Markov chains, and intervals
        of its draws are too narrow.
        """
        periodic = self.share_draws(by_period=True)
        periodic = periodic.rename({name: f"{name}_by_period" for name in periodic})
        draws = self.share_draws().assign(periodic).assign(self.draws.drop_vars(["objective", "units"]))
        if self.is_markov:
            groups = {"posterior": draws, "sample_stats": self.draws[["objective"]].rename(objective="lp")}
        else:
            groups = {
                "posterior": draws.isel(chain=0, drop=True).mean("draw").expand_dims(chain=[0], draw=[0])
            }
        groups["posterior"].attrs = {"inference_library": "topicmood", "engine": self.settings["engine"]}
        return arviz_data(groups)

    def __repr__(self) -> str:
        return f"<Posterior of {self.settings['model']}: {self.topics} topics, by {self.settings['engine']}>"
