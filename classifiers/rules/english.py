"""English clauses, tokens and opinions."""

import re
from functools import lru_cache

from topicmood.classifiers.rules.extraction import RuleLanguage
from topicmood.classifiers.rules.grammar import DATA, read_grammar, read_lexicon
from topicmood.preprocessing.extraction import Piece
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon, bundled_words

GRAMMAR, LEXICON = read_grammar("english"), read_lexicon("english")

_IRREGULAR = dict(entry.split(">") for entry in bundled_words(DATA / "english-irregular.txt"))
_KNOWN = frozenset({*GRAMMAR.tags, *GRAMMAR.implied, *LEXICON.positive, *LEXICON.negative})
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
_STRETCH = re.compile(r"([a-z])\1{2,}")
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)$")
_ADJECTIVE = re.compile(r".{3}(?:able|ible|ful|less|ous|ive|ish|ical|est|ed)$")
_GAP = r"[^\S\r\n]"
_CHUNK = r"(?:[^\s.,;:!?()…—–-]|(?<=\d)[.,:](?=\d)|(?<=\w)-(?=\w))++"
_CLAUSE = rf"{_CHUNK}(?:{_GAP}++(?!(?i:but|however|although|because)\b){_CHUNK})*+"
_TOKEN = re.compile(
    r"""(?P<cannot>(?:can|could)\s?not\b|(?:ca|could)n['’]?t\b)
    | (?P<not>(?:do|does|did|is|are|was|were|has|have|had|would|should|will|wo|ai)(?:n['’]?t|\s+not)\b)
    | \d+(?:[.,]\d+)+ | [^\W_]+(?:['’][a-z]+)? | (?P<sign>[^\s\ufe0f-])(?P=sign)*""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_NOUN = frozenset(
    {"a", "an", "the", "my", "our", "your", "its", "their", "his", "no", "any", "of", "every"}
)
_SUBJECTS = frozenset({"i", "we", "you", "they", "he", "she"})
_BEFORE_VERB = _SUBJECTS | {"to", "not", "cannot", "never", "can", "will", "would", "could", "should", "it"}
_BEFORE_LIKE = _SUBJECTS | {"", "not", "really", "do", "also", "still", "all", "will", "definitely", "to"}


class English(RuleLanguage):
    name = "english"
    clause_pattern = re.compile(_CLAUSE)
    separator = " "
    grammar = GRAMMAR
    stop_words = GRAMMAR.stop_words
    adjective_first = True

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return LEXICON

    def _words(self, clause: str) -> list[Piece]:
        return [
            (word["sign"] or word.lastgroup or normal_spelling(word[0]), *word.span())
            for word in _TOKEN.finditer(clause)
        ]

    def _tags(self, words: list[str]) -> list[Tag]:
        padded = ["", *words, ""]
        return [self._tag(*padded[at : at + 3]) for at in range(len(words))]

    def _tag(self, before: str, word: str, after: str) -> Tag:
        if word == "like":  # I like it; it sounds like a toy
            return Tag.VERB if before in _BEFORE_LIKE else Tag.OTHER
        # Well, it broke; pretty bad
        if word == "well" and not before and after in _SUBJECTS | {"", "it"}:
            return Tag.OTHER
        if (
            word in ("pretty", "super", "so so")
            and (after in GRAMMAR.degree or usual_tag(after) != Tag.NOUN)
            and after
        ):
            return Tag.OTHER
        tag = usual_tag(word)
        if self.lexicon.polarity(word):
            return Tag.ADJECTIVE if word not in GRAMMAR.tags or tag == Tag.OTHER else tag
        if tag == Tag.VERB and before in _BEFORE_NOUN:
            return Tag.NOUN
        if tag == Tag.NOUN and before in _BEFORE_VERB and word not in GRAMMAR.tags:
            return Tag.VERB
        return tag


@lru_cache(maxsize=1 << 16)
def normal_spelling(written: str) -> str:
    """Lower case, with no stretched letters, clitic or inflection: battery for Batteries, so for sooo."""
    word = _CLITIC.sub("", written.lower().replace("’", "'"))
    if _STRETCH.search(word):
        doubled, single = _STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word)
        word = next((form for form in (doubled, single) if _base(form) in _KNOWN), word)
    return _base(word)


def _base(word: str) -> str:
    if word in _IRREGULAR or word in _KNOWN:
        return _IRREGULAR.get(word, word)
    for ending, replacement in _ENDINGS:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 2:
            continue
        for base in (stem + replacement, stem[:-1] if stem[-1] == stem[-2] else ""):
            takes_ending = GRAMMAR.tags.get(base) not in (Tag.OTHER, Tag.ADVERB, Tag.NEGATION)
            if base in _KNOWN and takes_ending:
                return base
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "ys", word))
    return word


@lru_cache(maxsize=1 << 16)
def usual_tag(word: str) -> Tag:
    """The listed part of speech, else a guess from the word's ending. Most unlisted words are nouns."""
    if word in GRAMMAR.tags:
        return GRAMMAR.tags[word]
    if len(word) < 2 or not word[0].isalpha():
        return Tag.OTHER
    if word.endswith("ly"):
        return Tag.ADVERB
    if word.endswith("ing"):
        return Tag.VERB
    return Tag.ADJECTIVE if _ADJECTIVE.search(word) else Tag.NOUN
