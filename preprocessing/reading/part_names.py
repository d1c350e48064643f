"""The names of columns that hold a part of a review: its title, its pros, its cons, and the like."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from topicmood.preprocessing.reading.names import any_of, spelled, unwrapped


class Part(Enum):
    TITLE = auto()
    PROS = auto()
    CONS = auto()
    FOLLOW_UP = auto()  # Or any other words after the main ones, such as a conclusion.
    ANSWER = auto()  # To a survey's question that asks for neither praise nor blame.


_LONGEST_QUESTION = 200
# Words that leave a name's meaning as it is.
_NEUTRAL = re.compile(
    any_of(
        "review comment feedback text content body user customer guest the of i we point thing data",
        "评论 評論 评价 評價 点评 點評 口碑 内容 內容 用户 用戶 买家 買家 的 地方 方面 一点 之处 รีวิว",
    )
)
_NOUNS = {
    Part.TITLE: "title|headline|heading|summary|subject|[标標][题題]|主[题題]|摘要|หัวข้อ|หัวเรื่อง",
    Part.PROS: "(?:product|[产產商]品)?(?:pros?|advantages?|strengths?|upsides?|positives"
    "|[优優][点點势勢]|亮[点點])"
    "|最[满滿]意|ข้อดี|จุดเด่น|สิ่งที่(?:ชอบ|ประทับใจ)",
    Part.CONS: "(?:product|[产產商]品)?(?:cons?|disadvantages?|drawbacks?|downsides?|weakness(?:es)?"
    "|negatives|缺[点點]|不足|劣[势勢]|槽[点點])"
    "|(?:areas?for|to)improve(?:ments?)?|最不[满滿]意|有?待改[进進]"
    "|ข้อเสีย|จุดด้อย|สิ่งที่ไม่ชอบ|(?:สิ่ง|ข้อ)?(?:ที่)?ควรปรับปรุง",
    Part.FOLLOW_UP: "followup|additional|append(?:ed)?|after|updated?|追[评評加]|[补補]充|เพิ่มเติม"
    "|overall|verdict|conclusion|[总總][结結评評]|สรุป",
    Part.ANSWER: "(?:other|其[他它])?(?:suggestions?|意[见見]|(?:意[见見][和与與及或]?)?建[议議])"
    "|ข้อเสนอแนะ(?:เพิ่มเติม|อื่นๆ)?",
}
# These are also what a column of labels holds, so they name a part only as a pair.
_ADJECTIVES = {
    Part.PROS: "pos|positive|good|plus|like[ds]?|praise|[满滿]意|喜[欢歡]|好[评評]?|正面|ชอบ",
    Part.CONS: "neg|negative|bad|minus|dislike[ds]?|complaints?"
    "|不[满滿]意|不喜[欢歡]|不好|差[评評]?|[负負]面|ไม่ชอบ",
}
_QUESTION = re.compile(r"^(?:what|why|anything|which|please|tell us)\b|[?？]$|^[您你请請]|什[么麼]|哪|อะไร")
_ASKS = {
    Part.CONS: r"dislike|n['’o]t (?:you )?(?:like|enjoy)|(?:like|enjoy)\w* (?:the )?least"
    "|improve|better|worst|wrong|不[满滿]意|不喜[欢歡]|改[进進]|ไม่ชอบ|ปรับปรุง",
    Part.PROS: r"(?<!would you )(?<!'d )\b(?:like|love|enjoy)|best|went well|[满滿]意|喜[欢歡]|ชอบ",
}


@lru_cache(maxsize=4096)
def part_of(name: str) -> Part | None:
    """The part of a review that a column of this name may hold."""
    if len(name) > _LONGEST_QUESTION:
        return None
    if is_question(name):
        question = spelled(name)
        blame = re.search(_ASKS[Part.CONS], question)
        praise = re.search(_ASKS[Part.PROS], re.sub(_ASKS[Part.CONS], "", question))
        return Part.ANSWER if bool(blame) == bool(praise) else Part.CONS if blame else Part.PROS
    core = _core(name)
    return next(
        (part for part, words in (*_NOUNS.items(), *_ADJECTIVES.items()) if re.fullmatch(words, core)), None
    )


def is_question(name: str) -> bool:
    return bool(_QUESTION.search(spelled(name)))


def needs_a_partner(name: str) -> bool:
    return bool(re.fullmatch("|".join(_ADJECTIVES.values()), _core(name)))


def are_pros_and_cons(row: Iterable[str]) -> bool:
    """Whether a row surely names both, and so is a header."""
    names = (
        cell for cell in row if not (_QUESTION.search(cell) or needs_a_partner(cell[:_LONGEST_QUESTION]))
    )
    return {Part.PROS, Part.CONS} <= set(map(part_of, names))


def _core(name: str) -> str:
    return _NEUTRAL.sub("", unwrapped(name)).replace(" ", "")
