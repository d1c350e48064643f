import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
import xarray as xr
from torch.utils._python_dispatch import TorchDispatchMode

import topicmood
from topicmood import SVI, InputError, PyroSVI, fit
from topicmood.inference import FamilyError, held_out_perplexity, review_table
from topicmood.models import PROGRAMS, Bag, Row, Table, Words, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

QUICK = PyroSVI(steps=3, start_passes=2, draws=2)


def topic_model(corpus, theta, phi):
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


def logistic_normal(corpus: Words, topics: int):
    with pyro.plate("reviews", corpus.size("review")):
        logits = pyro.sample("logits", dist.Normal(torch.zeros(topics), 2.0).to_event(1))
    with pyro.plate("topics", topics):
        phi = pyro.sample("phi", dist.Dirichlet(torch.full([corpus.size("term")], 0.2)))
    topic_model(corpus, pyro.deterministic("theta", logits.softmax(-1)), phi)


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_model_trains_on_subsamples(sample, name):
    corpus = topicmood.load_corpus(sample[::10], get_model(name).unit)
    engine = PyroSVI(steps=40, batch=len(corpus) * 9 // 10, start_passes=1, draws=2)
    posterior = fit(name, corpus, 3, engine=engine, chains=1, start=np.zeros(len(corpus), int))
    elbo = posterior.trace[0].to_numpy()
    assert elbo[-3:].mean() > elbo[:3].mean() + 2 * elbo[-5:].std()
    assert np.isfinite(held_out_perplexity(posterior, corpus))


def test_the_elbo_of_one_topic_peaks_at_counts_plus_prior():
    corpus = simulate("lda", blank_corpus("words", reviews=20, length=5, terms=6), 1, seed=1).corpus
    posterior = fit(get_model("lda", alpha=1.0, beta=1.0), corpus, 1, engine=PyroSVI(60, draws=1), chains=1)
    mass = corpus.bags["term"].frequencies + 1.0
    peak = mass @ np.log(mass / mass.sum()) + np.log(120)
    assert posterior.trace[0].iloc[-1] == pytest.approx(peak, abs=0.05)


def test_memory_is_bounded_by_the_batch_and_the_tables():
    class Largest(TorchDispatchMode):
        entries = 0

        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **(kwargs or {}))
            self.entries = max(self.entries, result.numel() if torch.is_tensor(result) else 0)
            return result

    corpus = blank_corpus("sentences", reviews=100, length=20, terms=3_000)
    with Largest() as largest:
        fit("asum", corpus, 5, engine=PyroSVI(2, batch=1_000, start_passes=1, draws=2), chains=1)
    assert largest.entries <= 8 * 3_000 * 10


def test_a_table_computed_for_each_review_serves_new_reviews():
    made = simulate(logistic_normal, blank_corpus("words", reviews=300, length=25, terms=60), 3)
    old = made.corpus.units["review"].to_numpy() < 200
    posterior = fit(logistic_normal, made.corpus.keep(old), 3, engine=PyroSVI(100, start_passes=30), chains=1)
    order = abs(posterior.table("phi").values[:, None] - made.truth["phi"]).sum(-1).argmin(1)
    theta = review_table(posterior, made.corpus.keep(~old), "theta")
    assert abs(theta - made.truth["theta"][200:, order]).mean() < 0.09


def test_a_constant_table_is_kept_as_it_is():
    fixed = torch.tensor([[0.7, 0.2, 0.1], [0.0, 0.1, 0.9]])

    def model(corpus: Words, topics: int):
        topic_model(corpus, pyro.sample("theta", Table(0.5, corpus.size("review"), topics)), fixed)

    posterior = fit(model, blank_corpus("words", reviews=20, length=5, terms=3), 2, engine=QUICK, chains=1)
    np.testing.assert_allclose(
        sorted(posterior.table("term_table").values.tolist()), fixed.flip(0), atol=1e-6
    )


def test_a_fit_repeats_and_leaves_pyro_as_it_was():
    corpus = blank_corpus("words", reviews=20, length=5, terms=10)
    state = torch.get_rng_state()
    first, second = (fit(logistic_normal, corpus, 2, engine=QUICK, chains=2) for _ in range(2))
    xr.testing.assert_identical(first.draws, second.draws)
    assert state.equal(torch.get_rng_state())
    assert not pyro.get_param_store()


def test_what_pyro_cannot_fit_is_named():
    def switch(corpus: Words, topics: int):
        pyro.sample("switch", dist.Bernoulli(0.5))
        logistic_normal(corpus, topics)

    def infinite(corpus: Words, topics: int):
        pyro.factor("penalty", torch.tensor(-torch.inf))
        logistic_normal(corpus, topics)

    corpus = blank_corpus("words", reviews=5, length=3, terms=4)
    with pytest.raises(FamilyError, match="Site 'switch' is discrete"):
        fit(switch, corpus, 2, engine=SVI(), chains=1)
    with pytest.raises(InputError, match="The ELBO of infinite became -inf at step 1"):
        fit(infinite, corpus, 2, engine=QUICK, chains=1)
