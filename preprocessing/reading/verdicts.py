"""A glance at whether a few words pass judgement, which tells a reviewer's words from a name or a notice."""

import re
from functools import cache

from topicmood.preprocessing.lexicon import Lexicon

_CHINESE, _THAI = re.compile("[一-鿿]+(?:[0-9]+[一-鿿]+)*"), re.compile("[ก-๛]+")
_ENDINGS = ("", "s", "d", "ed", "ing", "ly")
_LONGEST_WORD = 12
_ALSO_FOODS = ("牛", "蟹棒", "肉棒", "柳棒", "串香", "三鲜", "海鲜", "辣烫", "酥")
# Chinese and Thai words of degree and denial, which no name of a dish or a product holds.
_PREDICATE = re.compile(
    r"很|太(?![极極阳陽空平子湖原])|非常|特别|特別|有[点點]|超[级級]|不[是太好行值够夠会會要能]|[没沒]有|[了啦高低大小多少]$"
    r"|มาก|ไม่"
)
_STRONG = re.compile(r"(?i)\b(?:not|never|too|very|\w+n['’]t|stars)\b")


def judges(text: str) -> bool:
    """Whether a short text seems to praise or blame. It takes no segmenter, so it is quick and rough."""
    return bool(_PREDICATE.search(text) or _STRONG.search(text) or _sides(text))


def blames(text: str) -> bool:
    return -1 in _sides(text)


def _sides(text: str) -> set[int]:
    words = re.findall("[a-z]+", text.lower())
    sides = {_lexicon("english").polarity(word.removesuffix(end)) for word in words for end in _ENDINGS}
    for run in _CHINESE.findall(text):
        from topicmood.preprocessing.chinese.segmenter import normalize

        # Praise may come before a noun, as in 新鲜牛肉, and then only names it. A verdict comes last.
        run, lexicon = normalize(run).rstrip("了啦"), _lexicon("chinese")
        if not run.endswith(_ALSO_FOODS):
            sides.update(lexicon.polarity(run[-length:]) for length in range(1, _LONGEST_WORD))
        sides.update(-1 for word in _pieces(run, 2) if word in lexicon.negative)
    for run in _THAI.findall(text):
        sides.update(map(_lexicon("thai").polarity, [*_pieces(run, 3), run[-2:]]))
    return sides - {0}


def _pieces(run: str, shortest: int) -> list[str]:
    lengths = range(shortest, _LONGEST_WORD)
    return [run[start : start + length] for length in lengths for start in range(len(run) - length + 1)]


@cache
def _lexicon(language: str) -> Lexicon:
    from topicmood.preprocessing.languages import language_class  # Most files never need one.

    return language_class(language).bundled_lexicon()
