"""Aspect–opinion pairs by the TSEM paper's Algorithm 1 and Table 2."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from topicmood.preprocessing.language import Tag, Token

N, V, A = Tag.NOUN, Tag.VERB, Tag.ADJECTIVE

# Table 2, longest first. The noun is the aspect, and the rest is the opinion.
PATTERNS = ((N, A, V), (N, V, A), (N, A), (N, V), (A, N), (V, N))


class Phrase(NamedTuple):
    """A noun, or an adjective or verb with the adverbs that modify it."""

    tag: Tag
    tokens: tuple[Token, ...]


class Pair(NamedTuple):
    aspect: Token
    opinion: tuple[Token, ...]


def phrases(tokens: Sequence[Token]) -> Iterator[Phrase]:
    """Steps 5 to 7: keep nouns, adjectives, verbs and adverbs, and merge adverbs with what they modify."""
    adverbs: list[Token] = []
    for token in tokens:
        if token.tag in (Tag.ADVERB, Tag.NEGATION):
            adverbs.append(token)
        elif token.tag != Tag.OTHER:
            yield Phrase(token.tag, (token,) if token.tag == N else (*adverbs, token))
            adverbs = []


def match_pairs(tokens: Sequence[Token]) -> Iterator[Pair]:
    """Step 8: the pairs of one clause, from left to right, with no word in two of them."""
    merged = list(phrases(tokens))
    tags = tuple(phrase.tag for phrase in merged)
    at = 0
    while at < len(merged):
        pattern = next((p for p in PATTERNS if tags[at : at + len(p)] == p), None)
        if pattern is None:
            at += 1
            continue
        match = merged[at : at + len(pattern)]
        aspect = match.pop(pattern.index(N)).tokens[0]
        yield Pair(aspect, tuple(token for phrase in match for token in phrase.tokens))
        at += len(pattern)
