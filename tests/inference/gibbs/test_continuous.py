"""Each way in which a continuous site reaches the units, against an exact posterior and a planted fault."""

from itertools import product

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from arviz_stats.base import array_stats
from scipy.special import softmax
from scipy.stats import multivariate_normal

from topicmood import Gibbs, corpus_of_words, fit
from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.engines import continuous
from topicmood.inference.structure.emissions import BoundProgram
from topicmood.inference.structure.factors import VectorFactor
from topicmood.models import Bag, Row, Sentences, Table, Vector, get_model

DOCUMENTS = [["a", "a"], ["a", "b"], ["b", "b"], ["b", "a"], ["a", "a"]]
POINTS = np.array([[1.5], [0.2], [-1.0], [0.4], [2.0]])
CORPUS = corpus_of_words(DOCUMENTS, vectors=POINTS, unit="sentences")
STATES = np.array(list(product([0, 1], repeat=len(DOCUMENTS))))
FIRST = (STATES == 0).sum(1)
WORDS = torch.tensor([[0.85, 0.15], [0.25, 0.75]])


def story(corpus, theta, words=WORDS, more=None, **options):
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta))
        pyro.sample("term", Bag(words, topic, **options), obs=unit["term"])
        if more:
            more(unit, topic)


def sets_a_prior(corpus: Sentences, topics: int):
    x = pyro.sample("x", dist.LogNormal(0.0, 1.0))
    story(corpus, pyro.sample("theta", Table(torch.stack([x, torch.tensor(2.0)]), 2)))


def sets_a_table(corpus: Sentences, topics: int):
    x = pyro.sample("x", dist.Beta(1.0, 6.0))
    story(corpus, torch.stack([x, 1 - x]))


def sets_an_emission(corpus: Sentences, topics: int):
    x = pyro.sample("x", dist.Normal(0.0, 1.0))

    def more(unit, topic):
        pyro.sample("point", dist.Normal(x * topic, 0.7), obs=unit["vector"][:, 0])

    story(corpus, torch.tensor([0.3, 0.7]), more=more)


def on_a_grid(model, grid, widths):
    """The posterior means of x and of the number of units in topic 0, by quadrature and enumeration."""
    logs = [exact_log_joint(get_model(model), CORPUS, 2, {"topic": STATES, "x": np.float32(x)}) for x in grid]
    chances = softmax(np.array(logs) + np.log(widths)[:, None])
    return chances.sum(1) @ grid, chances.sum(0) @ FIRST


def centred(corpus: Sentences, topics: int):
    centres = pyro.sample("x", dist.Normal(torch.tensor([[-1.0], [1.0]]), 1.5).to_event())

    def more(unit, topic):
        pyro.sample("point", Vector(centres, topic, spread=0.5), obs=unit["vector"])

    story(corpus, torch.tensor([0.5, 0.5]), more=more)


def exact_centred():
    logs, means, points = [], [], POINTS[:, 0]
    for state in STATES:
        covariance = 1.5**2 * (state[:, None] == state) + 0.5**2 * np.eye(len(state))
        words = np.log(WORDS.numpy()[state[:, None], CORPUS.bags["term"].symbols.reshape(-1, 2)]).sum()
        logs.append(words + multivariate_normal(2 * state - 1, covariance).logpdf(points))
        means.append(-1 + 1.5**2 * (state == 0) @ np.linalg.solve(covariance, points - 2 * state + 1))
    return softmax(logs) @ means, softmax(logs) @ FIRST


def read_twice(corpus: Sentences, topics: int):
    x = pyro.sample("x", Table(torch.tensor([0.5, 2.0]), 2))
    story(corpus, x, torch.stack([x, WORDS[1]]))


def switched(corpus: Sentences, topics: int):
    x = pyro.sample("x", Table(torch.tensor([0.5, 2.0]), 2))
    tables = torch.stack([WORDS, torch.tensor([[0.02, 0.98], [0.02, 0.98]])], 1)
    story(corpus, torch.tensor([0.5, 0.5]), tables, switch=x.expand(2, 2))


