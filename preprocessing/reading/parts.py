"""Joins a review's cells into one text, and keeps track of where each lies."""

import numpy as np
import pandas as pd
import pyarrow as pa

from topicmood.preprocessing.reading.cleaning import blank_noise
from topicmood.preprocessing.reading.part_names import Part, part_of
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, TEXT, as_series, is_missing, text_array

MAX_REVIEW_CHARACTERS = 50_000
_SIDES: dict[Part | None, int] = {Part.PROS: 1, Part.CONS: -1}
# What people write in a box that they must fill.
_NOTHING = (
    r"[\s\pP]*(?:(?:(?:absolutely|really|honestly|so far,?|there (?:is|are|was|were)|i have) )?"
    r"(?:none|nothing|nil|nope|no|n/?\.?a|not applicable|not (?:really|much|any))"
    r"(?: (?:real |major )?(?:cons?|pros?|negatives?|positives?"
    r"|complaints?|downsides?|dislikes?|issues?|problems?))?"
    r"(?:,? (?:really|at all|so far|yet|much|special|bad|major|in particular|whatsoever|found|comes to mind"
    r"|to (?:say|add|report|mention|dislike|complain(?: about)?)|(?:that )?i can think of))*"
    r"|(?:i )?(?:can['’ ]?t|cannot|couldn['’ ]?t|haven['’ ]?t)"
    r" (?:think of|f(?:i|ou)nd) any(?:thing)?(?: yet)?"
    r"|(?:目前|[暂暫][时時]?|基本上?|好像|真的?|[还還]|都|[并並])*(?:[无無]|[没沒木]有?|未|找不[到出]|想不[到出])"
    r"(?:[发發][现現]|想到|什[么麼]|啥|明[显顯]|大的|不[满滿]意的?(?:地方)?|[缺优優][点點]|不足|追[评評]|[吧啊了呢哦])*"
    r"|(?:ยัง)?ไม่(?:มี|พบ|เจอ)(?:ข้อเสีย|ข้อดี|อะไร|เลย|ค่ะ|คะ|ครับ|นะ)*)?[\s\pP]*"
)
# Amazon writes these for a reviewer who gives no title.
_DEFAULT_TITLE = r"(?:one|two|three|four|five) stars?"


def join_parts(cells: pd.DataFrame, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The `text` and `clean` of every row, and the `parts` that `Reviews` describes."""
    if len(names) == 1 and part_of(names[0]) not in _SIDES:
        return pd.DataFrame({"text": cells[names[0]], "clean": _cleaned(cells[names[0]])}), None
    text = clean = pd.Series("", index=cells.index, dtype=TEXT)
    places = []
    for name in names:
        written = cells[name].mask(is_missing(cells[name]), "")
        filled = written != ""
        gap = pd.Series("", index=cells.index, dtype=TEXT).mask(filled & (text != ""), "\n")
        text = text + gap + written
        clean = clean + gap + _cleaned(written, _says_nothing(name, cells[names]))
        ends = text.str.len()[filled]
        places.append(_places(name, ends - written.str.len()[filled], ends))
    return pd.DataFrame({"text": text, "clean": clean}), pd.concat(places).sort_values("row", kind="stable")


def all_parts(reviews: Reviews) -> pd.DataFrame:
    """`reviews.parts`, also where each review is one part."""
    if reviews.parts is not None:
        return reviews.parts
    lengths = reviews.table["text"].str.len()
    return _places(reviews.taken.get("text", ""), 0 * lengths, lengths)


def _places(name: str, starts: pd.Series, ends: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "row": starts.index.to_numpy(np.int64),
            "column": pd.Series(name, index=range(len(starts)), dtype=TEXT),
            "start": starts.to_numpy(np.int32),
            "end": ends.to_numpy(np.int32),
            "side": np.int8(_SIDES.get(part_of(name), 0)),
        }
    )


def _says_nothing(name: str, cells: pd.DataFrame) -> pd.Series:
    """Which of a column's cells hold "none", or a title that only repeats the start of another cell."""
    words = cells[name].str.lower()
    nothing = words.str.fullmatch(_NOTHING)
    if part_of(name) == Part.TITLE:
        nothing |= words.str.fullmatch(_DEFAULT_TITLE)
        titles = words.str.strip(" .…")
        for other in cells.columns.drop(name):
            bodies = cells[other].str.slice(0, 200).str.lower()
            nothing |= np.fromiter(map(_repeats, titles, bodies), bool, len(titles))
    return nothing


def _repeats(title: str, body: str) -> bool:
    following = body[len(title) : len(title) + 1]
    return body.startswith(title) and not (following.isascii() and following.isalpha())


def _cleaned(texts: pd.Series, blank: pd.Series | None = None) -> pd.Series:
    if blank is not None:
        texts = texts.mask(blank, texts[blank].str.replace("(?s).", " ", regex=True))
    batches = (texts.iloc[start : start + BATCH_ROWS].tolist() for start in range(0, len(texts), BATCH_ROWS))
    chunks = [
        text_array([blank_noise(text) if len(text) <= MAX_REVIEW_CHARACTERS else "" for text in batch])
        for batch in batches
    ]
    return as_series(pa.chunked_array(chunks, pa.large_string()))
