"""Pasted reviews: many people write the same short text by chance, but never the same long one."""

import re

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.cleaning import blank_replies
from topicmood.preprocessing.reading.overlaps import SHARED, repeated_rows
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, counted, size

# The size of 25 Chinese characters, or about 17 English words.
_LONG = 75
# A buyer of two items often posts one review under both, and a pair makes neither a topic nor a change.
_FEWEST_COPIES = 3
# A template has a serial number or a date. In a text with more numbers, they are what it says.
_MOST_SERIAL_NUMBERS = 4
# An advertisement gives a contact, or an order to add one. QQ is also "chewy".
_WECHAT = "(?:[微薇威v]信|vx|wx)"
_SOLICITS = re.compile(
    rf"{_WECHAT}号?(?:[:： ]*(?:[a-z][a-z_-]*\d|\d{{6}})|[:：] ?[a-z_-]{{5}})|加我?{_WECHAT} ?[a-z_-]{{5}}"
    rf"|(?:^|[^更添增])加我?(?:{_WECHAT}|qq)[，, ]?(?:[即就]?可以?)?(?:免费|领|咨询|私聊|购买|下单)"
    r"|qq群?号?[:： ]*\d{5}|แอดไลน์\S{0,30}[: ]*[@a-z]|\bline ?id ?[:@]|whatsapp:? \+?\d[\d -]{5}",
    re.ASCII | re.IGNORECASE,
)
_RETOLD = re.compile(r"(?i)[让讓叫要]我|要求|竟然|居然|\b(?:asked|told) (?:me|us)\b|ร้าน(?:ให้|บอก)")


def without_spam(reviews: Reviews) -> Reviews:
    """Sets aside the later copies of a much-pasted long review, and every copy of a repeated advertisement.

    Copies may differ in case, digits, spaces and punctuation. Short reviews count however often they recur.
    """
    if len(repeats := repeated_rows(reviews)):
        reviews = reviews.without(repeats, SHARED).noting(
            f"Set aside {counted(len(repeats), 'row')}: {SHARED}."
        )
    clean = reviews.table["clean"]
    if clean.empty:
        return reviews
    repeated = _repeated(clean)
    originals = repeated.drop_duplicates()
    advertising = originals[reviews.table["text"][originals.index].map(_advertises).astype(bool)]
    pasted = originals[originals.map(repeated.value_counts()) >= _FEWEST_COPIES]
    long = pasted[pasted.map(size).astype(int) >= _LONG]
    adverts = repeated.index[repeated.isin(advertising)]
    copied = repeated.index[repeated.isin(long) & repeated.duplicated()].difference(adverts)
    kept = reviews.without(adverts, "spam: a repeated advertisement").without(
        copied, "spam: a copy of an earlier review"
    )
    if removed := len(reviews) - len(kept):
        return kept.noting(f"Set aside {counted(removed, 'pasted review')} as spam.")
    return kept


def _repeated(texts: pd.Series) -> pd.Series:
    """The letters of the texts that occur twice or more."""
    batches = (texts.iloc[start : start + BATCH_ROWS] for start in range(0, len(texts), BATCH_ROWS))
    texts = texts[pd.concat(map(_checksums, batches)).duplicated(keep=False)]
    numerous = texts.str.contains(rf"(?:\d+\D+){{{_MOST_SERIAL_NUMBERS}}}\d")
    letters = texts.str.lower().str.replace(r"[^\p{L}\p{M}]+", "", regex=True)
    keys = letters + texts.str.replace(r"\D+", "", regex=True).where(numerous, "")
    return keys[keys.duplicated(keep=False)]


def _checksums(texts: pd.Series) -> pd.Series:
    """Equal for texts of the same letters, and far quicker than picking the letters out."""
    codes = np.frombuffer("".join(texts.tolist()).encode("utf-32-le"), np.uint32)
    weights = np.bincount(codes)
    for code in np.flatnonzero(weights).tolist():
        weights[code] = hash(chr(code).lower()) if chr(code).isalpha() else 0
    lengths = texts.str.len().to_numpy()
    return pd.Series(np.add.reduceat(weights[codes], lengths.cumsum() - lengths), texts.index)


def _advertises(text: str) -> bool:
    return bool(_SOLICITS.search(text) and _SOLICITS.search(blank_replies(text)) and not _RETOLD.search(text))
