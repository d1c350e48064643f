"""A point's name: what one of its reviewers wrote."""

import re

import numpy as np
import pandas as pd

from topicmood.analysis.findings.contact_details import contact_spans

# What joins a clause to the rest of its review says nothing once it stands alone.
_OPENING = re.compile(
    r"^(?:\W|(?:but|and|or|so|also|however|although|though|because|since|plus|then|that|which|is|are|was"
    r"|just|unfortunately|sadly|except)\b|就是|但是|可是|只是|不过|而且|然后|还有|另外|所以|因为|其实|结果|感觉|觉得"
    r"|个人|主要是|的是|的就是|的(?!确)|但|แต่ว่า|แต่|และ|แล้วก็|ก็|แถม|ส่วน)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:[\s\"'“”*-]|[啊呀哦吧呢哈啦嘛]|ค่ะ|คะ|ครับ|นะ|จ้า|\b(?:and|but|or|so|though))+$")
# In bytes of UTF-8, with a Thai letter as one: some eight Chinese characters, or five English words.
_SHORT, _LONGEST = 27, 90
_CANDIDATES = 30


def name_of(sayings: pd.DataFrame, typical: np.ndarray, taken: set[str]) -> str:
    """A short, typical and common one of `sayings` that is not taken; empty if none will do."""
    merit = typical + 0.015 * np.log(sayings["reviews"].to_numpy())
    best = np.argsort(-merit, kind="stable")[:_CANDIDATES]
    names: dict[str, float] = {}
    for text, worth in zip(sayings["text"].array[best], merit[best], strict=True):
        name = " ".join(_CLOSING.sub("", _OPENING.sub("", text)).split())
        encoded = name.encode(errors="replace")
        size = len(encoded) - 2 * encoded.count(b"\xe0")
        if name not in taken and 0 < size <= _LONGEST and not contact_spans(text):
            names.setdefault(name, worth - 0.12 * max(size / _SHORT - 1, 0) - 0.3 * (len(name) == 1))
    return max(names, key=names.__getitem__, default="")
