"""A word that the report's reader knows, for a topic whose own words are foreign."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np
import pandas as pd

from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.opinions.extractor import Extractor

# A gloss needs this cosine with one of the topic's words, each of which counts a little less than the last.
_NEAR, _DISCOUNT, _WORDS = 0.6, 0.07, 5
_NATIVE = {"en": "english", "zh": "chinese"}


def glosses(topics: Mapping[int, Sequence[str]], extractor: Extractor, language: str) -> dict[int, str]:
    """By topic, given its words in order; none if they are in that language.

    With no encoder, only the glossary's own words are known.
    """
    written = sorted({word for words in topics.values() for word in words[:_WORDS]})
    if not written or extractor.languages.main.name in (_NATIVE[language], "tokenised"):
        return {}
    plain = tomllib.loads(files("topicmood.analysis").joinpath("data", "glossary.toml").read_text("utf-8"))
    glossary = pd.DataFrame(plain["words"], columns=plain["languages"])
    known = glossary.to_numpy().ravel().tolist()
    likeness = np.equal.outer(np.char.lower(written), known).astype(float)
    if isinstance(extractor, RulesAndEncoder):
        likeness = np.maximum(likeness, extractor.likeness(written, known))
    by_entry = pd.DataFrame(likeness.reshape(len(written), len(glossary), -1).max(2), written)
    found = {}
    for topic, words in topics.items():
        own = by_entry.loc[list(words[:_WORDS])]
        merit = own.sub(_DISCOUNT * np.arange(len(own)), axis=0).max()
        if merit.max() >= _NEAR:
            found[topic] = glossary[language][merit.idxmax()]
    return found
