"""What to tell first: the complaints to fix, the praise and the changes, each with a reviewer's words."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.analysis.findings.changes import SENTIMENT_OF, Change, each_change
from topicmood.analysis.findings.selection import Selection
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.voices import Quote

#: This many lead for each sentiment, which is "" under a model that has none.
LEADERS = {"negative": 5, "positive": 4, "": 6}
_FEWEST_POINTS, _NEWS, _PAIRS, _TERMS, _QUOTES_TRIED = 3, 3, 3, 4, 12
_RANKED_BY = {"positive": "praising", "negative": "complaining", "": "reviews"}


class Leader(NamedTuple):
    """A point or, where there are too few, a topic. Only a topic has phrases: pairs of words, or terms."""

    selection: Selection
    reviews: int
    phrases: list[tuple[str, ...]]
    quote: Quote


class News(NamedTuple):
    """A change, and a quote from its first period, if that has an opinion which goes its way."""

    change: Change
    quote: Quote | None


class Headlines(NamedTuple):
    """`leaders` is by sentiment. No review is quoted twice while there is another."""

    leaders: dict[str, list[Leader]]
    news: list[News]


def find_headlines(findings: Findings) -> Headlines:
    quoted: set[int] = set()
    leaders = {}
    for sentiment in filter(findings.sentiments.__contains__, LEADERS):
        found = list(islice(_leading_points(findings, sentiment, quoted), LEADERS[sentiment]))
        if len(found) < _FEWEST_POINTS:
            covered = [leader.selection.topic for leader in found]
            found += islice(
                _leading_topics(findings, sentiment, covered, quoted), LEADERS[sentiment] - len(found)
            )
        leaders[sentiment] = found
    return Headlines(leaders, list(_news(findings, quoted)))


def _leading_points(findings: Findings, sentiment: str, quoted: set[int]) -> Iterator[Leader]:
    points = findings.points[findings.points["sentiment"] == sentiment]
    if sentiment == "positive":  # Complaints have a rank, which allows for this.
        points = points.sort_values("vague", kind="stable")
    for point in points.itertuples():
        # One text leads nothing, however often it was pasted.
        if len(best := findings.point_quotes(point.point)) > 1:
            quote = _quote_of_point(findings, point.point, best, quoted)
            yield Leader(Selection(point.topic, point.point), point.reviews, [], quote)


def _quote_of_point(findings: Findings, point: int, positions: np.ndarray, quoted: set[int]) -> Quote:
    """One of the best: if possible, in other words than the name above it, and soon to the point."""
    name = findings.model.points.table.at[point, "name"].lower()
    quotes = map(findings.voices.quote_at, positions[:_QUOTES_TRIED])
    best = min(quotes, key=lambda quote: (quote.row in quoted, quote.opinion.lower() in name, quote.is_late))
    quoted.add(best.row)
    return best


def _leading_topics(
    findings: Findings, sentiment: str, covered: list[int], quoted: set[int]
) -> Iterator[Leader]:
    voices, reviews = findings.voices, findings.shares.topics.set_index("topic")[_RANKED_BY[sentiment]]
    reviews = reviews[reviews.index.isin(_specific_topics(findings).difference(covered)) & (reviews > 0)]
    for topic, count in reviews.sort_values(ascending=False, kind="stable").items():
        phrases: list[tuple[str, ...]]
        if voices.has_pairs:
            phrases = [tuple(filter(None, pair)) for pair in voices.clearest_pairs(topic, sentiment, _PAIRS)]
        else:
            phrases = [(term,) for term in findings.term_counts(topic, sentiment).nlargest(_TERMS).index]
        quote = voices.quote(voices.positions(topic, sentiment), sentiment, quoted)
        yield Leader(Selection(topic, sentiment=sentiment), count, phrases, quote)


def _specific_topics(findings: Findings) -> pd.Index:
    """Generic praise and blame give nothing to act on, so their topic leads only if there is no other.

    The topic of the leftovers never does.
    """
    topics = findings.ranked_topics.index.drop([findings.model.other], errors="ignore")
    generic = topics.isin(findings.model.general)
    return topics if generic.all() else topics[~generic]


def _news(findings: Findings, quoted: set[int]) -> Iterator[News]:
    for change in each_change(_leading_changes(findings)):
        yield News(change, _quote_of_change(findings, change, quoted))


def _quote_of_change(findings: Findings, change: Change, quoted: set[int]) -> Quote | None:
    voices = findings.voices
    if change.point is None:
        sentiment = SENTIMENT_OF[change.direction]
        positions = Selection(change.topic, None, sentiment, change.period).positions(voices)
        return voices.quote(positions, sentiment, quoted) if len(positions) else None
    best = findings.point_quotes(change.point)
    best = best[np.isin(best, Selection.of(change).positions(voices))]
    is_quotable = len(best) > 0 and change.direction != "better"
    return _quote_of_point(findings, change.point, best, quoted) if is_quotable else None


def _leading_changes(findings: Findings) -> pd.DataFrame:
    """The latest new complaint, the latest change, the largest for the worse, and then the largest.

    A topic or a point comes twice only if there is no other. Doubted topics and new praise come last.
    """
    changes = findings.changes
    of_point = changes["point"].notna()
    # A point says what it was that changed in its topic.
    explained = changes.assign(of_point=of_point).groupby(["topic", "period"])["of_point"].transform("any")
    is_praise = changes["point"].isin(findings.praise)
    doubted = findings.ranked_topics["doubted"][changes["topic"]].to_numpy()
    ordered = changes.assign(minor=is_praise | (doubted & ~of_point))[of_point | ~explained]
    ordered = ordered.sort_values(["minor", "size"], ascending=[True, False])
    major = ordered[~ordered["minor"]]
    by_date = major.sort_values("period", ascending=False, kind="stable")
    new, worse = by_date[by_date["direction"] == "new"], major[major["direction"] == "worse"]
    chosen = pd.concat([new.head(1), by_date.head(1), worse.head(1), ordered])
    chosen = pd.concat([chosen.drop_duplicates(["topic", "point"]), ordered]).drop_duplicates()
    return chosen.head(_NEWS).sort_values(["minor", "period", "size"], ascending=[True, False, False])
