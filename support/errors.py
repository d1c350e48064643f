"""The one error that users are meant to read."""

import re

_OPTION = re.compile(r'`([a-z_]+)(?:="?([^`"]*)"?)?`')


class InputError(ValueError):
    """Something in the user's files or settings cannot be used. The message is one line and names the fix."""


def with_flags(text: str) -> str:
    """A message for the command's users: `min_count` becomes --min-count, and `chains=4` --chains 4."""

    def flag(option: re.Match[str]) -> str:
        name = "set" if option[1] == "settings" else option[1].replace("_", "-")
        return f"--{name} {option[2] or ''}".rstrip()

    return _OPTION.sub(flag, text)
