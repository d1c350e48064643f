"""Charts of volume and positive share across topics or groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topicmood.analysis.presentation.style import (
    COLOURS,
    INK,
    MUTED,
    PALE,
    PALETTE,
    RULE,
    THIN,
    Chart,
    axis,
    heading,
    label,
    layout,
    name_axis,
    numbers,
    share_axis,
)
from topicmood.analysis.presentation.wording import Wording, percent

ROW_HEIGHT = 28
# The heat maps' colours run this far to each side of a topic's own share.
_WIDEST_GAP = 0.25
_BLANK = "#f3f4f6"


def volumes(tallies: pd.DataFrame) -> dict[str, pd.Series]:
    """The tallies' opinions by sentiment; under "" where the model has none."""
    if tallies["positive"].isna().all():
        return {"": tallies["opinions"]}
    neutral = tallies["opinions"] - tallies["positive"] - tallies["negative"]
    by_sentiment = {"negative": tallies["negative"], "neutral": neutral, "positive": tallies["positive"]}
    return {
        sentiment: counts
        for sentiment, counts in by_sentiment.items()
        if sentiment != "neutral" or counts.any()
    }


def ranking(tallies: pd.DataFrame, names: Sequence[str], hollow: np.ndarray, words: Wording) -> Chart:
    """A row for each tally: its opinions as a bar, and beside it the positive share with its interval."""
    heights, by_sentiment = list(range(len(tallies))), volumes(tallies)
    titles = [label(name) for name in names]
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": words(sentiment or "opinions"),
            "x": numbers(counts),
            "y": heights,
            "width": 0.58,
            "marker": {"color": COLOURS[sentiment]},
            "hovertext": titles,
            "hovertemplate": volume_hover(sentiment, "x", words),
        }
        for sentiment, counts in by_sentiment.items()
    ]
    totals = [f"{count:,}" for count in tallies["opinions"]]
    data[-1] |= {"text": totals, "textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    data[-1]["textfont"] = {"size": 12, "color": MUTED}
    key = "  ".join(
        f'<span style="color:{COLOURS[sentiment]}">■</span> {words(sentiment or "opinions")}'
        for sentiment in by_sentiment
    )
    most = float(tallies["opinions"].max())
    chart = layout(
        ROW_HEIGHT * len(tallies) + 56,
        barmode="stack",
        margin={"l": 4, "r": 40, "t": 26, "b": 26},
        xaxis=axis(visible=False, range=[0, most * 1.2]),
        yaxis=name_axis(names),
        annotations=[heading(key, 0)],
    )
    if "" not in by_sentiment:
        data += _share_marks(tallies, titles, hollow, words)
        chart["xaxis"]["domain"] = [0, 0.5]
        chart["xaxis2"] = share_axis(domain=[0.54, 1], anchor="y")
        chart["annotations"].append(heading(words("share_with_interval"), 0.555))
    return {"data": data, "layout": chart}


def _share_marks(tallies: pd.DataFrame, titles: list[str], hollow: np.ndarray, words: Wording) -> list[Chart]:
    share = tallies["positive_share"]
    place = {"type": "scatter", "xaxis": "x2", "y": list(range(len(tallies))), "cliponaxis": False}
    dots = {
        "mode": "markers",
        "x": numbers(share),
        "error_x": {
            "array": numbers(tallies["high"] - share),
            "arrayminus": numbers(share - tallies["low"]),
            "color": PALE,
            "thickness": 5,
            "width": 0,
        },
        "marker": {
            "size": 7,
            "color": np.where(hollow, "white", INK).tolist(),
            "line": {"color": INK, "width": 1.3},
        },
        "hovertext": titles,
        "customdata": numbers(tallies[["positive_share", "low", "high", "opinions"]]),
        "hovertemplate": "<b>%{hovertext}</b><br>" + share_hover(words),
    }
    figures = {"mode": "text", "x": [1.04] * len(tallies), "text": [percent(each) for each in share]}
    return [place | dots, place | figures | {"textposition": "middle right", "hoverinfo": "skip"}]


def volume_hover(sentiment: str, along: str, words: Wording) -> str:
    """For bars of opinions that run `along` the axis "x" or "y"."""
    return f"<b>%{{hovertext}}</b><br>{words(sentiment or 'opinions')} %{{{along}:,}}<extra></extra>"


def share_hover(words: Wording) -> str:
    """For points whose customdata is the share, its interval and the opinions."""
    share, low, high = (f"%{{customdata[{position}]:.0%}}" for position in range(3))
    figures = words("share_figures", share=share, low=low, high=high)
    return f"{figures}<br>{words('opinions')} %{{customdata[3]:,}}<extra></extra>"


def heat_map(
    tallies: pd.DataFrame, across: str, columns: Sequence[str], topics: pd.DataFrame, words: Wording
) -> Chart:
    """Topics down, and `columns`, values of the column `across`, from left to right.

    A tile's colour is its positive share against its topic's or, with no sentiment, its part of the column.
    """
    row = pd.Index(topics["topic"]).get_indexer(tallies["topic"])
    column = pd.Index(columns).get_indexer(tallies[across].astype(str))
    tallies, row, column = tallies[column >= 0], row[column >= 0], column[column >= 0]

    def grid(values: pd.Series | pd.DataFrame) -> np.ndarray:
        spread = np.full((len(topics), len(columns), *values.shape[1:]), np.nan)
        spread[row, column] = values
        return spread

    opinions = grid(tallies["opinions"])
    tiles = {"type": "heatmap", "xgap": 2, "ygap": 2, "showscale": False, "hoverongaps": False}
    if tallies["positive_share"].isna().all():
        parts = opinions / np.maximum(np.nansum(opinions, 0), 1)
        tiles |= {
            "z": numbers(np.where(opinions < THIN, 0, parts)),
            "zmin": 0,
            "colorscale": [[0, _BLANK], [1, "#6f98c6"]],
            "customdata": numbers(parts),
            "hovertemplate": words("part_of_opinions", part="%{customdata:.0%}") + "<extra></extra>",
        }
    else:
        gaps = grid(tallies["positive_share"]) - topics["positive_share"].to_numpy()[:, None]
        # A gap fades with the evidence behind it, or the eye would go to the smallest tallies.
        gaps *= grid(tallies["evidence"] / (tallies["evidence"] + THIN))
        tiles |= {
            "z": numbers(np.where(opinions < THIN, 0, gaps)),
            "zmin": -_WIDEST_GAP,
            "zmax": _WIDEST_GAP,
            "colorscale": [[0, PALETTE["worse"]], [0.5, _BLANK], [1, PALETTE["better"]]],
            "customdata": numbers(grid(tallies[["positive_share", "low", "high", "opinions"]])),
            "hovertemplate": share_hover(words),
        }
    thin = (tallies["opinions"] < THIN).to_numpy()
    dots = {"type": "scatter", "mode": "markers", "x": column[thin].tolist(), "y": row[thin].tolist()}
    names = topics["label"]
    return {
        "data": [tiles, dots | {"marker": {"size": 3, "color": PALE}, "hoverinfo": "skip"}],
        "layout": layout(
            24 * len(topics) + 44,
            xaxis=axis(showgrid=False, range=[-0.5, len(columns) - 0.5], linecolor=RULE),
            yaxis=name_axis(names),
        ),
    }


def group_map(tallies: pd.DataFrame, groups: Sequence[str], topics: pd.DataFrame, words: Wording) -> Chart:
    """Every topic in every group, with its figure written in, bold where it differs from the topic's."""
    chart = heat_map(tallies, "group", groups, topics, words)
    tiles = chart["data"][0]
    tiles["hovertemplate"] = "<b>%{text}</b><br>" + tiles["hovertemplate"]
    tiles["text"] = [[label(group) for group in groups]] * len(topics)

    tallies = tallies.assign(part=tallies["opinions"] / tallies.groupby("group")["opinions"].transform("sum"))
    tallies = tallies[tallies["group"].isin(groups) & (tallies["opinions"] >= THIN)]
    low, high = topics.loc[tallies["topic"], ["low", "high"]].to_numpy().T
    apart = (tallies["low"] > high) | (tallies["high"] < low)
    figures = tallies["positive_share"].fillna(tallies["part"]).map(percent)
    chart["data"].append(
        {
            "type": "scatter",
            "mode": "text",
            "x": pd.Index(groups).get_indexer(tallies["group"].astype(str)).tolist(),
            "y": topics.index.get_indexer(tallies["topic"]).tolist(),
            "text": [f"<b>{each}</b>" if bold else each for each, bold in zip(figures, apart, strict=True)],
            "textfont": {"size": 11, "color": INK},
            "hoverinfo": "skip",
        }
    )
    names = [label(group, 22) for group in groups]
    chart["layout"]["xaxis"] |= {"side": "top", "tickvals": list(range(len(groups))), "ticktext": names}
    chart["layout"]["height"] += 50 if len(groups) > 6 else 0
    chart["layout"]["margin"]["r"] = 30 if len(groups) > 6 else 8
    return chart
