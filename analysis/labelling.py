"""The topics of passages that a model was not fitted to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from topicmood.analysis.new_topics import NONE, Newcomers, NewTopic
from topicmood.inference import Posterior, label_passages
from topicmood.inference.measures import topic_terms
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.language import Language


def label_newcomers(
    newcomers: Newcomers, added: Sequence[NewTopic], language: Language
) -> tuple[np.ndarray, pd.DataFrame]:
    """Which units can be labelled, and their passages: as by `label_passages`, or in an added topic."""
    posterior, corpus = newcomers.posterior, newcomers.corpus
    topic = newcomers.topics_among(added)
    topic[topic != NONE] += posterior.topics
    is_known = corpus.bags["term"].over(posterior.labels["term"]).lengths > 0
    passage = corpus.units["passage"].to_numpy()
    if corpus.unit == "opinions":
        # As in fitting, an unknown opinion still has its polarity, and any other unknown unit has nothing.
        usable = np.ones(len(corpus), bool)
        if newcomers.other is not None and not corpus.vectors:
            strange = ~is_known & (corpus.bags["term"].lengths > 0) & (topic == NONE)
            topic[strange] = _by_theme(posterior, corpus, language, newcomers.other)[strange]
    else:
        usable = is_known | (topic != NONE)[passage]
    passages = label_passages(posterior, corpus if usable.all() else corpus.keep(usable))
    topic = topic[np.unique(passage[usable])]
    return usable, passages.assign(topic=passages["topic"].mask(topic != NONE, topic.astype(np.int16)))


def _by_theme(posterior: Posterior, corpus: Corpus, language: Language, other: int) -> np.ndarray:
    """For each opinion, the topic that has the words of its theme, or else that of the leftovers.

    With no word to go by, the posterior would give its largest topic. A fit that dropped rare words did so
    with its own opinions, which must keep their topics, so it gives `NONE`.
    """
    uses = pd.DataFrame(topic_terms(posterior).T, posterior.labels["term"])
    if round(uses.sum(axis=1).min()) > 1:
        return np.full(len(corpus), NONE)
    topics, bag = np.full(len(corpus), other), corpus.bags["theme"]
    if grammar := getattr(language, "grammar", None):
        homes = uses.groupby(grammar.theme).sum().idxmax(axis=1)
        topics[bag.lengths > 0] = homes.reindex(bag.vocabulary, fill_value=other).to_numpy()[bag.symbols]
    return topics
