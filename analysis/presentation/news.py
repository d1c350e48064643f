"""Changes in words, each with the selection that it speaks of."""

from math import isnan
from typing import NamedTuple

from topicmood.analysis.findings.changes import SENTIMENT_OF, Change, MixChange, each_change
from topicmood.analysis.findings.selection import Selection
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.wording import Wording, percent

SIGNS = {"better": "▲", "worse": "▼", "new": "✚", "mix": "◆"}


class Told(NamedTuple):
    """`side` is the sentiment whose colour it takes, and `basis` has phrases on what it rests on."""

    selection: Selection
    sign: str
    side: str
    when: str
    how_far: str
    basis: list[str]


def newcomers(findings: Findings, words: Wording) -> list[Told]:
    """The topics, and then the complaints, that this analysis added to the one that it is like."""
    topics, points = findings.ranked_topics, findings.points
    points = points[points["point"].isin(findings.model.new_points) & (points["sentiment"] == "negative")]
    found = [(Selection(each.topic), each.reviews, "") for each in topics[topics["new"]].itertuples()]
    found += [(Selection(each.topic, each.point), each.reviews, "negative") for each in points.itertuples()]
    return [
        Told(
            selection,
            SIGNS["new"],
            side,
            words("new_point" if side else "new_topic"),
            words("of_reviews", share=percent(reviews / len(findings.corpus.reviews))),
            [words("not_earlier")],
        )
        for selection, reviews, side in found
    ]


def real_changes(findings: Findings, words: Wording) -> list[Told]:
    """The latest first, but new praise after all else."""
    changes = findings.changes.assign(minor=findings.changes["point"].isin(findings.praise))
    changes = changes.sort_values(["minor", "period", "size"], ascending=[True, False, False])
    return [told(change, findings, words) for change in each_change(changes)]


def changes_of_mix(findings: Findings, words: Wording) -> list[Told]:
    """The largest first."""
    table = findings.mix_changes.sort_values("size", ascending=False)[list(MixChange._fields)]
    return [_of_mix(MixChange(*line), findings.within, words) for line in table.itertuples(index=False)]


def why_no_change(findings: Findings) -> str:
    """The key of the phrase that stands in place of changes."""
    if findings.spans_periods:
        return "no_change" if findings.mix_changes.empty else "only_mix"
    return "no_dates" if findings.period_tallies.empty else "one_period"


def told(change: Change, findings: Findings, words: Wording) -> Told:
    probability = "> 99%" if change.probability > 0.99 else percent(change.probability)
    basis = [
        words("against_earlier" if change.is_lasting else "against_neighbours", since=change.since),
        words("probability", probability=probability),
    ]
    side = SENTIMENT_OF.get(change.direction) or findings.model.points.table.at[change.point, "sentiment"]
    when = words.when(change, findings.periods.index[-1])
    return Told(Selection.of(change), SIGNS[change.direction], side, when, words.change(change), basis)


def _of_mix(change: MixChange, within: str | None, words: Wording) -> Told:
    before, after = change.before_within, change.after_within
    like = (
        words("unlike")
        if isnan(before + after)
        else words("like", before=percent(before), after=percent(after))
    )
    return Told(
        Selection.of(change),
        SIGNS["mix"],
        "neutral",
        words("mix_from" if change.until != change.period else "mix_in", period=change.period),
        words("only_seems", change=words.change(change), like=like),
        [
            words(
                "mix_basis",
                column=within,
                before=change.groups_before,
                after=change.groups_after,
                both=change.groups_both,
            )
        ],
    )
