"""A program is fitted as it is written, or refused with the site and the reason."""

from dataclasses import dataclass, replace

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from pyro import poutine

from topicmood import SVI, Gibbs, Posterior, PyroSVI, fit, run_grid
from topicmood.inference import FamilyError, check_sampler, held_out_perplexity, label_passages, review_table
from topicmood.inference.diagnostics import predictive_checks, sampler_check, topic_verdicts
from topicmood.inference.structure import guard
from topicmood.models import Bag, Opinions, Row, Table, Words
from topicmood.preprocessing.plain import blank_corpus

CORPUS = blank_corpus("words", reviews=40, length=6, terms=12, columns={"shop": 5})
REVIEW = CORPUS.units["review"].to_numpy()
ALLOWED = torch.tensor([[0.0, 1, 1], [1, 0, 1]])
every_engine = pytest.mark.parametrize(
    "engine",
    [Gibbs(20, 5), SVI(passes=5, draws=3), PyroSVI(10, start_passes=3, draws=3)],
    ids=lambda engine: type(engine).__name__,
)


def lda_with(prior=None, words=None, inside=None, row=None, around=None):
    """LDA with a part changed. Each part is a function of the corpus."""

    def model(corpus: Words, topics: int):
        index = row or "review"
        theta = pyro.sample("theta", Table(prior(corpus) if prior else 0.5, corpus.size(index), topics))
        phi = pyro.sample("phi", Table(words(corpus) if words else 0.1, topics, corpus.size("term")))
        with corpus.plate() as unit:
            topic = pyro.sample("topic", Row(theta, unit[index]))
            with around(unit, topic) if around else poutine.scale(scale=1.0):
                pyro.sample("term", Bag(phi, topic), obs=unit["term"])
            if inside:
                inside(unit, topic, theta)

    return model


BY_SHOP = lda_with(prior=lambda corpus: ALLOWED[torch.arange(5) % 2], row="shop")
BY_REVIEW = lda_with(prior=lambda corpus: ALLOWED[corpus.categories("shop") % 2])
PENALISED = lda_with(inside=lambda unit, topic, _: pyro.factor("no", -1e3 * (topic == unit["shop"] % 2)))
FORBIDDEN = CORPUS.covariate("shop").codes % 2


@every_engine
@pytest.mark.parametrize("model", [BY_SHOP, BY_REVIEW, PENALISED], ids=["shop", "review", "factor"])
def test_no_unit_ends_or_is_scored_where_the_program_forbids(model, engine):
    posterior = fit(model, CORPUS, 3, engine=engine, chains=2)
    assert not (posterior.cells[0] == FORBIDDEN).any()
    assert np.isfinite(posterior.draws["objective"]).all()
    later = CORPUS.keep(REVIEW >= 3)
    forbidden = later.covariate("shop").codes[later.first_units] % 2
    assert not (label_passages(posterior, later)["topic"] == forbidden).any()


@every_engine
def test_tables_keep_their_zeros(engine):
    theta = fit(BY_SHOP, CORPUS, 3, engine=engine, chains=1).table("theta")
    assert np.array_equal(theta == 0, ALLOWED[np.arange(5) % 2] == 0)
    theta = review_table(fit(BY_REVIEW, CORPUS, 3, engine=engine, chains=1), CORPUS, "theta")
    assert np.array_equal(theta == 0, ALLOWED[FORBIDDEN[CORPUS.first_units]] == 0)


def test_the_check_notices_a_start_that_the_prior_forbids(monkeypatch):
    corpus = blank_corpus("words", reviews=1, length=6, terms=2, columns={"shop": 5})
    model = lda_with(prior=lambda corpus: torch.tensor([0, 0.01, 0.01]), words=lambda corpus: 9.0)
    assert check_sampler(model, corpus, 3, chains=1000).passed
    monkeypatch.setattr(sampler_check, "starting_cells", lambda *_: np.zeros(6, int))
    check = check_sampler(model, corpus, 3, chains=1000)
    assert check.p_value > 1e-3
    assert not check.passed


@every_engine
def test_a_prior_is_made_from_the_whole_corpus(engine):
    model = lda_with(words=lambda corpus: 1 + torch.bincount(corpus["term"].flatten(), minlength=12))
    prior = fit(model, CORPUS, 3, engine=engine, chains=1).prior("phi")
    assert np.array_equal(prior.ravel(), 1 + CORPUS.bags["term"].frequencies)


