"""Terms and texts, as people write and read them."""

import re

_SPACED_JOINT = re.compile(r"(?<=[a-zà-ɏ])_|_(?=[a-zà-ɏ])", re.IGNORECASE)


def readable(term: str) -> str:
    """A model joins a negation to its word, as in not_work and 不_好."""
    return _SPACED_JOINT.sub(" ", term).replace("_", "")


def size_of(text: str) -> int:
    """Bytes of UTF-8, with a Thai letter as one, measure what a text says about alike in any script."""
    encoded = text.encode(errors="replace")
    return len(encoded) - 2 * encoded.count(b"\xe0")
