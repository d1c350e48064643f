"""Sharp priors over symbols, softened while a fit looks for its topics."""

import numpy as np

from topicmood.inference.structure.factors import Factor
from topicmood.models.roles import TOPIC

# Under a sharper prior than this, a symbol can hardly enter a topic that lacks it.
_SOFT = 0.1


def can_soften(factor: Factor) -> bool:
    """A prior that tells topics apart is their head start, which a soft one would blur."""
    if factor.prior is None or factor.prior_moves or factor.refit_every or not factor.observed:
        return False
    alike = TOPIC not in factor.axes or factor.prior.shape[factor.axes.index(TOPIC)] == 1
    return alike and _usual(factor.prior) < _SOFT


def softened(prior: np.ndarray, warmth: float) -> np.ndarray:
    """Where the prior speaks against a symbol, it stays as it is."""
    usual = _usual(prior)
    return prior + (prior >= usual / 2) * usual * ((_SOFT / usual) ** warmth - 1)


def _usual(prior: np.ndarray) -> float:
    return float(np.median(prior[prior > 0]))
