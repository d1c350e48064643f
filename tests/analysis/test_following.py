"""analyze --like: later months on the topics of earlier ones."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import topicmood
from topicmood import InputError
from topicmood.analysis.demo import INCIDENT
from topicmood.analysis.new_topics import NONE, Baseline, Newcomers
from topicmood.cli.main import main

QUICK = {"topics": 6, "sweeps": 40, "chains": 2, "period": "month", "progress": False}
PARROTS = [
    f"鹦鹉{degree}{word}" for degree in ("很", "太", "特别", "非常") for word in ("讨厌", "差", "糟糕", "烂")
]


@pytest.fixture(scope="module")
def months(sample):
    """From January 2024 to the month of the incident, in whose last days a new subject comes up."""
    reviews = sample[sample["date"].between("2024-01-01", "2024-08-01")]
    planted = pd.DataFrame({"date": pd.Timestamp("2024-07-30"), "text": PARROTS})
    return pd.concat([reviews, planted], ignore_index=True)


@pytest.fixture(scope="module")
def spring(months):
    return months[months["date"] < "2024-06-01"]


@pytest.fixture(scope="module")
def first(spring):
    analysis = topicmood.analyze(spring, **QUICK)
    boxes, price, taste, dates = (topic_of(analysis, word) for word in ("包装", "价格", "味道", "日期"))
    return analysis.edit(rename={boxes: "Boxes"}, merge=[taste, dates], drop=price)


@pytest.fixture(scope="module")
def folder(first, months, tmp_path_factory):
    """Two later months, one after the other, by the first month's command and in its folder."""
    folder = tmp_path_factory.mktemp("following")
    first.save(folder)
    for end in ("2024-07-01", "2024-08-01"):
        months[months["date"] < end].to_csv(folder / "in.csv", index=False)
        arguments = [folder / "in.csv", "--out", folder, "--like", folder, "--topics", 6, "--sweeps", 40]
        result = CliRunner().invoke(main, ["analyze", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0
        assert ("New: 6 鹦鹉 (16 reviews)" in result.output) == (end == "2024-08-01")
    return folder


def topic_of(analysis, aspect):
    return int(analysis.opinions.query("aspect == @aspect")["topic"].mode()[0])


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv")


def test_topics_names_points_and_edits_are_kept(first, folder, spring):
    same = ["row", "start", "topic", "topic_name", "sentiment"]
    old = table(folder, "opinions").query("row < @spring.shape[0]")
    assert old[same].to_numpy().tolist() == first.opinions[same].to_numpy().tolist()
    points = table(folder, "points").set_index("point").loc[first.points["point"]]
    assert (
        points[["topic", "name"]].to_numpy().tolist() == first.points[["topic", "name"]].to_numpy().tolist()
    )
    assert set(points["topic"]) <= set(first.topics["topic"])


def test_a_new_subject_is_a_new_topic_and_then_an_old_one(first, folder, months):
    opinions, topics = table(folder, "opinions"), table(folder, "topics").set_index("topic")
    assert list(opinions["topic"] == 6) == list(opinions["aspect"] == "鹦鹉")
    assert topics["new"].to_dict() == dict.fromkeys(first.topics["topic"], False) | {6: True}
    assert topics["positive_share"][6] == 0 < topics["high"][6] < 0.5
    assert pd.isna(topics["reliable"][6])
    assert "not judged: 6" in topicmood.diagnose(folder).summary()
    assert list(topicmood.predict(folder, months).opinions["topic"]) == list(opinions["topic"])
    again = topicmood.analyze(months, like=folder, period="quarter", progress=False)
    assert list(again.opinions["topic"]) == list(opinions["topic"])
    assert not again.topics["new"].any()
    assert list(again.trends["period"].unique()) == ["2024Q1", "2024Q2", "2024Q3"]


def test_the_first_screen_names_what_is_new_and_keeps_the_users_names_in_any_language(folder):
    page = (folder / "report.html").read_text("utf-8")
    first_screen = page[page.index('id="changed"') : page.index('id="praise"')]
    assert all(part in first_screen for part in ('"#topic=6"', "鹦鹉", "新话题", "16 条评论"))
    assert "Boxes" in page[page.index('id="about"') :]


def test_it_can_be_edited_in_turn(folder, tmp_path):
    before = table(folder, "topics").set_index("topic")
    after = topicmood.edit(shutil.copytree(folder, tmp_path / "out"), merge=[6, before.index[0]]).topics
    assert after.set_index("topic")["opinions"][6] == before["opinions"].iloc[[0, -1]].sum()


@pytest.mark.parametrize("model", ["tsem-plus", "tsem", "jst"])
def test_a_new_period_gets_its_own_share(model, spring, months):
    """The generator praises the boxes of that month a quarter of the time, and others' four times in five."""
    earlier = topicmood.analyze(spring, model=model, **QUICK)
    later = topicmood.analyze(months, like=earlier, progress=False)
    before, after = earlier.trends, later.trends.set_index(["period", "topic"])
    old = after.loc[list(zip(before["period"], before["topic"], strict=True))]
    assert np.median(abs(old[["low", "high"]].to_numpy() - before[["low", "high"]].to_numpy())) < 0.03
    if model == "tsem-plus":
        boxes = topic_of(earlier, "包装")
        assert after["low"][INCIDENT[1], boxes] < 0.25 < after["high"][INCIDENT[1], boxes] < 0.4
        assert [INCIDENT[1], boxes, "worse"] in later.changes[
            ["period", "topic", "direction"]
        ].to_numpy().tolist()


def test_a_model_of_the_first_release_will_do_and_so_will_a_month_alone(spring, months):
    like = Path(__file__).parents[1] / "fixtures" / "model-format-1.zip"
    analysis = topicmood.analyze(spring, like=like, progress=False)
    assert analysis.model.names == topicmood.load(like).names
    assert list(analysis.opinions["topic"]) == list(topicmood.predict(like, spring).opinions["topic"])
    assert len(analysis.points)
    july = topicmood.analyze(months[months["date"] >= "2024-07-01"], like=analysis, progress=False)
    assert july.model.names == (*analysis.model.names, "鹦鹉")
    assert any("add the earlier files" in note for note in july.reviews.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 9}, "has 4 topics"),
        ({"model": "lda"}, "model=tsem-plus"),
        ({"language": "thai"}, "language=chinese"),
        ({"min_count": 3}, "min_count=3"),
        ({"settings": {"alpha": 2}}, "alpha=2"),
        ({"settings": {"seeds": {"盒子": []}}}, "other topics of your own"),
        ({"negative": ["萌萌哒"]}, "without '萌萌哒'"),
        ({"positive": ["好"], "negative": ["差"], "replace_lexicon": True}, "replace_lexicon"),
    ],
)
def test_an_option_that_contradicts_it_is_refused_before_the_reading(first, options, message):
    with pytest.raises(InputError, match=message):
        topicmood.analyze("no such file", like=first, **options)


