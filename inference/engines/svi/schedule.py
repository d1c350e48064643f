"""What each pass of a fit is for."""

from dataclasses import dataclass

import numpy as np

from topicmood.inference.engines.svi.minibatches import FEWEST_STEPS

# The score barely moves while topics are still alike, or while a prior is being refitted.
_FEWEST_PASSES, _FEWEST_WITH_REFITS, _FEWEST_AFTER_PILOT = 70, 150, 20
_COOLING_PASSES = 50
# A corpus of this many pilots gets one, which goes over its own steps this often.
_PILOTS_IN_CORPUS, _PILOT_ROUNDS = 3, 250
_JOINING_PASSES, _MOST_AFTER_PILOT = 4, 80


@dataclass(frozen=True)
class Schedule:
    """Warm-up, of at most half the passes, and then about as many passes again, which give the estimates.

    Topics take hundreds of visits to form, but need few reviews. So on a large corpus, the first `pilot`
    passes spend all their steps on one small sample. In the `joining` passes that follow, the other reviews
    settle under its tables before they are counted.
    """

    passes: int
    tolerance: float
    draws: int
    fewest: int
    pilot: int = 0
    joining: int = 0

    @classmethod
    def of(
        cls, passes: int, tolerance: float, draws: int, steps: int, *, refits: bool, may_pilot: bool
    ) -> "Schedule":
        pilot = -(-_PILOT_ROUNDS * FEWEST_STEPS // steps)
        if may_pilot and steps >= _PILOTS_IN_CORPUS * FEWEST_STEPS and pilot + _JOINING_PASSES < passes // 2:
            return cls(passes, tolerance, draws, _FEWEST_AFTER_PILOT, pilot, _JOINING_PASSES)
        return cls(passes, tolerance, draws, _FEWEST_WITH_REFITS if refits else _FEWEST_PASSES)

    def warmth(self, number: int) -> float:
        """From 1 before the first pass to 0 once the fit has cooled."""
        cooling = self.pilot / 2 if self.pilot else min(_COOLING_PASSES, self.passes / 3)
        return max(1 - number / cooling, 0)

    def is_warm(self, scores: list[np.ndarray]) -> bool:
        """Whether every restart's score is level: its last quarter beside the quarter before."""
        done = len(scores) - self.pilot - self.joining
        if len(scores) >= self.passes // 2 or (self.pilot and self.tolerance and done >= _MOST_AFTER_PILOT):
            return True
        if done < self.fewest:
            return False
        before, lately = np.reshape(scores[-(done // 4 * 2) :], (2, done // 4, -1)).mean(1)
        return bool((abs(lately - before) < self.tolerance * np.maximum(abs(lately - scores[0]), 1)).all())

    def draws_after(self, warmup: int) -> list[int]:
        """How many draws each later pass gives."""
        passes = self.passes - warmup
        if warmup < self.passes // 2:
            passes = min(passes, max(warmup - self.pilot, self.draws))
        return spread(self.draws, passes)


def spread(draws: int, passes: int) -> list[int]:
    """As evenly as may be. Where passes are fewer than draws, one pass gives several."""
    return np.diff(np.arange(passes + 1) * draws // passes).tolist()
