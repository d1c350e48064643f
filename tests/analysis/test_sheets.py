"""results.xlsx, and the columns that a user keeps."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import topicmood
from topicmood import InputError
from topicmood.analysis.rows import columns_to_keep
from topicmood.preprocessing.reading import read_reviews

QUICK = {"topics": 3, "sweeps": 10, "chains": 2, "progress": False}
AS_TEXT = {"dtype": str, "keep_default_na": False}
LONG = "啊。" * 17_000 + "物流很慢。"


@pytest.fixture(scope="module")
def reviews(sample):
    reviews = sample[::50].reset_index(drop=True)
    reviews.loc[:2, "text"] = ['=HYPERLINK("x")，包装很破', LONG, "昨天收到的"]
    orders = [f"00{row}345678901234567890" for row in reviews.index]
    return reviews.assign(order=orders, topic="mine", refund="-1.50", user="Zhang_Secret")


@pytest.fixture(scope="module")
def folder(reviews, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    reviews.to_csv(folder / "in.csv", index=False)
    topicmood.analyze(
        folder / "in.csv", folder, keep="Order,topic，refund", by="item", period="month", **QUICK
    )
    return folder


@pytest.fixture(scope="module")
def book(folder):
    return pd.read_excel(folder / "results.xlsx", None, dtype=object, engine="openpyxl")


def test_every_table_has_its_sheet(folder, book):
    assert set(book) == {path.stem for path in folder.glob("*.csv")} - {"in"}
    for name, sheet in book.items():
        table = pd.read_csv(folder / f"{name}.csv")
        assert len(sheet) == len(table)
        for column in table.select_dtypes("number").columns.drop(["order", "refund"], errors="ignore"):
            assert sheet[column].tolist() == pytest.approx(table[column].tolist(), abs=1e-5, nan_ok=True)
    assert book["trends"]["period"][0] == "2023-01"
    assert "Zhang_Secret" not in str([sheet.to_numpy().tolist() for sheet in book.values()])


def test_each_opinion_stands_beside_its_review(book, reviews):
    opinions = book["opinions"]
    own = reviews.loc[opinions["row"]].reset_index(drop=True)
    is_long = own["text"] == LONG
    assert list(opinions["text"][~is_long]) == list(own["text"][~is_long])
    assert list(opinions["text"][is_long]) == ["…" + LONG[-1_005:]]
    assert list(pd.to_datetime(opinions["date"]).dt.round("s")) == list(own["date"])
    assert list(opinions["stars"]) == list(own["rating"])
    assert list(opinions["topic_name"]) == list(book["topics"].set_index("topic")["name"][opinions["topic"]])
    assert book["skipped"].set_index("row").loc[2, ["order", "text"]].tolist() == [
        reviews["order"][2],
        "昨天收到的",
    ]


def test_kept_columns_lose_nothing(folder, book, reviews):
    predicted = topicmood.predict(folder, reviews, keep=["order", "topic", "refund"]).opinions
    for opinions in (book["opinions"], pd.read_csv(folder / "opinions.csv", **AS_TEXT), predicted):
        assert list(opinions["order"]) == list(reviews["order"][opinions["row"].astype(int)])
        assert set(opinions["topic (input)"]) == {"mine"}
        assert set(opinions["refund"]) == {"-1.50"}
        assert set(opinions["topic"].astype(int)) <= {0, 1, 2}


@pytest.mark.parametrize("kind", ["json", "parquet"])
def test_a_long_number_keeps_its_digits_beside_a_gap(kind, tmp_path):
    records = [{"text": "物流很慢", "order": 2**62 + 1}, {"text": "包装很破", "order": None}]
    if kind == "json":
        (tmp_path / "in").write_text(json.dumps(records))
    else:
        pyarrow.parquet.write_table(pa.Table.from_pylist(records), tmp_path / "in")
    assert list(read_reviews(tmp_path / "in").column("order")) == [str(2**62 + 1), ""]


def test_a_name_may_hold_a_comma_and_an_unknown_one_is_refused():
    reviews = read_reviews(pd.DataFrame({"text": ["物流很慢"], "city, state": "x", "city": "y"}))
    assert columns_to_keep(reviews, ["city, state", "city,city,"]) == ("city, state", "city")
    with pytest.raises(InputError, match="no column 'town'; the columns are city, state, city"):
        columns_to_keep(reviews, "city,town")
