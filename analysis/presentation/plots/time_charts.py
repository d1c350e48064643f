"""Charts over calendar periods."""

import numpy as np
import pandas as pd

from topicmood.analysis.findings.changes import SENTIMENT_OF, each_change
from topicmood.analysis.presentation.plots.share_charts import (
    heat_map,
    share_hover,
    volume_hover,
    volumes,
)
from topicmood.analysis.presentation.style import (
    BLUE,
    COLOURS,
    INK,
    PALE,
    THIN,
    Chart,
    axis,
    faded,
    heading,
    label,
    layout,
    numbers,
    share_axis,
)
from topicmood.analysis.presentation.wording import Wording

# None is the colour of a sentiment.
_GROUP_COLOURS = (BLUE, "#dba932", "#8a5aa8", "#6fb7e0", "#7d8a3c", INK)


def trend(tallies: pd.DataFrame, changes: pd.DataFrame, periods: pd.DataFrame, words: Wording) -> Chart:
    """One topic's positive share with its band, over its volume. A period with no opinion is a gap."""
    tallies = _on_calendar(tallies, periods, words)
    by_sentiment = volumes(tallies)
    hatching = {
        "shape": np.where(tallies["partial"], "/", "").tolist(),
        "fillmode": "overlay",
        "fgcolor": "white",
    }
    data = [
        {
            "type": "bar",
            "name": words(sentiment or "opinions"),
            "y": numbers(counts),
            "marker": {"color": COLOURS[sentiment], "pattern": hatching | {"size": 6, "fgopacity": 0.8}},
            "width": 0.72,
            "hovertext": list(tallies["title"]),
            "hovertemplate": volume_hover(sentiment, "y", words),
        }
        for sentiment, counts in by_sentiment.items()
    ]
    chart = bars_over_time(
        periods,
        yaxis=axis(rangemode="tozero", nticks=4, tickformat=",~f"),
        annotations=[heading(words("opinions"), 0)],
    )
    if "" not in by_sentiment:
        data += [
            each | {"yaxis": "y2"} for each in _share_line(tallies, 6 if len(tallies) <= 80 else 3, words)
        ]
        data += [each | {"yaxis": "y2"} for each in _change_marks(changes, tallies, words)]
        chart |= {"height": 380, "yaxis2": _fitted_axis(tallies, domain=[0.37, 1], anchor="x")}
        chart["yaxis"]["domain"] = [0, 0.26]
        chart["annotations"] = [heading(words("share_with_interval"), 0), heading(words("opinions"), 0, 0.26)]
    return {"data": data, "layout": chart}


def bars_over_time(periods: pd.DataFrame, **settings: object) -> Chart:
    """The layout of a stacked bar for each period."""
    margin = {"l": 44, "r": 12, "t": 24, "b": 26}
    stacked = layout(240, barmode="stack", margin=margin)
    return stacked | {"xaxis": _period_axis(periods, 8)} | settings


def group_lines(tallies: pd.DataFrame, groups: list[str], periods: pd.DataFrame, words: Wording) -> Chart:
    """A line for each group: its positive share or, with no sentiment, its opinions. Thin shares are gaps."""
    has_shares = tallies["positive_share"].notna().any()
    lines = []
    for group, colour in zip(groups, _GROUP_COLOURS, strict=False):
        own = _on_calendar(tallies[tallies["group"] == group], periods, words)
        figures = share_hover(words) if has_shares else "%{y:,}<extra></extra>"
        lines.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": label(group, 40),
                "y": numbers(
                    own["positive_share"].mask(own["opinions"] < THIN) if has_shares else own["opinions"]
                ),
                "line": {"color": colour, "width": 2},
                "hovertext": list(own["title"]),
                "customdata": numbers(own[["positive_share", "low", "high", "opinions"]]),
                "hovertemplate": "<b>%{fullData.name}</b> %{hovertext}<br>" + figures,
            }
        )
    chart = bars_over_time(
        periods,
        height=340,
        showlegend=True,
        yaxis=share_axis() if has_shares else axis(rangemode="tozero"),
        annotations=[heading(words("share" if has_shares else "opinions"), 0)],
    )
    return {"data": lines, "layout": chart}


def _fitted_axis(tallies: pd.DataFrame, **settings: object) -> dict[str, object]:
    """The whole scale, or its upper half where that holds every share and every solid band."""
    lowest = pd.concat([tallies["positive_share"], tallies["low"][tallies["opinions"] >= THIN]]).min()
    return share_axis(**settings) | ({"range": [0.48, 1.02], "dtick": 0.1} if lowest >= 0.5 else {})


def _on_calendar(tallies: pd.DataFrame, periods: pd.DataFrame, words: Wording) -> pd.DataFrame:
    titles = [
        f"{name} · {words('partial')}" if part else name
        for part, name in periods[["partial", "title"]].to_numpy()
    ]
    return periods.assign(title=titles).join(tallies.set_index(tallies["period"].astype(str)))


