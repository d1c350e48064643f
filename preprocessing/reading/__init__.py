"""Review exports, as people save them, to one clean table."""

from topicmood.preprocessing.reading.reader import (
    Source,
    read_labelled,
    read_reviews,
    read_words,
    without_spam,
)

__all__ = ["Source", "read_labelled", "read_reviews", "read_words", "without_spam"]
