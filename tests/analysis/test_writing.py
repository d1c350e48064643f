"""Everything that writes, against a user's own files, its inputs, and paths that start with ~."""

import shutil
from functools import partial
from pathlib import Path

import pytest

import topicmood
from topicmood import InputError
from topicmood.analysis import demo, pipeline
from topicmood.classifiers import workflow

QUICK = {"topics": 3, "sweeps": 10, "chains": 2, "progress": False}
ANALYSIS = [
    "analysed-reviews.zip",
    "changes.csv",
    "mix_changes.csv",
    "model.zip",
    "opinions.csv",
    "points.csv",
    "report.html",
    "results.xlsx",
    "skipped.csv",
    "topics.csv",
    "trends.csv",
]


@pytest.fixture(scope="module")
def reviews(sample):
    return sample[:60].assign(label=(sample["rating"] > 3).map({True: "good", False: "bad"}))


@pytest.fixture(scope="module")
def analysis(reviews):
    return topicmood.analyze(reviews, **QUICK)


@pytest.fixture(scope="module")
def classifier(reviews):
    return topicmood.train_classifier(reviews)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    yield tmp_path / "home"
    assert not list(Path().iterdir())


#: What each writes into ~/out.
WRITTEN = {
    "analyze": [*ANALYSIS, "comparison.csv", "comparison_trends.csv"],
    "Analysis.save": ANALYSIS,
    "run_demo": [*ANALYSIS, "comparison.csv", "comparison_trends.csv", "generated-reviews.csv"],
    "predict": ["opinions.csv", "skipped.csv"],
    "diagnose": ["diagnostics.html"],
    "FittedModel.save": ["file"],
    "save_classifier": ["file"],
    "train_classifier": ["file"],
    "predict_labels": ["file"],
}


@pytest.fixture
def writers(reviews, analysis, classifier, monkeypatch):
    monkeypatch.setattr(demo, "sample_reviews", partial(demo.sample_reviews, 60))
    monkeypatch.setattr(demo, "analyze", partial(demo.analyze, **QUICK))
    return {
        "analyze": lambda: topicmood.analyze(reviews, "~/out", by="item", **QUICK),
        "Analysis.save": lambda: analysis.save("~/out"),
        "run_demo": lambda: topicmood.run_demo("~/out"),
        "predict": lambda: topicmood.predict(analysis.model, reviews, "~/out"),
        "diagnose": lambda: topicmood.diagnose(analysis.model, "~/out"),
        "FittedModel.save": lambda: analysis.model.save("~/out/file"),
        "save_classifier": lambda: topicmood.save_classifier(classifier, "~/out/file"),
        "train_classifier": lambda: topicmood.train_classifier(reviews, "~/out/file"),
        "predict_labels": lambda: topicmood.predict_labels(classifier, reviews, "~/out/file"),
    }


@pytest.mark.parametrize("writer", WRITTEN)
def test_its_own_results_are_replaced(writers, writer, home):
    writers[writer]()
    earlier = {path: path.stat().st_ino for path in (home / "out").iterdir()}
    assert {path.name for path in earlier} == set(WRITTEN[writer])
    writers[writer]()
    assert all(path.stat().st_ino != earlier[path] for path in (home / "out").iterdir())


@pytest.mark.parametrize(("writer", "name"), [(each, name) for each in WRITTEN for name in WRITTEN[each]])
def test_a_users_file_is_refused_before_the_work(writers, writer, name, home, monkeypatch):
    for module, step in ((pipeline, "build_corpus"), (workflow, "read_labelled"), (workflow, "read_reviews")):
        monkeypatch.setattr(module, step, lambda *_, **__: pytest.fail("the work began"))
    (home / "out").mkdir()
    (home / "out" / name).write_text("topic,name\n1,mine\n")
    with pytest.raises(InputError, match=f"{name} is not an earlier result"):
        writers[writer]()
    assert {path.name: path.read_text() for path in (home / "out").iterdir()} == {
        name: "topic,name\n1,mine\n"
    }


def test_a_users_file_that_this_run_does_not_write_is_no_obstacle(reviews, home):
    for name in ("comparison.csv", "diagnostics.html"):
        (home / name).write_text("mine")
    topicmood.analyze(reviews, "~", **QUICK)
    assert (home / "comparison.csv").read_text() == (home / "diagnostics.html").read_text() == "mine"


def test_results_of_the_first_release_are_replaced(analysis, home):
    earlier = {
        "opinions.csv": '\ufeff"row","start","end","aspect","opinion","topic","sentiment","probability"\n',
        "topics.csv": '\ufeff"topic","name","opinions","positive_share","low","high","reliable","reviews"\n',
        "report.html": '<!DOCTYPE html>\n<html lang="zh">\n<title>评论里都在说什么 · topicmood</title>',
        "diagnostics.html": '<!doctype html>\n<html lang="en">\n<title>topicmood diagnostics</title>',
    }
    for name, text in earlier.items():
        (home / name).write_text(text, "utf-8")
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "model-format-1.zip", home / "model.zip")
    analysis.save(home)
    assert sorted(path.name for path in home.iterdir()) == ANALYSIS
    assert topicmood.load("~").names == analysis.model.names


def test_an_earlier_result_that_is_the_input_stays(reviews, analysis, classifier, home):
    topicmood.predict(analysis.model, reviews, home)
    topicmood.predict_labels(classifier, reviews, home / "labels.csv")
    topicmood.save_classifier(classifier, home / "classifier")
    before = {path: path.read_bytes() for path in home.iterdir()}
    options = {"text": "opinion", "time": "none", "rating": "none"}
    for write in (
        lambda: topicmood.analyze("~/opinions.csv", home, **options, **QUICK),
        lambda: topicmood.analyze("~/opinions.csv", **options, **QUICK).save("../home"),
        lambda: topicmood.predict(analysis.model, ["~/opinions.csv"], home, **options),
        lambda: topicmood.predict_labels("~/classifier", "~/labels.csv", home / "labels.csv"),
        lambda: topicmood.predict_labels("~/classifier", reviews, home / "classifier"),
    ):
        with pytest.raises(InputError, match="would replace the input"):
            write()
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_a_result_of_one_kind_does_not_replace_another(analysis, classifier, reviews):
    analysis.save("~")
    with pytest.raises(InputError, match="would be lost"):
        topicmood.save_classifier(classifier, "~/model.zip")
    with pytest.raises(InputError, match="would be lost"):
        topicmood.predict_labels(classifier, reviews, "~/opinions.csv")
    with pytest.raises(InputError, match="holds an analysis"):
        topicmood.predict("~", reviews, "~")


def test_checkpoints_and_a_grid_are_kept_under_the_home_folder(analysis, reviews, home, monkeypatch):
    monkeypatch.setattr("topicmood.inference.engines.checkpoints.SECONDS_BETWEEN", 0)
    topicmood.analyze(reviews, "~/out", **QUICK)
    engine = topicmood.Gibbs.lasting(10)
    topicmood.run_grid(analysis.corpus, "tsem-plus", 2, engine=engine, folder="~/grid", progress=False)
    assert len(list((home / "grid").iterdir())) == 1
    assert sorted(path.name for path in (home / "out").iterdir()) == ANALYSIS
