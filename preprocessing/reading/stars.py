"""Ratings as stars from 1 to 5."""

import re
import unicodedata

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.dates import names_a_month

_NUMBER = r"\d+(?:[.,]\d+)?"
_RATING = re.compile(rf"(?:\D*[^\d-])?({_NUMBER})\s*(?:(?:/|out of|of)\s*({_NUMBER}))?\D*")
_WORDS = ["one", "two", "three", "four", "five"]
_CHINESE_DIGITS = str.maketrans("一二两三四五", "122345")


def parse_stars(values: pd.Series) -> pd.Series | None:
    """Stars, NaN where a cell has none; None if the column is on no scale that is beyond doubt."""
    codes, distinct = pd.factorize(values)
    numbers = pd.Series(
        np.array([_number(text) for text in distinct], dtype=float)[codes], index=values.index
    )
    rated = numbers[numbers > 0]  # Platforms write 0 for "not rated".
    if rated.empty or (rated.max() <= 1 and (numbers < 1).any()):
        return None
    tens = (rated % 5 == 0) & rated.between(10, 50)
    if tens.mean() > 0.5 and rated.max() > 10 and not (rated == 100).any() and rated.quantile(0.95) <= 50:
        numbers = numbers / 10
    elif rated.between(5, 10, inclusive="right").sum() > max(1, len(rated) / 50) or (rated > 5).mean() >= 0.5:
        return None
    return numbers.where(numbers.between(0.5, 5)).clip(lower=1)


def became_dates(values: pd.Series) -> bool:
    """Whether ratings that cannot be read look like dates."""
    return names_a_month(values.iloc[0]) or bool(re.match(r"\d+[-/.]\d+[-/.]\d", values.iloc[0]))


def _number(text: str) -> float:
    text = unicodedata.normalize("NFKC", text[:60]).strip().lower()
    if re.fullmatch(r"-?\d+(\.\d*)?(e[+-]?\d\d?)?", text):
        return float(text)
    if re.fullmatch("[★⭐☆\ufe0f ]+", text):
        return text.count("★") + text.count("⭐")
    if (word := re.sub(" stars?$", "", text)) in _WORDS:
        return _WORDS.index(word) + 1
    match = _RATING.fullmatch(text.translate(_CHINESE_DIGITS) if "星" in text else text)
    if not match or names_a_month(text) or "{" in text:
        return np.nan
    value, scale = (float(group.replace(",", ".")) for group in match.groups("5"))
    return value * 5 / scale if scale else np.nan
