"""The example variants find what was planted. experiments/recovery.py measures their intervals."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyro
import pytest
from pyro.distributions import Normal

from topicmood import SVI, Gibbs, Posterior, PyroSVI, diagnose, fit
from topicmood.inference import FamilyError, check_sampler, document_topics, label_passages
from topicmood.models import Bag, Row, Table, Words

RECOVERY = runpy.run_path(str(Path(__file__).parents[2] / "experiments/recovery.py"))
planted, model_of, recovery = (RECOVERY[name] for name in ("planted", "model_of", "recovery"))
ENGINES = {
    "gibbs": Gibbs(100, 10, 1),
    "svi": SVI(draws=10),
    "pyro": PyroSVI(60, draws=10),
}
#: The share of units that must get their planted topic.
TABLE = {
    "key_atm": (0.8, "gibbs", "svi"),
    "labelled_lda": (0.9, "gibbs", "svi"),
    "background": (0.8, "gibbs", "svi"),
    "aspect_opinion": (0.9, "gibbs"),
    "shrunk_tsem": (0.55, "gibbs", "pyro"),
    "dynamic_jst": (0.6, "gibbs", "pyro"),
    "dmr": (0.8, "gibbs", "pyro"),
    "topics_over_time": (0.8, "gibbs", "svi"),
    "vector_mixture": (0.8, "gibbs", "svi"),
    "supervised_lda": (0.9, "pyro"),
    "prod_lda": (0.55, "pyro"),
}


@pytest.mark.parametrize(
    ("name", "engine"), [(name, each) for name, row in TABLE.items() for each in row[1:]]
)
def test_an_example_finds_its_topics_and_gives_every_site_back(name, engine, tmp_path):
    corpus, truth = planted(name, 1)
    posterior = fit(model_of(name), corpus, 3, engine=ENGINES[engine], chains=2)
    found = recovery(posterior, corpus, truth)
    assert found["topics_right"] > max(TABLE[name][0], found["commonest_topic"] + 0.1)

    posterior.save(tmp_path / "fit.zip")
    loaded = Posterior.load(tmp_path / "fit.zip", model=model_of(name))
    assert label_passages(loaded, corpus, 1).equals(label_passages(posterior, corpus, 1))
    exported = loaded.to_arviz().posterior
    for site in loaded.wiring.continuous:
        assert loaded.table(site.name).shape == truth[site.name].shape
        assert exported[site.name].dims[2:] == loaded.table(site.name).dims
    assert len(diagnose(tmp_path / "fit.zip").verdicts) == 3


@pytest.mark.parametrize("name", ["key_atm", "labelled_lda", "background"])
def test_the_collapsed_examples_are_sampled_exactly(name):
    corpus = planted(name, 0).corpus
    corpus = corpus.keep(np.isin(np.arange(len(corpus)), [0, 1, 20, 40]))
    corpus = replace(corpus, reviews=corpus.reviews.assign(item=["a;b", "a", "a;b"]))
    assert check_sampler(model_of(name), corpus, chains=1_500).passed


def test_the_regression_gives_its_coefficients_by_topic():
    corpus, truth = planted("dmr", 2)
    posterior = fit(model_of("dmr"), corpus, 3, engine=ENGINES["gibbs"], chains=1)
    assert posterior.table("effect").dims == ("topic",)
    assert np.sort(posterior.table("effect")) == pytest.approx(np.sort(truth["effect"]), abs=0.3)


def test_supervised_lda_predicts_the_stars_of_new_reviews():
    corpus, truth = planted("supervised_lda", 1)
    new = corpus.units["review"].to_numpy() % 3 == 0
    posterior = fit(model_of("supervised_lda"), corpus.keep(~new), 3, chains=1)
    predicted = document_topics(posterior, corpus.keep(new)) @ posterior.table("stars").to_numpy()
    stars = corpus.keep(new).reviews["rating"]
    assert (predicted - stars).std() < 1.1 * truth["noise"] < stars.std()


def test_new_reviews_get_their_own_priors_on_the_fitted_scale():
    corpus = planted("dmr", 2).corpus
    posterior = fit(model_of("dmr"), corpus, 3, engine=ENGINES["gibbs"], chains=2)
    dear = (corpus.reviews["price"] > 0.5).to_numpy()
    for chain in range(2):
        alone = document_topics(posterior, corpus.keep(dear[corpus.units["review"]]), chain)
        np.testing.assert_allclose(alone, document_topics(posterior, corpus, chain)[dear], atol=0.01)


def test_a_prior_that_leans_on_the_other_new_reviews_is_refused():
    def centred(corpus: Words, topics: int):
        price = corpus.numbers("price")
        effect = pyro.sample("effect", Normal(0.0, 1.0).expand([topics]).to_event())
        theta = pyro.sample(
            "theta", Table(((price - price.mean())[:, None] * effect).exp(), len(price), topics)
        )
        phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
        with corpus.plate() as unit:
            pyro.sample("term", Bag(phi, pyro.sample("topic", Row(theta, unit["review"]))), obs=unit["term"])

    corpus = planted("dmr", 2).corpus
    posterior = fit(centred, corpus, 3, engine=Gibbs(10, 5), chains=1)
    assert len(label_passages(posterior, corpus)) == len(corpus.passages)
    with pytest.raises(FamilyError, match=r"Site 'topic' depends on which reviews.*pyro\.deterministic"):
        label_passages(
            posterior, replace(corpus, reviews=corpus.reviews.assign(price=corpus.reviews["price"] + 1))
        )
