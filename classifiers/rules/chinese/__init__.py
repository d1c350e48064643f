"""Chinese, by regular expressions over the roles of a clause's words."""

from topicmood.classifiers.rules.chinese.language import Chinese

__all__ = ["Chinese"]
