"""Languages that have no rules here."""

from topicmood.preprocessing.other.language import Other

__all__ = ["Other"]
