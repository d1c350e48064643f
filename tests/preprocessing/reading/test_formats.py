"""Every way of saving the same reviews gives the same table."""

import json

import pandas as pd
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.preprocessing.reading import decoding, read_reviews
from topicmood.support.errors import InputError

TEXTS = ["汤底很香，牛肉也新鲜", '服务员说"稍等", 等了\n一个小时', "价格有点贵; 不过环境干净", "下次还会再来"]
DAYS = ["2021-03-05", "2021-04-16", "2021-05-27", "2022-01-08"]
STARS = [5, 1, 3, 4]
CLEAN = pd.DataFrame({"date": DAYS, "rating": STARS, "shop": list("abab"), "text": TEXTS})
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
RECORDS = CLEAN.to_dict("records")
properties = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def saved(folder, content, name="reviews.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_is_clean_twin(reviews):
    assert reviews.table["text"].to_dict() == dict(enumerate(TEXTS))
    assert reviews.table["time"].tolist() == [pd.Timestamp(day) for day in DAYS]
    assert reviews.table["rating"].tolist() == STARS
    assert reviews.column("shop").tolist() == list("abab")
    assert reviews.skipped.empty


FILES = {
    "bom.csv": CSV.encode("utf-8-sig"),
    "gbk.csv": CSV.encode("gbk"),
    "excel-unicode.txt": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "crlf.csv": CLEAN.to_csv(index=False, lineterminator="\r\n"),
    "cr.csv": CLEAN.to_csv(index=False, lineterminator="\r", quoting=1),
    "semicolons.csv": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "tabs.tsv": CLEAN.to_csv(index=False, sep="\t"),
    "commas.txt": CSV,
    "title.csv": "Reviews\nExported by,somebody\n\n" + CSV,
    "padded-title.csv": "商品评论,,,\n,,,\n" + CSV,
    "blank-lines.csv": CSV.replace("\n2021-05", "\n\n  \n2021-05") + "\n\n",
    "index.csv": CLEAN.to_csv(),
    "trailing-delimiter.csv": "date,rating,shop,text\n"
    + CLEAN.assign(x="").to_csv(index=False, header=False),
    "records.json": json.dumps(RECORDS, indent=2),
    "envelope.json": json.dumps({"message": "ok", "data": {"page": 1, "comments": RECORDS}}),
    "lines.jsonl": CLEAN.to_json(orient="records", lines=True),
    "lines.json": CLEAN.to_json(orient="records", lines=True),
    **{f"{layout}.json": CLEAN.to_json(orient=layout) for layout in ("columns", "index", "split", "table")},
    "lists.json": json.dumps(CLEAN.to_dict("list")),
    "table.parquet": CLEAN.assign(date=pd.to_datetime(DAYS)).to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_file_equals_its_clean_twin(tmp_path, name):
    assert_is_clean_twin(read_reviews(saved(tmp_path, FILES[name], name)))


def test_workbook_with_a_cover_a_title_and_a_sheet_a_period(tmp_path):
    typed = CLEAN.assign(date=pd.to_datetime(DAYS))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["An export"] * 9}).to_excel(book, sheet_name="cover", index=False)
        typed[:3].to_excel(book, sheet_name="2021", index=False, startrow=2)
        book.sheets["2021"]["A1"] = "Reviews"
        typed[3:].to_excel(book, sheet_name="2022", index=False)
    reviews = read_reviews(tmp_path / "book.xlsx")
    assert_is_clean_twin(reviews)
    assert any("read 2021, 2022" in note for note in reviews.notes)


@pytest.mark.parametrize(
    "frame",
    [
        CLEAN.set_axis([9, 9, 2, 0]),
        CLEAN.astype("category"),
        CLEAN.astype(object),
        CLEAN.assign(date=pd.to_datetime(DAYS).tz_localize("Asia/Shanghai")).set_index("date"),
        polars.from_pandas(CLEAN).with_columns(polars.col("date").str.to_date()),
    ],
)
def test_frames_are_numbered_by_position(frame):
    assert_is_clean_twin(read_reviews(frame))


