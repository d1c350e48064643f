"""Users' word lists: lexicons and dictionaries."""

import re
from os import PathLike

from topicmood.preprocessing.reading.decoding import DAMAGE, file_bytes, open_text
from topicmood.support.errors import InputError
from topicmood.support.paths import user_path

_TITLE = re.compile(
    r"(?i).*(?:词语|詞語|词典|詞典|词表|詞表)[\s:：(（]*\d*[)）]?|words?|terms?|.*\b(?:words|lexicon)[\s:(]*\d*\)?"
)
_COMMENT = ("#", ";", "//")
# What may follow a word: further columns, or a weight or frequency and a tag, as in jieba's dictionaries.
_DETAILS = re.compile(r"\t.*|[ ,]+-?\d+(?:\.\d+)?(?:[ ,]+[a-zA-Z]+)?$|,+$")


def read_words(path: str | PathLike[str], encoding: str | None = None) -> list[str]:
    """The distinct entries of a file with one a line, in order, without its title, comments and weights."""
    data = file_bytes(user_path(path))
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a workbook or an archive; save the words as text, one a line.")
    with open_text(data, str(path), encoding) as stream:
        lines = [line.strip() for line in stream]
    lines = [line for line in lines if line and not line.startswith(_COMMENT) and DAMAGE not in line]
    if lines and _TITLE.fullmatch(lines[0]):
        del lines[0]
    words = dict.fromkeys(_DETAILS.sub("", line).strip() for line in lines)
    words.pop("", None)
    if not words:
        raise InputError(f"There are no words in {path}; write one a line.")
    return list(words)
