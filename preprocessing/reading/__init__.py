"""Review exports, as people save them, to one clean table."""

from topicmood.preprocessing.reading.reader import read_labelled, read_reviews
from topicmood.preprocessing.reading.sources import Source
from topicmood.preprocessing.reading.spam import without_spam
from topicmood.preprocessing.reading.words import read_words

__all__ = ["Source", "read_labelled", "read_reviews", "read_words", "without_spam"]
