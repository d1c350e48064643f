"""Points, in generated reviews whose complaints are known."""

import numpy as np
import pandas as pd
import pytest

from topicmood.analysis.findings.points import point_figures
from topicmood.analysis.points.finding import find_points
from topicmood.analysis.points.points import Points, points_table
from topicmood.analysis.points.sayings import Sayings
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.encoder.source import DEFAULT
from topicmood.preprocessing.loading import with_extractor
from topicmood.preprocessing.reading import read_reviews

OLD = ["设施陈旧", "设施旧", "设施老旧", "设施有点旧", "设施比较陈旧", "就是设施太老旧了"]
SPICY = ["太辣了", "有点太辣", "特别辣", "就是太辣了", "真的太辣"]
MILD = ["不够辣", "就是不够辣", "还是不够辣", "感觉不够辣", "真的不够辣"]
SLOW = ["上菜太慢", "上菜很慢", "上菜有点慢", "就是上菜慢"]
EMPTY = ["一般般", "很一般", "太差了", "不会再来了", "非常失望", "真的很失望", "太失望了"]
PRAISE = ["位置很好找", "位置好找", "位置挺好找的", "服务很热情", "服务热情", "服务特别热情"]
KINDS = {"old": OLD, "spicy": SPICY, "mild": MILD, "slow": SLOW, "empty": EMPTY}
ENGLISH = {
    "spicy": "The curry was too spicy. Far too spicy for me. It was much too spicy. Way too spicy",
    "mild": "The curry was not spicy enough. Not spicy enough for me. Just not spicy enough",
    "noise": "The street noise kept us awake. Too much noise at night. We could not sleep for the noise",
    "mould": "Mould in the shower. The shower is mouldy. Mould on the tiles. There was mould everywhere",
    "empty": "Never again. Very disappointing. Really disappointed. So disappointing. Terrible place",
}
ENGLISH = {kind: texts.split(". ") for kind, texts in ENGLISH.items()}


def read(texts, encoder="none", topic=0):
    """The sayings, and passages with the reader's own sentiment."""
    reviews = read_reviews(pd.DataFrame({"text": texts}))
    reviews, extractor = with_extractor(reviews, "opinions", None, encoder, "cpu", False)
    corpus = build_corpus(reviews, extractor, "opinions")
    passages = corpus.passages
    passages = passages.assign(
        topic=np.broadcast_to(topic, len(texts))[passages["row"]],
        sentiment=np.where(passages["row"].map(lambda row: texts[row] in PRAISE), "positive", "negative"),
    )
    return Sayings.of(reviews, corpus, extractor.languages), passages


def points_by_kind(kinds, points, sayings, passages):
    kind = np.repeat([*kinds, "praise"], [*map(len, kinds.values()), len(PRAISE)])
    return points.label(sayings, passages)["point"].fillna(-1).groupby(kind[passages["row"]]).agg(set)


def texts_of(kinds):
    return [text for texts in kinds.values() for text in texts]


@pytest.mark.parametrize(
    ("kinds", "encoder"),
    [(KINDS, "none"), (KINDS, DEFAULT.name), (ENGLISH, DEFAULT.name)],
    ids=["words", "encoder", "english"],
)
def test_wordings_join_opposites_part_and_verdicts_make_none(kinds, encoder):
    texts = texts_of(kinds) + PRAISE * (kinds is KINDS)
    sayings, passages = read(texts, encoder)
    points = find_points(sayings, passages)
    found = points_by_kind(kinds, points, sayings, passages).drop("praise", errors="ignore")
    assert found.pop("empty") == {-1}
    assert found.map(len).eq(1).all() and len(set.union(*found) - {-1}) == len(found)
    for kind, (point,) in found.items():
        assert any(points.table["name"][point] in text for text in kinds[kind])


def test_a_pasted_review_makes_no_point():
    sayings, passages = read([*OLD, *["上菜太慢"] * 20, *PRAISE])
    assert "设施" in find_points(sayings, passages).table.query("sentiment == 'negative'")["name"].item()


@pytest.mark.parametrize(("closed", "stray"), [((), 0), ((1,), 1)])
def test_a_complaint_gathers_its_strays_but_not_from_a_closed_topic(closed, stray):
    stale = ["菜不新鲜", "菜很不新鲜", "菜都不新鲜", "菜一点都不新鲜", "就是菜不新鲜", "菜真的不新鲜"]
    sayings, passages = read([*stale, *PRAISE], topic=[1] + [0] * 11)
    labelled = find_points(sayings, passages, closed).label(sayings, passages)
    assert labelled["topic"][0] == stray and pd.isna(labelled["point"][0]) == bool(closed)


