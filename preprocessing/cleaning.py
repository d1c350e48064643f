"""Blanks what a platform adds to a review, and leaves every other character in its place."""

import re

NOISE = re.compile(r"&#?\w+;|</?[a-zA-Z][^<>]*>|https?://[!-~]+|此用户\w+[!！]?|系统默认好评|\[追评\]")


def blank_noise(text: str) -> str:
    """`text` at the same length, with spaces for markup, links and platform filler."""
    return NOISE.sub(lambda match: " " * len(match[0]), text)
