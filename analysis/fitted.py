"""A fitted model with all that it needs to read new reviews."""

from dataclasses import dataclass

import pandas as pd

from topicmood.inference import Posterior
from topicmood.preprocessing.language import Language


@dataclass(frozen=True)
class FittedModel:
    """A posterior, and how its text was prepared.

    Attributes:
        period: "week", "month", "quarter" or "year".
        names: Each topic's readable name.
    """

    posterior: Posterior
    language: Language
    period: str
    names: tuple[str, ...]

    @property
    def reliable(self) -> pd.Series:
        """For each topic, whether it can be trusted."""
        return pd.Series(pd.NA, index=pd.RangeIndex(self.posterior.topics, name="topic"), dtype="boolean")
