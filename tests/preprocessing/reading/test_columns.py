"""Which columns are taken."""

import pandas as pd
import pytest

from topicmood.preprocessing.reading import read_labelled, read_reviews
from topicmood.support.errors import InputError

TEXTS = ["热水来得很快，师傅装得也仔细", "声音有点大，晚上吵得睡不着"]
LONG = ["某某牌十六升零冷水变频恒温天然气热水器家用强排式防冻款全国联保"] * 2
DAYS, EARLIER = ["2021-03-05", "2021-03-06"], ["2021-02-01", "2021-02-02"]


@pytest.mark.parametrize(
    "name", ["评论内容", "评价内容", "评论用户内容", "content", "Review", "reviewText", "รีวิว", "买家说"]
)
def test_text_beside_tempting_columns(name):
    others = {
        "商品名称": LONG,
        "评论店铺": LONG,
        "评论用户姓名": LONG,
        "商家回复内容": LONG,
        "feedback": [1, 0],
    }
    assert read_reviews(pd.DataFrame({**others, name: TEXTS})).taken == {"text": name}


@pytest.mark.parametrize(
    ("columns", "taken"),
    [
        ({"购买时间": EARLIER, "评论时间": DAYS, "追评时间": EARLIER}, {"time": "评论时间"}),
        ({"referenceTime": EARLIER, "creationTime": DAYS}, {"time": "creationTime"}),
        ({"time": ["10:30", "11:00"], "date": DAYS}, {"time": "date"}),
        ({"reviewTime": DAYS, "unixReviewTime": [1614902400, 1614988800]}, {"time": "reviewTime"}),
        ({"reviewCreatedVersion": ["3.2.10", "3.2.11"], "at": DAYS}, {"time": "at"}),
        ({"movie_published": EARLIER, "date": DAYS}, {"time": "date"}),
        ({"published": EARLIER, "date": DAYS}, {"time": "date"}),
        ({"商品发布时间": EARLIER, "日期": DAYS}, {"time": "日期"}),
        ({"publishedAt": DAYS, "scrapedAt": EARLIER}, {"time": "publishedAt"}),
        ({"product_review_date": DAYS, "member_since": EARLIER}, {"time": "product_review_date"}),
        ({"dates.experiencedDate": EARLIER, "dates.publishedDate": DAYS}, {"time": "dates.publishedDate"}),
        (
            {"timestamp": [1615680000, 1615766400], "date": ["03/14/2021", "03/15/2021"]},
            {"time": "timestamp"},
        ),
        ({"ctime": [1615680000, 1615766400], "updated": DAYS}, {"time": "ctime"}),
        ({"rating": [1, 1], "rating_star": [5, 4]}, {"rating": "rating_star"}),
        ({"stars.$numberInt": [5, 4]}, {"rating": "stars.$numberInt"}),
        ({"sent": ["/Date(1615680000000+0800)/"] * 2}, {"time": "sent"}),
        ({"scores": [[{"view": 2}]] * 2, "score": [5, 4]}, {"rating": "score"}),
        ({"launched": EARLIER}, {}),
        ({"when": DAYS, "price": [44000, 45000]}, {"time": "when"}),
        ({"口味评分": [1, 2], "评分": [5, 4], "酒店星级": [3, 3]}, {"rating": "评分"}),
        ({"score": [250, 17], "stars": [5, 4]}, {"rating": "stars"}),
        ({"口味评分": [1, 2], "服务评分": [5, 4]}, {}),
    ],
)
def test_time_and_rating(columns, taken):
    assert read_reviews(pd.DataFrame({"text": TEXTS, **columns})).taken == {"text": "text", **taken}


def test_of_two_dates_the_one_named_like_the_text_is_taken():
    frame = pd.DataFrame({"payTime": EARLIER, "rateDate": DAYS, "rateContent": TEXTS})
    assert read_reviews(frame).taken["time"] == "rateDate"


REPLIES = [
    "感谢您的支持，我们的产品质量非常好，有问题请随时联系我们",
    "亲，抱歉让您久等了，我们的服务一向很周到，欢迎再来",
]


