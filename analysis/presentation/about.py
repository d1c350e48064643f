"""How an analysis was made: its scope, its rows, its settings and its verdicts, in words."""

import json
from importlib.metadata import version
from typing import TYPE_CHECKING

import pandas as pd

from topicmood.analysis.presentation.wording import Wording, percent

if TYPE_CHECKING:
    from topicmood.analysis.result import Analysis

Facts = list[tuple[str, str]]

_MEASURES = {"found_by": "{:.0f}", "agreement": "{:.0%}", "r_hat": "{:.2f}", "ess": "{:,.0f}"}


def scope(analysis: "Analysis", words: Wording) -> list[str]:
    topics, times = analysis.topics, analysis.reviews.table["time"]
    facts = [
        words.count(len(analysis.corpus.reviews), "review"),
        words.count(len(analysis.passages), "opinion"),
        words.count(len(topics), "topic"),
    ]
    if analysis.shares.has_sentiment:
        facts.append(words("overall", share=percent(topics["positive"].sum() / len(analysis.passages))))
    if times.notna().any():
        first, last = times.min().date(), times.max().date()
        facts.append(str(first) if first == last else words("span", first=first, last=last))
    return facts


def why_no_change(analysis: "Analysis") -> str:
    """The key of the phrase that stands in place of changes. Only "no_change" leaves time to be shown."""
    return ("no_dates", "one_period", "no_change")[min(analysis.dated_cells["period"].nunique(), 2)]


def rows(analysis: "Analysis", words: Wording) -> Facts:
    # What follows a colon is particular to one row.
    reasons = analysis.skipped["reason"].str.replace(":.*", "", regex=True).value_counts()
    counts = [
        (words("rows_read"), len(analysis.reviews.rows)),
        (words("rows_used"), len(analysis.corpus.reviews)),
        *((words("set_aside", reason=words.translated(reason)), count) for reason, count in reasons.items()),
    ]
    return [(name, f"{count:,}") for name, count in counts]


def settings(analysis: "Analysis", words: Wording) -> Facts:
    model, posterior = analysis.model, analysis.model.posterior
    fitted = posterior.settings
    known = {
        "model": fitted["model"],
        "topics": posterior.topics
        if model.choice is None
        else words("setting_chosen", topics=posterior.topics),
        "empty": posterior.topics - len(analysis.topics) or None,
        "engine": words(f"engine_{fitted['engine']}", chains=posterior.chains),
        "seed": fitted["seed"],
        "language": words.translated(model.language.name),
        "period": None if analysis.dated_cells.empty else words.translated(model.period),
        **{role: analysis.reviews.taken.get(role) for role in ("text", "time", "rating")},
        "version": f"topicmood {version('topicmood')}",
    }
    facts = [(words(f"setting_{key}"), str(value)) for key, value in known.items() if value is not None]
    given = fitted["model_settings"].items()
    return facts + [(name, json.dumps(value, ensure_ascii=False, default=str)) for name, value in given]


def verdicts(analysis: "Analysis", words: Wording) -> tuple[list[str], list[tuple[int, str, list[str]]]]:
    """The measures that apply to this fit; and for each topic its number, its verdict and those figures."""
    table = analysis.model.verdicts.loc[analysis.charts.topic_table.index]
    measures = [name for name in _MEASURES if table[name].notna().any()]
    lines = []
    for topic, row in table.iterrows():
        said = words.phrases["problems"].get(row["problem"], row["advice"]) or words("verdict_yes")
        figures = ["–" if pd.isna(row[name]) else _MEASURES[name].format(row[name]) for name in measures]
        lines.append((topic, said, figures))
    return measures, lines
