"""Saved classifiers keep their labels only while their rules read exactly as release 0.1's did."""

import hashlib
import random
import re
from pathlib import Path

import pytest

from topicmood.classifiers import rules
from topicmood.classifiers.base import tokens_of
from topicmood.classifiers.rules import rules_of, script_of

DATA = {"chinese": "chinese/data/*", "thai": "data/thai-*", "english": "data/english-*"}
ENDINGS = {
    "chinese": ["", "", "", "", "", "了", "，", "很", "不", "：", "3"],
    "thai": ["", "", "", " ", "ไม่", "กกก"],
}
ENDINGS["english"] = [" ", " ", " ", "s ", "ed ", "ing ", ", ", " not ", " but "]


def jumbles(name):
    """Texts made of the words of the rules' own lists, which reach rules that no sentence of ours would."""
    lists = [
        path.read_text(encoding="utf-8") for path in sorted(Path(rules.__file__).parent.glob(DATA[name]))
    ]
    lists = [re.findall(r"[^\s\"\[\]~>=_]+", re.sub("#.*", "", each)) for each in lists]
    draw = random.Random(0).choice
    return ["".join(draw(draw(lists)) + draw(ENDINGS[name]) for _ in range(10)) for _ in range(1_000)]


def digest(language, texts):
    read = [
        (
            [(word, tag.value, *span) for word, tag, *span in tokens_of(text, language)],
            [(each.start, each.end, *each[3:8]) for each in language.opinions(text)],
        )
        for text in texts
    ]
    return hashlib.sha256(repr(read).encode()).hexdigest()[:16]


#: Made by release 0.1 itself. If one fails, undo the change: never make these anew.
DIGESTS = {
    "chinese": "7cedadeeda21e0df",
    "thai": "98a1beef45eac32a",
    "english": "18f9daa4cb6f476a",
    "tokenised": "9f99b56b795227fc",
}


@pytest.mark.parametrize("name", DIGESTS)
def test_words_tags_and_opinions_are_those_of_the_first_release(name):
    if name == "tokenised":
        language, texts = rules_of(name, rules_of("english").lexicon), jumbles("english")
    else:
        language, texts = rules_of(name), jumbles(name)
    assert digest(language, texts) == DIGESTS[name]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("OK", "thai"),
        ("ใช้ iPhone Pro Max ดีมาก", "thai"),
        ("The 麻婆 was far too salty", "english"),
        ("好吃", "chinese"),
    ],
)
def test_a_text_leaves_the_main_language_only_for_a_clear_reason(text, name):
    assert script_of(text, ["thai", "chinese", "english"]) == name
