"""Thai reviews."""

from topicmood.preprocessing.thai.language import Thai
from topicmood.preprocessing.thai.segmentation import fine_tags, normalise, segment

__all__ = ["Thai", "fine_tags", "normalise", "segment"]
