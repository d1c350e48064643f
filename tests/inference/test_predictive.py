from dataclasses import replace

import numpy as np
import pandas as pd

from topicmood import Gibbs, fit
from topicmood.inference.diagnostics import predictive_checks
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

LDA = get_model("lda", alpha=0.2, beta=0.2)


def generated(seed, periods=4):
    pattern = blank_corpus("words", reviews=200, length=12, terms=120, periods=periods, seed=seed)
    return simulate(LDA, pattern, 3, seed=seed)


def checks_of(corpus, symbols=None):
    if symbols is not None:
        corpus = replace(corpus, bags={"term": replace(corpus.bags["term"], symbols=symbols)})
    return predictive_checks(fit(LDA, corpus, 3, engine=Gibbs(100, 5), chains=1), corpus)


def test_a_true_model_passes_about_nine_checks_in_ten():
    fits = pd.concat([checks_of(generated(seed).corpus) for seed in range(12)])["fits"]
    # 108 checks; the standard error is 0.03, and ties make the checks lenient.
    assert 0.8 < fits.mean() < 0.99
    assert set(fits.index.unique("check")) == {"variety", "repeats", "drift"}


def test_reviewers_who_repeat_themselves_are_caught():
    corpus = generated(0).corpus
    symbols = corpus.bags["term"].symbols.copy()
    symbols[1::4] = symbols[::4]
    repeats = checks_of(corpus, symbols).loc["repeats"]
    assert (repeats["observed"] > repeats["high"]).all()


def test_a_word_that_changes_its_name_halfway_is_caught_in_its_own_topic():
    corpus, truth = generated(0)
    symbols = corpus.bags["term"].symbols.copy()
    frequencies = corpus.bags["term"].frequencies
    late = corpus.covariate("period").codes >= 2
    own = np.argsort(truth["phi"][1:].sum(0) - truth["phi"][0])[:3]
    for old, new in zip(own, np.argsort(frequencies), strict=False):
        symbols[late & (symbols == old)] = new
    drift = checks_of(corpus, symbols).loc["drift"]
    excess = np.sort((drift["observed"] - drift["expected"]) / (drift["high"] - drift["low"]))
    assert excess[2] > 1 > excess[1]


def test_one_period_has_no_drift():
    assert "drift" not in checks_of(generated(0, periods=1).corpus).index
