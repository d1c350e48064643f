"""report.html: its text, its charts, and the reviews that its script lists."""

from itertools import chain
from typing import Any

from topicmood.analysis.findings.changes import SENTIMENT_OF
from topicmood.analysis.findings.headlines import LEADERS, Headlines, find_headlines
from topicmood.analysis.findings.history import SURE
from topicmood.analysis.findings.shareable import shareable
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.overview import latest_changes_first, scope
from topicmood.analysis.presentation.report.about import about_section
from topicmood.analysis.presentation.report.answer import answer_section
from topicmood.analysis.presentation.report.charts import Charts
from topicmood.analysis.presentation.report.emotion_charts import EMOTION_COLOURS
from topicmood.analysis.presentation.report.excerpts import excerpts
from topicmood.analysis.presentation.report.share_charts import THIN
from topicmood.analysis.presentation.shell import embedded, render, shell_bytes
from topicmood.analysis.presentation.style import Chart
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording
from topicmood.preprocessing.corpus.periods import UNKNOWN

# The reviews get the room that the charts, the shell and the markup leave in a page of this size.
_PAGE_BYTES, _BYTES_A_TOPIC, _LEAST_REVIEW_BYTES = 12_500_000, 2_000, 1_000_000
_LANGUAGE_TAGS = {"chinese": "zh", "thai": "th", "english": "en"}


def report_page(findings: Findings, words: Wording) -> str:
    findings = shareable(findings)
    headlines, charts = find_headlines(findings), Charts(findings, words)
    whole = _whole_charts(charts, headlines)
    by_topic = {topic: _topic_charts(charts, topic) for topic in charts.topics.index.tolist()}
    drawn = embedded({"whole": whole, "byTopic": by_topic})
    listed = excerpts(findings.voices, findings.groups, _room_for_reviews(drawn, len(by_topic)))
    return render(
        "report.html",
        charts=drawn,
        chart_names=list(whole),
        data=embedded(listed | _script_settings(findings, headlines, words)),
        held=len(listed["opinions"]["text"]),
        headlines=headlines,
        answer=answer_section(findings, headlines, words),
        about=about_section(findings, words),
        **_topic_values(charts),
        **_period_values(findings),
        **_group_values(charts),
        **_emotion_values(findings),
        **_page_values(findings, words),
    )


def _whole_charts(charts: Charts, headlines: Headlines) -> dict[str, Chart]:
    findings, news = charts.findings, headlines.news
    whole = {"topics": charts.ranking()}
    if findings.spans_periods:
        whole |= {"overall": charts.trend(None), "changes": charts.changes()}
    if findings.by is not None:
        whole["comparison"] = charts.comparison(None)
    if findings.emotions is not None:
        whole["emotions"] = charts.emotions()
        if findings.spans_periods:
            whole["emotion_trend"] = charts.emotion_trend(None)
    if findings.spans_periods and findings.has_sentiment and len(news) < LEADERS:
        whole["glimpse"] = charts.glimpse(news[0].change.topic if news else None, roomy=len(news) < 2)
    return whole


def _topic_charts(charts: Charts, topic: int) -> dict[str, Chart]:
    findings = charts.findings
    own = {f"words_{sentiment}": charts.words_of(topic, sentiment) for sentiment in findings.sentiments}
    if findings.spans_periods:
        own["trend"] = charts.trend(topic)
        if findings.emotions is not None:
            own["emotion_trend"] = charts.emotion_trend(topic)
    if findings.by is not None:
        own["groups"] = charts.comparison(topic)
    return own


def _room_for_reviews(charts: str, topics: int) -> int:
    taken = shell_bytes() + len(charts.encode()) + _BYTES_A_TOPIC * topics
    return max(_PAGE_BYTES - taken, _LEAST_REVIEW_BYTES)


def _script_settings(findings: Findings, headlines: Headlines, words: Wording) -> dict[str, Any]:
    """The page opens on the first complaint or, failing that, on the first praise or the largest topic."""
    leading = [each.topic for each in chain(*reversed(headlines.leaders.values()))]
    matching = words.phrases["matching_undated" if findings.periods.empty else "matching"]
    return {
        "opening": int([*leading, *findings.ranked_topics.index][0]),
        "sentiments": findings.sentiments,
        "periods": list(findings.corpus.labels("period")),
        "phrases": {"row": words.phrases["row"], "stars": words.phrases["stars"], "matching": matching},
    }


def _topic_values(charts: Charts) -> dict[str, Any]:
    findings = charts.findings
    return {
        "topics": charts.topics,
        "mapped": len(charts.mapped_topics),
        "sentiments": findings.sentiments,
        "has_sentiment": findings.has_sentiment,
        "has_pairs": findings.voices.has_pairs,
        "mark": UNRELIABLE_MARK,
    }


def _period_values(findings: Findings) -> dict[str, Any]:
    undated = (findings.corpus.reviews["period"] == UNKNOWN).sum()
    return {
        "dated": findings.spans_periods,
        "periods": list(findings.periods["title"].items()),
        "undated": 0 if findings.periods.empty else int(undated),
        "unknown": UNKNOWN,
        "changes": latest_changes_first(findings),
        "sentiment_of": SENTIMENT_OF,
        "sure": SURE,
    }


def _group_values(charts: Charts) -> dict[str, Any]:
    tallies = charts.findings.group_tallies
    return {
        "by": charts.findings.by,
        "groups": charts.groups,
        "group_count": 0 if tallies is None else tallies["group"].nunique(),
    }


def _emotion_values(findings: Findings) -> dict[str, Any]:
    counts = findings.emotion_counts
    shares = {} if counts is None else (counts.overall() / len(counts.reviews)).to_dict()
    return {"emotions": shares, "emotion_colours": EMOTION_COLOURS}


def _page_values(findings: Findings, words: Wording) -> dict[str, Any]:
    return {
        "words": words,
        "language": words.language,
        "text_language": _LANGUAGE_TAGS.get(findings.model.language.name, ""),
        "scope": scope(findings, words),
        "review_count": len(findings.corpus.reviews),
        "opinion_count": len(findings.passages),
        "thin": THIN,
    }
