"""English words: their normal spelling and their part of speech."""

_COMMON = frozenset(
    "the is it and to of for this that was with not but very my good great love bad you have are so we works".split()
)


def is_known(word: str) -> bool:
    return word in _COMMON
