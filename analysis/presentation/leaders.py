"""The leading complaints and praise in words, as the report, the terminal and a notebook all give them."""

from math import isnan
from typing import NamedTuple

import pandas as pd

from topicmood.analysis.findings.headlines import Headlines, Leader
from topicmood.analysis.findings.selection import Selection
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.terms import readable
from topicmood.analysis.findings.voices import Quote
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording, percent


class Trend(NamedTuple):
    """`side` is the sentiment whose colour it takes."""

    text: str
    side: str


class Worded(NamedTuple):
    """`context` is a point's topic, or a topic's phrases. `stars` is empty if none are known."""

    selection: Selection
    name: str
    reviews: str
    share: str
    stars: str
    trend: Trend | None
    context: str
    quote: Quote


def worded_leaders(headlines: Headlines, findings: Findings, words: Wording) -> dict[str, list[Worded]]:
    return {
        sentiment: [_worded(leader, findings, words) for leader in leaders]
        for sentiment, leaders in headlines.leaders.items()
    }


def name_of(selection: Selection, findings: Findings) -> str:
    """Its point's, or else its topic's, which is marked if it is doubted."""
    if selection.point is not None:
        return findings.model.points.table.at[selection.point, "name"]
    return findings.model.names[selection.topic] + UNRELIABLE_MARK * bool(
        findings.ranked_topics.at[selection.topic, "doubted"]
    )


def stars_of(point: pd.Series, words: Wording) -> str:
    """What a complaint costs in a review that makes it, or what praise adds."""
    if isnan(point["stars_lost"]):
        return ""
    is_complaint = point["sentiment"] == "negative"
    low, middle, high = sorted(point[["stars_low", "stars_lost", "stars_high"]] * (1 if is_complaint else -1))
    shown = {"low": low, "stars": middle, "high": high}
    return words(
        "costs" if is_complaint else "adds",
        **{key: f"{value:z.1f}".replace("-", "−") for key, value in shown.items()},
    )


def trend_of(point: pd.Series, findings: Findings, words: Wording) -> Trend | None:
    if not (trend := "new" if point["point"] in findings.model.new_points else point["trend"]):
        return None
    opposite = "positive" if point["sentiment"] == "negative" else "negative"
    side = {"steady": "neutral", "falling": opposite}.get(trend, point["sentiment"])
    if trend != "seasonal":
        return Trend(words(f"trend_{trend}"), side)
    first, last = (words("months").split()[point[end] - 1] for end in ("first_month", "last_month"))
    return Trend(words("trend_seasonal", first=first, last=last), side)


def _worded(leader: Leader, findings: Findings, words: Wording) -> Worded:
    selection = leader.selection
    start = selection, name_of(selection, findings), words.count(leader.reviews, "review")
    share = words("of_reviews", share=percent(leader.reviews / len(findings.corpus.reviews)))
    if selection.point is None:
        joiner = ": " if findings.model.language.separator else ""
        phrases = " · ".join(readable(joiner.join(phrase)) for phrase in leader.phrases)
        return Worded(*start, share, "", None, phrases, leader.quote)
    point = findings.points.set_index("point", drop=False).loc[selection.point]
    share = words(
        "with_interval",
        figure=percent(point["share"]),
        low=percent(point["low"]).rstrip("%"),
        high=percent(point["high"]),
    )
    return Worded(
        *start,
        share,
        stars_of(point, words),
        trend_of(point, findings, words),
        point["topic_name"],
        leader.quote,
    )
