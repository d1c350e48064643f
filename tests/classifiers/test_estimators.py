"""scikit-learn's conventions, for every estimator."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted, validate_data

from topicmood import (
    WLDA,
    WLDASVM,
    FeatureSets,
    HierarchicalClassifier,
    InputError,
    KernelSVM,
    SentimentWords,
    StackedClassifier,
)

CLASSIFIERS = [
    StackedClassifier(),
    WLDASVM(topics=4, sweeps=40),
    HierarchicalClassifier(features="TUW+TL", classifier="svm"),
]
TRANSFORMERS = [SentimentWords(), FeatureSets()]


class _OnNumbers:
    """scikit-learn's checks pass numbers, and skip estimators of text. This writes each row as a review."""

    def _as_text(self, X, reset):
        if not reset:
            check_is_fitted(self)
        rows = (
            np.floor(validate_data(self, X, reset=reset).astype(float) * 2).clip(-99, 99).astype(int).tolist()
        )
        words = [[f"{chr(97 + at)}{'x' * (n < 0)}{'z' * abs(n)}" for at, n in enumerate(row)] for row in rows]
        return [", ".join(f"the {word} is good" for word in row) for row in words]

    def fit(self, X, y):
        return super().fit(self._as_text(X, reset=True), y)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        tags.input_tags.string = tags.input_tags.one_d_array = False
        return tags


class Stack(_OnNumbers, StackedClassifier):
    def predict_proba(self, X):
        return super().predict_proba(self._as_text(X, reset=False))


class Topics(_OnNumbers, WLDASVM):
    def predict_proba(self, X):
        return super().predict_proba(self._as_text(X, reset=False))


class Hierarchy(_OnNumbers, HierarchicalClassifier):
    def predict_forks(self, X):
        return super().predict_forks(self._as_text(X, reset=False))


# The others test the validation of numbers, or repeat these for other kinds of array.
TEXT_CHECKS = [
    "check_classifier_data_not_an_array",
    "check_classifiers_classes",
    "check_classifiers_one_label",
    "check_classifiers_regression_target",
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_estimators_fit_returns_self",
    "check_estimators_overwrite_params",
    "check_estimators_pickle",
    "check_estimators_unfitted",
    "check_fit_check_is_fitted",
    "check_fit_idempotent",
    "check_fit_score_takes_y",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_pipeline_consistency",
    "check_requires_y_none",
    "check_supervised_y_2d",
    "check_supervised_y_no_nan",
]


@pytest.mark.parametrize("check", TEXT_CHECKS)
@pytest.mark.parametrize(
    "classifier",
    [
        Stack(language="english"),
        Topics(topics=6, sweeps=20, weighted=False, kernel="linear", language="english"),
        Hierarchy(features="TUW", classifier="bayes", language="english"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_text_classifiers_pass_the_checks_that_apply(classifier, check):
    getattr(estimator_checks, check)(type(classifier).__name__, classifier)


@estimator_checks.parametrize_with_checks([KernelSVM(), WLDA(topics=3, sweeps=5)])
def test_numeric_estimators_pass_every_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", CLASSIFIERS + TRANSFORMERS, ids=lambda each: type(each).__name__)
def test_parameters_follow_the_conventions(estimator):
    name = type(estimator).__name__
    estimator_checks.check_parameters_default_constructible(name, estimator)
    estimator_checks.check_no_attributes_set_in_init(name, estimator)
    estimator_checks.check_get_params_invariance(name, estimator)
    estimator_checks.check_set_params(name, estimator)
    estimator_checks.check_mixin_order(name, estimator)
    with pytest.raises(NotFittedError):
        getattr(estimator, "predict" if estimator in CLASSIFIERS else "transform")(["good"])


@pytest.mark.parametrize("language", ["chinese", "english", "thai"])
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda each: type(each).__name__)
def test_every_method_learns_every_language(classifier, language, request):
    reviews = request.getfixturevalue(language)
    if language == "thai":
        reviews = reviews[reviews["label"].isin(["happiness", "disgust"])]
    train, test = reviews[: len(reviews) * 3 // 4], reviews[len(reviews) * 3 // 4 :]
    fitted = clone(classifier).fit(train["text"], train["label"])
    assert fitted.language_ == language
    assert fitted.score(test["text"], test["label"]) >= 0.85

    odd = [test["text"].iloc[0], "", None, "🙂", "zzz", "\ud83d"]
    probabilities = fitted.predict_proba(odd)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_allclose(probabilities[:1], fitted.predict_proba(odd[:1]), atol=1e-6)


@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        ([SentimentWords(), WLDA(alpha=0.1, sweeps=40), KernelSVM()], {"wlda__topics": [1, 4]}),
        ([CountVectorizer(), WLDA(alpha=0.1, sweeps=40), KernelSVM()], {"wlda__topics": [1, 12]}),
        ([FeatureSets(), LogisticRegression()], {"featuresets__features": ["TUP", "TBW+TL"]}),
        ([HierarchicalClassifier(classifier="tree")], {"hierarchicalclassifier__features": ["TUP", "TL"]}),
    ],
)
def test_a_grid_search_finds_the_setting_that_can_work(steps, grid, english):
    search = GridSearchCV(make_pipeline(*steps), grid, cv=2, error_score="raise")
    assert search.fit(english["text"], english["label"]).best_index_ == 1


def test_texts_may_come_in_any_column(english):
    fitted = FeatureSets().fit(english[["text"]])
    expected = fitted.transform(english["text"].tolist())
    for texts in (english["text"].to_numpy(str), english[["text"]], pd.Series(english["text"], dtype=object)):
        assert (fitted.transform(texts) != expected).nnz == 0


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "list or one column"),
        ([], [], "list or one column"),
        (["good", 3], ["a", "b"], "found the int 3"),
        (["good", "bad"], ["a", None], "labels are missing"),
        (["good", "bad"], ["a", "a"], "only one class"),
        (["good", "bad"], ["a", "b"], "too few reviews"),
    ],
)
def test_bad_input_is_named(texts, labels, message):
    with pytest.raises(InputError, match=message):
        StackedClassifier().fit(texts, labels)
