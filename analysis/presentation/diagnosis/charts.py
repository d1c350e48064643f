"""The diagnostic charts, as plain Plotly figures."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from topicmood.analysis.named import NamedFit
from topicmood.analysis.presentation.style import (
    BLUE,
    COLOURS,
    INK,
    MUTED,
    PALE,
    Chart,
    axis,
    heading,
    layout,
    name_axis,
    numbers,
)
from topicmood.inference import Posterior
from topicmood.inference.diagnostics import CHECKS, SAME_TOPIC, agreement

# The best run is black; the others have Okabe and Ito's colours, which suit colour-blind readers.
_OTHER_RUNS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#0072b2", "#d55e00")
_GAP = 0.05
_LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yref": "container",
    "yanchor": "top",
    "itemsizing": "constant",
}


def diagnostic_charts(model: NamedFit, verdicts: pd.DataFrame) -> dict[str, Chart]:
    """Those that the fit has the figures for, on the topics of the verdicts."""
    names = verdicts["name"]
    charts = {"agreement": _agreement_chart(model.merged, names), "trace": _trace_chart(model.posterior)}
    if model.choice is not None:
        charts["choice"] = _choice_chart(model.choice)
    if (checks := model.shown_checks) is not None and len(checks):
        charts["checks"] = _checks_chart(checks, names)
    return charts


def _trace_chart(posterior: Posterior) -> Chart:
    """The objective of every run from its start, and enlarged over the kept draws or the last half."""
    trace = posterior.trace
    kept = posterior.draws["objective"].to_pandas().T
    late = kept.set_axis(kept.index + 1) if posterior.is_markov else trace.tail((len(trace) + 1) // 2)
    data = [
        _in_panel(
            panel, x=numbers(part.index), y=numbers(part[run]), mode="lines", line={"width": 1.5}, **look
        )
        | {"showlegend": not panel, "connectgaps": True}
        for panel, part in enumerate((trace, late))
        for run, look in enumerate(_runs(posterior))
    ]
    if posterior.is_markov:
        titles, unit = ["Log joint", "Kept draws"], "sweep"
    elif posterior.settings["objective"] == "ELBO":
        titles, unit = ["ELBO", "Last half"], "step"
    else:
        titles, unit = ["Cross-validated log score", "Last half"], "pass"
    steps = [axis(title={"text": each}) for each in (unit, "draw" if posterior.is_markov else unit)]
    return _panels(data, titles, steps, [axis(tickformat=",~f")] * 2, 330, gap=0.12)


def _agreement_chart(posterior: Posterior, names: pd.Series) -> Chart:
    """For each topic and run: its overlap with the best run, and 90% of the draws of its shares."""
    shares, overlaps = posterior.share_draws().sel(topic=names.index.to_numpy()), agreement(posterior)
    compared = posterior.chains > 1
    data = []
    for run, look in enumerate(_runs(posterior)):
        y = numbers(np.arange(len(names)) + 0.6 * ((run + 0.5) / posterior.chains - 0.5))
        if run:
            data.append(_in_panel(0, x=numbers(overlaps[run, names.index]), y=y, showlegend=False, **look))
        for panel, draws in enumerate(shares.values(), compared):
            low, middle, high = np.quantile(draws[run], [0.05, 0.5, 0.95], 0)
            bars = _intervals(low, middle, high, look["marker"]["color"])
            if not posterior.has_sampled_draws:  # Draws from beliefs are too narrow to give an interval.
                del bars["error_x"]
            data.append(_in_panel(panel, y=y, showlegend=panel == compared, **bars, **look))
    unit = posterior.wiring.unit.capitalize()
    titles = ["Overlap with the best run"] * compared
    titles += [f"{unit} drawn into it", f"{unit} drawn as positive"][: len(shares)]
    scales = [axis(tickformat=".0%", range=[-0.03, 1.03])] * compared
    scales += [axis(tickformat="~%", rangemode="tozero")] * len(shares)
    chart = _by_topic(data, titles, scales, names, 14 + 5 * posterior.chains)
    chart["layout"]["shapes"] = [_upright(SAME_TOPIC, "x")] * compared
    return chart


def _choice_chart(curve: pd.DataFrame) -> Chart:
    """The measures by which the number of topics was chosen."""
    titles = {"perplexity": "Held-out perplexity", "stability": "Topics found twice", "score": "Score"}
    look = {"mode": "lines+markers", "marker": {"color": BLUE}, "showlegend": False, "name": ""}
    data = [
        _in_panel(at, x=numbers(curve.index), y=numbers(curve[name]), **look)
        for at, name in enumerate(titles)
    ]
    scales = [axis(), axis(tickformat=".0%", range=[-0.04, 1.04]), axis()]
    chart = _panels(data, list(titles.values()), [axis(title={"text": "topics"})] * 3, scales, 280, gap=0.08)
    chosen = int(curve["chosen"].idxmax())
    chart["layout"]["shapes"] = [_upright(chosen, _named("x", panel)) for panel in range(3)]
    return chart


def _checks_chart(checks: pd.DataFrame, names: pd.Series) -> Chart:
    """Each topic's observed values, against the 90% intervals of its replicates."""
    kinds, y = checks.index.unique("check"), list(range(len(names)))
    data = []
    for panel, kind in enumerate(kinds):
        table = checks.loc[kind].reindex(names.index)
        common = {"y": y, "showlegend": not panel}
        bars = _intervals(table["low"], table["expected"], table["high"], PALE, thickness=7)
        data.append(_in_panel(panel, name="replicates", marker={"color": PALE}, **bars, **common))
        for fits, name, colour in ((True, "observed, inside", INK), (False, "outside", COLOURS["negative"])):
            observed = numbers(table["observed"].where(table["fits"] == fits))
            marker = {"color": colour, "size": 8, "symbol": "circle" if fits else "diamond"}
            data.append(_in_panel(panel, x=observed, name=name, marker=marker, **common))
    return _by_topic(data, [CHECKS[kind] for kind in kinds], [axis()] * len(kinds), names, 24)


