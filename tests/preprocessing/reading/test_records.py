"""Every record is read, and read once: nested JSON, worksheets, and exports that overlap."""

import json

import pandas as pd
import pytest

from topicmood.preprocessing.reading import read_reviews, without_spam
from topicmood.support.errors import InputError

TEXTS = ["The lid leaks", "Boils fast", "Far too loud", "A good handle"]
RECORDS = [{"content": text, "date": f"2022-05-1{day}"} for day, text in enumerate(TEXTS, start=3)]
NORTH, SOUTH = RECORDS[:3], RECORDS[3:]
SHOPS = ["north"] * 3 + ["south"]


def from_json(folder, *documents):
    (folder / "reviews.json").write_text("\n".join(map(json.dumps, documents)))
    return read_reviews(folder / "reviews.json")


def shop(name, records):
    return {"shop": name, "description": "A wonderful shop " * 9, "rating": 4.2, "reviews": records}


@pytest.mark.parametrize(
    ("documents", "column"),
    [
        ([{"north": NORTH, "south": SOUTH}], "key"),
        ([{"message": "ok", "data": {"north": {"reviews": NORTH}, "south": {"reviews": SOUTH}}}], "key"),
        ([{"north": TEXTS[:3], "south": TEXTS[3:]}], "key"),
        ([{"north": NORTH, "south": [{"text": TEXTS[3]}], "west": []}], "key"),
        ([{"north": [{"says": text} for text in TEXTS[:3]], "south": [{"says": TEXTS[3]}]}], "key"),
        ([[shop("north", NORTH), shop("west", []), shop("south", SOUTH)]], "shop"),
        ([{"shops": [shop("north", TEXTS[:3]), shop("south", TEXTS[3:])]}], "shop"),
        ([shop("north", NORTH), shop("south", SOUTH)], "shop"),
        (
            [{"shop": {"name": "north"}, "list": NORTH}, {"shop": {"name": "south"}, "list": SOUTH}],
            "shop.name",
        ),
        ([[NORTH, SOUTH]], None),
        ([NORTH, SOUTH], None),
        ([{"data": {"edges": [{"node": record} for record in RECORDS]}}], None),
        ([{"reviews": {f"r{number}": record for number, record in enumerate(RECORDS)}}], None),
        ([{"content": "Our new kettle is wonderful", "comments": RECORDS}], None),
        (
            [{"text": text, "stars": 2, "comments": [{"text": "Sorry"}], "tags": ["a b"]} for text in TEXTS],
            None,
        ),
    ],
)
def test_nested_json(tmp_path, documents, column):
    reviews = from_json(tmp_path, *documents)
    assert reviews.table["text"].to_dict() == dict(enumerate(TEXTS))
    assert reviews.skipped.empty
    assert not (reviews.table["rating"] == 4.2).any()
    assert column is None or reviews.column(column).tolist() == SHOPS


def test_other_lists_are_named_and_a_broken_page_has_a_row(tmp_path):
    page = json.dumps({"comments": NORTH, "hotTags": [{"content": "fast", "count": 9}]})
    (tmp_path / "pages.jsonl").write_text(f'{page}\n{{"cut\n{json.dumps({"comments": SOUTH})}')
    reviews = read_reviews(tmp_path / "pages.jsonl")
    assert reviews.table["time"].dt.day.to_dict() == {0: 13, 1: 14, 2: 15, 4: 16}
    assert reviews.skipped.to_dict() == {3: "not a valid JSON record"}
    assert "hold no reviews: hotTags" in reviews.notes[1]


def test_objects_in_a_cell_are_no_text():
    with pytest.raises(InputError, match="no column of reviews"):
        read_reviews(pd.DataFrame({"comments": [NORTH, SOUTH]}))


def workbook(folder, sheets, hidden=()):
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        for title, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=title, index=False)
            book.sheets[title].sheet_state = "hidden" if title in hidden else "visible"
    return folder / "book.xlsx"