def _share_line(tallies: pd.DataFrame, dot_size: int, words: Wording) -> list[Chart]:
    thin = (tallies["opinions"] < THIN).to_numpy()
    band = {
        "type": "bar",
        "base": numbers(tallies["low"].fillna(0)),
        "y": numbers(tallies["high"] - tallies["low"]),
        "width": 1,
        "marker": {"color": BLUE, "opacity": numbers(np.where(thin, 0.07, 0.18)), "line": {"width": 0}},
        "hoverinfo": "skip",
    }
    line = {
        "type": "scatter",
        "mode": "lines",
        "y": numbers(tallies["positive_share"].mask(thin)),
        "line": {"color": BLUE, "width": 2},
        "hoverinfo": "skip",
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "y": numbers(tallies["positive_share"]),
        "marker": {
            "size": dot_size,
            "color": np.where(thin | tallies["partial"], "white", BLUE).tolist(),
            "line": {"color": BLUE, "width": 1.3},
        },
        "hovertext": [
            f"{name} · {words('thin')}" if few else name
            for name, few in zip(tallies["title"], thin, strict=True)
        ],
        "customdata": numbers(tallies[["positive_share", "low", "high", "opinions"]]),
        "hovertemplate": "<b>%{hovertext}</b><br>" + share_hover(words),
    }
    return [band, line, dots]


def _change_marks(changes: pd.DataFrame, tallies: pd.DataFrame, words: Wording) -> list[Chart]:
    """A triangle at each change, and for a lasting shift the levels before and after it."""
    marks = []
    for change in each_change(changes):
        since, start, until = tallies.index.get_indexer([change.since, change.period, change.until]).tolist()
        if change.is_lasting and change.measure == "positive_share":
            marks.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [since - 0.5, start - 0.5, start - 0.5, until + 0.5],
                    "y": numbers([change.before, change.before, change.after, change.after]),
                    "line": {"color": faded(INK, 0.55), "width": 1, "dash": "dot"},
                    "hoverinfo": "skip",
                }
            )
    heights = tallies["positive_share"].reindex(changes["period"]).fillna(0)
    return [*marks, _triangles(changes, tallies.index, heights, words)]


def change_map(
    tallies: pd.DataFrame, changes: pd.DataFrame, topics: pd.DataFrame, periods: pd.DataFrame, words: Wording
) -> Chart:
    """Every topic in every period, with the changes marked."""
    chart = heat_map(tallies, "period", list(periods.index), topics, words)
    heights = pd.Index(topics["topic"]).get_indexer(changes["topic"])
    chart["data"].append(_triangles(changes, periods.index, heights, words))
    tiles = chart["data"][0]
    tiles["hovertemplate"] = "<b>%{text}</b><br>" + tiles["hovertemplate"]
    tiles["text"] = [list(periods["title"])] * len(topics)
    if len(periods) > 80:
        tiles["xgap"] = 0
    chart["layout"]["xaxis"] = _period_axis(periods, 8)
    return chart


def _triangles(changes: pd.DataFrame, periods: pd.Index, heights: np.ndarray, words: Wording) -> Chart:
    directions = changes["direction"]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": periods.get_indexer(changes["period"]).tolist(),
        "y": numbers(heights),
        "cliponaxis": False,
        "marker": {
            "size": 15,
            "symbol": ["triangle-up" if each == "better" else "triangle-down" for each in directions],
            "color": [COLOURS[SENTIMENT_OF[each]] for each in directions],
            "line": {"color": "white", "width": 1.3},
        },
        "hovertext": [
            f"<b>{words.when(each, periods[-1])}</b><br>{words.change(each)}" for each in each_change(changes)
        ],
        "hoverinfo": "text",
    }


def _period_axis(periods: pd.DataFrame, ticks: int) -> dict[str, object]:
    marks = {"ticks": "outside", "ticklen": 4, "tickcolor": PALE}
    return axis(range=[-0.6, len(periods) - 0.4], showgrid=False, **marks, **_ticks(periods, ticks))


def _ticks(periods: pd.DataFrame, most: int) -> dict[str, object]:
    """Steps that suit years of quarters and of months, so that ticks fall on the starts of years."""
    needed = -(-len(periods) // most)
    step = next(
        (
            step
            for step in ((1, 2, 4, 8, 12) if "Q" in periods.index[0] else (1, 2, 3, 4, 6, 12, 24))
            if step >= needed
        ),
        needed,
    )
    year_starts = np.flatnonzero(periods.index.str.contains(r"(?:Q1|-01|W01)$"))
    first = int(year_starts[0]) % step if len(year_starts) else 0
    positions = list(range(first, len(periods), step))
    return {"tickvals": positions, "ticktext": list(periods.index[positions]), "tickangle": 0}
