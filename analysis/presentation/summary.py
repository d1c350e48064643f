"""An analysis in plain text, for a terminal."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from topicmood.analysis.presentation.about import scope, why_no_change
from topicmood.analysis.presentation.style import UNRELIABLE_MARK
from topicmood.analysis.presentation.wording import Wording, percent

if TYPE_CHECKING:
    from topicmood.analysis.result import Analysis

_MOST_CHANGES = 12
# A terminal would obey these.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def summary(analysis: "Analysis") -> str:
    words = Wording("en")
    lines = [", ".join(scope(analysis, words)), "", *_topics(analysis)]
    if analysis.shares.has_sentiment:
        lines += ["", *_changes(analysis, words)]
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)


def _topics(analysis: "Analysis") -> Iterator[str]:
    topics, has_sentiment = analysis.charts.topic_table.sort_index(), analysis.shares.has_sentiment
    yield f"topic  opinions  {'positive (90% interval)  ' * has_sentiment}name: top terms"
    for topic in topics.itertuples():
        share = ""
        if has_sentiment:
            share = (
                f"{percent(topic.positive_share):>8} {f'({percent(topic.low)} to {percent(topic.high)})':15} "
            )
        yield f"{topic.topic:5}  {topic.opinions:8,}  {share}{topic.label}: {topic.terms}"
    if topics["doubted"].any():
        yield f"{UNRELIABLE_MARK.strip()} Not reliable; `topicmood diagnose` tells why."
    if empty := analysis.model.posterior.topics - len(topics):
        yield f"Topics with no opinion, left out: {empty}."


def _changes(analysis: "Analysis", words: Wording) -> Iterator[str]:
    changes = analysis.changes
    if changes.empty:
        yield words(why_no_change(analysis))
        return
    yield "Changes:"
    for change in changes.nlargest(_MOST_CHANGES, "size").sort_index().itertuples():
        yield f"{change.topic:5}  {change.name} got {words.when(change)}: {words.change(change)}"
    if len(changes) > _MOST_CHANGES:
        yield f"       and {len(changes) - _MOST_CHANGES} smaller, in changes.csv"