def test_rows_are_numbered_on_through_files_with_different_headers(tmp_path):
    first = saved(tmp_path, "text,shop\n很好吃,a\n,b\n")
    second = saved(tmp_path, "评论内容,评分\n太咸了，不会再来,2\n".encode("gbk"), "more.csv")
    reviews = read_reviews([first, second])
    assert reviews.table["text"].to_dict() == {0: "很好吃", 2: "太咸了，不会再来"}
    assert reviews.column("shop").tolist() == ["a", ""]
    assert reviews.skipped.to_dict() == {1: "no text"}
    with pytest.raises(InputError, match="twice"):
        read_reviews([first, first])


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("big5", ["房間很乾淨，服務也很親切", "早餐選擇太少了"]),
        ("cp950", ["房間很乾淨，服務也很親切", "停車一天要€20，不便宜"]),
        ("cp950", ["房間很乾淨，服務也很親切"] * 3000 + ["停車一天要€20"]),
        ("cp874", ["อาหารอร่อยมาก… พนักงานบริการดี", "“รอนาน” และราคาแพง"]),
        ("gb18030", ["房间很干净😀", "早餐的选择太少了"]),
        ("tis-620", ["อาหารอร่อยมาก พนักงานบริการดี", "รอนานและราคาแพง"]),
        ("cp1252", ["The café wasn’t open", "Lovely crème brûlée"]),
    ],
)
def test_encodings(tmp_path, encoding, texts):
    path = saved(tmp_path, "\n".join(["text", *texts]).encode(encoding))
    assert read_reviews(path).table["text"].tolist() == texts


def test_plain_text_keeps_commas_quotes_and_line_numbers(tmp_path):
    lines = ["good content, fair price", "", '"Loud, but fine', "slow, cold"]
    reviews = read_reviews(saved(tmp_path, "\r\n".join(lines), "reviews.txt"))
    assert reviews.table["text"].to_dict() == {row: line for row, line in enumerate(lines) if line}


@pytest.mark.parametrize("header", ["", "text\n", "评论用户内容\n", "Customer Review\n", "导出\n评价内容\n"])
def test_one_column_with_or_without_a_header(tmp_path, header):
    reviews = read_reviews(saved(tmp_path, header + '很好吃\n便宜,量大\n"慢,但是值"\n'))
    assert reviews.table["text"].to_dict() == {0: "很好吃", 1: "便宜,量大", 2: "慢,但是值"}


def test_table_without_a_header_loses_no_row(tmp_path):
    reviews = read_reviews(saved(tmp_path, CLEAN.to_csv(index=False, header=False)))
    assert reviews.table["text"].tolist() == TEXTS
    assert reviews.table["time"].notna().all()


def test_bad_lines_are_set_aside_and_shift_nothing(tmp_path):
    lines = ["text,rating,note", "loud, clear,5,", "fine,4,", ",,", "text,rating,note", "poor,1"]
    reviews = read_reviews(saved(tmp_path, "\n".join(lines)))
    assert reviews.table["rating"].to_dict() == {1: 4, 4: 1}
    assert reviews.skipped.to_dict() == {
        0: "too many fields: 4 for 3 columns",
        2: "no text",
        3: "repeated header",
    }


def test_stray_quotes_swallow_nothing(tmp_path):
    texts = ['"Best ever', "fine", '"Smart" it is not', 'a 27" screen', "poor"]
    content = "rating,text\n" + "".join(f"{row + 1},{text}\n" for row, text in enumerate(texts))
    reviews = read_reviews(saved(tmp_path, content))
    assert reviews.table["text"].tolist() == texts
    assert reviews.table["rating"].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("delimiter", ",\t")
def test_an_open_quote_is_not_closed_by_inches(tmp_path, delimiter):
    texts = ['"Sharp picture', "fine", "poor stand", 'too small at 24"', "good"]
    content = "text,rating\n" + "".join(f"{text},{row + 1}\n" for row, text in enumerate(texts))
    reviews = read_reviews(saved(tmp_path, content.replace(",", delimiter)))
    assert reviews.table["text"].tolist() == texts
    assert reviews.table["rating"].tolist() == [1, 2, 3, 4, 5]


