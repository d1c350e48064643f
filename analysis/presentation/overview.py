"""What the report, the terminal and a notebook all say of an analysis."""

import pandas as pd

from topicmood.analysis.findings.changes import Change, each_change
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording, percent


def scope(findings: Findings, words: Wording) -> list[str]:
    topics, times = findings.topics, findings.reviews.table["time"]
    facts = [
        words.count(len(findings.corpus.reviews), "review"),
        words.count(len(findings.passages), "opinion"),
        words.count(len(topics), "topic"),
    ]
    if findings.has_sentiment:
        facts.append(words("overall", share=percent(topics["positive"].sum() / len(findings.passages))))
    if times.notna().any():
        first, last = times.min().date(), times.max().date()
        facts.append(str(first) if first == last else words("span", first=first, last=last))
    return facts


def labelled_topics(findings: Findings) -> pd.DataFrame:
    """The ranked topics, each with the `label` that it goes by: its name, marked if it is doubted."""
    topics = findings.ranked_topics
    return topics.assign(label=topics["name"] + topics["doubted"].map({True: UNRELIABLE_MARK, False: ""}))


def latest_changes_first(findings: Findings) -> list[Change]:
    return list(each_change(findings.changes.sort_values(["period", "size"], ascending=False)))


def why_no_change(findings: Findings) -> str:
    """The key of the phrase that stands in place of changes."""
    if findings.spans_periods:
        return "no_change"
    return "no_dates" if findings.period_tallies.empty else "one_period"
