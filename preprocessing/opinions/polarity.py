"""Which way a judging word points, and how surely."""

from collections.abc import Sequence

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.roles import REACH


class Judge:
    """A grammar with the lexicon in use.

    Attributes:
        blame: The sign of a complaint that needs no lexicon word, such as "too small". It follows a lexicon
            whose sides are swapped, and is 0 under one that shares no word with the bundled lexicon.
    """

    def __init__(self, grammar: Grammar, lexicon: Lexicon, bundled: Lexicon) -> None:
        self.grammar = grammar
        self.sides = {word: lexicon.polarity(word) for word in lexicon.positive | lexicon.negative}
        self._unsure = grammar.leaning | grammar.much | grammar.little
        agreement = sum(side * bundled.polarity(word) for word, side in self.sides.items())
        self.blame = -lexicon.polarity(grammar.good) or (agreement < 0) - (agreement > 0)

    def polarity(
        self, words: Sequence[str], opinion: range, at: int, negated: bool, noun: str
    ) -> tuple[int, str]:
        """Of the word at `at`: from 2 to -2, and the rule that overruled its own polarity, if one did.

        Args:
            opinion: Where it stands with its words of degree and negation.
            noun: The word that names its aspect.
        """
        grammar, blame, word = self.grammar, self.blame, words[at]
        own, modifiers = self.sides.get(word, 0), words[opinion.start : opinion.stop]
        if own and not negated and word not in self._unsure and grammar.excess.isdisjoint(modifiers):
            return 2 * own, ""
        sign = -1 if negated and word not in grammar.stubborn else 1
        amount = (word in grammar.much) - (word in grammar.little)
        if amount and (worth := self._worth(noun)):  # high price, 色差大
            return 2 * sign * amount * worth, ""
        is_sure = own and word not in grammar.leaning
        excess = grammar.excess.intersection(modifiers)
        if excess and not negated:
            if own != -blame or not excess <= grammar.degree:
                return 2 * blame, "excess"
            if not is_sure:  # 太甜 may praise
                return 0 if len(excess) == 1 else blame, "excess"
        if own:  # To deny even faint praise is a clear complaint: does not work
            return sign * own * (2 if is_sure or (sign < 0 and own == -blame) else 1), ""
        if excess - grammar.degree:  # not too big
            return -blame, "excess"
        if negated and not grammar.sufficiency.isdisjoint(modifiers):  # not warm enough
            return blame, "lack"
        if not grammar.reservations.isdisjoint(words[max(0, at - REACH) : at]):  # 就是大
            return blame, "reservation"
        return (0 if noun in grammar.either or word in grammar.either else -sign * amount * blame), ""

    def _worth(self, noun: str) -> int:
        """The polarity of having more of it."""
        listed = (noun in self.grammar.unwanted) - (noun in self.grammar.wanted)
        return listed * self.blame or self.sides.get(noun, 0)
