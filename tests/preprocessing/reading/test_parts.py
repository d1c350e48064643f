"""A review that spans columns."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.analysis.rows import OPINION_COLUMNS, opinion_rows
from topicmood.preprocessing.reading import read_reviews

PRAISE = [
    "The kettle boils fast and it looks lovely on the counter",
    "A good handle, and it is easy to clean",
]
BLAME = ["Loud", "The lid leaks"]
SIX = [*PRAISE, *BLAME, "It is too heavy", "A great price"]


@pytest.mark.parametrize(
    ("pros", "cons"),
    [
        ("Pros", "Cons"),
        ("Positive_Review", "Negative_Review"),
        ("likedText", "dislikedText"),
        ("What do you like best?", "What could we improve?"),
        ("优点", "不足"),
        ("最满意的一点", "最不满意的一点"),
        ("優點", "缺點"),
        ("ข้อดี", "ข้อเสีย"),
    ],
)
def test_pros_and_cons(tmp_path, pros, cons):
    pd.DataFrame({pros: PRAISE, cons: BLAME}).to_csv(tmp_path / "reviews.csv", index=False)
    reviews = read_reviews(tmp_path / "reviews.csv")
    assert reviews.table["text"].tolist() == [f"{PRAISE[0]}\nLoud", f"{PRAISE[1]}\nThe lid leaks"]
    assert reviews.parts[["column", "side"]].to_numpy().tolist() == [[pros, 1], [cons, -1]] * 2


@pytest.mark.parametrize(
    ("columns", "taken"),
    [
        ({"title": ["Love it", "Disappointing"], "body": PRAISE}, "title + body"),
        (
            {"review_headline": ["Kettle", "My second"], "review_body": PRAISE},
            "review_headline + review_body",
        ),
        ({"title": ["Steel Kettle 1.7 L", "Glass Kettle"], "body": PRAISE}, "body"),
        ({"review_title": BLAME, "review_description": PRAISE}, "review_title + review_description"),
        ({"优点": PRAISE, "缺点": BLAME, "总结": PRAISE[::-1]}, "优点 + 缺点 + 总结"),
        ({"text": PRAISE, "updated": ["3 days ago", "a week ago"]}, "text"),
        ({"pros": PRAISE, "cons": BLAME, "days_since_review": ["3 days", "9 days"]}, "pros + cons"),
        ({"pros": PRAISE, "cons": BLAME, "source_of_review": ["Organic", "Invited"]}, "pros + cons"),
        ({"追评": BLAME, "内容": PRAISE, "评价标题": BLAME[::-1]}, "评价标题 + 内容 + 追评"),
        ({"ชื่อผู้รีวิว": ["Ann Lee", "Bo Li"], "วันที่รีวิว": "13 Jan 2024", "รีวิวสินค้า": BLAME}, "รีวิวสินค้า"),
        ({"买家说": PRAISE, "不足": BLAME}, "买家说 + 不足"),
        ({"Why this score?": PRAISE, "Which shop?": ["Leeds", "York"]}, "Why this score?"),
        ({"Cons": BLAME, "Any other comments?": PRAISE}, "Cons + Any other comments?"),
        ({"สิ่งที่ประทับใจ": PRAISE, "ข้อเสนอแนะ": BLAME}, "สิ่งที่ประทับใจ + ข้อเสนอแนะ"),
        ({"How was it?": ["Very good", "Very bad"] * 3, "text": SIX}, "text"),
        ({"您满意吗？": ["满意", "不满意"] * 3, "您有什么建议？": SIX}, "您有什么建议？"),
        ({"title": ["Best Burgers", "Good Times Cafe"] * 3, "text": SIX}, "text"),
        ({"title": ["Love it", "Disappointing"] * 50, "body": PRAISE * 50}, "title + body"),
        ({"คำติชม": BLAME, "หมายเหตุ": PRAISE}, "คำติชม"),
        ({"评价标题": BLAME, "评价标题(翻译)": ["很吵", "漏水"], "内容": PRAISE}, "评价标题 + 内容"),
        ({"Cleanliness comments": PRAISE, "Bar comments": BLAME}, "Cleanliness comments + Bar comments"),
        ({"Person": ["Ann Lee", "Bo Li"], "Response": PRAISE}, "Response"),
        ({"内容": PRAISE, "内容(翻译)": ["烧水很快，放在台面上很好看", "把手很好，容易清洗"]}, "内容"),
        ({"attributes.title": BLAME, "attributes.body": PRAISE}, "attributes.title + attributes.body"),
        ({"content.label": PRAISE, "content.attributes.type": "text"}, "content.label"),
        ({"title": ["Best Kettle"] * 2, "body": PRAISE}, "body"),
        ({"product_title": ["Good Kettle", "Best Kettle"], "body": PRAISE}, "body"),
        ({"评价内容": PRAISE, "追评内容": ["", "漏水"], "追评时间": ["", "3天后"]}, "评价内容 + 追评内容"),
        ({"买家说": PRAISE, "追加评论": BLAME, "追评回复": BLAME}, "买家说 + 追加评论"),
        ({"text": PRAISE, "Follow-up review": BLAME, "likes": [3, 0]}, "text + Follow-up review"),
        ({"text": PRAISE, "liked": ["yes", "no"], "disliked": ["no", "yes"]}, "text"),
        ({"Room comments": PRAISE, "Food comments": BLAME}, "Room comments + Food comments"),
        ({"review": PRAISE, "translated_review": BLAME, "clean_review": PRAISE}, "review"),
    ],
)
def test_columns_that_make_one_review(columns, taken):
    assert read_reviews(pd.DataFrame(columns)).taken["text"] == taken


def test_a_rare_follow_up_is_found():
    frame = pd.DataFrame({"评论": ["还行"] * 5000, "追评": ""})
    frame.loc[1234, "追评"] = "坏了"
    assert read_reviews(frame).table.loc[1234, "text"] == "还行\n坏了"


@pytest.mark.parametrize("text", ["q2, Q1", ["Q2", "Q1"]])
def test_several_columns_by_name(text):
    reviews = read_reviews(pd.DataFrame({"Q1": PRAISE, "Q2": BLAME, "text": "x"}), text=text)
    assert reviews.table["text"][0] == f"Loud\n{PRAISE[0]}"
    assert list(reviews.columns) == ["text"]


def test_a_name_with_a_comma_is_one_column():
    assert read_reviews(pd.DataFrame({"a,b": PRAISE, "a": BLAME, "b": BLAME}), text="a,b").parts is None


@pytest.mark.parametrize(
    "nothing",
    ["None.", "n/a", "No Negative", "Nothing really!", "-", "无", "暂时还没发现。", "沒有", "ไม่มีค่ะ"],
)
def test_none_is_nothing(nothing):
    reviews = read_reviews(
        pd.DataFrame({"pros": ["Quick", nothing, "Light"], "cons": [nothing, nothing, "No lid"]})
    )
    assert reviews.table["clean"].str.strip().to_dict() == {0: "Quick", 2: "Light\nNo lid"}
    assert reviews.skipped.index.tolist() == [1]


def test_a_title_that_says_nothing_new_does_not_count():
    titles = ["Five Stars", "A good handle ...", "Good"]
    reviews = read_reviews(pd.DataFrame({"review_title": titles, "review": [*PRAISE, "Goodness, it leaks"]}))
    assert reviews.table["clean"].str.strip().tolist() == [*PRAISE, "Good\nGoodness, it leaks"]


def test_one_column_keeps_the_plain_table():
    passages = pd.DataFrame({"row": [1], "start": [4], "end": [7]})
    for name in ("text", "cons"):
        opinions = opinion_rows(read_reviews(pd.DataFrame({name: BLAME})), passages)
        assert list(opinions) == OPINION_COLUMNS
        assert opinions["start"].tolist() == [4]


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.lists(st.text("好ดa😀 ", max_size=5), min_size=3, max_size=3), min_size=1, max_size=5))
def test_spans_point_into_their_cells(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("parts")
    frames = [
        pd.DataFrame({"text": ["好 好"]}),
        pd.DataFrame([["好"] * 3, *rows], columns=["pros", "cons", "text"]),
    ]
    for number, frame in enumerate(frames):
        frame.to_csv(folder / f"{number}.csv", index=False)
    reviews = read_reviews([folder / "0.csv", folder / "1.csv"])
    letters = [
        (row, at, at + 1)
        for row, text in reviews.table["text"].items()
        for at in range(len(text))
        if text[at] == "好"
    ]
    opinions = opinion_rows(reviews, pd.DataFrame(letters, columns=["row", "start", "end"]))
    cells = pd.concat(frames, ignore_index=True).fillna("").stack()
    expected = {
        (*place, at, at + 1) for place, cell in cells.items() for at in range(len(cell)) if cell[at] == "好"
    }
    assert set(opinions[["row", "column", "start", "end"]].itertuples(index=False, name=None)) == expected