def over_the_simplex(likelihood):
    x = np.random.default_rng(0).beta(0.5, 2.0, 20_000)[:, None, None]
    symbols = CORPUS.bags["term"].symbols.reshape(-1, 2)
    chances = likelihood(x, symbols, WORDS.numpy()[STATES[..., None], symbols]).prod(-1)
    chances /= chances.sum()
    return chances.sum(1) @ x.ravel(), chances.sum(0) @ FIRST


def of_read_twice(x, symbols, fixed):
    return np.where(
        STATES == 0, x * np.where(symbols == 0, x, 1 - x).prod(-1)[:, None], (1 - x) * fixed.prod(-1)
    )


def of_switched(x, symbols, fixed):
    return (x[..., None] * fixed + (1 - x[..., None]) * np.where(symbols == 0, 0.02, 0.98)).prod(-1)


def with_wrong_row_totals(patch):
    given_prior = continuous.Counts.given_prior
    patch.setattr(
        continuous.Counts, "given_prior", lambda self, prior: given_prior(self, prior) + 2 * prior.sum().log()
    )


def without_the_jacobian(patch):
    patch.setattr(torch.distributions.SigmoidTransform, "log_abs_det_jacobian", lambda self, x, y: 0 * x)


def with_stale_evidence(patch):
    evidence = BoundProgram.evidence
    patch.setattr(BoundProgram, "evidence", lambda self, values: evidence(self, {"x": torch.tensor(-1.5)}))


def with_double_counts(patch):
    centres = VectorFactor.centres
    patch.setattr(VectorFactor, "centres", lambda self, sums: centres(self, sums * [1, 3, 1]))


def with_one_reader(patch):
    of_parts = continuous._of_parts
    patch.setattr(
        continuous,
        "_of_parts",
        lambda run, factor, *rest: of_parts(run, factor, *rest) * (not factor.observed),
    )


def with_a_blind_switch(patch):
    parts_of = continuous.parts_of

    def blind(lookup):
        """The switches fall evenly, and the slopes stay."""
        parts = parts_of(lookup)
        return parts if parts is lookup.table else parts / parts.detach()

    patch.setattr(continuous, "parts_of", blind)


WIDE, UNIT = np.linspace(-4, 4, 33), np.linspace(0.0125, 0.9875, 40)
PATHS = {
    "prior": (
        sets_a_prior,
        lambda: on_a_grid(sets_a_prior, np.exp(WIDE), np.exp(WIDE)),
        with_wrong_row_totals,
    ),
    "table": (sets_a_table, lambda: on_a_grid(sets_a_table, UNIT, UNIT**0), without_the_jacobian),
    "emission": (sets_an_emission, lambda: on_a_grid(sets_an_emission, WIDE, WIDE**0), with_stale_evidence),
    "vector": (centred, exact_centred, with_double_counts),
    "two readers": (read_twice, lambda: over_the_simplex(of_read_twice), with_one_reader),
    "switch": (switched, lambda: over_the_simplex(of_switched), with_a_blind_switch),
}


def errors_off(model, exact, draws):
    """How many standard errors the worse of the two means is from the exact one."""
    posterior = fit(model, CORPUS, 2, engine=Gibbs(50, draws, 1, heat=1.0), chains=1)
    series = posterior.draws["x"].to_numpy().reshape(draws, -1)[:, 0], posterior.draws["units"][0, :, 0, 0]
    return max(
        abs(each.mean() - mean) / array_stats.mcse(each[None], chain_axis=0, draw_axis=1)
        for each, mean in zip(map(np.asarray, series), exact, strict=True)
    )


@pytest.mark.parametrize("path", PATHS)
def test_the_draws_have_the_exact_means_unless_a_fault_is_planted(path, monkeypatch):
    model, exact_means, plant = PATHS[path]
    exact = exact_means()
    assert errors_off(model, exact, 400) < 3.5
    plant(monkeypatch)
    assert errors_off(model, exact, 200) > 3.5
