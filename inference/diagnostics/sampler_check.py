"""Checking the sampler against exact enumeration, on any program of the family."""

from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd
from scipy.special import softmax

from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.starting import starting_cells
from topicmood.inference.structure.guard import bind
from topicmood.inference.structure.reading import read_wiring
from topicmood.inference.structure.sites import FamilyError, refuse
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Model, Program, get_model, simulate
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.plain import blank_corpus
from topicmood.support.errors import InputError

MOST_STATES = 5_000
_FALSE_ALARMS = 1e-4
_SWEEPS = 50
_REAL_STARTS = 50
_FEWEST_EXPECTED = 20


@dataclass(frozen=True)
class SamplerCheck:
    """How the sampler's frequencies compare with the exact posterior.

    Attributes:
        states: The `exact` and the `sampled` probability of every joint state of the units.
        p_value: Of a chi-squared test that they differ by Monte Carlo error alone.
        p_value_from_start: The same for chains that start as a fit's do, against where exact steps would
            lead.
        moved: The share of chains that ended elsewhere than they began.
    """

    states: pd.DataFrame
    p_value: float
    p_value_from_start: float
    moved: float

    @property
    def passed(self) -> bool:
        """A right sampler fails once in 10,000 seeds."""
        return min(self.p_value, self.p_value_from_start) > _FALSE_ALARMS / 2 and self.moved > 0

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "FAILED"
        p_values = f"p = {self.p_value:.2g}, and {self.p_value_from_start:.2g} from the start"
        return f"<{verdict}: {len(self.states)} states, {p_values}, {self.moved:.0%} moved>"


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
    slowly it mixes, and a wrong one drifts from it. A fifth as many chains start where a fit would, and must
    end as the exact conditionals would take them.

    Args:
        corpus: A handful of units; by default, generated ones.
        columns: For the generated corpus, the user's columns that the program reads, and their sizes.
    """
    model = get_model(model)
    corpus = _tiny_corpus(model, topics, columns, seed) if corpus is None else corpus
    program = bind(model, corpus, topics)
    wiring = program.wiring
    normal = [vector.table for vector in wiring.vectors if vector.scale.any()]
    for name in (*normal, *(site.name for site in wiring.continuous)):
        refuse(name, "cannot be summed out, so the posterior cannot be enumerated")
    if wiring.obstacles:
        raise FamilyError(f"Gibbs cannot fit this model. {wiring.obstacles[0]}")
    if any(factor.weights is not None and not np.allclose(factor.weights, 1) for factor in wiring.factors):
        raise InputError("Weighted counts have no exact posterior; check the model where every weight is 1.")
    log_joint = exact_log_joint(model, corpus, topics, all_states(wiring, len(corpus)))
    exact, random = softmax(log_joint), np.random.default_rng(seed)
    chain = Chain(lay_out(wiring, corpus), np.zeros(len(corpus), np.uint16), seed)
    chain.follow(program, {})

    starts = random.choice(len(exact), chains, p=exact)
    ends = run_from(chain, starts, _SWEEPS)
    states = pd.DataFrame({"exact": exact, "sampled": np.bincount(ends, minlength=len(exact)) / chains})

    shape = [wiring.cells] * len(corpus)
    cells = np.array([starting_cells(wiring, corpus, random) for _ in range(_REAL_STARTS)])
    real_starts = np.ravel_multi_index(tuple(cells.T), shape)
    expected = after_sweeps(real_starts, log_joint.reshape(shape), chain.layout.order, _SWEEPS)
    chain.seed += 1
    real_ends = run_from(chain, random.choice(real_starts, chains // 5), _SWEEPS)
    return SamplerCheck(
        states.rename_axis("state"),
        goodness_of_fit(ends, exact),
        goodness_of_fit(real_ends, expected) if np.isfinite(log_joint[real_ends]).all() else 0.0,
        float((starts != ends).mean()),
    )


def after_sweeps(starts: np.ndarray, log_joint: np.ndarray, order: np.ndarray, sweeps: int) -> np.ndarray:
    """Each state's probability after exact sweeps from one of `starts`. `log_joint` has an axis a unit."""
    chances = np.bincount(starts, minlength=log_joint.size).reshape(log_joint.shape) / len(starts)
    conditionals = [softmax(log_joint.clip(-1e30), unit) for unit in order]
    for _ in range(sweeps):
        for unit, conditional in zip(order, conditionals, strict=True):
            chances = chances.sum(unit, keepdims=True) * conditional
    return chances.ravel()


def all_states(wiring: Wiring, units: int) -> dict[str, np.ndarray]:
    """Each latent as state × unit. A state's number spells the units' cells in base `wiring.cells`."""
    if units * log(wiring.cells) > log(MOST_STATES):
        raise InputError(
            f"{units} units of {wiring.cells} cells are more than {MOST_STATES:,} states; use fewer."
        )
    cells = np.indices([wiring.cells] * units).reshape(units, -1).T
    return {name: wiring.values(name)[cells] for name in wiring.latents}


def run_from(chain: Chain, starts: np.ndarray, sweeps: int) -> np.ndarray:
    """The state that the chain reaches from each of these, independently."""
    order = chain.layout.order
    shape = [chain.layout.wiring.cells] * len(order)
    cells = np.stack(np.unravel_index(starts, shape), 1)[:, order].astype(np.uint16, order="C")
    for number, own in enumerate(cells):
        chain.move_to(own)
        chain.sweep(number, times=sweeps)
    return np.ravel_multi_index(tuple(cells[:, np.argsort(order)].T), shape)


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
    expected = np.bincount(classes.clip(0), exact) * len(states)
    if len(expected) < 2:
        return 1.0
    from scipy.stats import chisquare  # Slow to import.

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
        factor.table: (allowed := np.broadcast_to(np.asarray(factor.prior) > 0, factor.shape))
        / allowed.sum(-1, keepdims=True)
        for factor in read_wiring(model, pattern, topics).factors
        if not factor.from_program
    }
    return simulate(model, pattern, topics, tables=flat, seed=seed).corpus