def test_every_worksheet_of_reviews_is_read_or_set_aside(tmp_path):
    sheets = {
        "old": {"text": ["Rusty"]},
        "May": {"Review": TEXTS[:2], "Shop": "a"},
        "products": {"name": ["Kettle"], "description": ["A wonderful kettle"]},
        "June": {"shop": "b", "评论内容": TEXTS[2:3], "stars": 2},
        "July": {"They said": TEXTS[3:], "SHOP": "c"},
        "Replies": {"text": ["We are glad"]},
    }
    reviews = read_reviews(workbook(tmp_path, sheets, hidden=["old"]))
    assert reviews.table["text"].tolist() == TEXTS
    assert reviews.column("Shop").tolist() == list("aabc")
    assert reviews.column("worksheet").tolist() == ["May", "May", "June", "July"]
    assert reviews.skipped.str.extract(": (.*)")[0].to_dict() == {
        4: "old is hidden",
        5: "Replies holds replies",
    }


@pytest.mark.parametrize("title", ["Business trips", "Seller Central", "Form Responses 1", "第 1 张表单回复"])
def test_a_worksheet_of_customers_words_is_no_reply(tmp_path, title):
    sheets = {"May": {"text": TEXTS[:3]}, title: {"text": TEXTS[3:]}, "Owner responses": {"text": ["Noted"]}}
    assert read_reviews(workbook(tmp_path, sheets)).table["text"].tolist() == TEXTS


def test_a_worksheet_that_lacks_a_named_column(tmp_path):
    sheets = {"a": {"said": TEXTS[:2], "given": 4}, "b": {"said": TEXTS[2:3]}, "c": {"text": TEXTS[3:]}}
    reviews = read_reviews(workbook(tmp_path, sheets), text="said", rating="given")
    assert reviews.table["text"].tolist() == TEXTS[:3]
    assert "No column 'said'" in reviews.skipped[3]


def exports(folder, *frames):
    for number, frame in enumerate(frames):
        pd.DataFrame(frame).to_csv(folder / f"{number}.csv", index=False)
    return read_reviews([folder / f"{number}.csv" for number in range(len(frames))])


EXPORT = pd.DataFrame(
    {
        "text": ["好评", "盖子有点漏水", "好评", "好评", "烧水声音太大了", "好评"],
        "date": pd.to_datetime("2022-05-01") + pd.to_timedelta([0, 1, 2, 2, 2, 3], "D"),
    }
)


@pytest.mark.parametrize(
    "whole",
    [
        EXPORT,
        EXPORT.assign(评论ID=list("uvwxyz")).drop(columns="date"),
        EXPORT.assign(user=list("uvwxyz")),
        EXPORT.assign(date=EXPORT["date"] + pd.to_timedelta(range(1, 7), "min")),
    ],
)
def test_overlapping_exports_give_the_whole(tmp_path, whole):
    first, second = whole[:5].assign(helpful=0, id=range(5)), whole[1:].assign(helpful=3, id=range(5))
    reviews = exports(tmp_path, first, second)
    assert reviews.table["text"].tolist() == whole["text"].tolist()
    assert reviews.skipped.to_dict() == dict.fromkeys(range(5, 9), "already read")
    assert "already read (4)" in reviews.notes[-1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": ["好评"]}, {"text": ["好评"]}),
        (EXPORT[:1].assign(id=1), EXPORT[:1].assign(id=1)),
        (EXPORT.assign(shop="a"), EXPORT.assign(shop="b")),
        (EXPORT.assign(review_id=range(10, 16)), EXPORT.assign(review_id=range(20, 26))),
        (EXPORT, EXPORT.assign(text=["好评", "很快", "好评", "一般", "不错", "太贵"])),
    ],
)
def test_two_customers_who_wrote_the_same_are_two(tmp_path, first, second):
    assert exports(tmp_path, first, second).skipped.empty


def test_undated_exports_share_the_short_reviews_between_two_long_ones(tmp_path):
    long = [f"{text}, and it has done so ever since the day that it came out of its box" for text in TEXTS]
    texts = [*TEXTS, long[0], "Good", "Fine", long[1], "Rusty", "Good", "Cheap", "Heavy"]
    reviews = exports(tmp_path, {"text": texts[:8]}, {"text": texts[4:]})
    assert reviews.table["text"].tolist() == texts


def test_exports_pasted_into_one_file():
    frame = EXPORT.assign(review_id=list("uvwxyz"))
    assert len(without_spam(read_reviews(pd.concat([frame[:4], frame[2:]])))) == 6
    assert len(without_spam(read_reviews(EXPORT.assign(id=7)))) == 6
