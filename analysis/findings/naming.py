"""Topics' themes, and their readable names."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from topicmood.inference import Posterior
from topicmood.preprocessing.corpus import Corpus

_WORDS_A_NAME = 3
_CANDIDATES = 12


def topic_names(posterior: Posterior, corpus: Corpus, passages: pd.DataFrame) -> tuple[str, ...]:
    """A distinct name for each topic, given the passages as `label_passages` labels them.

    A seeded topic has the user's name. Any other is named by the theme of most of its opinions, if they
    share one, then by its commonest aspects, then by its commonest terms.
    """
    names = _seeded_names(posterior)
    themes, terms = topic_themes(posterior, corpus, passages), posterior.top_terms(_CANDIDATES)
    aspects = dict(iter(passages.groupby("topic")["aspect"]))
    for topic in range(len(names), posterior.topics):
        if topic not in aspects:
            names.append(f"(unused {topic})")
            continue
        shares = aspects[topic].value_counts(normalize=True).drop("", errors="ignore")
        theme = [themes[topic]] if topic in themes else []
        words = [*theme, *shares.index[shares >= 0.05], *terms[topic]]
        name = " / ".join(_unlike(words)) or "(no words)"
        names.append(f"{name} ({topic})" if name in names else name)
    return tuple(names)


def topic_themes(posterior: Posterior, corpus: Corpus, passages: pd.DataFrame) -> dict[int, str]:
    """The theme that most of a topic's opinions share, if any. A seeded topic is about its seeds alone."""
    if "theme" not in corpus.bags:
        return {}
    bag = corpus.bags["theme"]
    topics = passages["topic"].to_numpy()[corpus.units["passage"]]
    counts = pd.DataFrame({"topic": np.repeat(topics, bag.lengths), "theme": bag.symbols}).value_counts()
    sizes, seeded = np.bincount(topics), len(_seeded_names(posterior))
    return {
        topic: bag.vocabulary[theme]
        for (topic, theme), count in counts.items()
        if topic >= seeded and 2 * count > sizes[topic]
    }


def _seeded_names(posterior: Posterior) -> list[str]:
    return list(posterior.settings["model_settings"].get("seeds") or ())


def _unlike(words: Iterable[str]) -> list[str]:
    """The first words that say something new: not 发货速度 after 发货."""
    kept: list[str] = []
    for word in words:
        if not any(word.lower() in other.lower() or other.lower() in word.lower() for other in kept):
            kept.append(word)
    return kept[:_WORDS_A_NAME]