@pytest.mark.parametrize("seed", range(2))
def test_with_vectors_a_subject_is_new_by_its_words_and_gathers_by_its_meaning(seed):
    """Only the stoves are new. Canoes are a new word for kayaks, and maps were always among the strays."""
    subjects = {"kayak": 0, "tent": 1, "helmet": 2, "map": 3, "canoe": 0, "stove": 4, "thing": 4}
    old = ["kayak", "tent", "helmet"] * 100 + ["map"] * 8
    nouns = old + ["kayak", "tent", "helmet", "map", "canoe", "stove", "thing"] * 12
    corpus = topicmood.load_corpus(
        pd.DataFrame({"text": [f"The {each} is great." for each in nouns]}), "opinions"
    )
    noise = np.random.default_rng(seed).normal(0, 0.07, (len(nouns), 32))
    vectors = {"vector": 0.8 * np.eye(32)[[subjects[each] for each in nouns]] + noise}
    corpus = replace(corpus, vectors=vectors | {"evidence": np.log(np.full((len(nouns), 2), [0.9, 0.1]))})
    fitted = corpus.keep(np.arange(len(nouns)) < len(old))
    posterior = topicmood.fit("tsem-plus", fitted, 3, engine=topicmood.Gibbs(20, 5, 1), chains=1)
    assert Newcomers(posterior, None, fitted, Baseline.of(fitted)).further([]) == []
    newcomers = Newcomers(posterior, None, corpus, Baseline.of(fitted))
    found = newcomers.topics_among(newcomers.further([]))
    assert list(found) == [0 if subjects[each] == 4 else NONE for each in nouns]
