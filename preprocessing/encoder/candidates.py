"""What might be an opinion: each that the rules find, and each clause that they pass over."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from topicmood.preprocessing.encoder.examples import plain_form
from topicmood.preprocessing.language import Language, Opinion, Span

# In bytes of UTF-8, with Thai's long words counted by letters: about 40 of the encoder's tokens.
_LONGEST_CONTEXT = 150


class Candidate(NamedTuple):
    """The encoder reads `clause` for it, and `context` is that with its neighbours in the sentence."""

    opinion: Opinion
    by_rules: bool
    clause: str
    context: str


def candidates(language: Language, text: str) -> list[Candidate]:
    """Those of one review, in order."""
    found = []
    for run in _runs(language, text):
        context = plain_form(text[run[0][0][0] : run[-1][0][1]])
        for (start, end), opinion, by_rules in run:
            clause = context if len(run) == 1 else plain_form(text[start:end])
            found.append(Candidate(opinion, by_rules, clause, context))
    return found


def _runs(language: Language, text: str) -> Iterator[list[tuple[Span, Opinion, bool]]]:
    """Neighbours in one sentence. Many reviews are one endless sentence, so a run has a greatest size."""
    ends = [end for _, end in language.sentences(text)]
    run: list[tuple[Span, Opinion, bool]] = []
    for (start, end), opinion, by_rules in _spans(language, text):
        first = run[0][0][0] if run else start
        if (
            bisect_right(ends, first) != bisect_right(ends, start)
            or _size(text[first:end]) > _LONGEST_CONTEXT
        ):
            if run:
                yield run
            run = []
        run.append(((start, end), opinion, by_rules))
    if run:
        yield run


def _spans(language: Language, text: str) -> Iterator[tuple[Span, Opinion, bool]]:
    for start, end, opinions, remark in language.readings(text):
        if remark and any(map(str.isalnum, text[start:end])):
            written = text[remark.start : remark.end]
            yield (start, end), remark._replace(opinion=written, head=written.lower()), False
        for opinion in opinions:
            whole_clause = min(start, opinion.start), max(end, opinion.end)
            yield whole_clause if len(opinions) == 1 else (opinion.start, opinion.end), opinion, True


def _size(text: str) -> int:
    encoded = text.encode(errors="replace")
    return len(encoded) - 2 * encoded.count(b"\xe0")
