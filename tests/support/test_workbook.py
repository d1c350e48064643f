"""Workbooks, as two other libraries read them."""

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from topicmood.support import workbook
from topicmood.support.workbook import is_untouched_workbook, write_workbook

TRICKY = ["=1+1", "{=A1}", "007", "12345678901234567890", "2024-07", "true", "http://a.b/c", "<r>a & b</r>"]


def cells(path, sheet="t"):
    return load_workbook(path).get_sheet_by_name(sheet, load_merged_cells=False).to_python()


@settings(max_examples=25)
@example(texts=[*TRICKY, "a\x00\x07\x0b", "_x0041_", " a\r\nb ", "\ufffe\uffff"])
@given(texts=st.lists(st.text(min_size=1), min_size=1, max_size=5))
def test_text_stays_text(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "text.xlsx"
    write_workbook({"t": pd.DataFrame({"=name": texts, "kind": pd.Categorical(texts)})}, path)
    assert cells(path) == [["=name", "kind"], *([text, text] for text in texts)]
    sheet = openpyxl.load_workbook(path)["t"]
    assert {(cell.data_type, cell.hyperlink) for row in sheet for cell in row} == {("s", None)}


def test_numbers_and_dates_keep_their_types_under_a_frozen_header_that_filters(tmp_path):
    table = pd.DataFrame(
        {
            "count": pd.array([3, None], "Int64"),
            "small": np.int16([1, 2]),
            "share": np.float32([0.1, np.nan]),
            "sure": pd.array([True, None], "boolean"),
            "day": pd.to_datetime(["2024-07-01 09:30", None]).astype("datetime64[s]"),
            "text": ["很长的一条评论" * 3, ""],
        }
    )
    write_workbook({"t": table, "empty": table[:0]}, tmp_path / "t.xlsx", ["share"])
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    first, second = list(book["t"].values)[1:]
    assert first == (3, 1, 0.1, True, pd.Timestamp("2024-07-01 09:30"), table["text"][0])
    assert [value for value in second if value is not None] == [2]
    assert book["t"]["C2"].number_format == "0.0%"
    assert (book["t"].freeze_panes, book["t"].auto_filter.ref) == ("A2", "A1:F3")
    assert book["t"].column_dimensions["F"].width > 40 > book["t"].column_dimensions["A"].width
    assert list(book["empty"].values) == [tuple(table)]


def test_excels_limits_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    texts = ["a" * 32_767, "b" * 32_768, "😀" * 20_000, "d", "e"]
    write_workbook({"t": pd.DataFrame({"text": texts})}, tmp_path / "t.xlsx")
    found = [cells(tmp_path / "t.xlsx", sheet) for sheet in ("t", "t 2", "t 3")]
    assert found == [
        [["text"], [texts[0]], ["b" * 32_766 + "…"]],
        [["text"], ["😀" * 16_383 + "…"], ["d"]],
        [["text"], ["e"]],
    ]


def test_a_workbook_that_was_saved_again_is_the_users(tmp_path):
    path = tmp_path / "t.xlsx"
    write_workbook({"t": pd.DataFrame({"a": [1]})}, path)
    assert is_untouched_workbook(path)
    openpyxl.load_workbook(path).save(path)
    assert not is_untouched_workbook(path)
    workbook.write_worksheets([("t", [{"a": 1}])], path)
    assert not is_untouched_workbook(path)
