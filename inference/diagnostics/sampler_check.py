"""Checking the sampler against exact enumeration, on any program of the family."""

from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import chisquare

from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.layout import Layout
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.structure.probing import FamilyError, read_wiring
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Model, Program, get_model, simulate
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.plain import blank_corpus
from topicmood.support.errors import InputError

MOST_STATES = 5_000
_FALSE_ALARMS = 1e-4
_SWEEPS = 50
_FEWEST_EXPECTED = 20


@dataclass(frozen=True)
class SamplerCheck:
    """How the sampler's frequencies compare with the exact posterior.

    Attributes:
        states: The `exact` and the `sampled` probability of every joint state of the units.
        p_value: Of a chi-squared test that they differ by Monte Carlo error alone.
        moved: The share of chains that ended elsewhere than they began.
    """

    states: pd.DataFrame
    p_value: float
    moved: float

    @property
    def passed(self) -> bool:
        """A right sampler fails once in 10,000 seeds."""
        return self.p_value > _FALSE_ALARMS and self.moved > 0

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "FAILED"
        return f"<{verdict}: {len(self.states)} states, p = {self.p_value:.2g}, {self.moved:.0%} moved>"


def check_sampler(
    model: str | Program | Model,
    corpus: Corpus | None = None,
    topics: int = 2,
    *,
    columns: dict[str, int] | None = None,
    chains: int = 5_000,
    seed: int = 0,
) -> SamplerCheck:
    """Compare Gibbs with the posterior that the Pyro program gives by enumeration.

    Each chain starts from an exact draw and runs 50 sweeps. A right sampler keeps the distribution however
    slowly it mixes, and a wrong one drifts from it.

    Args:
        corpus: A handful of units; by default, generated ones.
        columns: For the generated corpus, the user's columns that the program reads, and their sizes.
    """
    model = get_model(model)
    corpus = _tiny_corpus(model, topics, columns, seed) if corpus is None else corpus
    wiring = read_wiring(model, corpus, topics)
    if wiring.obstacles:
        raise FamilyError(f"Gibbs cannot fit this model. {wiring.obstacles[0]}")
    if any(factor.weights is not None and not np.allclose(factor.weights, 1) for factor in wiring.factors):
        raise InputError("Weighted counts have no exact posterior; check the model where every weight is 1.")
    exact = softmax(exact_log_joint(model, corpus, topics, all_states(wiring, len(corpus))))
    starts = np.random.default_rng(seed).choice(len(exact), chains, p=exact)
    ends = run_from(lay_out(wiring, corpus), starts, seed, _SWEEPS)
    states = pd.DataFrame({"exact": exact, "sampled": np.bincount(ends, minlength=len(exact)) / chains})
    return SamplerCheck(
        states.rename_axis("state"), goodness_of_fit(ends, exact), float((starts != ends).mean())
    )


def all_states(wiring: Wiring, units: int) -> dict[str, np.ndarray]:
    """Each latent as state × unit. A state's number spells the units' cells in base `wiring.cells`."""
    if units * log(wiring.cells) > log(MOST_STATES):
        raise InputError(
            f"{units} units of {wiring.cells} cells are more than {MOST_STATES:,} states; use fewer."
        )
    cells = np.indices([wiring.cells] * units).reshape(units, -1).T
    return {name: wiring.values(name)[cells] for name in wiring.latents}


def run_from(layout: Layout, starts: np.ndarray, seed: int, sweeps: int) -> np.ndarray:
    """The state that an independent chain reaches from each of these."""
    shape = [layout.wiring.cells] * len(layout.order)
    cells = np.stack(np.unravel_index(starts, shape), 1)[:, layout.order].astype(np.uint16, order="C")
    for number, own in enumerate(cells):
        Chain(layout, own, seed).sweep(number, times=sweeps)
    return np.ravel_multi_index(tuple(cells[:, np.argsort(layout.order)].T), shape)


def goodness_of_fit(states: np.ndarray, exact: np.ndarray) -> float:
    """The p-value of independent draws. States of like probability are pooled until each class is large."""
    if not exact[states].all():
        return 0.0
    order = np.argsort(exact)
    classes, pooled, current = np.empty(len(exact), int), 0.0, 0
    for state in order:
        if pooled >= _FEWEST_EXPECTED:
            pooled, current = 0.0, current + 1
        classes[state], pooled = current, pooled + exact[state] * len(states)
    classes = np.minimum(classes, current - (pooled < _FEWEST_EXPECTED))
    expected = np.bincount(classes, exact) * len(states)
    return float(chisquare(np.bincount(classes[states], minlength=len(expected)), expected).pvalue)


def _tiny_corpus(model: Model, topics: int, columns: dict[str, int] | None, seed: int) -> Corpus:
    """As many of six units as can be enumerated, with symbols that the model itself could emit."""
    pattern = blank_corpus(
        model.unit, reviews=2, length=3, terms=4, lexicon=1, periods=2, columns=columns, seed=seed
    )
    cells = read_wiring(model, pattern, topics).cells
    units = max(int(log(MOST_STATES / 4, max(cells, 2))), 2)
    pattern = pattern.keep(np.isin(np.arange(len(pattern)), [0, 1, 3, 4, 2, 5][:units]))
    flat = {
        factor.table: (allowed := np.broadcast_to(factor.prior > 0, factor.shape))
        / allowed.sum(-1, keepdims=True)
        for factor in read_wiring(model, pattern, topics).factors
        if factor.prior is not None
    }
    return simulate(model, pattern, topics, tables=flat, seed=seed).corpus
