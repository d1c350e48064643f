"""The priors and weights that the engines can hold."""

import numpy as np
from torch import Tensor

from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.sites import refuse
from topicmood.support.errors import InputError

# Outside this range, the float32 arithmetic of the engines is not exact enough.
SMALLEST_PRIOR, LARGEST_PRIOR = 1e-8, 1e12


def compact(concentration: Tensor) -> np.ndarray:
    """With length 1 on the axes along which it is constant."""
    stored = concentration[tuple(slice(None) if step else slice(1) for step in concentration.stride())]
    prior = stored.detach().cpu().double().numpy()
    for axis in range(prior.ndim if prior.size else 0):
        if (prior == prior.take([0], axis)).all():
            prior = prior.take([0], axis)
    return prior


def checked_prior(factor: Factor, prior: np.ndarray) -> np.ndarray:
    name = factor.table
    if factor.prior_moves:
        prior = np.where(prior > 0, prior.clip(SMALLEST_PRIOR, LARGEST_PRIOR), prior)
    usable = (prior == 0) | ((prior >= SMALLEST_PRIOR * 0.999) & (prior <= LARGEST_PRIOR))
    if not usable.all() or not prior.any():
        raise InputError(
            f"The prior of {name!r} holds {prior[~usable].flat[0] if not usable.all() else 0:g}; "
            f"it must be from {SMALLEST_PRIOR:g} to {LARGEST_PRIOR:g}, with 0 only to forbid some outcomes."
        )
    if not prior.any(-1).all():
        raise InputError(
            f"The prior of {name!r} forbids every outcome in some row, as when all of the reviews' words "
            "are on one side of the lexicon; choose another `model`."
        )
    if factor.refit_every and factor.prior_moves:
        refuse(name, "has a prior that depends on another site, and so cannot have refit_every")
    if factor.refit_every and ((factor.pooled(prior) > 0) != (prior > 0)).any():
        refuse(name, "has zeros that differ by covariate, which refit_every would pool away")
    return prior


def checked_weights(site: str, weights: Tensor | None, symbols: int) -> np.ndarray | None:
    if weights is None:
        return None
    if (
        weights.requires_grad
        or weights.shape != (symbols,)
        or not (weights.isfinite() & (weights >= 0)).all()
    ):
        refuse(site, "needs one fixed, finite weight of 0 or more for each symbol")
    return weights.cpu().double().numpy()
