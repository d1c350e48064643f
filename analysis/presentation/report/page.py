"""report.html, and the short display of a notebook."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from plotly.offline import get_plotlyjs

from topicmood.analysis.findings.changes import SURE
from topicmood.analysis.findings.voices import Quote, largest, leading_changes, least_liked
from topicmood.analysis.presentation import about, style
from topicmood.analysis.presentation.report.excerpts import excerpts
from topicmood.analysis.presentation.report.share_charts import THIN
from topicmood.analysis.presentation.wording import Wording, percent
from topicmood.preprocessing.corpus.periods import UNKNOWN

if TYPE_CHECKING:
    from topicmood.analysis.result import Analysis

# The reviews get the room that the charts, Plotly and the markup leave in a page of this size.
_PAGE_BYTES, _BYTES_A_TOPIC, _LEAST_REVIEW_BYTES = 12_500_000, 2_000, 1_000_000
_LEADERS = 3
_LANGUAGE_TAGS = {"chinese": "zh", "thai": "th", "english": "en"}
_JSON: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":"), "allow_nan": False}


def asset(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")


_TEMPLATES = Environment(
    loader=FunctionLoader(asset),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["percent"] = percent
_TEMPLATES.policies["json.dumps_kwargs"] = _JSON


#: A phrase's key, the topic that it links to, and its other values.
Sentence = tuple[str, int, dict[str, str]]


class Leader(NamedTuple):
    """A topic on the first screen."""

    topic: int
    side: str
    reviews: int
    phrases: list[str]
    quote: Quote


def report_page(analysis: "Analysis") -> str:
    charts, words = analysis.charts, analysis.charts.words
    topics, periods = charts.topic_table, list(charts.periods.index)
    why_no_change = about.why_no_change(analysis)
    dated = why_no_change == "no_change"
    used: set[int] = set()
    news = list(_news(analysis, used))
    leading = {side: list(_leaders(analysis, side, used)) for side in analysis.sentiments[:2]}

    whole = _whole_charts(analysis, dated)
    if dated and analysis.shares.has_sentiment and len(news) < _LEADERS:
        whole["glimpse"] = charts.glimpse(news[0][0].topic if news else None, roomy=len(news) < 2)
    by_topic = {topic: _topic_charts(analysis, topic, dated) for topic in topics["topic"].tolist()}
    drawn = htmlsafe_json_dumps({"whole": whole, "byTopic": by_topic}, **_JSON)
    plotly = get_plotlyjs()
    room = _PAGE_BYTES - len(plotly) - len(drawn.encode()) - _BYTES_A_TOPIC * len(topics)
    data = excerpts(analysis.voices, analysis.groups, max(room, _LEAST_REVIEW_BYTES))
    data |= {
        "opening": next(int(each.topic) for each in chain(*reversed(leading.values()), topics.itertuples())),
        "sentiments": analysis.sentiments,
        "periods": list(analysis.corpus.labels("period")),
        "phrases": {key: words.phrases[key] for key in ("row", "stars")},
    }
    data["phrases"]["matching"] = words.phrases["matching" if periods else "matching_undated"]

    measures, verdicts = about.verdicts(analysis, words)
    return _TEMPLATES.get_template("page.html").render(
        _common(analysis, words),
        lede=list(_lede(analysis, leading, news)),
        leading=leading,
        news=news,
        doubt_leads=topics["doubted"][[each.topic for each in chain(*leading.values(), dict(news))]].any(),
        why_no_change=why_no_change,
        dated=dated,
        periods=list(charts.periods["title"].items()),
        undated=int((analysis.corpus.reviews["period"] == UNKNOWN).sum()) if periods else 0,
        unknown=UNKNOWN,
        by=analysis.by,
        groups=charts.groups,
        group_count=0 if analysis.group_cells is None else analysis.group_cells["group"].nunique(),
        mapped=len(charts.mapped_topics),
        sentiments=analysis.sentiments,
        has_pairs=analysis.voices.has_pairs,
        review_count=len(analysis.corpus.reviews),
        opinion_count=len(analysis.passages),
        held=len(data["opinions"]["text"]),
        rows=about.rows(analysis, words),
        settings=about.settings(analysis, words),
        measures=measures,
        verdicts=verdicts,
        thin=THIN,
        sure=SURE,
        text_language=_LANGUAGE_TAGS.get(analysis.model.language.name, ""),
        chart_names=list(whole),
        charts=drawn,
        data=data,
        style=asset("page.css"),
        script=asset("page.js"),
        plotly=plotly,
    )


def notebook_display(analysis: "Analysis") -> str:
    return _TEMPLATES.get_template("notebook.html").render(_common(analysis, analysis.charts.words))


def _common(analysis: "Analysis", words: Wording) -> dict[str, Any]:
    return {
        "words": words,
        "scope": about.scope(analysis, words),
        "topics": analysis.charts.topic_table,
        "changes": list(analysis.changes.sort_values(["period", "size"], ascending=False).itertuples()),
        "has_sentiment": analysis.shares.has_sentiment,
        "side_of": style.SIDE_OF,
        "mark": style.UNRELIABLE_MARK,
        "palette": style.PALETTE,
    }


def _specific(analysis: "Analysis") -> pd.DataFrame:
    """Generic praise and blame give nothing to act on, so their topic leads only if there is no other."""
    topics = analysis.charts.topic_table
    general = topics["name"].str.split(" / ").str[0] == analysis.model.language.general
    return topics if general.all() else topics[~general]


def _leaders(analysis: "Analysis", side: str, used: set[int]) -> Iterator[Leader]:
    column = {"positive": "praising", "negative": "complaining", "": "reviews"}[side]
    voices, separator = analysis.voices, analysis.model.language.separator and ": "
    topics = analysis.shares.topics
    topics = topics[topics["topic"].isin(_specific(analysis).index)]
    for topic in largest(topics, column, _LEADERS if side else 2 * _LEADERS).itertuples():
        if voices.has_pairs:
            pairs = voices.clearest_pairs(topic.topic, side, 3)
            phrases = [separator.join(filter(None, pair)) for pair in pairs]
        else:
            phrases = list(analysis.charts.term_counts(topic.topic, side).nlargest(4).index)
        yield Leader(
            topic.topic, side, getattr(topic, column), phrases, voices.quote(topic.topic, side, None, used)
        )


def _news(analysis: "Analysis", used: set[int]) -> Iterator[tuple[Any, Quote | None]]:
    for change in leading_changes(
        analysis.changes, analysis.charts.topic_table["doubted"], _LEADERS
    ).itertuples():
        where = change.topic, style.SIDE_OF[change.direction], change.period
        yield change, analysis.voices.quote(*where, used) if len(analysis.voices.positions(*where)) else None


def _lede(analysis: "Analysis", leading: dict[str, list[Leader]], news: list[Any]) -> Iterator[Sentence]:
    """The answer in a line."""
    first = {side: leaders[0].topic for side, leaders in leading.items() if leaders}
    if "negative" in first and first["negative"] == first.get("positive"):
        yield "lede_both", first["negative"], {}
        for topic in least_liked(_specific(analysis)).itertuples():
            if topic.topic != first["negative"]:
                yield "lede_lowest", topic.topic, {"share": percent(topic.positive_share)}
    else:
        praise = "lede_praise" if "negative" in first else "lede_only_praise"
        keys = {"negative": "lede_complaint", "positive": praise, "": "lede_talk"}
        yield from ((key, first[side], {}) for side, key in keys.items() if side in first)
    for change, _ in news[:1]:
        yield "lede_change", change.topic, {"when": analysis.charts.words.when(change)}


def _whole_charts(analysis: "Analysis", dated: bool) -> dict[str, style.Chart]:
    charts = analysis.charts
    whole = {"topics": charts.topics()}
    if dated:
        whole |= {"overall": charts.trend(None), "changes": charts.changes()}
    if analysis.by is not None:
        whole["comparison"] = charts.comparison(None)
    return whole


def _topic_charts(analysis: "Analysis", topic: int, dated: bool) -> dict[str, style.Chart]:
    own = {f"words_{side}": analysis.charts.words_of(topic, side) for side in analysis.sentiments}
    if dated:
        own["trend"] = analysis.charts.trend(topic)
    if analysis.by is not None:
        own["groups"] = analysis.charts.comparison(topic)
    return own
