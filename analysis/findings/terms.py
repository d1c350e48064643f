"""A model's terms, as people write them."""

import re

_SPACED_JOINT = re.compile(r"(?<=[a-zà-ɏ])_|_(?=[a-zà-ɏ])", re.IGNORECASE)


def readable(term: str) -> str:
    """A model joins a negation to its word, as in not_work and 不_好."""
    return _SPACED_JOINT.sub(" ", term).replace("_", "")
