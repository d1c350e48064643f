"""The report's first screen: what to fix, what is praised, and what changed."""

from itertools import chain
from typing import NamedTuple

from topicmood.analysis.findings.headlines import find_headlines
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.voices import Quote
from topicmood.analysis.presentation.leaders import Worded, worded_leaders
from topicmood.analysis.presentation.news import Told, newcomers, told, why_no_change
from topicmood.analysis.presentation.wording import Wording

_MOST_NEW = 3


class Answer(NamedTuple):
    """`leaders` is by sentiment, and `has_doubt` tells whether a doubted topic is named."""

    leaders: dict[str, list[Worded]]
    news: list[tuple[Told, Quote | None]]
    has_doubt: bool
    why_no_change: str


def answer_section(findings: Findings, words: Wording) -> Answer:
    headlines = find_headlines(findings)
    leaders = worded_leaders(headlines, findings, words)
    news: list[tuple[Told, Quote | None]] = [(each, None) for each in newcomers(findings, words)[:_MOST_NEW]]
    news += [(told(change, findings, words), quote) for change, quote in headlines.news]
    named = [each.selection for each in chain(*leaders.values())] + [change.selection for change, _ in news]
    doubted = findings.ranked_topics["doubted"][[each.topic for each in named if each.point is None]]
    return Answer(leaders, news, doubted.any(), words(why_no_change(findings)))
