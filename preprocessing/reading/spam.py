"""Pasted reviews: many people write the same short text by chance, but never the same long one."""

from dataclasses import replace

import pandas as pd

from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, counted

# In UTF-8 bytes of letters, which evens out the scripts: 25 Chinese characters, or about 17 English words.
_LONG = 75
# Thai takes three bytes a letter and many letters a word.
_THAI_DISCOUNT = 2
# A buyer of two items often posts one review under both, and a pair makes neither a topic nor a change.
_FEWEST_COPIES = 3
_SOLICITS = (
    r"加我?(?:微信|薇信|威信|v信|vx|wx|qq)|(?:微信|vx|qq)号?[:： ]*[a-z\d_]{5}"
    r"|แอดไลน์|\bline ?id\b|whatsapp \+?\d"
)


def without_spam(reviews: Reviews) -> Reviews:
    """Sets aside the later copies of a much-pasted long review, and every copy of a repeated advertisement.

    Copies may differ in case, digits, spaces and punctuation. Short reviews count however often they recur.
    """
    clean = reviews.table["clean"]
    if clean.empty:
        return reviews
    batches = (clean.iloc[start : start + BATCH_ROWS] for start in range(0, len(clean), BATCH_ROWS))
    hashes = pd.concat(_letters(batch).map(hash) for batch in batches)  # Far smaller than the letters.
    repeated = _letters(clean[hashes.duplicated(keep=False)])
    repeated = repeated[repeated.duplicated(keep=False)]
    adverts = repeated.index[clean[repeated.index].str.contains(_SOLICITS, case=False)]
    pasted = repeated.groupby(repeated).transform("size") >= _FEWEST_COPIES
    copies = repeated[pasted & repeated.duplicated()].drop(adverts, errors="ignore")
    sizes = copies.map(lambda text: len(text.encode())).astype(int) - _THAI_DISCOUNT * copies.str.count(
        "[ก-๛]"
    )
    copied = copies.index[sizes >= _LONG]
    kept = reviews.without(adverts, "spam: a repeated advertisement").without(
        copied, "spam: a copy of an earlier review"
    )
    if removed := len(reviews) - len(kept):
        return replace(kept, notes=(*kept.notes, f"Set aside {counted(removed, 'pasted review')} as spam."))
    return kept


def _letters(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace(r"[^\p{L}\p{M}]+", "", regex=True)
