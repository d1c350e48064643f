"""The report's last section: what became of the input, the settings, and the verdict on each topic."""

import json
from importlib.metadata import version
from typing import NamedTuple

import pandas as pd

from topicmood.analysis.edits import DROPPED
from topicmood.analysis.findings.contact_details import mask_contacts
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.convergence import verdict_and_next_step
from topicmood.analysis.presentation.wording import Wording
from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.opinions.extractor import Extractor
from topicmood.support.errors import with_flags

#: Names, each with its value.
Facts = list[tuple[str, str]]

_FORMATS = {"found_by": "{:.0f}", "agreement": "{:.0%}", "r_hat": "{:.2f}", "ess": "{:,.0f}"}


class Verdict(NamedTuple):
    topic: int
    advice: str
    figures: list[str]


class About(NamedTuple):
    """`measures` names the figures of each verdict: those that apply to this fit."""

    convergence: tuple[str, str]
    notes: list[str]
    input_counts: Facts
    settings: Facts
    measures: list[str]
    verdicts: list[Verdict]


def about_section(findings: Findings, words: Wording) -> About:
    table = findings.model.verdicts.loc[findings.ranked_topics.index]
    measures = [name for name in _FORMATS if table[name].notna().any()]
    verdicts = [_verdict(topic, judged, measures, words) for topic, judged in table.iterrows()]
    return About(
        verdict_and_next_step(findings.model, words),
        list(map(mask_contacts, findings.reviews.notes)),
        _input_counts(findings, words),
        _settings(findings, words),
        measures,
        verdicts,
    )


def _input_counts(findings: Findings, words: Wording) -> Facts:
    # What follows a colon is particular to one row.
    reasons = findings.skipped["reason"].str.replace(":.*", "", regex=True).value_counts()
    counts = [
        (words("rows_read"), len(findings.reviews.rows)),
        (words("rows_used"), len(findings.corpus.reviews)),
        *((words("set_aside", reason=words.translated(reason)), count) for reason, count in reasons.items()),
    ]
    return [(name, f"{count:,}") for name, count in counts]


def _settings(findings: Findings, words: Wording) -> Facts:
    model, posterior = findings.model, findings.model.posterior
    fitted, topics, moved = posterior.settings, len(model.shown), sorted(model.edits.moved.items())
    known = {
        "model": fitted["model"],
        "topics": topics
        if model.choice is None or moved or model.added
        else words("setting_chosen", topics=topics),
        "empty": topics - len(findings.topics) or None,
        "merged": ", ".join(f"{topic} → {into}" for topic, into in moved if into != DROPPED) or None,
        "dropped": ", ".join(str(topic) for topic, into in moved if into == DROPPED) or None,
        "like": None if findings.rescored is None else words("like_earlier"),
        "engine": words("by_sampling" if posterior.is_markov else "by_optimising", runs=posterior.chains),
        "seed": fitted["seed"],
        "language": words.translated(model.language.name),
        "reader": _reader(model.extractor, words),
        "period": None if findings.period_tallies.empty else words.translated(model.period),
        **{role: findings.reviews.taken.get(role) for role in ("text", "time", "rating")},
        "version": f"topicmood {version('topicmood')}",
    }
    facts = [(words(f"setting_{key}"), str(value)) for key, value in known.items() if value is not None]
    # Seeds are the user's own words, and may be anything.
    given = fitted["model_settings"].items()
    return facts + [
        (name, mask_contacts(json.dumps(value, ensure_ascii=False, default=str))) for name, value in given
    ]


def _reader(extractor: Extractor, words: Wording) -> str:
    if isinstance(extractor, RulesAndEncoder):
        return words("with_encoder", encoder=extractor.encoder)
    return words("rules_alone")


def _verdict(topic: int, judged: pd.Series, measures: list[str], words: Wording) -> Verdict:
    advice = with_flags(words.phrases["problems"].get(judged["problem"], judged["advice"]))
    figures = ["–" if pd.isna(judged[name]) else _FORMATS[name].format(judged[name]) for name in measures]
    return Verdict(topic, advice or words("verdict_yes"), figures)
