"""English reviews."""

from topicmood.preprocessing.english.language import English

__all__ = ["English"]
