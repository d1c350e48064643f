"""Writes results so that Excel opens them right and a failed run leaves the earlier ones whole."""

import codecs
import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from topicmood.support.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Writes UTF-8 with a BOM and no index. Text that Excel would run as a formula gets a leading '."""
    names = _inert(pa.array([str(name) for name in frame.columns], pa.large_string())).to_pylist()
    table = pa.table([_cells(column) for _, column in frame.items()], names=names)
    with Path(path).open("wb") as file:
        file.write(codecs.BOM_UTF8)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(batch_size=16_384))


def _cells(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        cells = _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
        return cells if column.cat.categories.dtype.kind in "iuf" else cells.fill_null("")
    if column.dtype.kind in "iuf":
        return pa.array(column)
    text = pa.array(column.astype("string[pyarrow]")).fill_null("")
    if column.dtype == object:
        is_number = column.map(pd.api.types.is_number).to_numpy(bool)
        return pc.if_else(is_number, text, _inert(text))
    return _inert(text)


def _inert(text: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.replace_substring_regex(text, r"^([=+\-@\t\r])", r"'\1", max_replacements=1)


def check_destination(folder: str | os.PathLike[str], names: Iterable[str], source: object) -> None:
    """Refuse, before any long work, a folder that is unwritable or whose results would replace an input."""
    results = {Path(folder, name).resolve() for name in names}
    for each in source if isinstance(source, list | tuple) else [source]:
        if isinstance(each, str | os.PathLike) and Path(each).resolve() in results:
            raise InputError(f"The results would replace the input {each}; choose another --out.")
    with suppress(GeneratorExit), replacing_files(folder):
        raise GeneratorExit  # Abandoning the block removes any folder that it made.


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write; it takes the place of `path` only when the block completes."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a device must be written to, not replaced.
        yield path
        return
    path = path.resolve() if path.is_symlink() else path
    with replacing_files(path.parent) as staging:
        yield staging / path.name


@contextmanager
def replacing_files(folder: str | os.PathLike[str], ours: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a staging folder, whose files move into `folder` only when the block completes.

    Args:
        folder: Where the results go. It is made if need be, and its other files are never touched.
        ours: Files that an earlier run may have written; those that this run does not write are removed.

    Raises:
        InputError: The folder cannot be written (before the block runs), or the disk is full.
    """
    folder = Path(folder)
    made: list[Path] = []
    try:
        try:
            made = [path for path in (folder, *folder.parents) if not path.exists()]
            folder.mkdir(parents=True, exist_ok=True)
            # Inside the folder, so that a move is a rename on one file system.
            scratch = tempfile.TemporaryDirectory(prefix=".topicmood-", dir=folder)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(
                f"Cannot write to the folder {folder}: {cause}; choose another with --out."
            ) from None
        with scratch:
            staging = Path(scratch.name, "new")
            staging.mkdir()
            yield staging
            _move_in(staging, folder, Path(scratch.name, "old"), ours)
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise InputError(
                f"The disk has no room for {folder}; free some space. Earlier results are unchanged."
            ) from None
        raise


def _move_in(staging: Path, folder: Path, earlier: Path, ours: Iterable[str]) -> None:
    """Moves every staged file into the folder or, if anything interrupts that, none."""
    written = sorted(path.relative_to(staging) for path in staging.rglob("*") if path.is_file())
    for name in written:
        if (folder / name).is_dir():
            raise InputError(
                f"Cannot write {folder / name}: it is a folder; move it, or choose another --out."
            )
        with (staging / name).open("rb+") as file:
            os.fsync(file.fileno())  # Some file systems report a full disk only now.
        if (folder / name).exists():
            shutil.copymode(folder / name, staging / name)
    replaced = [name for name in {*written, *map(Path, ours)} if (folder / name).is_file()]
    moves = [(folder / name, earlier / name) for name in replaced]
    moves += [(staging / name, folder / name) for name in written]
    if len(written) == 1 and replaced == written:
        moves = moves[1:]  # One rename replaces one file, with no moment at which it is missing.
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException as error:
        for source, target in reversed(begun if len(moves) > 1 else []):
            if not source.exists():
                target.replace(source)
        if isinstance(error, PermissionError):
            raise InputError(
                f"Cannot replace {error.filename}; close any program that has it open."
            ) from None
        raise
