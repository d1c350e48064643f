"""Chinese reviews as clauses, tagged words and opinions."""

import re
from functools import cache
from pathlib import Path

from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon, bundled_words

DATA = Path(__file__).parent / "data"
TAGS = {"n": Tag.NOUN, "v": Tag.VERB, "a": Tag.ADJECTIVE, "d": Tag.ADVERB}


@cache
def _tagger(words: frozenset[str]):  # type: ignore[no-untyped-def]
    import jieba.posseg

    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    for word in words:
        tokenizer.add_word(word, tag="a")
    return jieba.posseg.POSTokenizer(tokenizer)


class Chinese(Language):
    name = "chinese"
    clause_pattern = re.compile(r"\w+")
    sentence_pattern = re.compile(r"[^。！？!?\n]*\w[^。！？!?\n]*")

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon(*(frozenset(bundled_words(DATA / f"{name}.txt")) for name in ("positive", "negative")))

    def tokens(self, clause: str) -> list[Token]:
        tokens, start = [], 0
        for word, flag in _tagger(self.lexicon.positive).cut(clause, HMM=False):
            tag = Tag.NEGATION if word in ("不", "没", "没有", "不是") else TAGS.get(flag[0], Tag.OTHER)
            tokens.append(Token(word, tag, start, start + len(word)))
            start += len(word)
        return tokens

    def opinions(self, text: str) -> list[Opinion]:
        found = []
        for start, end in self.clauses(text):
            aspect, negated = "", False
            for word, tag, _, _ in self.tokens(text[start:end]):
                if polarity := self.lexicon.polarity(word):
                    head = "不" * negated + word
                    subject = (aspect,) if aspect else ()
                    sign = -2 * polarity if negated else 2 * polarity
                    found.append(Opinion(start, end, aspect, head, head, sign, subject, (head,)))
                    break
                aspect = word if tag is Tag.NOUN else aspect
                negated ^= tag is Tag.NEGATION
        return found
