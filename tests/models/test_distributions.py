import numpy as np
import pytest
import torch
from scipy import stats

from topicmood.models import Bag, Row, Table
from topicmood.models.simulation import isolated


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
