"""What the report, the terminal and a notebook all say of an analysis."""

import pandas as pd

from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.terms import readable
from topicmood.analysis.presentation.wording import UNRELIABLE_MARK, Wording, percent
from topicmood.preprocessing.encoder.reader import RulesAndEncoder

#: The least and the most complaint precision in docs/quality.md, in tenths.
REAL_COMPLAINTS = {"low": 5, "high": 8}


def scope(findings: Findings, words: Wording) -> list[str]:
    topics, times = findings.topics, findings.reviews.table["time"]
    facts = [
        words.count(len(findings.corpus.reviews), "review"),
        words.count(len(findings.passages), "opinion"),
        words.count(len(topics), "topic"),
    ]
    if findings.has_sentiment:
        facts.append(words("overall", share=percent(topics["positive"].sum() / len(findings.passages))))
    if times.notna().any():
        first, last = times.min().date(), times.max().date()
        facts.append(str(first) if first == last else words("span", first=first, last=last))
    return facts


def trust(findings: Findings, words: Wording) -> str:
    """How often a complaint that was found is one, where that has been measured."""
    if not findings.has_sentiment:
        return ""
    if findings.corpus.unit != "opinions":
        return words("trust_unknown")
    has_encoder = isinstance(findings.model.extractor, RulesAndEncoder)
    return words("trust" if has_encoder else "trust_rules", **REAL_COMPLAINTS)


def labelled_topics(findings: Findings, words: Wording) -> pd.DataFrame:
    """The ranked topics, each with the `label` that it goes by: its name, marked if it is new or doubted.

    Its `terms` are as people write them.
    """
    topics = findings.ranked_topics
    names = topics["name"].mask(topics["new"], topics["name"] + words("new_mark"))
    return topics.assign(
        label=names + topics["doubted"].map({True: UNRELIABLE_MARK, False: ""}),
        terms=findings.top_terms.map(lambda terms: ", ".join(map(readable, terms))),
    )
