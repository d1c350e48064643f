"""The names that have a meaning in every program. The engines and diagnostics know them only from here."""

import numpy as np

from topicmood.preprocessing.corpus import Corpus

#: The latent that every program draws, and by which results are told.
TOPIC = "topic"
#: A latent that a program may draw, and the meaning of its values.
SENTIMENT = "sentiment"
SENTIMENTS = ("positive", "negative", "neutral")
POSITIVE, NEGATIVE, NEUTRAL = range(3)

#: The covariate whose values are documents: they are held out whole, and new ones come with new data.
REVIEW = "review"
#: The covariate by which draws are tallied.
PERIOD = "period"
#: The bag that describes a topic to its reader.
TERM = "term"

#: The kinds of unit that are one symbol each.
SINGLE_SYMBOL_UNITS = ("words", "pairs")


def leaning(corpus: Corpus) -> np.ndarray:
    """How far the lexicon takes each unit for praise. It names the sentiments where no prior does."""
    codes, polarities = corpus.covariate("polarity")
    terms = corpus.bags[TERM]
    of_terms = np.diff(np.append(0, np.cumsum(terms.polarity[terms.symbols]))[terms.offsets])
    return polarities.astype(float).to_numpy()[codes] + of_terms
