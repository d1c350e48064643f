"""What might be an opinion: each that the rules find, and each clause that they pass over."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from topicmood.preprocessing.encoder.examples import plain_form
from topicmood.preprocessing.language import Language, Opinion, Reading, Span

# About 40 of the encoder's tokens.
_LONGEST_CONTEXT = 150
_SEVERAL = 2


class Candidate(NamedTuple):
    """The encoder reads `clause` for it. With its `neighbours` in the sentence, that makes the `context`."""

    opinion: Opinion
    by_rules: bool
    clause: str
    context: str
    neighbours: tuple[str, ...]


class _Piece(NamedTuple):
    span: Span
    opinion: Opinion
    by_rules: bool


def candidates(language: Language, text: str) -> list[Candidate]:
    """Those of one review, in order."""
    found = []
    for run in _runs(language, text):
        clauses = tuple(plain_form(text[slice(*piece.span)], language.name) for piece in run)
        whole = text[run[0].span[0] : run[-1].span[1]]
        context = plain_form(whole, language.name) if len(run) > 1 else clauses[0]
        for piece, clause in zip(run, clauses, strict=True):
            found.append(Candidate(piece.opinion, piece.by_rules, clause, context, clauses))
    return found


def worth_encoding(
    by_review: list[list[Candidate]], look_harmless: Callable[[list[str]], np.ndarray]
) -> list[list[Candidate]]:
    """Where the rules find several opinions, another clause matters only if it may be a complaint."""
    rich = [sum(one.by_rules for one in each) >= _SEVERAL for each in by_review]
    spare = list({one.clause for each in compress(by_review, rich) for one in each if not one.by_rules})
    harmless = set(compress(spare, look_harmless(spare)))

    def without_harmless(review: list[Candidate]) -> list[Candidate]:
        left = [one for one in review if one.by_rules or one.clause not in harmless]
        clauses = {one.clause for one in left}
        return [one._replace(neighbours=tuple(filter(clauses.__contains__, one.neighbours))) for one in left]

    return [
        without_harmless(each) if is_rich else each for each, is_rich in zip(by_review, rich, strict=True)
    ]


def _runs(language: Language, text: str) -> Iterator[list[_Piece]]:
    """Neighbours in one sentence. Many reviews are one endless sentence, so a run has a greatest size."""
    ends = [end for _, end in language.sentences(text)]
    run: list[_Piece] = []
    for piece in _pieces(language, text):
        start, end = piece.span
        first = run[0].span[0] if run else start
        apart = bisect_right(ends, first) != bisect_right(ends, start)
        if run and (apart or size_of(text[first:end]) > _LONGEST_CONTEXT):
            yield run
            run = []
        run.append(piece)
    if run:
        yield run


def _pieces(language: Language, text: str) -> Iterator[_Piece]:
    for start, end, opinions, remark in _with_their_subjects(language.readings(text), text):
        if remark and any(map(str.isalnum, text[start:end])):
            # A Chinese clause opens with its subject. Any later noun is seldom what is judged.
            if language.name == "chinese" and not text.startswith(remark.aspect, start):
                remark = remark._replace(aspect="")
            written = text[start:end].removeprefix(remark.aspect).strip() or remark.aspect
            whole = remark._replace(start=start, end=end, opinion=written, head=written.lower())
            yield _Piece((start, end), whole, False)
        for opinion in opinions:
            whole_clause = min(start, opinion.start), max(end, opinion.end)
            yield _Piece(whole_clause if len(opinions) == 1 else (opinion.start, opinion.end), opinion, True)


def _with_their_subjects(readings: list[Reading], text: str) -> Iterator[Reading]:
    """In Thai and Chinese a space ends a clause, but one that is only a noun belongs to the next."""
    waiting: Opinion | None = None
    for at, reading in enumerate(readings, 1):
        if waiting and (remark := reading.remark):
            subject = tuple(dict.fromkeys(waiting.subject + remark.subject))
            theme = waiting.theme or remark.theme
            reading = reading._replace(remark=waiting._replace(subject=subject, theme=theme))
        start = waiting.start if waiting else reading.start
        is_noun = reading.remark and 2 * len(reading.remark.aspect) > reading.end - start
        if is_noun and at < len(readings) and text[reading.end : readings[at].start] == " ":
            waiting = reading.remark
        else:
            waiting = None
            yield reading._replace(start=start)


def size_of(text: str) -> int:
    """In bytes of UTF-8, with Thai's long words counted by letters."""
    encoded = text.encode(errors="replace")
    return len(encoded) - 2 * encoded.count(b"\xe0")
