"""Charts of the reviews' emotions, as shares that add up to a whole."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topicmood.analysis.presentation.plots.share_charts import ROW_HEIGHT
from topicmood.analysis.presentation.plots.time_charts import bars_over_time
from topicmood.analysis.presentation.style import (
    EMOTION_COLOURS,
    THIN,
    Chart,
    label,
    layout,
    name_axis,
    numbers,
    share_axis,
)
from topicmood.analysis.presentation.wording import Wording

_OPACITY_OF_THIN = 0.4


def by_topic(counts: pd.DataFrame, names: Sequence[str], words: Wording) -> Chart:
    """A bar for each row of `counts`."""
    bars = _bars(counts, list(map(label, names)), "x", words)
    chart = layout(
        ROW_HEIGHT * len(counts) + 40,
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
