import pyro
import pyro.distributions as dist
import pytest
import torch

from topicmood import InputError
from topicmood.inference import FamilyError, Gibbs, fit
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Bag, Row, Table, Words, get_model
from topicmood.preprocessing.plain import blank_corpus

CORPUS = blank_corpus("words", reviews=6, length=4, terms=5, periods=3)


def variant(theta=None, draw=None, emit=None):
    """LDA over periods, with one part replaced."""

    def model(corpus: Words, topics: int):
        table = theta(topics) if theta else pyro.sample("theta", Table(1.0, 3, topics))
        phi = pyro.sample("phi", Table(1.0, topics, 5))
        with corpus.plate() as unit:
            topic = pyro.sample("topic", draw(table, unit) if draw else Row(table, unit["period"]))
            pyro.sample("term", emit(phi, topic) if emit else Bag(phi, topic), obs=unit["term"])

    return model


def normal(topics):
    return pyro.sample("logits", dist.Normal(0, 1).expand([3, topics]).to_event(2)).softmax(-1)


def hierarchical(topics):
    return pyro.sample("theta", Table(5 * pyro.sample("mean", Table(1.0, topics)), 3, topics))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            {"theta": lambda k: pyro.sample("theta", Table(1.0, 4, k))},
            "'topic' needs a table of period × topic",
        ),
        ({"draw": lambda table, unit: dist.Categorical(table[unit["period"]])}, "'topic' is a Categorical"),
        ({"draw": lambda table, unit: Row(table, unit["period"] // 2)}, "'topic' has an index that is not"),
        ({"emit": lambda phi, topic: Bag(phi, 1 - topic)}, "'term' has an index that is not"),
        ({"emit": lambda phi, topic: Row(phi, topic)}, "'term' must observe a bag through Bag"),
    ],
)
def test_gibbs_names_the_site_that_it_cannot_take(parts, message):
    with pytest.raises(FamilyError, match=message):
        fit(variant(**parts), CORPUS, 2, engine="gibbs")


def flipped(topics):
    return pyro.sample("theta", Table(1.0, 3, topics)).flip(0)


@pytest.mark.parametrize(("theta", "site"), [(normal, "logits"), (hierarchical, "mean"), (flipped, "theta")])
def test_gibbs_draws_the_sites_that_it_cannot_sum_out(theta, site):
    draws = fit(variant(theta), CORPUS, 2, engine=Gibbs(10, 10), chains=1).draws[site]
    assert (draws.std("draw") > 0).all()


def test_pyros_own_dirichlet_is_a_table_too():
    def plated(topics):
        with pyro.plate("periods", 3):
            return pyro.sample("theta", dist.Dirichlet(torch.ones(topics)))

    ours, pyros = (fit(variant(theta), CORPUS, 2, engine=Gibbs(5, 5)) for theta in (None, plated))
    assert ours.table("theta").equals(pyros.table("theta"))


@pytest.mark.parametrize("beta", [-1, 0, float("nan"), float("inf"), 1e-30, "much", None, [1, 2]])
def test_a_bad_prior_is_refused(beta):
    with pytest.raises(InputError, match=r"prior of 'phi'|beta"):
        fit(get_model("lda", beta=beta), CORPUS, 2)


def test_probing_leaves_pyro_and_torch_as_they_were():
    def with_parameter(topics):
        return pyro.sample("theta", Table(pyro.param("alpha", torch.rand(())), 3, topics))

    state = torch.get_rng_state()
    assert read_wiring(get_model(variant(with_parameter)), CORPUS, 2).obstacles
    assert "alpha" not in pyro.get_param_store()
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("lsa", {}, "no model 'lsa'"),
        ("missing.py:model", {}, "no model file"),
        ("lda", {"delta": 1}, "it has: alpha, beta"),
        (lambda corpus, topics: None, {}, "annotation"),
    ],
)
def test_a_model_that_cannot_be_found_or_set_says_why(model, settings, message):
    with pytest.raises(InputError, match=message):
        get_model(model, **settings)
