"""The words by which opinions can be picked out: the things judged, and the words used for them."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.terms import readable

# For each topic and sentiment.
_MOST_WORDS = 100


class Words(NamedTuple):
    """A word's use by a passage: the positions of the one in `vocabulary`, and of the other in `passages`."""

    vocabulary: list[str]
    passages: np.ndarray
    codes: np.ndarray


def common_aspects(findings: Findings) -> Words:
    return _common(findings, *_each_passage(findings.passages["aspect"].str.lower()))


def common_words(findings: Findings) -> Words:
    """The judging words in their normal form or, under a model that finds none, the terms."""
    if findings.voices.has_pairs:
        return _common(findings, *_each_passage(findings.passages["head"]))
    bag = findings.corpus.bags["term"]
    # Shareable findings withhold some terms, and those are not among their counts.
    counts = (findings.term_counts(*each) for each in product(findings.topics["topic"], findings.sentiments))
    terms = bag.vocabulary.where(bag.vocabulary.isin(pd.concat(counts).index), "")
    codes, vocabulary = pd.factorize(terms.map(readable))
    passages = np.repeat(findings.corpus.units["passage"].to_numpy(), bag.lengths)
    return _common(findings, passages, codes[bag.symbols], vocabulary)


def _each_passage(words: pd.Series) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    codes, vocabulary = pd.factorize(words)
    return np.arange(len(words)), codes, vocabulary


def _common(findings: Findings, passages: np.ndarray, codes: np.ndarray, vocabulary: pd.Index) -> Words:
    """Every use of the words that are among the commonest of any topic and sentiment."""
    uses = (
        findings.passages.filter(["topic", "sentiment"]).iloc[passages].assign(code=codes, passage=passages)
    )
    uses = uses[(vocabulary != "")[codes]].drop_duplicates(["passage", "code"])
    counts = uses.drop(columns="passage").value_counts()
    kept = counts[counts > 1].groupby(counts.index.names[:-1], observed=True).head(_MOST_WORDS)
    common = kept.index.unique("code")
    uses = uses[uses["code"].isin(common)]
    return Words(list(vocabulary[common]), uses["passage"].to_numpy(), common.get_indexer(uses["code"]))
