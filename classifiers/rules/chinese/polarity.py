"""Which way a judging word points, and how surely."""

from topicmood.classifiers.rules.chinese.roles import REACH
from topicmood.classifiers.rules.chinese.vocabulary import Clause, Vocabulary
from topicmood.classifiers.rules.chinese.word_lists import GRAMMAR, SCALES


def polarity(
    clause: Clause, vocabulary: Vocabulary, first: int, at: int, noun: str, negated: bool
) -> tuple[int, str]:
    """From 2 to -2, and the rule that overruled the word's own polarity, if one did.

    Args:
        first, at: Where the word's modifiers begin, and where it stands.
        noun: The last word of its aspect.
    """
    words, roles = clause
    word, blame = words[at], vocabulary.blame
    own = vocabulary.polarities.get(word, 0)
    sign = -1 if negated and word not in GRAMMAR["stubborn"] else 1
    amount = (word in SCALES["more"]) - (word in SCALES["less"])

    if amount and (worth := blame if noun in SCALES["costs"] else vocabulary.polarities.get(noun)):
        return sign * amount * worth, ""  # 价格高, 色差大, 惊喜不多
    if own and word not in GRAMMAR["fickle"]:
        return 2 * sign * own, ""
    if "X" in roles[first:at] and not negated:  # 太大 is a complaint, and 太甜 may be one
        return (0 if own == -blame else blame), "excess"
    if own:
        return sign * own, ""
    if "不够" in words[first:at]:
        return blame, "lack"
    if not GRAMMAR["reservation"].isdisjoint(words[max(0, at - REACH) : at]):  # 就是大
        return blame, "reservation"
    return (0 if noun in SCALES["either"] else -sign * amount * blame), ""
