"""Tells one review that was exported twice from two customers who wrote the same."""

import re

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.names import spelled
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import size

SHARED = "already read"

_ID = r" ?(?:id|key|[编編][号號])"
_REVIEW_ID = re.compile(rf"(?:review|comment|feedback|[评評][论論价價]|[点點][评評]){_ID}|g?u?u?id|รหัสรีวิว")
_NAME = rf"(?:{_ID}| ?name|名[称稱]?|姓名|[昵暱][称稱])?"
_AUTHOR = re.compile(
    rf"(?:user|author|reviewer|customer|buyer|nick|order|(?:[评評][论論])?用[户戶]|[买買]家|作者|[会會][员員]|[订訂][单單])"
    rf"{_NAME}|[昵暱][称稱]|ชื่อผู้ใช้|ผู้รีวิว"
)
_SUBJECT = re.compile(
    rf"(?:shop|store|branch|hotel|restaurant|place|product|item|sku|asin|app|店[铺鋪]|[门門]店|酒店|[商产產]品){_NAME}"
    r"|(?:ชื่อ)?(?:ร้าน|สินค้า|สาขา)"
)
# The sizes past which two people are unlikely to write the same on one day, and at any time.
_PARTICULAR, _UNIQUE = 15, 60
# Where two exports overlap, they agree on nearly every review of those days.
_OVERLAP = 0.8


def shared_rows(sheets: list[Reviews]) -> pd.Index:
    """The rows that an earlier sheet holds too. Their rows are numbered on."""
    sheets = [sheet for sheet in sheets if len(sheet)]
    if len(sheets) < 2:
        return pd.Index([], dtype=int)
    keys = _keys(sheets)
    source = pd.Series(np.repeat(range(len(sheets)), [len(sheet) for sheet in sheets]), keys.index)
    # A file with two 好评 shares one of them with a file that has one.
    review = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    matched = pd.DataFrame(
        {"review": review, "copy": review.groupby([review, source]).cumcount()}
    ).duplicated()
    sizes = pd.concat([sheet.table["clean"][matched[sheet.table.index]] for sheet in sheets])
    sizes = sizes.str.strip().map(size).astype(int).reindex(keys.index, fill_value=0)
    known = keys.notna().reindex(columns=["id", "author", "day", "clock"], fill_value=False)
    sure = matched & (known["id"] | known["clock"] | (known["author"] & known["day"]) | (sizes >= _UNIQUE))
    for number in source[matched & ~sure].unique():
        common = source == number
        if "day" in keys:
            earlier = keys["day"][source < number]
            common &= keys["day"].between(earlier.min(), earlier.max())
        elif matched[common].mean() < _OVERLAP:  # Undated exports overlap in one run of rows.
            common &= (sure & common).cummax() & (sure & common)[::-1].cummax()
        if matched[common].mean() >= _OVERLAP and (sure | (sizes >= _PARTICULAR))[common].any():
            sure |= matched & common
    return keys.index[sure]


def repeated_rows(reviews: Reviews) -> pd.Index:
    """The rows with an earlier row's id, text and time, as where exports were pasted into one file."""
    ids = _column(reviews, _REVIEW_ID)
    if ids is None or not (suspects := ids.duplicated(keep=False) & ids.notna()).any():
        return pd.Index([], dtype=int)
    keys = reviews.table.loc[suspects, ["text", "time"]].assign(id=ids[suspects])
    if not _is_named_for_reviews(ids.name):  # A bare id may be the product's, which many a 好评 shares.
        keys = keys[keys["text"].map(size) >= _UNIQUE]
    return keys.index[keys.duplicated()]


def _keys(sheets: list[Reviews]) -> pd.DataFrame:
    """What must agree in two copies of a review: whatever every sheet tells of it."""
    table = pd.concat([sheet.table for sheet in sheets])
    keys = pd.DataFrame(
        {"text": np.concatenate([_hashes(sheet.table["text"]) for sheet in sheets])}, table.index
    )
    days = table["time"].dt.floor("D")
    told = {"day": days, "clock": table["time"].where(table["time"] != days), "rating": table["rating"]}
    for name, values in told.items():
        if all(values[sheet.table.index].notna().any() for sheet in sheets):
            keys[name] = values
    if "label" in table:
        keys["label"] = table["label"]
    for name, pattern in {"id": _REVIEW_ID, "author": _AUTHOR, "subject": _SUBJECT}.items():
        columns = [column for sheet in sheets if (column := _column(sheet, pattern)) is not None]
        if len(columns) == len(sheets) and not all(map(_counts_rows, columns)):
            keys[name] = pd.concat(columns)
    return keys


def _hashes(texts: pd.Series) -> np.ndarray:
    return np.fromiter((hash("".join(text.split())) for text in texts), np.int64, len(texts))


def _column(reviews: Reviews, pattern: re.Pattern[str]) -> pd.Series | None:
    names = sorted((name for name in reviews.columns if pattern.fullmatch(spelled(name))), key=spelled)
    if not names:
        return None
    values = reviews.columns[max(names, key=_is_named_for_reviews)]
    return values.where(values != "")


def _is_named_for_reviews(name: str) -> bool:
    return spelled(name) != "id"


def _counts_rows(values: pd.Series) -> bool:
    """Whether a column numbers the rows of its own file, and so tells nothing about another."""
    numbers = pd.to_numeric(values.head(100), errors="coerce")
    return (numbers - values.index[:100]).nunique(dropna=False) == 1 and numbers.iloc[0] <= 1
