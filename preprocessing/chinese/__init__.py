"""Chinese: segmentation with a review dictionary, a lexicon, and opinion extraction."""

from topicmood.preprocessing.chinese.language import Chinese

__all__ = ["Chinese"]
