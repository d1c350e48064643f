"""The columns that say what is reviewed, the file that a review came from, and rows of totals."""

import numpy as np
import pandas as pd
import pytest

from topicmood.preprocessing.reading import read_reviews
from topicmood.preprocessing.reading.subjects import subjects

STARS = np.random.default_rng(0).integers(1, 6, 120)
NAMES = ["North", "Great Wall Hotel", "South"] * 40


def subjects_among(columns):
    return subjects(read_reviews(pd.DataFrame({"text": "Lovely food", "rating": STARS} | columns)))


SUBJECTS = "shop StoreName productId ASIN hotel.name location_id 酒店名称 门店 評論店鋪 商品ID สาขา รหัสสินค้า"
OTHERS = "user customer_id order_id Location app_version shop_rating 用户名 订单编号 店铺评分 ชื่อผู้ใช้"


@pytest.mark.parametrize("name", SUBJECTS.split())
def test_a_shop_or_product_is_known_by_its_name(name):
    assert subjects_among({name: NAMES}) == [name]


@pytest.mark.parametrize("name", OTHERS.split())
def test_people_orders_and_ratings_are_no_subject(name):
    assert subjects_among({name: NAMES}) == []


@pytest.mark.parametrize(
    "values",
    [
        range(120),
        "One shop",
        ["A", "B", ""] * 40,
        np.where(np.arange(120) % 3, STARS, 4),
        ["Good", "Very good", "Poor"] * 40,
        ["满意", "不满意", "一般"] * 40,
        ["5 stars", "2 stars"] * 60,
    ],
)
def test_the_values_must_divide_the_reviews_and_not_grade_them(values):
    assert subjects_among({"Product": values}) == []


def test_a_shop_and_a_product_are_both_taken_and_a_code_before_a_name():
    columns = {"brand": NAMES, "item": [1, 2, 3] * 40, "shop": NAMES, "shop_id": [1, 2] * 60}
    assert subjects_among(columns) == ["shop_id", "item"]


def written(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_files_of_one_name_are_told_apart_and_a_shared_review_stays_with_the_first(tmp_path):
    ours = written(tmp_path, "ours/a.csv", "review_id,text\nr7,Good\nr8,Bad\n")
    rival = written(tmp_path, "rival/a.csv", "review_id,text\nr8,Bad\nr9,Slow\n")
    files = read_reviews([ours, rival]).column("file")
    assert files.to_dict() == {0: "ours/a.csv", 1: "ours/a.csv", 3: "rival/a.csv"}


def test_a_column_named_file_keeps_its_name(tmp_path):
    paths = [written(tmp_path, f"{name}.csv", f"file,text\n{name}.jpg,Good {name}\n") for name in "ab"]
    reviews = read_reviews(paths)
    assert reviews.columns.to_dict("list") == {"file": ["a.jpg", "b.jpg"], "file (2)": ["a.csv", "b.csv"]}
    assert any("'file (2)'" in note for note in reviews.notes)


TABLE = "text,date,stars\nGood,2024-01-05,5\nBad,2024-01-06,1\n"


@pytest.mark.parametrize(
    "foot",
    [
        "Total,,6",
        "GRAND TOTAL:,2,3.0",
        "Total: 2 reviews,,",
        "合 计,,6",
        "共2条记录,,",
        "รวม,,6",
        "Total,,6\nAverage,,3",
    ],
)
def test_a_row_of_totals_is_no_review(tmp_path, foot):
    reviews = read_reviews(written(tmp_path, "a.csv", f"{TABLE}{foot}\n" * 2))
    assert reviews.table["text"].tolist() == ["Good", "Bad"] * 2
    assert set(reviews.skipped) == {"row of totals", "repeated header"}


@pytest.mark.parametrize(
    "last", ["Average,,3", "Total rubbish,,1", "Total,2024-01-07,5", "总计花了300，太贵,,2"]
)
def test_a_last_review_is_no_row_of_totals(tmp_path, last):
    assert len(read_reviews(written(tmp_path, "a.csv", f"{TABLE}{last}\n"))) == 3