def test_a_numbered_list_in_quotes_is_one_review_and_undoubled_quotes_are_text(tmp_path):
    content = 'rating,text\n5,"优点\n1,便宜\n2,干净"\n"2","the "free" bus was late, twice"\n'
    texts = read_reviews(saved(tmp_path, content)).table["text"].tolist()
    assert texts == ["优点\n1,便宜\n2,干净", 'the "free" bus was late, twice']


def test_a_path_from_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    saved(tmp_path, CSV)
    assert_is_clean_twin(read_reviews("~/reviews.csv"))


def test_json_lines_with_a_broken_record_and_half_an_emoji(tmp_path):
    content = '{"text": "good \\ud83d"}\n{"text": "cut\n{"text": "poor", "user": {"city": "x"}}\n'
    reviews = read_reviews(saved(tmp_path, content, "reviews.jsonl"))
    assert reviews.table["text"].to_dict() == {0: "good \ufffd", 2: "poor"}
    assert reviews.column("user.city").tolist() == ["", "x"]
    assert reviews.skipped.to_dict() == {1: "not a valid JSON record"}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-8", "汤底很香"), ("gbk", "汤底很香"), ("tis-620", "อร่อยมาก")],
)
def test_damaged_bytes(tmp_path, encoding, text):
    line = f"{text},5\n".encode(encoding)
    path = saved(tmp_path, b"text,rating\n" + line * 5 + b"\xff" + line + line * 5)
    with pytest.raises(InputError, match=r"damaged bytes.*--encoding"):
        read_reviews(path)
    reviews = read_reviews(path, encoding=encoding)
    assert reviews.table["text"].tolist() == [text] * 10
    assert reviews.skipped.to_dict() == {5: "damaged bytes"}


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "utf-16", "hex"])
def test_wrong_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read_reviews(saved(tmp_path, ("text\n" + "汤底很香\n" * 9).encode("gbk")), encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "\n \n", "is empty"),
        ("a.json", '[{"text": "cut', "not valid JSON"),
        ("a.xlsx", b"PK\x03\x04cut", "damaged"),
        ("a.parquet", b"PAR1cut", "damaged"),
        ("a.csv.gz", b"\x1f\x8b\x08", "unpack"),
        ("a.xls", "<html><table>", "web page"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_reviews(saved(tmp_path, content, name))


def test_missing_file_folder_and_oversized_file(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 10)
    for path, message in [(tmp_path / "x", "no file"), (tmp_path, "folder"), (saved(tmp_path, CSV), "limit")]:
        with pytest.raises(InputError, match=message):
            read_reviews(path)


def test_review_of_a_million_characters_is_set_aside(tmp_path):
    reviews = read_reviews(saved(tmp_path, f"text,rating\n{'好' * 1_000_000},5\n不错,4\n"))
    assert reviews.table["text"].to_dict() == {1: "不错"}
    assert "50,000 characters" in reviews.skipped[0]


@properties
@given(
    texts=st.lists(st.text('好差ดีab1 ,;|\t"\n\\', max_size=12), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_pandas_writes_is_read_under_its_row(tmp_path_factory, texts, delimiter, encoding):
    path = tmp_path_factory.mktemp("written") / "reviews.csv"
    frame = pd.DataFrame({"key": range(len(texts)), "text": [f"文{text}" if text else "" for text in texts]})
    frame.to_csv(path, index=False, sep=delimiter, encoding=encoding)
    reviews = read_reviews(path)
    assert reviews.table["text"].to_dict() == frame["text"][frame["text"] != ""].to_dict()
    assert reviews.column("key").astype(int).tolist() == reviews.table.index.tolist()
    assert len(reviews.rows) == len(texts)


PIECES = ["text", "date", "rating", "好", "5", "1/2/2020", *',\t\n\r"[]{}: \0']


@settings(properties, max_examples=150)
@given(
    content=st.binary(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    suffix=st.sampled_from(["csv", "txt", "json"]),
)
def test_any_file_is_refused_in_one_line_or_has_every_row_accounted_for(tmp_path_factory, content, suffix):
    path = saved(tmp_path_factory.mktemp("any"), content, f"reviews.{suffix}")
    try:
        reviews = read_reviews(path)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert sorted([*reviews.table.index, *reviews.skipped.index]) == list(reviews.rows)
        assert reviews.table["clean"].str.len().equals(reviews.table["text"].str.len())
