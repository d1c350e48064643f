"""Whether a trace has stopped climbing."""

import numpy as np
import pandas as pd

# A chain that hardly moves has no spread to judge by, and a few nats are no climb.
LEAST_SPREAD = 2.0
_FEWEST_POINTS = 4


def climb(trace: pd.Series) -> float:
    """How far a straight line rises over the last half of the steps, in standard deviations about it."""
    trace = trace.dropna()
    late = trace[trace.index >= trace.index[-1] / 2]
    if len(late) < _FEWEST_POINTS:
        return np.nan
    line = np.polynomial.Polynomial.fit(late.index, late.to_numpy(), 1)(late.index.to_numpy())
    return (line[-1] - line[0]) / max((late - line).std(), LEAST_SPREAD)
