"""Which way a judging word points, and how surely."""

from collections.abc import Sequence

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.lexicon import Lexicon


class Judge:
    """A grammar with the lexicon in use.

    Attributes:
        blame: The sign of a complaint that needs no lexicon word, such as "too small". It follows a lexicon
            whose sides are swapped, and is 0 under one that shares no word with the bundled lexicon.
    """

    def __init__(self, grammar: Grammar, lexicon: Lexicon, bundled: Lexicon) -> None:
        self.grammar = grammar
        self.sides = {word: lexicon.polarity(word) for word in lexicon.positive | lexicon.negative}
        agreement = sum(side * bundled.polarity(word) for word, side in self.sides.items())
        self.blame = -lexicon.polarity(grammar.good) or (agreement < 0) - (agreement > 0)

    def polarity(
        self, word: str, negated: bool, modifiers: Sequence[str], before: Sequence[str], noun: str
    ) -> tuple[int, str]:
        """From 2 to -2, and the rule that overruled the word's own polarity, if one did.

        Args:
            modifiers: Its words of degree and negation.
            before: The words that lead up to it.
            noun: The word that names its aspect.
        """
        grammar, blame, own = self.grammar, self.blame, self.sides.get(word, 0)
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
                return 0, "excess"
        if own:  # To deny even faint praise is a clear complaint: does not work
            return sign * own * (2 if is_sure or (sign < 0 and own == -blame) else 1), ""
        if excess - grammar.degree:  # not too big
            return -blame, "excess"
        if negated and not grammar.sufficiency.isdisjoint(modifiers):  # not warm enough
            return blame, "lack"
        if not grammar.reservations.isdisjoint(before):  # 就是大
            return blame, "reservation"
        return (0 if noun in grammar.either else -sign * amount * blame), ""

    def _worth(self, noun: str) -> int:
        """The polarity of having more of it."""
        listed = (noun in self.grammar.unwanted) - (noun in self.grammar.wanted)
        return listed * self.blame or self.sides.get(noun, 0)
