"""Writes results so that Excel opens them right and a failed run leaves the earlier ones whole."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    frame.to_csv(path, index=False, encoding="utf-8-sig")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write; it takes the place of `path` only when the block completes."""
    with replacing_files(Path(path).parent) as staging:
        yield staging / Path(path).name


@contextmanager
def replacing_files(folder: str | os.PathLike[str], ours: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a staging folder, whose files move into `folder` only when the block completes."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        yield Path(staging)
        for name in ours:
            (folder / name).unlink(missing_ok=True)
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)
