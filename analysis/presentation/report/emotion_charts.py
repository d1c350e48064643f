"""Charts of the reviews' emotions, as shares that add up to a whole."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topicmood.analysis.presentation.report.share_charts import NARROW_NAME, ROW_HEIGHT, THIN
from topicmood.analysis.presentation.report.time_charts import bars_over_time
from topicmood.analysis.presentation.style import (
    COLOURS,
    Chart,
    label,
    layout,
    name_axis,
    numbers,
    share_axis,
)
from topicmood.analysis.presentation.wording import Wording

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
_OPACITY_OF_THIN = 0.4


def by_topic(counts: pd.DataFrame, names: Sequence[str], words: Wording) -> Chart:
    """A bar for each row of `counts`."""
    bars = _bars(counts, list(map(label, names)), "x", words)
    chart = layout(
        ROW_HEIGHT * len(counts) + 40,
        narrow={"yaxis.ticktext": [label(name, NARROW_NAME) for name in names], "xaxis.dtick": 0.5},
        barmode="stack",
        margin={"l": 4, "r": 20, "t": 8, "b": 4},
        xaxis=share_axis(range=[0, 1.001]),
        yaxis=name_axis(names),
    )
    return {"data": [bar | {"orientation": "h", "width": 0.66} for bar in bars], "layout": chart}


def by_period(counts: pd.DataFrame, periods: pd.DataFrame, words: Wording) -> Chart:
    """A period with no review is a gap. The unpleasant emotions stand on the axis, to be compared."""
    bars = _bars(counts.reindex(periods.index, fill_value=0), list(periods["title"]), "y", words)
    chart = bars_over_time(periods, yaxis=share_axis(range=[0, 1.001]))
    return {"data": [bar | {"width": 0.82} for bar in reversed(bars)], "layout": chart}


def _bars(counts: pd.DataFrame, titles: list[str], along: str, words: Wording) -> list[Chart]:
    totals = counts.sum(axis=1)
    opacity = numbers(np.where(totals < THIN, _OPACITY_OF_THIN, 1))
    figures = words("emotion_hover", share=f"%{{{along}:.0%}}", count="%{customdata:,}")
    return [
        {
            "type": "bar",
            "name": words.phrases["emotions"][emotion],
            along: numbers(reviews / totals),
            "marker": {"color": EMOTION_COLOURS[emotion], "opacity": opacity},
            "customdata": reviews.tolist(),
            "hovertext": titles,
            "hovertemplate": f"<b>%{{hovertext}}</b><br>%{{fullData.name}}: {figures}<extra></extra>",
        }
        for emotion, reviews in counts.items()
    ]
