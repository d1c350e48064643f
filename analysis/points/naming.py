"""A point's name: what one of its reviewers wrote."""

import re

import numpy as np

from topicmood.analysis.findings.contact_details import contact_spans
from topicmood.analysis.findings.terms import size_of

# What joins a clause to the rest of its review says nothing once it stands alone.
_OPENING = re.compile(
    r"^(?:\W|(?:but|and|or|so|also|however|although|though|because|since|plus|then|that|which|is|are|was"
    r"|just|unfortunately|sadly|except)\b|就是|但是|可是|只是|不过|而且|然后|还有|另外|所以|因为|其实|结果|感觉|觉得"
    r"|个人|主要是|的是|的就是|但|还(?![是没行可])|หรือ|ซึ่ง|แต่ว่า|แต่|และ|แล้วก็|ก็|แถม)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:[\s\"'“”*-]|[啊呀哦吧呢哈啦嘛]|ค่ะ|คะ|ครับ|นะ|จ้า|\b(?:and|but|or|so|though))+$")
_DEPENDENT = re.compile(
    r"(?:of|to|when|if|as|for|with|in|on|from|about|like|much)\b|的|得|了|如果|要是", re.IGNORECASE
)
# In bytes of UTF-8, with a Thai letter as one: some eight Chinese characters, or five English words.
_SHORT, _LONGEST = 27, 90
_CANDIDATES = 30


def name_of(sayings: np.ndarray, merit: np.ndarray, taken: set[str]) -> str:
    """A short one of the best sayings that is not taken; empty if none will do."""
    names: dict[str, float] = {}
    for at in np.argsort(-merit, kind="stable")[:_CANDIDATES]:
        text = sayings[at]
        name = " ".join(_CLOSING.sub("", _OPENING.sub("", text[: 2 * _LONGEST])).split())
        size = size_of(name)
        if name not in taken and 0 < size <= _LONGEST and not contact_spans(text):
            is_fragment = len(name) == 1 or bool(_DEPENDENT.match(name))
            names.setdefault(name, merit[at] - 0.18 * max(size / _SHORT - 1, 0) - 0.3 * is_fragment)
    return max(names, key=names.__getitem__, default="")
