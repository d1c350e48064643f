"""Opinion extraction for the languages whose opinions follow from word classes and word order."""

from collections.abc import Sequence

from topicmood.preprocessing.language import Language, Opinion, Tag


class RuleLanguage(Language):
    def opinions(self, text: str) -> Sequence[Opinion]:
        found = []
        for start, end in self.clauses(text):
            tokens = [token for token in self.tokens(text[start:end]) if token.tag != Tag.OTHER]
            if not tokens:
                continue
            words = tuple(token.word for token in tokens)
            sign = -1 if any(token.tag == Tag.NEGATION for token in tokens) else 1
            polarity = sign * max(-1, min(1, sum(map(self.lexicon.polarity, words))))
            subject = tuple(word for word in words if not self.lexicon.polarity(word))
            found.append(Opinion(start, end, "", text[start:end], text[start:end], polarity, subject, words))
        return found
