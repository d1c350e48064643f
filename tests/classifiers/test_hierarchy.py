import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from topicmood import FeatureSets, HierarchicalClassifier, InputError
from topicmood.classifiers.branch import EntropyTree
from topicmood.classifiers.feature_sets import MaxTfidf, tag_text
from topicmood.classifiers.label_tree import routes_to
from topicmood.classifiers.rules import rules_of

QUICK = {"features": "TUW", "classifier": "bayes"}


def tagged(text):
    return tag_text(text, rules_of("thai", None))


def test_expressive_signs_get_tags_and_stop_words_go():
    review = tagged("Nivea 250 ของดีมากกกกก!!! และหอม... จริงไหม? 55555 😍")
    signs = [tag for tag in review.tags if len(tag) > 4]
    assert signs == ["REPETITION", "EXCLAMATION", "ELLIPSIS", "QUESTION", "EMOTICON", "EMOTICON"]
    assert "หอม" in review.words
    assert not {"nivea", "250", "และ"} & set(review.words)
    assert not any("กก" in word for word in review.words)


def test_negation_stays_and_turns_the_lexicon_score():
    assert tagged("อร่อย แต่แพง และช้า").scores == (1, 2)
    assert tagged("ไม่อร่อย").scores == (0, 1)
    assert tagged("ไม่อร่อย").words[0] == "ไม่"


def test_tfidf_follows_the_papers_equations():
    training = [["a", "a", "b"], ["a", "c"], ["c"], ["d"]]
    weights = MaxTfidf(training, size=1).weigh([["a", "b", "b", "b", "b", "unseen"]])
    np.testing.assert_allclose(
        sorted(weights.data), [1 / 4 * np.log(4 / 2), 4 / 4 * np.log(4 / 1)], rtol=1e-6
    )


def test_word_pairs_see_order_and_words_do_not():
    blocks = FeatureSets().fit(["หมา กัด แมว", "แมว กัด หมา", "นก"]).blocks(["หมา กัด แมว", "แมว กัด หมา"])
    assert (blocks["TUW"][0] != blocks["TUW"][1]).nnz == 0
    assert blocks["TBW"][0].multiply(blocks["TBW"][1]).nnz == 0


def test_the_tree_of_arrays_decides_as_scikit_learns():
    points = sparse.random(400, 12, density=0.4, format="csr", random_state=0)
    codes = np.random.default_rng(0).integers(3, size=200)
    peer = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    expected = peer.fit(points[:200], codes).predict(points)
    np.testing.assert_array_equal(
        EntropyTree(points[:200], codes, 0).margins(points).argmax(axis=1), expected
    )


@pytest.mark.parametrize("classifier", ["svm", "bayes", "tree"])
@pytest.mark.parametrize(
    ("levels", "forks", "path"),
    [
        (1, {"root"}, ("anger",)),
        (2, {"root", "subjective"}, ("subjective", "anger")),
        (None, {"root", "subjective", "positive", "negative"}, ("subjective", "negative", "anger")),
    ],
)
def test_the_three_approaches(thai, classifier, levels, forks, path):
    fitted = HierarchicalClassifier(levels=levels, features="TUW+TL", classifier=classifier)
    fitted.fit(thai["text"][:160], thai["label"][:160])
    assert set(fitted.choices().index) == forks
    assert fitted.score(thai["text"][160:], thai["label"][160:]) > 0.85
    assert fitted.predict_path(["สบู่ โมโหมาก ค่ะ", "สบู่ มีกี่สี ค่ะ"]) == [path, ("objective",)]


def test_a_labels_probability_is_the_product_along_its_path(thai):
    fitted = HierarchicalClassifier(**QUICK).fit(thai["text"], thai["label"])
    texts = ["สบู่ น่ากลัว ชอบมาก", "ค่ะ"]
    forks, probabilities = fitted.predict_forks(texts), fitted.predict_proba(texts)
    expected = forks["root"]["subjective"] * forks["subjective"]["negative"] * forks["negative"]["fear"]
    np.testing.assert_allclose(probabilities[:, list(fitted.classes_).index("fear")], expected)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_each_fork_takes_what_is_given_and_chooses_the_rest(thai):
    fitted = HierarchicalClassifier(features={"root": "TUP", "negative": "TBW"}, classifier={"root": "tree"})
    few = thai[thai["label"].isin(["objective", "anger", "fear"])]
    choices = fitted.fit(few["text"], few["label"]).choices()
    assert choices["features"].to_dict() == {"root": "TUP", "negative": "TBW"}
    assert choices.loc["root", "classifier"] == "tree"


def test_the_choice_falls_on_features_that_can_tell_the_labels_apart():
    texts = [
        f"{a} bites {b} {end}"
        for end in ("here", "now", "again") * 5
        for a, b in [("dog", "man"), ("man", "dog")]
    ]
    fitted = HierarchicalClassifier().fit(texts, ["usual", "news"] * 15)
    assert fitted.choices().loc["root", "features"].startswith("TBW")


def test_other_names_and_missing_labels_fit_the_papers_tree():
    assert routes_to(["POS", "neu", "negative", "anger", "spam"], None, None) == [
        ("root", "subjective", "positive", "POS"),
        ("root", "objective", "neu"),
        ("root", "subjective", "negative", "negative"),
        ("root", "subjective", "negative", "anger"),
        ("root", "spam"),
    ]


@given(st.data())
def test_any_tree_gives_each_label_its_ancestors(data):
    parents = {str(node): str(data.draw(st.integers(0, node - 1))) for node in range(1, 8)}
    tree = {parent: [child for child in parents if parents[child] == parent] for parent in parents.values()}
    for label, route in zip(parents, routes_to(parents, tree, None), strict=True):
        nodes = list(dict.fromkeys(route))
        assert nodes[:2] == ["root", "0"]
        assert nodes[-1] == label
        assert [parents[node] for node in nodes[2:]] == nodes[1:-1]


def test_a_users_tree_with_a_label_that_is_also_a_parent(thai):
    tree = {"root": ["objective", "anger"], "anger": ["disgust", "never seen"]}
    few = thai[thai["label"].isin(["objective", "anger", "disgust"])]
    fitted = HierarchicalClassifier(tree, **QUICK).fit(few["text"], few["label"])
    assert fitted.predict_path(["หงุดหงิด", "ขยะแขยง"]) == [("anger",), ("anger", "disgust")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tree": {"all": ["good"]}}, "'bad' is not in the tree"),
        ({"tree": {"a": ["good", "bad"], "b": ["bad"]}}, "under both"),
        ({"tree": {"a": ["good", "bad", "b"], "b": ["a"]}}, "loop"),
        ({"tree": {"a": "good"}}, "lists the children"),
        ({"levels": 0}, "1 level or more"),
        ({"features": "TUW+XYZ"}, "Unknown feature set"),
        ({"features": {"nowhere": "TUW"}}, "No label is below 'nowhere'"),
        ({"classifier": "forest"}, "Unknown classifier"),
        ({"language": "thai"}, "no Thai words"),
    ],
)
def test_bad_settings_are_named(english, settings, message):
    with pytest.raises(InputError, match=message):
        HierarchicalClassifier(**settings).fit(english["text"], english["label"])
