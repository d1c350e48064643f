from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import exp, log

import numpy as np
import pytest

from topicmood import Gibbs, InputError, fit
from topicmood.inference import measures
from topicmood.models import simulate
from topicmood.preprocessing.plain import blank_corpus, corpus_of_words

DOCUMENTS = [list("aab"), list("ab"), list("bc"), list("cd"), list("ce"), list("e")]


def with_topics(*topics):
    """A fit of DOCUMENTS in which each topic holds the letters given."""
    posterior = fit("lda", corpus_of_words(DOCUMENTS), len(topics), engine=Gibbs(0, 1), chains=1)
    counts = [[topic.count(term) for term in posterior.labels["term"]] for topic in topics]
    return replace(posterior, counts={"phi": np.array([counts], float)})


def test_training_perplexity_is_formula_6(monkeypatch):
    monkeypatch.setattr("topicmood.inference.structure.factors._UNITS_A_CHUNK", 70)
    corpus = simulate("tsem", blank_corpus("pairs", reviews=40, length=5, terms=12, periods=3), 2).corpus
    posterior = fit("tsem", corpus, 2, engine=Gibbs(20, 2), chains=1)
    topic, emotion = divmod(posterior.cells[0], 2)
    pairs = list(
        zip(corpus.covariate("period").codes, topic, emotion, corpus.bags["term"].symbols, strict=True)
    )
    n_t, n_tk, n_tke = (Counter(pair[:length] for pair in pairs) for length in (1, 2, 3))
    n_ke, n_kev = (Counter(pair[1:end] for pair in pairs) for end in (3, 4))
    total = 0
    for t, k, e, v in pairs:
        theta = (n_tk[t, k] + 0.6) / (n_t[t,] + 2 * 0.6)
        pi = (n_tke[t, k, e] + 0.01) / (n_tk[t, k] + 2 * 0.01)
        total += log(theta * pi * (n_kev[k, e, v] + 0.1) / (n_ke[k, e] + 12 * 0.1))
    assert measures.training_perplexity(posterior, corpus) == pytest.approx(exp(-total / 200), rel=1e-6)
    with pytest.raises(InputError, match="corpus that was fitted"):
        measures.training_perplexity(posterior, corpus.keep(np.arange(200) < 100))


def test_coherence_is_the_mean_npmi_of_the_top_terms():
    def share(*terms):
        return np.mean([set(terms) <= set(document) for document in DOCUMENTS])

    def npmi(first, second):
        both = share(first, second)
        return log(both / share(first) / share(second)) / -log(both) if both else -1

    expected = [np.mean([npmi(*pair) for pair in combinations(topic, 2)]) for topic in ("abc", "de")]
    found = measures.coherence(with_topics("abc", "de", ""), corpus_of_words(DOCUMENTS))
    assert list(found) == pytest.approx([*expected, np.nan], nan_ok=True)


def test_diversity_and_similarity():
    assert measures.diversity(with_topics("ab", "cd")) == 1
    assert measures.diversity(with_topics("aab", "aac"), count=1) == 0.5
    assert measures.mean_similarity(with_topics("ab", "cd")) == 0
    assert measures.mean_similarity(with_topics("ab", "aabb", "bc")) == pytest.approx((1 + 0.5 + 0.5) / 3)
