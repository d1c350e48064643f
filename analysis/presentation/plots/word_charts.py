"""Charts of what reviewers wrote."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topicmood.analysis.findings.terms import readable
from topicmood.analysis.presentation.style import (
    COLOURS,
    INK,
    MUTED,
    Chart,
    axis,
    faded,
    label,
    layout,
    name_axis,
    numbers,
)
from topicmood.analysis.presentation.wording import Wording

_PAIRS, _ASPECTS, _UNNAMED_PAIRS, _TERMS = 15, 8, 3, 12
_HEIGHT = 340


def network(pairs: pd.Series, sentiment: str, words: Wording) -> Chart:
    """The commonest aspect–opinion pairs: aspects on the left, opinion words on the right, a line a pair.

    Two columns, unlike a force layout, never put one label on another, at any width.
    """
    if pairs.empty:
        return nothing(words)
    # A word's figure is of all its pairs, drawn or not.
    aspects, heads = (
        pairs.groupby(level).sum().sort_values(ascending=False, kind="stable") for level in ("aspect", "head")
    )
    edges = _drawn(pairs, aspects)
    aspects = aspects[aspects.index.isin(edges["aspect"])]
    aspects = aspects.sort_index(key=lambda names: names == "", kind="stable", sort_remaining=False)
    edges["left"] = _heights(aspects.index)[edges["aspect"]].to_numpy()
    # Each opinion word sits near its aspects, so that few lines cross.
    pull = (edges["left"] * edges["count"]).groupby(edges["head"]).sum() / edges.groupby("head")[
        "count"
    ].sum()
    heads = heads[pull.round(6).sort_values(kind="stable").index]
    edges["right"] = _heights(heads.index)[edges["head"]].to_numpy()

    colour, most = COLOURS[sentiment], max(aspects.max(), heads.max())
    along = np.linspace(0, 1, 9)
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": numbers(along),
            "y": numbers(left + (right - left) * along**2 * (3 - 2 * along)),
            "line": {
                "shape": "spline",
                "color": faded(colour, 0.3),
                "width": round(1 + 10 * (count / edges["count"].max()) ** 0.75, 1),
            },
            "hoverinfo": "skip",
        }
        for _, _, count, left, right in edges.itertuples(index=False)
    ]
    # A line tells its count at its middle; at its ends it would hide the words' own.
    middles = {
        "type": "scatter",
        "mode": "markers",
        "x": [0.5] * len(edges),
        "y": numbers((edges["left"] + edges["right"]) / 2),
        "marker": {"opacity": 0},
        "hovertext": [
            f"{label(aspect)} {label(head)} × {count:,}" for (aspect, head, count, *_) in edges.values
        ],
        "hoverinfo": "text",
    }
    nodes = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": [x] * len(counts),
            "y": numbers(_heights(counts.index)),
            "text": [label(word or words("no_aspect"), 16) for word in counts.index],
            "textposition": position,
            "cliponaxis": False,
            "marker": {
                "size": numbers((7 + 12 * np.sqrt(counts / most)).round()),
                "color": fill,
                "opacity": 1,
            },
            "hovertext": [f"{label(word)} × {count:,}" for word, count in counts.items()],
            "hoverinfo": "text",
        }
        for x, counts, position, fill in (
            (0, aspects, "middle left", INK),
            (1, heads, "middle right", colour),
        )
    ]
    hidden = {"xaxis": axis(visible=False, range=[-0.05, 1.05]), "yaxis": axis(visible=False, range=[1, 0])}
    margin = {"l": 112, "r": 112, "t": 4, "b": 4}
    return {"data": [*lines, middles, *nodes], "layout": layout(_HEIGHT, margin=margin, **hidden)}


def _drawn(pairs: pd.Series, aspects: pd.Series) -> pd.DataFrame:
    """Each of the commonest aspects has a line, even if no word is used for it twice."""
    edges = pairs.rename("count").reset_index()
    is_first = ~edges["aspect"].duplicated() & edges["aspect"].isin(aspects.index[:_ASPECTS])
    # Opinions that name no aspect are often the most, and would crowd out those that say more.
    is_surplus = (edges["aspect"] == "") & (edges.groupby("aspect").cumcount() >= _UNNAMED_PAIRS)
    return pd.concat(
        [edges[is_first], edges[~is_first & ~is_surplus & (edges["count"] > 1)]], ignore_index=True
    ).head(_PAIRS)


def terms(counts: pd.Series, sentiment: str, words: Wording) -> Chart:
    """A topic's commonest terms, for the models that have no pairs."""
    counts = counts.nlargest(_TERMS)
    if counts.empty:
        return nothing(words)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(counts.round(1)),
        "width": 0.58,
        "marker": {"color": COLOURS[sentiment]},
        "hovertemplate": "× %{x:,.0f}<extra></extra>",
    }
    names = name_axis(map(readable, counts.index), 20, range=[_TERMS - 0.5, -0.5])
    return {"data": [bars], "layout": layout(_HEIGHT, xaxis=axis(nticks=5), yaxis=names)}


def _heights(names: Sequence[str]) -> pd.Series:
    return pd.Series((np.arange(len(names)) + 0.5) / len(names), names)


def nothing(words: Wording) -> Chart:
    note = {"text": words("none_found"), "showarrow": False, "font": {"color": MUTED}}
    hidden = {"xaxis": axis(visible=False, range=[-1, 1]), "yaxis": axis(visible=False, range=[-1, 1])}
    return {"data": [], "layout": layout(80, annotations=[note | {"x": 0, "y": 0}], **hidden)}
