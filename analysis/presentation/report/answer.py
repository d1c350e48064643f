"""The report's first screen: the headlines, and their gist in a line."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from topicmood.analysis.findings.headlines import Headlines
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.overview import why_no_change
from topicmood.analysis.presentation.wording import Wording, percent


class Sentence(NamedTuple):
    """A phrase's key, the topic that it links to, and its other blanks."""

    key: str
    topic: int
    blanks: dict[str, str]


class Answer(NamedTuple):
    """Beside the headlines themselves.

    Attributes:
        joiner: What stands between an aspect and its opinion word.
        has_doubt: Whether a doubted topic is named.
    """

    lede: list[Sentence]
    joiner: str
    has_doubt: bool
    why_no_change: str


def answer_section(findings: Findings, headlines: Headlines, words: Wording) -> Answer:
    named = [each.topic for each in chain(*headlines.leaders.values())]
    named += [each.change.topic for each in headlines.news]
    return Answer(
        lede=list(_lede(findings, headlines, words)),
        joiner=": " if findings.model.language.separator else "",
        has_doubt=findings.ranked_topics["doubted"][named].any(),
        why_no_change=words(why_no_change(findings)),
    )


def _lede(findings: Findings, headlines: Headlines, words: Wording) -> Iterator[Sentence]:
    first = {sentiment: leaders[0].topic for sentiment, leaders in headlines.leaders.items() if leaders}
    if "negative" in first and first["negative"] == first.get("positive"):
        yield Sentence("lede_both", first["negative"], {})
        if (lowest := headlines.least_liked) is not None and lowest != first["negative"]:
            share = findings.ranked_topics["positive_share"][lowest]
            yield Sentence("lede_lowest", lowest, {"share": percent(share)})
    else:
        praise = "lede_praise" if "negative" in first else "lede_only_praise"
        keys = {"negative": "lede_complaint", "positive": praise, "": "lede_talk"}
        yield from (Sentence(key, first[each], {}) for each, key in keys.items() if each in first)
    for change, _ in headlines.news[:1]:
        yield Sentence("lede_change", change.topic, {"when": words.when(change)})
