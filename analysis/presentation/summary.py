"""An analysis in short: as plain text for a terminal, and as a table for a notebook."""

from collections.abc import Iterator

from topicmood.analysis.findings.changes import SENTIMENT_OF, each_change
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.convergence import verdict_and_next_step
from topicmood.analysis.presentation.overview import (
    labelled_topics,
    latest_changes_first,
    scope,
    why_no_change,
)
from topicmood.analysis.presentation.shell import render
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording, for_terminal, percent

_MOST_CHANGES = 12


def terminal_summary(findings: Findings) -> str:
    words = Wording("en")
    verdict = " ".join(verdict_and_next_step(findings.model, words))
    lines = [verdict, ", ".join(scope(findings, words)), "", *_topic_lines(findings)]
    if findings.has_sentiment:
        lines += ["", *_change_lines(findings, words)]
    return for_terminal(lines)


def notebook_summary(findings: Findings, words: Wording) -> str:
    return render(
        "notebook.html",
        words=words,
        scope=scope(findings, words),
        topics=labelled_topics(findings),
        changes=latest_changes_first(findings),
        has_sentiment=findings.has_sentiment,
        sentiment_of=SENTIMENT_OF,
        mark=UNRELIABLE_MARK,
    )


def _topic_lines(findings: Findings) -> Iterator[str]:
    topics, has_sentiment = labelled_topics(findings).sort_index(), findings.has_sentiment
    yield f"topic  opinions  {'positive (90% interval)  ' * has_sentiment}name: top terms"
    for topic in topics.itertuples():
        share = ""
        if has_sentiment:
            interval = f"({percent(topic.low)} to {percent(topic.high)})"
            share = f"{percent(topic.positive_share):>8} {interval:15} "
        yield f"{topic.topic:5}  {topic.opinions:8,}  {share}{topic.label}: {topic.terms}"
    if topics["doubted"].any():
        yield f"{UNRELIABLE_MARK.strip()} Not reliable; `topicmood diagnose` tells why."
    if empty := len(findings.model.shown) - len(topics):
        yield f"Topics with no opinion, left out: {empty}."


def _change_lines(findings: Findings, words: Wording) -> Iterator[str]:
    changes, names = findings.changes, findings.ranked_topics["name"]
    if changes.empty:
        yield words(why_no_change(findings))
        return
    yield "Changes:"
    for change in each_change(changes.nlargest(_MOST_CHANGES, "size").sort_index()):
        yield f"{change.topic:5}  {names[change.topic]} got {words.when(change)}: {words.change(change)}"
    if len(changes) > _MOST_CHANGES:
        yield f"       and {len(changes) - _MOST_CHANGES} smaller, in changes.csv"
