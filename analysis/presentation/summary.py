"""An analysis in short: as plain text for a terminal, and as a table for a notebook."""

from collections.abc import Iterator
from functools import partial

from topicmood.analysis.findings.headlines import find_headlines
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.convergence import verdict_and_next_step
from topicmood.analysis.presentation.leaders import Worded, name_of, worded_leaders
from topicmood.analysis.presentation.news import (
    SIGNS,
    Told,
    changes_of_mix,
    newcomers,
    real_changes,
    why_no_change,
)
from topicmood.analysis.presentation.overview import labelled_topics, scope, trust
from topicmood.analysis.presentation.shell import render
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording, for_terminal, percent

_MOST_CHANGES, _MOST_OF_MIX = 12, 3
_VERBS = {SIGNS["new"]: " is", SIGNS["mix"]: ","}


def terminal_summary(findings: Findings) -> str:
    words = Wording("en")
    verdict = " ".join(verdict_and_next_step(findings.model, words))
    lines = [
        verdict,
        ", ".join(scope(findings, words)),
        "",
        *_complaint_lines(findings, words),
        *_topic_lines(findings, words),
    ]
    if changes := list(_change_lines(findings, words)):
        lines += ["", *changes]
    return for_terminal(lines)


def notebook_summary(findings: Findings, words: Wording) -> str:
    return render(
        "notebook.html",
        words=words,
        scope=scope(findings, words),
        complaints=_complaints(findings, words),
        trust=trust(findings, words),
        name=partial(name_of, findings=findings),
        topics=labelled_topics(findings, words),
        changes=newcomers(findings, words) + real_changes(findings, words) + changes_of_mix(findings, words),
        has_sentiment=findings.has_sentiment,
        mark=UNRELIABLE_MARK,
    )


def _complaints(findings: Findings, words: Wording) -> list[Worded]:
    """Points only, since the table of topics follows."""
    leaders = worded_leaders(find_headlines(findings), findings, words).get("negative", [])
    return [each for each in leaders if each.selection.point is not None]


def _complaint_lines(findings: Findings, words: Wording) -> Iterator[str]:
    if not (complaints := _complaints(findings, words)):
        return
    yield words("fix_first") + ", with 90% intervals:"
    for rank, each in enumerate(complaints, 1):
        figures = [each.reviews, each.share, each.stars, each.trend and each.trend.text.lstrip("↗↘ ")]
        yield f"{rank:5}  {each.name}: {', '.join(filter(None, figures)).replace('★', ' stars')}"
        yield f'       "{each.quote.before}{each.quote.opinion}{each.quote.after}"'
    yield from (trust(findings, words), "")


def _topic_lines(findings: Findings, words: Wording) -> Iterator[str]:
    topics, has_sentiment = labelled_topics(findings, words).sort_index(), findings.has_sentiment
    yield f"topic  opinions  {'positive (90% interval)  ' * has_sentiment}name: top terms"
    for topic in topics.itertuples():
        share = ""
        if has_sentiment:
            interval = f"({percent(topic.low)} to {percent(topic.high)})"
            share = f"{percent(topic.positive_share):>8} {interval:15} "
        yield f"{topic.topic:5}  {topic.opinions:8,}  {share}{topic.label}: {topic.terms}"
    if topics["doubted"].any():
        yield f"{UNRELIABLE_MARK.strip()} Not reliable; `topicmood diagnose` tells why."
    if empty := len(findings.model.shown) - len(topics):
        yield f"Topics with no opinion, left out: {empty}."


def _change_lines(findings: Findings, words: Wording) -> Iterator[str]:
    def listed(changes: list[Told], most: int, file: str) -> Iterator[str]:
        for change in changes[:most]:
            name, verb = name_of(change.selection, findings), _VERBS.get(change.sign, " got")
            yield f"{change.selection.topic:5}  {name}{verb} {change.when}: {change.how_far}"
        if len(changes) > most:
            yield f"       and {len(changes) - most} more, in {file}"

    if new := newcomers(findings, words):
        yield "Not in the earlier analysis:"
        yield from listed(new, _MOST_CHANGES, "topics.csv and points.csv")
    if changes := real_changes(findings, words):
        yield f"Changes, within each {findings.within}:" if findings.within else "Changes:"
        yield from listed(changes, _MOST_CHANGES, "changes.csv")
    elif findings.has_sentiment:
        yield words(why_no_change(findings))
    if of_mix := changes_of_mix(findings, words):
        yield f"Figures that moved only because the mix of {findings.within} changed:"
        yield from listed(of_mix, _MOST_OF_MIX, "mix_changes.csv")
