"""Topics' readable names, and which of them say nothing to act on."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from topicmood.analysis.findings.glosses import glosses
from topicmood.analysis.findings.terms import readable
from topicmood.analysis.findings.themes import topic_themes
from topicmood.inference import Posterior
from topicmood.models import Model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.opinions.extractor import Extractor

_WORDS_A_NAME = 3
_CANDIDATES = 12
_LEAST_SHARE = 0.025
# Among the themes' translations, the name of the topic that takes what is of no subject.
_OTHER = "other"


class Names(NamedTuple):
    """A distinct name for each topic; `other` and `general` are as in `FittedModel`."""

    names: tuple[str, ...]
    other: int | None
    general: tuple[int, ...]


def name_topics(
    model: Model,
    posterior: Posterior,
    corpus: Corpus,
    passages: pd.DataFrame,
    extractor: Extractor,
    translations: Mapping[str, str],
    language: str | None = None,
) -> Names:
    """From the passages as `label_passages` labels them.

    A seeded topic has the user's name. Any other is named by the theme that fits it, if one does, then by
    its most telling aspects, then by its most telling terms.

    Args:
        translations: The themes in the report's language.
        language: That language. If the reviews are in another, a word of it stands in for a missing theme.
    """
    names, outline = list(model.seeds), model.outline(corpus, posterior.topics)
    other = outline.other if outline else None
    themes = topic_themes(corpus, passages, extractor)
    themes = {topic: theme for topic, theme in themes.items() if topic >= len(names) and topic != other}
    aspects, terms = _telling_aspects(passages), _telling_terms(posterior)
    grammar = getattr(extractor.languages.main, "grammar", None)
    # "Arrived" counts as the term "delivery", which a reviewer of ambulances never wrote.
    unwritten = set(grammar.implied.values()) if grammar and "theme" in corpus.bags else set()
    used = set(passages["topic"].unique())
    words = {
        topic: [*aspects.get(topic, ()), *(readable(term) for term in terms[topic] if term not in unwritten)]
        for topic in range(len(names), posterior.topics)
    }
    leads = {topic: translations.get(theme, theme) for topic, theme in themes.items()}
    if language:
        leads |= glosses(
            {topic: words[topic] for topic in words.keys() - leads.keys() - {other}}, extractor, language
        )
    for topic, own in words.items():
        written = [leads[topic], *own] if topic in leads else own
        name = " / ".join(_unlike(written or map(readable, terms[topic]))) or "(no words)"
        if topic == other:
            name = translations.get(_OTHER, _OTHER)
        elif topic not in used:
            name = f"(unused {topic})"
        names.append(f"{name} ({topic})" if name in names else name)
    general = [topic for topic, theme in themes.items() if theme == extractor.languages.main.general]
    return Names(tuple(names), other, tuple(general))


def _telling_aspects(passages: pd.DataFrame) -> dict[int, list[str]]:
    """By topic, its common aspects as most often written. One that other topics share counts for less."""
    written = passages.groupby(["topic", "aspect"]).size().drop("", level="aspect", errors="ignore")
    table = written.sort_values(ascending=False, kind="stable").reset_index(name="uses")
    table["word"] = table["aspect"].str.lower()
    table = table.groupby(["topic", "word"], as_index=False).agg({"aspect": "first", "uses": "sum"})
    table["merit"] = table["uses"] ** 2 / table.groupby("word")["uses"].transform("sum")
    common = table[table["merit"] >= _LEAST_SHARE * table["topic"].map(passages["topic"].value_counts())]
    ranked = common.sort_values("merit", ascending=False, kind="stable")
    return {topic: list(own) for topic, own in ranked.groupby("topic")["aspect"]}


def _telling_terms(posterior: Posterior) -> pd.Series:
    """By topic, its commonest terms. One that other topics share, such as the firm's name, comes later."""
    counts = posterior.term_counts()
    uses = counts.sum(set(counts.dims) - {"topic", "term"}).to_pandas()
    merits = uses**2 / uses.sum()
    common = posterior.top_terms(_CANDIDATES)
    return pd.Series(
        {topic: list(merits.loc[topic, own].nlargest(len(own)).index) for topic, own in common.items()}
    )


def _unlike(words: Iterable[str]) -> list[str]:
    """The first words that say something new: not 发货速度 after 发货."""
    kept: dict[str, str] = {}
    for word in words:
        plain = word.lower().replace(" ", "")
        if not any(plain in other or other in plain for other in kept):
            kept[plain] = word
    return list(kept.values())[:_WORDS_A_NAME]
