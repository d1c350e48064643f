"""What all charts share. A chart is a plain Plotly figure: a dict of `data` and `layout`."""

import html
from collections.abc import Iterable
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike
from plotly import graph_objects

from topicmood.analysis.presentation.wording import UNRELIABLE_MARK

Chart = dict[str, Any]

INK, MUTED, RULE, PALE = "#1d2733", "#5f6b7a", "#e3e7ec", "#b8c1cc"
BLUE = "#35608f"
# Teal and vermilion stay apart under the common kinds of colour blindness.
COLOURS = {"positive": "#0f7f82", "negative": "#cf4a2b", "neutral": PALE, "": BLUE}
FONT = (
    '-apple-system, "Segoe UI", Roboto, "Noto Sans", Arial, '
    '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
)

#: The page's CSS variables, and the ends of the heat maps' scale.
PALETTE = {"ink": INK, "muted": MUTED, "rule": RULE, "pale": PALE, "blue": BLUE, "font": FONT}
PALETTE |= {"positive": COLOURS["positive"], "negative": COLOURS["negative"], "neutral": MUTED}
PALETTE |= {"worse": "#ea8468", "better": "#3fa9a9"}
# Neighbours differ in lightness as well as in hue.
EMOTION_COLOURS = {
    "happiness": COLOURS["positive"],
    "surprise": "#86d0c8",
    "objective": "#d5dae1",
    "sadness": "#5b84c4",
    "fear": "#5a3d85",
    "disgust": "#dba932",
    "anger": COLOURS["negative"],
}

#: A tally with fewer opinions is thin, and is drawn as such.
THIN = 20


def figure(chart: Chart, title: str | None = None) -> "graph_objects.Figure":
    """A chart for a notebook, where no heading of a page can name it."""
    made = graph_objects.Figure(chart).update_layout(template="none")
    if title is not None:
        place = {"text": label(title), "x": 0.01, "y": 0.98, "yanchor": "top"}
        made.update_layout(title=place, height=made.layout.height + 36, margin_t=made.layout.margin.t + 36)
    return made


def layout(height: int, **settings: Any) -> dict[str, Any]:
    return {
        "height": height,
        "font": {"family": FONT, "size": 13, "color": INK},
        "margin": {"l": 4, "r": 8, "t": 8, "b": 4},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "hoverlabel": {"bgcolor": "white", "bordercolor": PALE, "font": {"color": INK}, "align": "left"},
        "hovermode": "closest",
        "showlegend": False,
        "dragmode": False,
    } | settings


def axis(**settings: Any) -> dict[str, Any]:
    plain = {"gridcolor": RULE, "zeroline": False, "automargin": True, "fixedrange": True, "ticks": ""}
    return plain | {"tickfont": {"size": 12, "color": MUTED}} | settings


def share_axis(**settings: Any) -> dict[str, Any]:
    return axis(range=[-0.04, 1.04], tickformat=".0%", dtick=0.25, tickangle=0) | settings


def name_axis(names: Iterable[str], width: int = 30, **settings: Any) -> dict[str, Any]:
    """Names from top to bottom, by position, since two may read alike once shortened."""
    labels = [label(name, width) for name in names]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 8}
    font = {"size": 13, "color": INK}
    return axis(range=[len(labels) - 0.5, -0.5], showgrid=False, tickfont=font, **ticks) | settings


def heading(text: str, x: float, y: float = 1, **settings: Any) -> dict[str, Any]:
    """A small title over one panel of a chart."""
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return (
        {"text": text, "showarrow": False, "font": {"size": 12, "color": MUTED}, "yshift": 4}
        | place
        | settings
    )


def label(text: str, width: int = 60) -> str:
    """Users' text for a chart: shortened, a wide character counting double, and never read as markup."""
    widths = np.cumsum([1 + (east_asian_width(character) in "WF") for character in text[: width + 1]])
    if text and widths[-1] > width:
        mark = UNRELIABLE_MARK if text.endswith(UNRELIABLE_MARK) else ""
        start = text[: np.searchsorted(widths, width - 1, "right")]
        # A topic's name lists words, and reads better without the last than with half of it.
        whole, slash, _ = start.rpartition(" /")
        text = (whole if slash else start.rstrip() + "…") + mark
    return html.escape(text, quote=False)


def numbers(values: ArrayLike) -> list[Any]:
    """Short numbers for JSON, with None for NaN, which Plotly leaves as a gap."""
    array = np.asarray(values, float).round(4)
    short = array.astype(object)
    whole = array == np.floor(array)
    short[whole] = array[whole].astype(int)
    short[np.isnan(array)] = None
    return short.tolist()


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