def _runs(posterior: Posterior) -> list[dict[str, Any]]:
    word, colours = "chain" if posterior.is_markov else "restart", cycle(_OTHER_RUNS)
    return [
        {"name": f"{word} {run}" + " (best)" * (not run), "marker": {"color": next(colours) if run else INK}}
        for run in range(posterior.chains)
    ]


def _intervals(low: Any, middle: Any, high: Any, colour: str, thickness: float = 1.5) -> dict[str, Any]:
    bars = {"array": numbers(high - middle), "arrayminus": numbers(middle - low), "symmetric": False}
    return {"x": numbers(middle), "error_x": bars | {"color": colour, "width": 0, "thickness": thickness}}


def _named(letter: str, panel: int) -> str:
    return f"{letter}{panel + 1}" if panel else letter


def _in_panel(panel: int, **trace: Any) -> dict[str, Any]:
    place = {"xaxis": _named("x", panel), "yaxis": _named("y", panel)}
    return {"type": "scatter", "mode": "markers", "legendgroup": trace["name"]} | place | trace


def _upright(x: float, scale: str) -> dict[str, Any]:
    line = {"color": MUTED, "width": 1, "dash": "dash"}
    return {"type": "line", "xref": scale, "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _by_topic(
    data: list, titles: Sequence[str], scales: Sequence[dict], names: pd.Series, spacing: int
) -> Chart:
    topics = name_axis([f"{topic} {name}" for topic, name in names.items()], 36)
    topics |= {
        "minor": {"tickvals": numbers(np.arange(len(names)) + 0.5), "showgrid": True, "gridcolor": "#eef1f4"}
    }
    sides = [topics | {"showticklabels": not panel} for panel in range(len(titles))]
    return _panels(data, titles, scales, sides, 90 + spacing * len(names))


def _panels(
    data: list, titles: Sequence[str], xs: Sequence[dict], ys: Sequence[dict], height: int, gap: float = _GAP
) -> Chart:
    """Panels side by side, each with its own axes."""
    width = (1 - gap * (len(titles) - 1)) / len(titles)
    lefts = [panel * (width + gap) for panel in range(len(titles))]
    axes = {}
    for panel, (left, x, y) in enumerate(zip(lefts, xs, ys, strict=True)):
        axes[_named("xaxis", panel)] = x | {
            "domain": [left, min(left + width, 1)],
            "anchor": _named("y", panel),
        }
        axes[_named("yaxis", panel)] = y | {"anchor": _named("x", panel)}
    headings = [heading(title, left) for title, left in zip(titles, lefts, strict=True)]
    margin = {"l": 4, "r": 12, "t": 56 if any(each["showlegend"] for each in data) else 24, "b": 4}
    settings: Chart = {"annotations": headings, "margin": margin, "showlegend": True, "legend": _LEGEND}
    return {"data": data, "layout": layout(height, **settings, **axes)}