@pytest.mark.parametrize("text", ["review", "text", "买家说"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, LONG) for name in ("卖家留言", "Host comment", "hotel_message", "ข้อความจากร้านค้า")),
        *((name, LONG) for name in ("商品详情", "product_text", "description", "产品介绍")),
        *((name, REPLIES) for name in ("留言内容", "comment_text", "备注")),
    ],
)
def test_a_reply_or_a_description_is_never_the_review(text, name, cells):
    assert read_reviews(pd.DataFrame({name: cells, text: TEXTS})).taken == {"text": text}


@pytest.mark.parametrize("name", ["商家评价", "hotel_comment", "product_review", "owner review"])
def test_a_review_of_the_seller_is_a_review(name):
    assert read_reviews(pd.DataFrame({name: TEXTS, "商家回复": REPLIES})).taken == {"text": name}


def test_a_description_is_the_review_only_if_it_is_rated_and_alone():
    assert read_reviews(pd.DataFrame({"description": TEXTS, "stars": [5, 1]})).taken["text"] == "description"
    with pytest.raises(InputError, match="no column of reviews"):
        read_reviews(pd.DataFrame({"description": TEXTS, "price": [5, 1]}))


def test_verdicts_are_not_the_text():
    assert (
        read_reviews(pd.DataFrame({"评价": ["好评", "差评"], "用户评论": TEXTS})).taken["text"] == "用户评论"
    )


def test_a_purchase_date_is_offered_and_not_taken():
    reviews = read_reviews(pd.DataFrame({"text": TEXTS, "购买时间": DAYS}))
    assert reviews.table["time"].isna().all()
    assert reviews.notes[0] == "Columns taken: text = text."
    assert "购买时间, give --time" in reviews.notes[1]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Q1": TEXTS, "Q2": TEXTS[::-1]}, "--text one of: Q1, Q2, or several"),
        ({"商品名称": LONG, "feedback": [1, 0]}, "no column of reviews.*--text"),
        ({"text": TEXTS, "date": DAYS, "time": EARLIER}, "--time one of: date, time, none"),
        ({"text": TEXTS, "stars": [1, 2], "rating": [4, 5]}, "--rating one of: stars, rating, none"),
    ],
)
def test_unclear_columns_list_the_candidates_and_the_flag(columns, message):
    with pytest.raises(InputError, match=message):
        read_reviews(pd.DataFrame(columns))


def test_flags_overrule_and_switch_off():
    frame = pd.DataFrame({"text": LONG, "Pros ": TEXTS, "date": DAYS, "rating": [5, 1]})
    reviews = read_reviews(frame, text="pros", time="none")
    assert reviews.taken == {"text": "Pros", "rating": "rating"}
    assert list(reviews.columns) == ["text", "date"]
    assert reviews.column("rating").tolist() == [5, 1]
    with pytest.raises(InputError, match=r"'day'.*--time one of: text, Pros, date, rating"):
        read_reviews(frame, time="day")
    with pytest.raises(InputError, match="no column 'shop'"):
        reviews.column("shop")


def test_spellings_of_a_label_are_one_label():
    spellings = ["Positive", " POSITIVE ", "ｐｏｓｉｔｉｖｅ", None, 1.0, "1.0", "แนะนำ"]
    reviews, labels = read_labelled(
        pd.DataFrame({"评论": ["还行"] * 7, "Sentiment": spellings, "id": range(7)})
    )
    assert labels.to_dict() == {0: "positive", 1: "positive", 2: "positive", 4: "1", 5: "1", 6: "แนะนำ"}
    assert labels.index.equals(reviews.table.index)
    assert reviews.skipped.to_dict() == {3: "no label"}


def test_a_label_keeps_its_usual_spelling():
    labels = read_labelled(pd.DataFrame({"text": "还行", "label": ["Good"] * 3 + ["good", "A"]}))[1]
    assert labels.tolist() == ["Good"] * 4 + ["A"]
    assert read_labelled(pd.DataFrame({"text": [""], "label": ["A"]}))[1].empty


def test_stars_are_labels_only_on_request():
    frame = pd.DataFrame({"text": TEXTS, "rating": [5, 1]})
    with pytest.raises(InputError, match="--label"):
        read_labelled(frame)
    assert read_labelled(frame, label="rating")[1].tolist() == ["5", "1"]
