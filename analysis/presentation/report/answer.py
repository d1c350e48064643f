"""The report's first screen: what to fix, what is praised, and what changed."""

from typing import NamedTuple

from topicmood.analysis.findings.headlines import Leader, find_headlines
from topicmood.analysis.findings.selection import Selection
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.terms import readable
from topicmood.analysis.findings.voices import Quote
from topicmood.analysis.presentation.news import Told, told, why_no_change
from topicmood.analysis.presentation.wording import Wording, percent


class Headline(NamedTuple):
    """A point or a topic. `figures` are short phrases, the first of which is its share of the reviews."""

    selection: Selection
    reviews: int
    figures: list[str]
    phrases: str
    quote: Quote


class Answer(NamedTuple):
    """`headlines` is by sentiment, which is "" under a model that has none."""

    headlines: dict[str, list[Headline]]
    news: list[tuple[Told, Quote | None]]
    has_doubt: bool
    why_no_change: str


def answer_section(findings: Findings, words: Wording) -> Answer:
    found = find_headlines(findings)
    headlines = {
        sentiment: [_of_topic(leader, findings, words) for leader in leaders]
        for sentiment, leaders in found.leaders.items()
    }
    news = [(told(change, words), quote) for change, quote in found.news]
    named = [each.selection.topic for own in headlines.values() for each in own]
    named += [change.selection.topic for change, _ in news]
    return Answer(
        headlines, news, findings.ranked_topics["doubted"][named].any(), words(why_no_change(findings))
    )


def _of_topic(leader: Leader, findings: Findings, words: Wording) -> Headline:
    joiner = ": " if findings.model.language.separator else ""
    return Headline(
        Selection(leader.topic, sentiment=leader.sentiment),
        leader.reviews,
        [words("of_reviews", share=percent(leader.reviews / len(findings.corpus.reviews)))],
        " · ".join(readable(joiner.join(phrase)) for phrase in leader.phrases),
        leader.quote,
    )
