import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from topicmood import Gibbs, InputError, corpus_of_counts, corpus_of_words, fit, load_corpus
from topicmood.inference import document_topics, pyldavis_inputs
from topicmood.models import get_model

DOCUMENTS = [["a", "b", "a"], [], ["c"]]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    arrays(np.int64, (5, 4), elements=st.integers(0, 3)),
    st.sampled_from([np.asarray, np.ndarray.tolist, sparse.csc_matrix, sparse.coo_array, pd.DataFrame]),
    st.sampled_from(["words", "sentences"]),
)
def test_a_matrix_comes_back_from_its_corpus(matrix, form, unit):
    corpus = corpus_of_counts(form(matrix), unit=unit)
    assert np.array_equal(corpus.counts("term").toarray(), matrix[corpus.reviews.index])
    assert matrix[corpus.reviews.index].sum() == matrix.sum()


@pytest.mark.parametrize("frame", [lambda columns: pd.DataFrame(columns, index=[9, 3, 5]), pl.DataFrame])
def test_covariates_and_vectors_follow_their_documents_past_an_empty_one(frame):
    times = pd.to_datetime(["2020-01-05", "2020-02-05", "2023-03-05"]).to_numpy()
    corpus = corpus_of_words(
        DOCUMENTS, frame({"price": [1.5, 2, 3], "rating": [5, 1, 4], "time": times}), np.eye(3)
    )
    assert corpus.reviews["price"].tolist() == [1.5, 3]
    assert corpus.numbers("rating").tolist() == [5, 4]
    assert [period[:4] for period in corpus.reviews["period"]] == ["2020", "2023"]
    assert corpus.vectors["vector"].argmax(1).tolist() == [0, 0, 0, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: corpus_of_words(["good milk", "bad box"]), "list of tokens"),
        (lambda: corpus_of_words(np.eye(2)), "use corpus_of_counts"),
        (lambda: corpus_of_words([[1, 0], [0, 2]]), "use corpus_of_counts"),
        (lambda: corpus_of_words(sparse.eye_array(2)), "use corpus_of_counts"),
        (lambda: corpus_of_words(pd.DataFrame({"milk": [1]})), "use corpus_of_counts"),
        (lambda: corpus_of_words([["a", None]]), "must be strings"),
        (lambda: corpus_of_words(DOCUMENTS, pd.DataFrame({"x": [1]})), "3 documents and 1 rows"),
        (lambda: corpus_of_words(DOCUMENTS, vectors=np.eye(2)), "3 rows of finite"),
        (lambda: corpus_of_counts([["a"]]), "use corpus_of_words"),
        (lambda: corpus_of_counts([[1, -1]]), "from 0 up"),
        (lambda: corpus_of_counts([[1, np.nan]]), "from 0 up"),
        (lambda: corpus_of_counts([[1e12]]), "at most"),
        (lambda: corpus_of_counts([[1, 2]], terms=["a"]), "2 columns"),
    ],
)
def test_one_form_is_never_read_as_another(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_numbers_stay_numbers_and_codes_stay_text_and_own_words_count():
    frame = pd.DataFrame(
        {"text": ["the blorp lid", "a fine red mug"], "price": [9.5, None], "shop": ["007", "12"]}
    )
    corpus = load_corpus(frame, "words", negative=["blorp"])
    assert corpus.reviews["price"].equals(frame["price"])
    assert corpus.reviews["shop"].tolist() == ["007", "12"]
    assert corpus.bags["term"].polarity[corpus.labels("term").get_loc("blorp")] == -1


def test_the_document_topic_matrix_and_the_inputs_of_pyldavis():
    counts = np.kron(np.tile(np.eye(2), (10, 1)), [5, 5, 0])
    corpus = corpus_of_counts(counts, terms=list("abcdef"))
    posterior = fit(get_model("lda", alpha=0.1), corpus, 2, engine=Gibbs(30, 5), chains=1)
    inputs = pyldavis_inputs(posterior, corpus)
    assert inputs["vocab"] == list("abde")
    assert np.array_equal(inputs["doc_topic_dists"], document_topics(posterior, corpus))
    expected = inputs["doc_lengths"][:, None] * inputs["doc_topic_dists"] @ inputs["topic_term_dists"]
    np.testing.assert_allclose(expected, counts[:, [0, 1, 3, 4]], atol=0.1)