def test_too_slow_is_a_point_under_each_topic_that_has_it():
    slow = ["太慢了", "很慢", "有点慢", "真的太慢", "实在太慢", "就是太慢", "特别慢", "非常慢"]
    sayings, passages = read([*slow, *PRAISE], topic=[0, 1] * 7)
    points = find_points(sayings, passages)
    assert sorted(points.table.query("sentiment == 'negative'")["topic"]) == [0, 1]
    assert points.label(sayings, passages)["topic"].equals(passages["topic"])


def test_known_points_keep_their_opinions_and_a_new_one_is_added():
    earlier = {name: KINDS[name] for name in ("old", "spicy")}
    before = read(texts_of(earlier) + PRAISE)
    known = Points.from_plain(find_points(*before).to_plain())
    later = earlier | {"slow": SLOW}
    after = read(texts_of(later) + PRAISE)
    points = find_points(*after, known=known)
    pd.testing.assert_frame_equal(points.table.iloc[:-1], known.table)
    found = points_by_kind(later, points, *after)
    assert found.pop("slow") == {len(known.table)}
    assert found.equals(points_by_kind(earlier, known, *before))


@pytest.mark.parametrize("seed", range(5))
def test_any_reviews_in_any_order_give_the_same_points(seed):
    def names(texts):
        sayings, passages = read(list(texts))
        points = find_points(sayings, passages)
        labelled = points.label(sayings, passages).dropna(subset="point")
        own = points.table.loc[labelled["point"]]
        assert own["sentiment"].tolist() == labelled["sentiment"].tolist()
        return sorted(own["name"])

    random = np.random.default_rng(seed)
    texts = random.choice([*texts_of(KINDS), *PRAISE], 3**seed)
    assert names(texts) == names(random.permutation(texts))


def figures(seed, rates, costs, vague=(), stars=True, size=4_000):
    """The second complaint mostly comes with the first."""
    random = np.random.default_rng(seed)
    makes = random.random((size, len(rates))) < rates
    makes[:, 1] |= makes[:, 0] & (random.random(size) < 0.5)
    rating = 4.5 - makes @ costs + random.normal(0, 0.8, size) if stars else np.nan
    rows, points = np.nonzero(makes)
    table = points_table([(point, 0, "negative", "", point in vague) for point in range(len(rates))])
    reviews = pd.DataFrame({"clean": map(str, range(size)), "rating": rating})
    passages = pd.DataFrame({"row": rows, "point": pd.array(points, "Int64")})
    return point_figures(table, passages, reviews).set_index("point").sort_index()


def test_intervals_cover_the_true_shares_and_costs():
    rates, costs = np.array([0.1, 0.02, 0.05, 0.01, 0.03]), np.array([1.2, 0.4, 0.8, 1.3, 0.5])
    runs = pd.concat(figures(seed, rates, costs) for seed in range(40))
    cost, rate = costs[runs.index], (rates + np.eye(5)[1] * 0.05 * 0.98)[runs.index]
    assert 0.83 < ((runs["stars_low"] < cost) & (cost < runs["stars_high"])).mean() < 0.96
    assert 0.83 < ((runs["low"] < rate) & (rate < runs["high"])).mean() < 0.96


def test_a_rare_and_grave_complaint_leads_a_common_and_mild_one():
    rates, costs = np.array([0.1, 0.0, 0.015, 0.2]), np.array([0.4, 0.1, 2.5, 0.4])
    assert figures(0, rates, costs, vague=[3])["rank"].tolist() == [2, 4, 1, 3]
    assert figures(0, rates, costs, vague=[3], stars=False)["rank"].tolist() == [1, 2, 4, 3]


def test_a_complaint_is_not_named_by_words_that_are_mostly_praise():
    sayings, passages = read(["位置不好", "位置一般", "位置很差", *["位置不错"] * 9, *OLD])
    passages.loc[4:11, "sentiment"] = "positive"
    sayings.table.loc[sayings.table["text"] == "位置不错", "reviews"] = 500
    names = find_points(sayings, passages).table.query("sentiment == 'negative'")["name"]
    assert names.str.startswith("位置").any() and "位置不错" not in set(names)
