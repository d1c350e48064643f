"""Which theme of the word lists fits a topic, if any does."""

import numpy as np
import pandas as pd

from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.english import English
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.opinions.extractor import Extractor

# A theme is that of this share of a topic's opinions, and reviewers name it outright in this share.
_MOST, _NAMED = 0.4, 0.03
# A term means what an English word does from this cosine up. Fewer terms are matched than a list would know.
_SAME_WORD, _MOST_IF_MATCHED = 0.75, 0.25
_COMMONEST = 400
_BARE_JUDGEMENTS = ("great", "excellent", "amazing", "wonderful", "terrible", "awful", "disappointed", "love")


def topic_themes(corpus: Corpus, passages: pd.DataFrame, extractor: Extractor) -> dict[int, str]:
    """By topic, given the passages as `label_passages` labels them."""
    if "theme" not in corpus.bags:
        return {}
    language = extractor.languages.main
    topics = passages["topic"].to_numpy()[corpus.units["passage"]]
    if isinstance(extractor, RulesAndEncoder) and not hasattr(language, "grammar"):
        return _commonest(_by_meaning(corpus, extractor), topics, _MOST_IF_MATCHED)
    bag = corpus.bags["theme"]
    themes = pd.Series(bag.vocabulary[bag.symbols], np.repeat(np.arange(len(corpus)), bag.lengths))
    return {
        topic: theme
        for topic, theme in _commonest(themes, topics, _MOST).items()
        if _is_named(theme, passages.loc[passages["topic"] == topic, "aspect"], language)
    }


def _commonest(themes: pd.Series, topics: np.ndarray, least: float) -> dict[int, str]:
    """`themes` is indexed by unit, and has only the units with one."""
    counts = pd.DataFrame({"topic": topics[themes.index], "theme": themes.array}).value_counts()
    sizes, leading = np.bincount(topics), counts.groupby("topic").head(1)
    return {int(topic): theme for (topic, theme), count in leading.items() if count > least * sizes[topic]}


def _is_named(theme: str, aspects: pd.Series, language: Language) -> bool:
    """Whether the product has this theme, and has not just borrowed a word of it.

    A hospital's medicines are slow to arrive and its check-ups come in packages, yet it has no delivery. So
    the aspects must include the theme's own name, or more than one of its nouns.
    """
    if theme == language.general or not (grammar := getattr(language, "grammar", None)):
        return True
    nouns: dict[str, int] = {}
    for aspect, count in aspects.value_counts().head(_COMMONEST).items():
        for word in {token.word for token in language.tokens(aspect)}:
            if grammar.themes.get(word) == theme:
                nouns[word] = nouns.get(word, 0) + count
    borrowed = max((count for word, count in nouns.items() if word != theme), default=0)
    return sum(nouns.values()) - borrowed > _NAMED * len(aspects)


def _by_meaning(corpus: Corpus, reader: RulesAndEncoder) -> pd.Series:
    """The themes of a language with no word lists: those of the English words that its terms mean."""
    english = dict.fromkeys(_BARE_JUDGEMENTS, reader.languages.main.general) | dict(English.grammar.themes)
    bag = corpus.bags["term"]
    terms = list(bag.vocabulary[:_COMMONEST])
    # Terms are in lower case, and German's nouns are known by their capitals.
    likeness = reader.likeness([*terms, *map(str.capitalize, terms)], list(english))
    likeness = likeness.reshape(2, len(terms), len(english)).max(0)
    meant = pd.Series(np.array(list(english.values()))[likeness.argmax(1)])[likeness.max(1) > _SAME_WORD]
    units = np.repeat(np.arange(len(corpus)), bag.lengths)
    themes = pd.Series(bag.symbols, units).map(meant).dropna()
    # A bare judgement is general only where it stands beside no subject.
    ordered = themes.sort_values(key=lambda each: each == reader.languages.main.general, kind="stable")
    return ordered[~ordered.index.duplicated()]