def clusters(corpus: Words, topics: int):
    theta = pyro.sample("theta", Table(1.0, topics))
    means = pyro.sample("means", dist.Normal(0.0, 3.0).expand([topics]).to_event(1))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta))
        pyro.sample("size", dist.Normal(means[topic], 0.5), obs=corpus.numbers("size")[unit["review"]])


@pytest.mark.parametrize(
    "engine",
    [Gibbs(60, 10), SVI(passes=15, draws=10), PyroSVI(100, start_passes=5)],
    ids=["Gibbs", "SVI", "PyroSVI"],
)
def test_any_likelihood_in_the_plate_counts(engine):
    corpus = replace(CORPUS, reviews=CORPUS.reviews.assign(size=np.arange(40) % 2 * 6 - 3))
    posterior = fit(clusters, corpus, 2, engine=engine, chains=2)
    for chain in range(2):
        means = posterior.table("means", chain)
        assert means.dims == ("topic",)
        found = means.values[label_passages(posterior, corpus, chain)["topic"]]
        np.testing.assert_allclose(found, corpus.reviews["size"], atol=0.3)
    assert all(posterior.top_terms(3).map(len) == 3)


def on_one_shop(unit, topic, theta):
    if (unit["shop"] == 4).any():
        pyro.factor("rule", -1.0 * topic)


def halved(unit, topic):
    unit["term"].floor_divide_(2)
    return poutine.scale(scale=1.0)


def factor(value):
    return lda_with(inside=lambda *parts: pyro.factor("extra", value(*parts)))


class Softened(Row):
    def log_prob(self, value):
        return super().log_prob(value) / 2


def softened(corpus: Words, topics: int):
    theta = pyro.sample("theta", Table(1.0, topics))
    with corpus.plate():
        pyro.sample("topic", Softened(theta))


def edited_table(corpus: Words, topics: int):
    theta = pyro.sample("theta", Table(1.0, topics))
    theta[0] *= 2
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    with corpus.plate() as unit:
        pyro.sample("term", Bag(phi, pyro.sample("topic", Row(theta))), obs=unit["term"])


def drawn_and_detached(corpus):
    return pyro.sample("alpha", dist.Gamma(2.0, 2.0)).detach()


REFUSED = {
    "'rule' is there for some units and not for others": lda_with(inside=on_one_shop),
    "'term' reads 'term' after an edit in place": lda_with(around=halved),
    "'term' is masked by the units' data": lda_with(
        around=lambda unit, _: poutine.mask(mask=unit["shop"] > 0)
    ),
    "'term' is masked by the units": lda_with(
        around=lambda unit, _: poutine.mask(mask=(unit["shop"] < 4).all())
    ),
    "'term' is scaled": lda_with(around=lambda *_: poutine.scale(scale=0.5)),
    "'term' has another table, index or scale": lda_with(
        around=lambda unit, _: poutine.scale(scale=1.0 + unit["shop"].max())
    ),
    "'extra' must depend on each unit's own": factor(
        lambda unit, topic, _: 1.0 * (topic == topic.roll(1, -1))
    ),
    "'extra' must depend on each unit's": factor(
        lambda unit, topic, _: topic * unit["term"].float().mean() * 9
    ),
    "'extra' must depend on each": factor(lambda unit, topic, theta: theta.detach()[0, topic]),
    "'extra' gives a log probability that is NaN": factor(lambda unit, topic, _: (topic - 1.0).log()),
    "'extra' leaves no value of the latents possible": factor(lambda unit, *_: unit["shop"].log()),
    "'theta' has a prior that differs": lda_with(prior=drawn_and_detached),
    "'theta' has its value edited in place": edited_table,
    "'topic' is a Softened": softened,
}


@every_engine
@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_followed_is_refused(message, engine):
    with pytest.raises(FamilyError, match=f"Site {message}"):
        fit(REFUSED[message], CORPUS, 3, engine=engine, chains=1)


def test_a_sample_of_a_large_corpus_holds_its_rarest_value(monkeypatch):
    monkeypatch.setattr(guard, "_MOST_ENTRIES", 1)
    corpus = blank_corpus("words", reviews=20_000, length=1, terms=5)
    shops = np.where(np.arange(20_000) == 12_345, 4, np.arange(20_000) % 4)
    corpus = replace(corpus, reviews=corpus.reviews.assign(shop=shops))
    with pytest.raises(FamilyError, match="Site 'rule'"):
        fit(lda_with(inside=on_one_shop, row="shop"), corpus, 2)


