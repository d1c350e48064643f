"""Tables to reviews."""

import io
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from topicmood.preprocessing.cleaning import blank_noise
from topicmood.preprocessing.reviews import Reviews

Source = str | PathLike[str] | Sequence[str | PathLike[str]] | pd.DataFrame | Any


def _decode(path: Any, encoding: str | None) -> str:
    data = Path(path).read_bytes()
    return data.decode(encoding) if encoding else str(charset_normalizer.from_bytes(data).best())


def _frame(source: Source, encoding: str | None) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    if not isinstance(source, str | PathLike):
        return pd.concat([_frame(path, encoding) for path in source], ignore_index=True)
    content, suffix = _decode(source, encoding), Path(source).suffix
    if suffix == ".txt":
        return pd.DataFrame({"text": content.splitlines()})
    return pd.read_csv(io.StringIO(content), sep="\t" if suffix == ".tsv" else ",", dtype=str)


def read_reviews(
    source: Source,
    *,
    text: str | None = None,
    time: str | None = None,
    rating: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
) -> Reviews:
    frame = _frame(source, encoding).rename_axis("row")
    names = {
        "text": [text, "text", "评论内容", "verified_reviews"],
        "time": [] if time == "none" else [time, "date", "time", "评论日期"],
        "rating": [] if rating == "none" else [rating, "rating"],
    }
    taken = {role: name for role in names for name in reversed(names[role]) if name and name in frame}
    table = pd.DataFrame({"text": frame[taken["text"]].fillna("").astype(str)})
    table["clean"] = table["text"].map(blank_noise)
    table["time"] = pd.to_datetime(frame[taken["time"]], format="mixed") if "time" in taken else pd.NaT
    table["rating"] = frame[taken["rating"]].astype(float) if "rating" in taken else float("nan")
    reviews = Reviews(table, frame.drop(columns=list(taken.values())), pd.Series([], dtype=str), taken)
    return reviews.without(table.index[table["clean"].str.strip() == ""], "no text")


def read_labelled(
    source: Source, *, text: str | None = None, label: str | None = None, encoding: str | None = None
) -> tuple[Reviews, pd.Series]:
    reviews = read_reviews(source, text=text, time="none", rating="none", encoding=encoding)
    return reviews, reviews.column(label or "label").astype(str).str.strip().str.lower()


def without_spam(reviews: Reviews) -> Reviews:
    clean = reviews.table["clean"]
    return reviews.without(
        clean.index[clean.duplicated() & (clean.str.len() > 30)], "copy of an earlier review"
    )


def read_words(path: str | PathLike[str], encoding: str | None = None) -> list[str]:
    return [line.strip() for line in _decode(path, encoding).splitlines() if line.strip()]
