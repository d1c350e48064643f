"""TSEM+ on generated reviews whose topics and sentiments are known."""

import numpy as np
import pandas as pd
import pytest

from topicmood import Gibbs, InputError, fit, load_corpus
from topicmood.analysis.demo import SUBJECTS
from topicmood.analysis.findings.naming import name_topics
from topicmood.inference import label_passages
from topicmood.models import get_model
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.english import English
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.opinions.extractor import Rules

SUBJECT_OF = {aspect: name for name, subject in SUBJECTS.items() for aspect in subject.aspects.split()}


def labelled(reviews, topics, **settings):
    """The passages of a fit, each with its topic's name."""
    reviews = reviews if isinstance(reviews, pd.DataFrame) else pd.DataFrame({"text": reviews})
    corpus = load_corpus(reviews, "opinions")
    language = English() if reviews["text"].iloc[0].isascii() else Chinese()
    model = get_model("tsem-plus", **settings)
    posterior = fit(model, corpus, topics, engine=Gibbs(100, 20, 1), chains=1)
    passages = label_passages(posterior, corpus)
    names = name_topics(model, posterior, corpus, passages, Rules(Languages((language,))), {}).names
    assert len(set(names)) == topics
    return passages.assign(name=np.array(names)[passages["topic"]])


@pytest.mark.parametrize("topics", [6, 20])
def test_each_planted_subject_is_one_topic_however_many_are_offered(sample, topics):
    passages = labelled(sample, topics)
    table = pd.crosstab(passages["aspect"].map(SUBJECT_OF), passages["name"])
    assert table.max(axis=1).sum() > 0.99 * len(passages)
    leading = {subject: name.split(" / ")[0] for subject, name in table.idxmax(axis=1).items()}
    assert leading == {
        "taste": "味道",
        "delivery": "物流",
        "packaging": "包装",
        "price": "价格",
        "freshness": "新鲜",
        "service": "服务",
    }


def test_too_few_topics_merge_subjects_but_split_none(sample):
    passages = labelled(sample, 4)
    assert pd.crosstab(passages["aspect"].map(SUBJECT_OF), passages["topic"]).max(axis=1).sum() > 0.97 * len(
        passages
    )


@pytest.mark.parametrize("topics", [2, 8])
def test_subjects_that_no_word_list_knows_are_found_and_stay_whole(topics):
    random = np.random.default_rng(0)
    subjects = {"琴弦 琴键 琴声": "悠扬 空灵 婉转", "鱼竿 鱼钩 鱼饵": "坚韧 尖利 细长"}
    words = {aspect: opinions.split() for aspects, opinions in subjects.items() for aspect in aspects.split()}
    passages = labelled([f"{a}很{random.choice(words[a])}" for a in random.choice(list(words), 900)], topics)
    assert len(passages) == 900
    table = pd.crosstab(passages["aspect"].str[0], passages["topic"])
    assert table.idxmax(axis=1).nunique() == 2
    assert table.max(axis=1).sum() > 0.95 * len(passages)


def test_a_common_aspect_with_no_theme_gets_its_own_topic_though_it_stands_alone():
    nouns = ["kayak"] * 90 + ["paddle"] * 60 + ["helmet"] * 40 + ["price"] * 70
    passages = labelled([f"The {noun} is {side}." for noun in nouns for side in ("great", "bad")], 4)
    table = pd.crosstab(passages["aspect"], passages["topic"])
    assert table.shape == (4, 4)
    assert table.max(axis=1).sum() == len(passages)


def test_seeds_may_take_every_topic_and_every_opinion():
    passages = labelled(["价格便宜", "味道很好"] * 5, 2, seeds={"钱": ["价格"], "味": ["味道"]})
    assert list(passages["name"]) == ["钱", "味"] * 5


def test_the_corpus_teaches_what_the_lexicon_cannot_know():
    """The grammar takes 高 for praise, and knows nothing of 软. Each pair also stands alone once."""
    pairs = {"门槛很高": "negative", "楼层很高": "positive", "床很软": "positive", "黄瓜很软": "negative"}
    company = {"positive": "很满意，服务好，推荐", "negative": "很失望，服务差，后悔"}
    reviews = [*pairs, *(f"{pair}，{company[side]}" for pair, side in pairs.items() for _ in range(40))]
    alone = labelled(reviews, 3).query("row < 4")
    assert list(alone["polarity"]) == [1, 1, 0, 0]
    assert list(alone["sentiment"]) == list(pairs.values())
    assert (alone["probability"] > 0.7).all()


def test_a_sure_opinion_keeps_its_side_in_a_review_of_the_other():
    passages = labelled(
        ["味道好，服务好，环境好，分量足，就是太贵", "难吃，服务差，很脏，不过很便宜"] * 50, 3
    )
    assert (passages["sentiment"].eq("positive") == (passages["polarity"].astype(int) > 0)).all()


def test_stars_tip_an_unknown_opinion_but_not_a_sure_one():
    rows = [("床很软", 5), ("黄瓜很软", 1), ("很满意", 5), ("很失望", 1)] * 40 + [("太贵了", 5)]
    reviews = pd.DataFrame(rows, columns=["text", "rating"])
    passages = labelled(reviews, 2, use_ratings=True)
    assert list(passages["sentiment"].iloc[[0, 1, -1]]) == ["positive", "negative", "negative"]
    assert passages["probability"].iloc[:2].min() > 0.8


def test_seeds_name_a_topic_and_bring_their_theme_only_if_they_cover_it(sample):
    passages = labelled(sample, 7, seeds={"钱": ["价格", "价钱"], "奶": ["奶味"]})
    by_aspect = pd.crosstab(passages["aspect"], passages["name"], normalize="index")
    assert by_aspect.loc[["价格", "价钱", "售价", "活动价"], "钱"].min() > 0.95
    assert by_aspect.loc["奶味", "奶"] > 0.95
    assert by_aspect.loc["口感", "奶"] < 0.05
    assert set(passages.query("name == '钱'")["topic"]) == {0}


@pytest.mark.parametrize(
    ("seeds", "message"),
    [({"火车": ["火车"]}, "seed word of the topic '火车'"), (dict.fromkeys("abc", ("价格",)), "3 topics")],
)
def test_unusable_seeds_are_refused(seeds, message):
    with pytest.raises(InputError, match=message):
        labelled(["价格便宜"], 2, seeds=seeds)


@pytest.mark.parametrize("reviews", [["很好"], ["汤圆很软"], ["价格便宜"] * 30])
def test_the_least_of_corpora_get_probabilities(reviews):
    assert labelled(reviews, 5)["probability"].between(0.5, 1).all()
