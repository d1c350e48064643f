"""TSEM+ on opinions whose vectors and evidence are generated, so that the truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import adjusted_rand_score

from topicmood import SVI, Gibbs, choose_topics, fit, load_corpus
from topicmood.inference import Posterior, label_passages
from topicmood.models import Opinions, get_model
from topicmood.models.head_start import head_start

NOUNS = np.array(
    [
        ["kayak", "canoe", "raft"],
        ["helmet", "visor", "goggles"],
        ["tent", "hammock", "tarp"],
        ["stove", "kettle", "skillet"],
    ]
)
QUICK = Gibbs(30, 10, 1)


def generated(count=900, subjects=4, strays=0.0, seed=0):
    """A corpus with one opinion a review, and each opinion's subject, which is -1 for a stray.

    A subject's nouns never meet, so only the vectors can tell that they belong together.
    """
    random = np.random.default_rng(seed)
    truth = np.where(random.random(count) < strays, -1, random.integers(subjects, size=count))
    nouns = np.where(truth < 0, "thing", NOUNS[truth, random.integers(3, size=count)])
    corpus = load_corpus(pd.DataFrame({"text": [f"The {noun} is great." for noun in nouns]}), "opinions")
    assert len(corpus) == count
    terms = corpus.bags["term"]
    corpus.bags["term"] = terms.over(terms.vocabulary.intersection(NOUNS.ravel()))
    corpus.bags["theme"] = corpus.bags["theme"].over(pd.Index([]))
    vectors = 0.7 * np.eye(32)[truth] * (truth >= 0)[:, None] + random.normal(0, 0.11, (count, 32))
    return with_sides(replace(corpus, vectors={"vector": vectors.astype(np.float16)}), np.ones(count)), truth


def with_sides(corpus, log_odds):
    evidence = np.log(expit(np.outer(log_odds, [1, -1]))).astype(np.float32)
    return replace(corpus, vectors=corpus.vectors | {"evidence": evidence})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("subjects", [2, 4])
def test_each_planted_subject_is_one_topic(subjects, seed):
    corpus, _ = generated(subjects=subjects, seed=seed)
    assert get_model("tsem-plus").outline(corpus) == (subjects, None)


@pytest.mark.parametrize("engine", [QUICK, SVI()])
def test_the_vectors_join_what_the_words_keep_apart(engine):
    corpus, truth = generated()
    posterior = fit("tsem-plus", corpus, choose_topics("tsem-plus", corpus).topics, engine=engine, chains=1)
    assert adjusted_rand_score(truth, label_passages(posterior, corpus)["topic"]) > 0.98


def test_opinions_of_no_subject_go_to_one_topic():
    corpus, truth = generated(strays=0.15)
    assert get_model("tsem-plus").outline(corpus) == (5, 4)
    topics = label_passages(fit("tsem-plus", corpus, 5, engine=QUICK, chains=1), corpus)["topic"]
    assert np.mean((topics == 4) == (truth < 0)) > 0.96


def test_a_topics_mood_tips_a_doubtful_opinion_and_no_other():
    corpus, truth = generated()
    sides = np.where(truth == 0, -4.0, 4.0)
    praised, blamed = np.flatnonzero(truth == 1)[:2], np.flatnonzero(truth == 0)[:2]
    sides[praised], sides[blamed] = (0, -2), (0, 2)
    corpus = with_sides(corpus, sides)
    corpus.passages["polarity"] = pd.Categorical(2 * np.sign(sides).astype(int), [2, 1, 0, -1, -2])
    positive = label_passages(fit("tsem-plus", corpus, 4, engine=QUICK, chains=1), corpus)["positive"]
    assert positive[blamed[0]] < 0.4
    assert positive[praised[0]] > 0.55
    assert positive[praised[1]] < 0.5 < positive[blamed[1]]


def test_with_nothing_else_to_go_by_the_probability_is_the_readers():
    corpus, _ = generated()
    sides = np.random.default_rng(0).normal(0, 2, len(corpus))
    corpus = with_sides(corpus, sides)
    positive = label_passages(fit("tsem-plus", corpus, 4, engine=QUICK, chains=1), corpus)["positive"]
    assert np.abs(logit(positive) - sides).max() < 0.2


def test_a_saved_fit_labels_new_opinions_without_its_program(tmp_path):
    corpus, truth = generated()
    fit("tsem-plus", corpus, 4, engine=QUICK, chains=1).save(tmp_path / "fit.zip")
    new, truth = generated(200, seed=1)
    new.bags["term"] = new.bags["term"].over(pd.Index([]))
    topics = label_passages(Posterior.load(tmp_path / "fit.zip"), new)["topic"]
    assert adjusted_rand_score(truth, topics) > 0.98


@pytest.mark.parametrize("seed", range(20))
def test_any_size_and_number_give_proper_priors(seed):
    random = np.random.default_rng(seed)
    corpus, _ = generated(int(random.choice([1, 2, 3, 9, 40])), strays=random.random() / 2, seed=seed)
    if seed % 4 == 0:
        corpus.vectors["vector"][:] = corpus.vectors["vector"][0]
    topics = int(random.choice([1, 2, 3, 12]))
    start = head_start(Opinions(corpus), topics, 0.01, 1.0, {})
    assert all(each.isfinite().all() for each in start)
    assert all((each > 0).all() for each in (start.topics, start.terms, start.doubt))
    assert len(start.terms) == len(start.centres) == topics


def test_chains_that_start_from_clusters_are_shorter_unless_the_user_sets_them():
    corpus, _ = generated(60)
    thins = [
        fit("tsem-plus", corpus, 2, engine=engine, chains=1).settings["engine_settings"]["thin"]
        for engine in (None, Gibbs(10, 5))
    ]
    assert thins == [1, 2]
