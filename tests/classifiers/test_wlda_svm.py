import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.svm import SVC

from topicmood import WLDA, WLDASVM, InputError, KernelSVM, SentimentWords, aspect_scores, corpus_of_counts
from topicmood.classifiers import svm
from topicmood.inference import Gibbs, fit, review_table
from topicmood.models import get_model


@pytest.fixture(scope="module")
def planted():
    """Generated counts: each row uses the ten terms of its topic, and the last term is everywhere."""
    random = np.random.default_rng(0)
    topics = random.integers(3, size=200)
    counts = random.poisson(np.repeat(np.eye(3), 10, axis=1)[topics])
    return np.c_[counts, random.poisson(8, 200)], topics


def test_unseen_rows_get_their_planted_topic(planted):
    counts, topics = planted
    model = WLDA(topics=3, alpha=0.1, sweeps=100).fit(counts[:150])
    assert adjusted_rand_score(topics[150:], model.transform(counts[150:]).argmax(axis=1)) > 0.95
    assert model.weights_[-1] < 0.01 * model.weights_[:-1].min()
    np.testing.assert_allclose(model.transform(np.zeros((1, 31))), [[1 / 3] * 3])


@pytest.mark.parametrize("name", ["lda", "wlda"])
def test_the_kept_arrays_score_as_the_whole_posterior_does(planted, name):
    counts = planted[0]
    seed = np.random.RandomState(0).randint(2**31)
    model = get_model(name, alpha=0.5)
    posterior = fit(model, corpus_of_counts(counts[:150]), 3, engine=Gibbs.lasting(20), chains=1, seed=seed)
    expected = review_table(posterior, corpus_of_counts(counts[150:]), "theta")
    ours = WLDA(3, weighted=name == "wlda", alpha=0.5, sweeps=20).fit(counts[:150]).transform(counts[150:])
    np.testing.assert_allclose(ours, expected, atol=1e-6)


@pytest.mark.parametrize("kernel", svm.KERNELS)
def test_one_shard_is_an_exact_svm(kernel):
    points, labels = make_moons(200, noise=0.3, random_state=0)
    peer = SVC(kernel=kernel, C=2, gamma=0.1, degree=2, coef0=int(kernel == "poly")).fit(points, labels)
    ours = KernelSVM(kernel, C=2, gamma=0.1).fit(points, labels)
    np.testing.assert_allclose(ours.decision_function(points), peer.decision_function(points), atol=0.02)


def test_many_rows_never_meet_in_one_kernel_matrix(monkeypatch):
    sizes, kernels = [], svm.pairwise_kernels

    def measured(left, right, **settings):
        sizes.append(len(left) * len(right))
        return kernels(left, right, **settings)

    monkeypatch.setattr(svm, "SHARD", 100)
    monkeypatch.setattr(svm, "pairwise_kernels", measured)
    points, labels = make_moons(2000, noise=0.2, random_state=0)
    labels[0] = 2  # A class that most shards lack.
    fitted = KernelSVM(gamma=2).fit(points[:1000], labels[:1000])
    assert sum(sizes) == 1000 * 100
    exact = SVC(gamma=2).fit(points[:1000], labels[:1000])
    assert fitted.score(points[1000:], labels[1000:]) > exact.score(points[1000:], labels[1000:]) - 0.02


def test_sentiment_words_keep_degree_and_negation_and_drop_the_rest():
    terms = set(SentimentWords().fit(["我们周五入住。房间不是很干净，服务非常好。"]).get_feature_names_out())
    assert {"[不是很干净]-", "干净-", "[非常好]+", "非常+"} <= terms
    assert not any("周五" in term for term in terms)


@pytest.mark.parametrize(
    ("texts", "aspects"),
    [
        (["服务非常好，房间不是很干净", "服务差，房间干净"], [["服务"], ["房间"], ["早餐"]]),
        (
            ["The service is extremely good. The room is not very clean.", "Bad service. The room is clean."],
            [["service"], ["rooms", "room"], ["ice"]],
        ),
    ],
)
def test_aspect_scores_weigh_degree_and_negation(texts, aspects):
    table = aspect_scores(texts, dict(zip("abc", aspects, strict=True)))
    np.testing.assert_array_equal(table, [[2, 2, -1, 0.5], [2, 1, -0.5, 0.25], [0, 0, 0, np.nan]])


def test_an_unknown_kernel_is_named(english):
    with pytest.raises(InputError, match="Unknown kernel 'cubic'"):
        WLDASVM(kernel="cubic", sweeps=5).fit(english["text"], english["label"])
