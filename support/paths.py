"""Paths as users give them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ as the home folder, as in a shell. A name such as ~draft.csv stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, since Path.expanduser raises on such a name.


def paths_among(*given: object) -> tuple[Path, ...]:
    """The absolute paths among arguments that may also be lists of paths, frames, models or None."""
    items = (item for each in given for item in (each if isinstance(each, list | tuple) else [each]))
    return tuple(user_path(item).absolute() for item in items if isinstance(item, str | os.PathLike))