def test_a_saved_fit_scores_with_its_program_or_not_at_all(tmp_path):
    posterior = fit(PENALISED, CORPUS, 3, engine=Gibbs(5, 5), chains=2)
    posterior.save(tmp_path / "fit.zip")
    with pytest.raises(FamilyError, match="Site 'no' needs the program"):
        label_passages(Posterior.load(tmp_path / "fit.zip"), CORPUS)
    loaded = Posterior.load(tmp_path / "fit.zip", model=PENALISED)
    assert label_passages(loaded, CORPUS).equals(label_passages(posterior, CORPUS))


def test_an_unseen_value_is_refused_only_where_an_emission_reads_it():
    new = replace(CORPUS, reviews=CORPUS.reviews.assign(shop="new"))
    pooling = lda_with(row="shop", inside=lambda unit, topic, _: pyro.factor("first", -1e3 * topic))
    assert not label_passages(fit(pooling, CORPUS, 3, engine=Gibbs(5, 5), chains=1), new)["topic"].any()
    by_shop = lda_with(inside=lambda unit, topic, _: pyro.factor("more", 1.0 * topic * unit["shop"]))
    with pytest.raises(FamilyError, match="Site 'more' depends on a column"):
        label_passages(fit(by_shop, CORPUS, 3, engine=Gibbs(5, 5), chains=1), new)


def themes_only(corpus: Opinions, topics: int):
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("theme")))
    with corpus.plate() as unit:
        pyro.sample("theme", Bag(phi, pyro.sample("topic", Row(theta, unit["review"]))), obs=unit["theme"])


def terms_by_sentiment(corpus: Opinions, topics: int):
    theta = pyro.sample("theta", Table(0.5, topics))
    pi = pyro.sample("pi", Table(0.5, topics, 2))
    phi = pyro.sample("phi", Table(0.1, 2, corpus.size("term")))
    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, pyro.sample("topic", Row(theta))))
        pyro.sample("term", Bag(phi, sentiment), obs=unit["term"])


@pytest.mark.parametrize("model", [themes_only, terms_by_sentiment])
def test_topics_have_terms_though_no_table_gives_them(model):
    corpus = blank_corpus("opinions", reviews=30, length=4, terms=6, bag_length=1)
    posterior = fit(model, corpus, 2, engine=Gibbs(5, 5), chains=2)
    topic = posterior.wiring.values("topic")[posterior.cells[0]]
    expected = np.bincount(corpus.bags["term"].symbols[topic == 1], minlength=6)
    assert np.array_equal(posterior.term_counts()[1].values.reshape(-1, 6).sum(0), expected)
    assert len(posterior.top_terms()) == len(topic_verdicts(posterior)) == 2
    assert predictive_checks(posterior, corpus) is None


def test_a_grid_compares_models_on_the_same_symbols():
    def with_shops(corpus: Words, topics: int):
        shops = pyro.sample("shops", Table(1.0, topics, corpus.size("shop")))
        lda_with(inside=lambda unit, topic, _: pyro.sample("at", Row(shops, topic), obs=unit["shop"]))(
            corpus, topics
        )

    table = run_grid(CORPUS, [lda_with(), with_shops], 1, held_out=0.3, engine=Gibbs(2, 2), progress=False)
    assert table["held_out_perplexity"][0] == pytest.approx(table["held_out_perplexity"][1])
    both = fit(with_shops, CORPUS, 1, engine=Gibbs(2, 2), chains=1)
    assert held_out_perplexity(both, CORPUS, of=["shop"]) == pytest.approx(5, rel=1e-3)


def test_an_engine_of_ones_own_needs_only_the_protocol():
    @dataclass(frozen=True)
    class Twice:
        """Gibbs, and then Gibbs again from where that ended."""

        name, objective, is_markov, device = "twice", "log joint", True, "cpu"

        def on(self, device):
            return None

        def obstacle(self, wiring):
            return "Site 'no' is an emission." if wiring.emissions else None

        def run(self, request):
            first = Gibbs(5, 1).run(request)
            return Gibbs(0, 25).run(replace(request, start=np.stack([run.cells for run in first])))

    posterior = fit(BY_SHOP, CORPUS, 3, engine=Twice(), chains=2)
    assert (posterior.settings["engine"], posterior.draws.sizes["draw"]) == ("twice", 25)
    assert topic_verdicts(posterior)["r_hat"].notna().all()
    with pytest.raises(FamilyError, match=r"Twice cannot fit this model\. Site 'no'"):
        fit(PENALISED, CORPUS, 3, engine=Twice())
