"""Charts of points."""

import pandas as pd

from topicmood.analysis.presentation.plots.share_charts import ROW_HEIGHT
from topicmood.analysis.presentation.plots.time_charts import bars_over_time
from topicmood.analysis.presentation.style import (
    COLOURS,
    INK,
    PALE,
    THIN,
    Chart,
    axis,
    heading,
    label,
    layout,
    name_axis,
    numbers,
)
from topicmood.analysis.presentation.wording import Wording


def ranking(points: pd.DataFrame, words: Wording) -> Chart:
    """A row for each point: its reviews as a bar and, where there are stars, what it costs."""
    place = {"y": list(range(len(points))), "hovertext": list(map(label, points["name"]))}
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(points["reviews"]),
        "width": 0.58,
        "marker": {"color": [COLOURS[sentiment] for sentiment in points["sentiment"]]},
        "hovertemplate": "<b>%{hovertext}</b><br>%{x:,}<extra></extra>",
    }
    chart = layout(
        ROW_HEIGHT * len(points) + 56,
        margin={"l": 4, "r": 20, "t": 26, "b": 26},
        xaxis=axis(),
        yaxis=name_axis(points["name"], 44),
        annotations=[heading(words("reviews_"), 0)],
    )
    lost = points["stars_lost"]
    if lost.isna().all():
        return {"data": [place | bars], "layout": chart}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "xaxis": "x2",
        "x": numbers(lost),
        "error_x": {
            "array": numbers(points["stars_high"] - lost),
            "arrayminus": numbers(lost - points["stars_low"]),
            "color": PALE,
            "thickness": 5,
            "width": 0,
        },
        "marker": {"size": 7, "color": INK},
        "hovertemplate": "<b>%{hovertext}</b><br>%{x:.1f}★<extra></extra>",
    }
    chart["xaxis"]["domain"] = [0, 0.5]
    chart["xaxis2"] = axis(domain=[0.56, 1], anchor="y", rangemode="tozero")
    chart["annotations"].append(heading(words("stars_lost"), 0.56))
    return {"data": [place | bars, place | dots], "layout": chart}


def trend(counts: pd.DataFrame, sentiment: str, periods: pd.DataFrame, words: Wording) -> Chart:
    """A point's share of each period's reviews, given its rows of `point_trends`."""
    counts = counts.set_index(counts["period"].astype(str)).reindex(periods.index)
    bars = {
        "type": "bar",
        "y": numbers(counts["reviews"] / counts["out_of"]),
        "marker": {"color": COLOURS[sentiment], "opacity": numbers((counts["out_of"] >= THIN) * 0.6 + 0.4)},
        "customdata": numbers(counts[["reviews", "out_of"]]),
        "hovertext": list(periods["title"]),
        "hovertemplate": "<b>%{hovertext}</b><br>%{customdata[0]:,} / %{customdata[1]:,}<extra></extra>",
    }
    chart = bars_over_time(periods, yaxis=axis(tickformat=".1~%"), annotations=[heading(words("rate"), 0)])
    return {"data": [bars], "layout": chart}
