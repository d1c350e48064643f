"""A posterior as a reader meets it: with names for its topics, and verdicts on them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from topicmood.inference import Posterior
from topicmood.inference.diagnostics import Convergence, convergence, topic_verdicts

_TERMS_A_NAME = 3


@dataclass(frozen=True, repr=False, eq=False)
class NamedFit:
    """All that a diagnosis needs.

    Attributes:
        names: Each topic's readable name.
        choice: The curve by which the number of topics was chosen, as `choose_topics` gives it.
        checks: As `predictive_checks` gives them.
    """

    posterior: Posterior
    names: tuple[str, ...]
    choice: pd.DataFrame | None = None
    checks: pd.DataFrame | None = None

    @classmethod
    def by_terms(cls, posterior: Posterior) -> "NamedFit":
        return cls(posterior, tuple(posterior.top_terms(_TERMS_A_NAME).map(" / ".join)))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """By topic, its `name` and the columns of `topic_verdicts`."""
        verdicts = topic_verdicts(self.posterior)
        verdicts.insert(0, "name", list(self.names))
        return verdicts

    @cached_property
    def convergence(self) -> Convergence:
        return convergence(self.posterior, self.verdicts)

    @property
    def reliable(self) -> pd.Series:
        """For each topic, whether it can be trusted; missing where that cannot be judged."""
        return self.verdicts["reliable"]
