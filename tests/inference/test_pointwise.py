"""Each review's likelihood given the others, against enumeration and real cross-validation."""

from dataclasses import replace

import arviz
import numpy as np
import pyro
import pytest
import torch
from scipy.special import logsumexp

from topicmood import SVI, Gibbs, InputError, corpus_of_counts, fit
from topicmood.inference import FamilyError
from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.diagnostics.sampler_check import all_states
from topicmood.inference.engines.draws import Kept
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Bag, Row, Table, Words, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

pytestmark = pytest.mark.filterwarnings("ignore:Estimated shape parameter")


def masked_and_tilted(corpus: Words, topics: int):
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(0.5, topics, corpus.size("term")))
    other = pyro.sample("other", Table(0.5, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        switch = pyro.sample("switch", Row(torch.tensor([0.7, 0.3])))
        pyro.factor("tilt", -0.8 * topic * unit["term"][:, 0])
        for name, table, used in (("term", Bag(phi, topic), 0), ("rest", Bag(other), 1)):
            with pyro.poutine.mask(mask=switch == used):
                pyro.sample(name, table, obs=unit["term"])


def log_evidence(model, corpus):
    return logsumexp(
        exact_log_joint(model, corpus, 2, all_states(read_wiring(model, corpus, 2), len(corpus)))
    )


def unrefitted(corpus: Words, topics: int):
    pi = pyro.sample("pi", Table(0.3, corpus.size("review"), 2))
    theta = pyro.sample("theta", Table(torch.tensor([0.2, 0.6]), corpus.size("review"), 2, topics))
    phi = pyro.sample("phi", Table(0.4, 2, topics, corpus.size("term")))
    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"], sentiment))
        pyro.sample("term", Bag(phi, sentiment, topic), obs=unit["term"])


@pytest.mark.parametrize(
    "model",
    [
        get_model("lda", alpha=0.3, beta=0.4),
        get_model("asum", beta=0.3, seed_beta=0.5),
        get_model("tsem", beta=0.4, gamma=0.5),
        get_model(unrefitted),
        get_model(masked_and_tilted),
    ],
    ids=lambda model: model.name,
)
def test_leaving_a_review_out_gives_the_ratio_of_the_exact_evidences(model):
    corpus = blank_corpus(model.unit, reviews=2, length=2, terms=3, bag_length=2, seed=1)
    logs = (
        fit(model, corpus, 2, engine=Gibbs(10, 400, 1), chains=2).to_arviz(corpus).log_likelihood["reviews"]
    )
    estimated = -logsumexp(-logs.to_numpy(), (0, 1), b=1 / 800)
    others = [corpus.keep(corpus.units["review"] != review) for review in range(2)]
    exact = [log_evidence(model, corpus) - log_evidence(model, each) for each in others]
    np.testing.assert_allclose(estimated, exact, atol=0.07)


@pytest.fixture(scope="module")
def corpus():
    pattern = blank_corpus("words", reviews=120, length=12, terms=150)
    return simulate(get_model("lda", alpha=0.2, beta=0.1), pattern, 3).corpus


def test_arviz_compares_models_and_plots_replicates(corpus):
    fits = {
        topics: fit(get_model("lda", alpha=0.2, beta=0.1), corpus, topics, engine=Gibbs(80, 40))
        for topics in (1, 3)
    }
    data = {f"{topics} topics": each.to_arviz(corpus) for topics, each in fits.items()}
    assert arviz.compare(data).index[0] == "3 topics"
    predicted, observed = data["3 topics"].posterior_predictive, data["3 topics"].observed_data
    assert predicted["distinct_terms"].values.mean() == pytest.approx(
        observed["distinct_terms"].values.mean(), rel=0.05
    )
    assert np.corrcoef(predicted["term_counts"].mean(["chain", "draw"]), observed["term_counts"])[0, 1] > 0.99


def test_svi_has_draws_as_wide_as_those_of_gibbs(corpus):
    model = get_model("lda", alpha=0.2, beta=0.1)
    by_gibbs, by_svi = (
        fit(model, corpus, 3, engine=engine, chains=2).to_arviz().posterior for engine in (Gibbs(), SVI())
    )
    assert (by_svi.sizes["chain"], by_svi.sizes["draw"]) == (2, 40)
    assert by_svi["phi"].std("draw").values.mean() == pytest.approx(
        by_gibbs["phi"].std("draw").values.mean(), rel=0.1
    )


def test_what_has_no_likelihood_by_review_is_refused(corpus):
    quick = {"engine": Gibbs(2, 2), "chains": 1}
    with pytest.raises(FamilyError, match="'term' has weights"):
        fit("wlda", corpus, 2, **quick).to_arviz(corpus)
    reversed_terms = replace(corpus.bags["term"], symbols=corpus.bags["term"].symbols[::-1])
    with pytest.raises(InputError, match="not the corpus that was fitted"):
        fit("lda", corpus, 2, **quick).to_arviz(replace(corpus, bags={"term": reversed_terms}))


def test_the_commonest_terms_get_draws_unless_others_are_asked_for(tmp_path):
    counts = np.ones((4, 150)) + 30 * (np.arange(150) == 149)
    corpus, quick = corpus_of_counts(counts), {"engine": Gibbs(5, 30), "chains": 1}
    assert fit("lda", corpus, 1, **quick).draws["phi"]["term"][0] == "149"
    kept = Kept.of(read_wiring(get_model("lda"), corpus, 300), corpus)
    assert ([each.table for each in kept.factors], len(kept.places["term"])) == (["phi"], 66)

    posterior = fit("lda", corpus, 1, drawn_terms=["7", "149"], drawn_tables=["theta"], **quick)
    posterior.save(tmp_path / "fit.zip")
    draws = posterior.load(tmp_path / "fit.zip").draws
    assert draws["phi"].mean(["chain", "draw", "topic"]).to_series().to_dict() == pytest.approx(
        {"7": 4 / 720, "149": 124 / 720}, abs=0.01
    )
    assert posterior.table("theta").dims == draws["theta"].dims[2:] == ("review", "topic")
    for wrong in ({"drawn_terms": ["none"]}, {"drawn_tables": ["psi"]}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            fit("lda", corpus, 1, **wrong)
