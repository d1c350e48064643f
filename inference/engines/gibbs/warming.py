"""Warm-up: how a chain cools, and when it has had enough."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topicmood.inference.engines.levelling import climb

#: Without a given length, warm-up takes between these many sweeps, and at most so many updates of units.
FEWEST_SWEEPS, MOST_SWEEPS, MOST_UPDATES = 300, 3_000, 400_000_000
_CHECK_EVERY, _LEVEL = 100, 1.5
_TRACE_POINTS = 30


@dataclass(frozen=True)
class Warmup:
    """Its first `cooling` sweeps go from `heat` to 1. If it `searches`, priors start soft and cells swap."""

    fewest: int
    most: int
    heat: float
    searches: bool

    @classmethod
    def of(cls, sweeps: int | None, fewest: int, units: int, heat: float, *, searches: bool) -> "Warmup":
        if sweeps is not None:
            return cls(sweeps, sweeps, heat, searches)
        most = int(np.clip(MOST_UPDATES // units, FEWEST_SWEEPS, MOST_SWEEPS))
        return cls(fewest, max(most // _CHECK_EVERY * _CHECK_EVERY, fewest), heat, searches)

    @property
    def cooling(self) -> int:
        return self.fewest * 2 // 3

    def warmth(self, sweep: int) -> float:
        """From 1 at the start to 0 once it has cooled."""
        return 1 - sweep / self.cooling if sweep < self.cooling else 0.0

    @property
    def stride(self) -> int:
        """Sweeps from one point of the trace, and one hardening of the priors, to the next."""
        return max(self.fewest // _TRACE_POINTS, 1)

    def ends_at(self, sweep: int, trace: np.ndarray) -> bool:
        if sweep < self.fewest or sweep % _CHECK_EVERY:
            return False
        return climb(pd.Series(trace[: sweep + 1]).iloc[self.cooling :]) < _LEVEL
