"""A posterior as a reader meets it: with names for its topics, and verdicts on them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from topicmood.analysis.edits import Edits, pooled
from topicmood.inference import Posterior
from topicmood.inference.diagnostics import Convergence, convergence, topic_verdicts

_TERMS_A_NAME = 3
_ADDED = {"problem": "added", "advice": "It was found after the fit, so no runs judge it. Read its reviews."}


@dataclass(frozen=True, repr=False, eq=False)
class NamedFit:
    """All that a diagnosis needs.

    Attributes:
        names: Each topic's readable name, by number. Any past the posterior's are of topics found later.
        choice: The curve by which the number of topics was chosen, as `choose_topics` gives it.
        checks: As `predictive_checks` gives them.
        edits: The topics that the user has merged or dropped.
    """

    posterior: Posterior
    names: tuple[str, ...]
    choice: pd.DataFrame | None = None
    checks: pd.DataFrame | None = None
    edits: Edits = field(default_factory=Edits)

    @classmethod
    def by_terms(cls, posterior: Posterior) -> "NamedFit":
        return cls(posterior, tuple(posterior.top_terms(_TERMS_A_NAME).map(" / ".join)))

    @property
    def shown(self) -> list[int]:
        """The topics that are neither merged into another nor dropped."""
        return self.edits.shown(len(self.names))

    @cached_property
    def merged(self) -> Posterior:
        """The posterior with merged topics' units and terms pooled: to be judged, and not to score with."""
        posterior, own = self.posterior, np.arange(self.posterior.topics)
        places = self.edits.places(len(own))
        places = np.where(np.isin(places, own), places, own)
        if (places == own).all():
            return posterior
        tables = [each for each in posterior.wiring.shared if each.outcome == "term" and "topic" in each.axes]
        counts = {
            t.table: pooled(posterior.counts[t.table], places, 1 + t.axes.index("topic")) for t in tables
        }
        units = posterior.draws["units"]
        return replace(
            posterior,
            counts=posterior.counts | counts,
            draws=posterior.draws.assign(units=units.copy(data=pooled(units.to_numpy(), places, 3))),
            terms=None if posterior.terms is None else pooled(posterior.terms, places, 1),
        )

    @cached_property
    def judged(self) -> pd.DataFrame:
        """`verdicts`, less those on topics found after the fit."""
        verdicts = topic_verdicts(self.merged)
        verdicts.insert(0, "name", list(self.names[: len(verdicts)]))
        return verdicts[verdicts.index.isin(self.shown)]

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """By topic that is shown, its `name` and the columns of `topic_verdicts`."""
        verdicts = self.judged.reindex(pd.Index(self.shown, name="topic")).fillna(_ADDED)
        return verdicts.assign(name=[self.names[topic] for topic in self.shown])

    @cached_property
    def convergence(self) -> Convergence:
        return convergence(self.merged, self.judged)

    @property
    def shown_checks(self) -> pd.DataFrame | None:
        """`checks`, less those on topics that no longer are as they were fitted."""
        edited = [*self.edits.moved, *self.edits.moved.values()]
        return None if self.checks is None else self.checks[~self.checks.index.isin(edited, level="topic")]

    @property
    def reliable(self) -> pd.Series:
        """For each topic, whether it can be trusted; missing where that cannot be judged."""
        return self.verdicts["reliable"]
