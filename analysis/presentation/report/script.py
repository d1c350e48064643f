"""All that the page's script reads: the ledger, the texts, and what it cannot work out from those."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from topicmood.analysis.findings.changes import SENTIMENT_OF
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.leaders import stars_of, trend_of
from topicmood.analysis.presentation.news import SIGNS, Told
from topicmood.analysis.presentation.overview import labelled_topics
from topicmood.analysis.presentation.report.excerpts import excerpts
from topicmood.analysis.presentation.report.ledger import Ledger
from topicmood.analysis.presentation.shell import embedded
from topicmood.analysis.presentation.style import EMOTION_COLOURS, THIN, numbers
from topicmood.analysis.presentation.wording import Wording

# The texts get the room that the rest leaves in a page of this size.
_PAGE_BYTES, _MARKUP_BYTES, _LEAST_TEXT_BYTES = 12_500_000, 300_000, 3_000_000
# The fields whose codes, joined by commas, are the key of an interval or a mark.
_KEY = ("topic", "point", "period", "group")
_MOST_INTERVALS = 10_000


def script_data(findings: Findings, changes: list[Told], words: Wording) -> dict[str, Any]:
    ledger, topics = Ledger(findings), labelled_topics(findings, words)
    data = {
        "labels": ledger.labels,
        "columns": ledger.columns,
        "topics": topics[["label", "doubted"]].rename(columns={"label": "name"}).to_dict("records"),
        "points": [_point(point, ledger, words) for _, point in findings.points.iterrows()],
        "periods": findings.periods.to_dict("records"),
        "intervals": _intervals(findings, ledger),
        "marks": _marks(changes, ledger) | _marks_of_groups(ledger, words),
        "phrases": {
            key: text for key, text in words.phrases.items() if key not in ("themes", "problems", "messages")
        },
        "emotionColours": [EMOTION_COLOURS[emotion] for emotion in ledger.labels["emotion"]],
        "thin": THIN,
    }
    room = _PAGE_BYTES - _MARKUP_BYTES - len(embedded(data).encode())
    texts, columns = excerpts(ledger, max(room, _LEAST_TEXT_BYTES))
    sampled = len(texts["row"]) < len(ledger.reviews)
    return data | {"texts": texts, "columns": ledger.columns | columns, "sampled": sampled}


def _point(point: pd.Series, ledger: Ledger, words: Wording) -> dict[str, Any]:
    trend = trend_of(point, ledger.findings, words)
    return {field: ledger.labels[field].index(str(point[field])) for field in ("topic", "sentiment")} | {
        "name": point["name"],
        "stars": stars_of(point, words),
        "trend": trend and trend._asdict(),
    }


def _intervals(findings: Findings, ledger: Ledger) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for table in _tables_with_intervals(findings):
        found |= zip(_keys(table, ledger), numbers(table[["low", "high"]]), strict=True)
    return found


def _tables_with_intervals(findings: Findings) -> Iterator[pd.DataFrame]:
    if not findings.has_sentiment:
        return
    overall = findings.shares.overall
    yield from (findings.shares.topics, findings.shares.periodic, findings.points)
    yield from (table.drop(columns="topic") for table in (overall.topics, overall.periodic))
    if (groups := findings.groups) is not None:
        together = (
            table.drop(columns="topic") for table in (overall.by(groups), overall.by_period_and(groups))
        )
        # A column such as the reviewer's name has as many values as there are reviews.
        for table in (findings.group_tallies, findings.group_period_tallies, *together):
            assert table is not None
            yield table.nlargest(_MOST_INTERVALS, "opinions")


def _marks(changes: list[Told], ledger: Ledger) -> dict[str, list[dict[str, str]]]:
    """The signs of changes, at the period in which each starts."""
    places = pd.DataFrame([change.selection for change in changes], dtype=object)
    marks = defaultdict(list)
    for key, change in zip(_keys(places, ledger), changes, strict=True):
        marks[key].append(
            {"sign": change.sign, "side": change.side, "text": f"{change.when}: {change.how_far}"}
        )
    return marks


def _marks_of_groups(ledger: Ledger, words: Wording) -> dict[str, list[dict[str, str]]]:
    if (trends := ledger.findings.comparison_trends) is None:
        return {}
    changed = trends[trends["change"] != ""]
    return {
        key: [{"sign": SIGNS[change], "side": SENTIMENT_OF[change], "text": words(f"{change}_alone")}]
        for key, change in zip(_keys(changed, ledger), changed["change"], strict=True)
    }


def _keys(table: pd.DataFrame, ledger: Ledger) -> list[str]:
    def codes(field: str) -> list[str]:
        code_of = {label: str(code) for code, label in enumerate(ledger.labels[field])}
        return [code_of.get(str(label), "") for label in table.get(field, [None] * len(table))]

    return list(map(",".join, zip(*map(codes, _KEY), strict=True)))
