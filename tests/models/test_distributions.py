import numpy as np
import pytest
import torch
from pyro import poutine
from pyro.distributions import Normal
from pyro.infer import Predictive, TraceEnum_ELBO, config_enumerate
from pyro.infer.autoguide import AutoDelta
from scipy import stats

from topicmood.models import Bag, Row, Table, Vector, get_model
from topicmood.models.simulation import isolated
from topicmood.preprocessing.plain import blank_corpus


@pytest.mark.parametrize("concentration", [(0.001, 0.003), (0.5, 2.0)])
def test_rows_are_dirichlet_even_at_tiny_concentrations(concentration):
    with isolated(0):
        first = Table(torch.tensor(concentration), 20_000, 2).sample()[:, 0].numpy()
    edges = [0, 1e-20, 0.01, 0.99, 1]
    expected = np.diff(stats.beta(*concentration).cdf(edges))
    found = np.histogram(first, edges)[0] / len(first)
    assert (abs(found - expected) <= 4 * np.sqrt(expected / len(first))).all()


def test_a_concentration_of_zero_forbids_its_outcome():
    table = Table(torch.tensor([0.7, 0.0, 2.0]), 4, 3)
    with isolated(0):
        rows = table.sample().double()
        assert 1 not in Row(rows, torch.zeros(500, dtype=torch.long)).sample()
    rows /= rows.sum(-1, keepdim=True)
    expected = stats.dirichlet([0.7, 2.0]).logpdf(rows[:, [0, 2]].T).sum()
    assert table.log_prob(rows).item() == pytest.approx(expected, abs=1e-4)


def test_rows_are_drawn_and_scored_by_their_table():
    table = torch.tensor([[0.1, 0.2, 0.7], [0.5, 0.5, 1e-20]])
    with isolated(0):
        drawn = Row(table, torch.zeros(10_000, dtype=torch.long)).sample()
    assert stats.chisquare(torch.bincount(drawn), [1000, 2000, 7000]).pvalue > 1e-4
    assert Row(table, torch.tensor(1)).log_prob(torch.tensor(2)).item() == pytest.approx(np.log(1e-20))


def test_a_bag_ignores_padding_and_applies_weights():
    bag = Bag(torch.tensor([[0.1, 0.9]]), torch.tensor([0, 0]), weights=torch.tensor([2.0, 1.0]))
    logs = bag.log_prob(torch.tensor([[0, 1, 1], [-1, -1, -1]]))
    np.testing.assert_allclose(logs, [np.log(0.1**2 * 0.9**2), 0], rtol=1e-6)


def test_draws_in_parallel_each_read_their_own_tables():
    model = get_model("jst", beta=1e-6)
    view = model.view(blank_corpus("words", reviews=3, length=4, terms=50))
    drawn = Predictive(model, num_samples=5, parallel=True)(view, 2)
    assert drawn["topic"].shape == (5, 12)
    theta = drawn["theta"][:, 0]
    chosen = theta[torch.arange(5)[:, None], view["review"], drawn["sentiment"], drawn["topic"]]
    assert (chosen > 1e-4).all()


@pytest.mark.parametrize("name", ["tsem", "asum"])
def test_vectorised_particles_give_the_loss_of_one(name):
    model = get_model(name)
    view = model.view(blank_corpus(model.unit, reviews=3, length=2, terms=5, periods=2))
    with isolated(0):
        guide = AutoDelta(poutine.block(model, expose=["theta", "pi", "phi"]))
        one, many = (
            TraceEnum_ELBO(count, max_plate_nesting=1, vectorize_particles=True).loss(
                config_enumerate(model), guide, view, 2
            )
            for count in (1, 3)
        )
    assert many == pytest.approx(one, rel=1e-5)


def test_a_vector_is_a_normal():
    centres, rows, points = torch.randn(3, 4), torch.tensor([2, 0]), torch.randn(2, 4)
    expected = Normal(centres[rows], 0.7).to_event(1).log_prob(points)
    torch.testing.assert_close(Vector(centres, rows, spread=0.7).log_prob(points), expected)
