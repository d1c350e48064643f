"""What to tell first: the largest complaints, praise and changes, each with words that reviewers wrote."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from topicmood.analysis.findings.changes import SENTIMENT_OF, Change, each_change
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.voices import Quote

#: This many topics lead for each sentiment, and this many changes.
LEADERS = 3
_PAIRS, _TERMS = 3, 4
_RANKED_BY = {"positive": "praising", "negative": "complaining", "": "reviews"}


class Leader(NamedTuple):
    """A topic that many reviews praise or complain of. A phrase is an aspect and its opinion, or a term."""

    topic: int
    sentiment: str
    reviews: int
    phrases: list[tuple[str, ...]]
    quote: Quote


class News(NamedTuple):
    """A change, and a quote from its first period, if that has an opinion which goes its way."""

    change: Change
    quote: Quote | None


class Headlines(NamedTuple):
    """No review is quoted twice while there is another.

    Attributes:
        leaders: By sentiment, which is "" under a model that has none.
        least_liked: The topic whose positive share is most surely low, of those that are not doubted.
    """

    leaders: dict[str, list[Leader]]
    news: list[News]
    least_liked: int | None


def find_headlines(findings: Findings) -> Headlines:
    topics = _specific_topics(findings)
    quoted: set[int] = set()
    news = list(_news(findings, quoted))
    leaders = {
        sentiment: list(_leaders(findings, topics.index, sentiment, quoted))
        for sentiment in findings.sentiments
        if sentiment in _RANKED_BY
    }
    disliked = topics[~topics["doubted"] & (topics["negative"] > 0)]
    return Headlines(leaders, news, None if disliked.empty else int(disliked["high"].idxmin()))


def _specific_topics(findings: Findings) -> pd.DataFrame:
    """Generic praise and blame give nothing to act on, so their topic leads only if there is no other.

    The topic of the leftovers never does.
    """
    topics = findings.ranked_topics[findings.ranked_topics["topic"] != findings.model.other]
    generic = topics["topic"].isin(findings.model.general)
    return topics if generic.all() else topics[~generic]


def _leaders(findings: Findings, topics: pd.Index, sentiment: str, quoted: set[int]) -> Iterator[Leader]:
    voices, reviews = findings.voices, findings.shares.topics.set_index("topic")[_RANKED_BY[sentiment]]
    reviews = reviews[reviews.index.isin(topics) & (reviews > 0)]
    for topic, count in reviews.nlargest(LEADERS if sentiment else 2 * LEADERS).items():
        phrases: list[tuple[str, ...]]
        if voices.has_pairs:
            phrases = [tuple(filter(None, pair)) for pair in voices.clearest_pairs(topic, sentiment, _PAIRS)]
        else:
            phrases = [(term,) for term in findings.term_counts(topic, sentiment).nlargest(_TERMS).index]
        yield Leader(topic, sentiment, count, phrases, voices.quote(topic, sentiment, None, quoted))


def _news(findings: Findings, quoted: set[int]) -> Iterator[News]:
    voices = findings.voices
    for change in each_change(_leading_changes(findings.changes, findings.ranked_topics["doubted"])):
        where = change.topic, SENTIMENT_OF[change.direction], change.period
        yield News(change, voices.quote(*where, quoted) if len(voices.positions(*where)) else None)


def _leading_changes(changes: pd.DataFrame, doubted: pd.Series) -> pd.DataFrame:
    """The latest change, the largest for the worse, and then the largest; those of doubted topics last."""
    ordered = changes.assign(doubted=doubted[changes["topic"]].to_numpy())
    ordered = ordered.sort_values(["doubted", "size"], ascending=[True, False])
    trusted = ordered[~ordered["doubted"]]
    latest = trusted[trusted["period"] == trusted["period"].max()].head(1)
    worst = trusted[trusted["direction"] == "worse"].head(1)
    chosen = pd.concat([latest, worst, ordered.drop_duplicates("topic"), ordered]).drop_duplicates()
    return chosen.head(LEADERS).sort_values(["doubted", "period", "size"], ascending=[True, False, False])
