"""The one way to write results: it replaces no input and no file of the user's, and never only some files."""

import codecs
import errno
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from topicmood.support.errors import InputError
from topicmood.support.paths import paths_among, user_path
from topicmood.support.staging import Staging

#: Tells whether topicmood wrote a file. It goes by the file alone, so results may be copied and moved.
Signature = Callable[[Path], bool]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_HEAD_BYTES = 1_000


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str], decimals: int | None = None) -> None:
    """Writes UTF-8 with a BOM and no index. Text that Excel would run as a formula gets a leading '."""
    if decimals is not None:
        frame = frame.round({name: decimals for name, column in frame.items() if column.dtype.kind == "f"})
    names = _inert(pa.array([str(name) for name in frame.columns], pa.large_string())).to_pylist()
    table = pa.table([_values(column) for _, column in frame.items()], names=names)
    with Path(path).open("wb") as file:
        file.write(codecs.BOM_UTF8)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(batch_size=16_384))


def _values(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        values = _values(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
        return values if column.cat.categories.dtype.kind in "iuf" else values.fill_null("")
    if column.dtype.kind in "iuf":
        return pa.array(column)
    return _inert(pa.array(column.astype("string[pyarrow]")).fill_null(""))


def _inert(text: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A negative number is no formula, even in a column of text."""
    marked = pc.replace_substring_regex(text, r"^([=+\-@\t\r])", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(text, r"^-[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?$"), text, marked)


def table_starting(*columns: str) -> Signature:
    """Of `write_csv`, which quotes every name. A table that Excel or pandas has saved again is the user's."""
    header = codecs.BOM_UTF8 + ",".join(f'"{column}"' for column in columns).encode()
    return lambda path: _head(path).startswith(header)


def page_titled(ending: str) -> Signature:
    return lambda path: f"{ending}</title>".encode() in _head(path)


def named_by_digest(path: Path) -> bool:
    """The signature of checkpoints and other files that are kept only to save work."""
    return re.search("[0-9a-f]{32}", path.name) is not None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def check_destination(
    folder: str | os.PathLike[str], files: Mapping[str, Signature], *inputs: object
) -> None:
    """Refuse, before any long work, whatever `replacing_files` would refuse."""
    with suppress(GeneratorExit), replacing_files(folder, files, *inputs):
        raise GeneratorExit  # Abandoning the block removes any folder that it made.


@contextmanager
def replacing(
    path: str | os.PathLike[str], signature: Signature = named_by_digest, *inputs: object
) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` as in `replacing_files`."""
    path = user_path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a device must be written to, not replaced.
        yield path
        return
    path = path.resolve() if path.is_symlink() else path
    with replacing_files(path.parent, {path.name: signature}, *inputs) as new:
        yield new / path.name


@contextmanager
def replacing_files(
    folder: str | os.PathLike[str],
    files: Mapping[str, Signature],
    *inputs: object,
    outdated: Mapping[str, Signature] | None = None,
) -> Iterator[Path]:
    """Yields a staging folder, whose files move into `folder` only when the block completes.

    Args:
        folder: Where the results go. It is made if need be, and its other files are never touched.
        files: What the block writes, each with the signature that an earlier file of its name must have.
        inputs: What the results are made from, as `paths_among` takes it.
        outdated: Earlier results that the block does not write. Those that have their signature are removed.

    Raises:
        InputError: Before the block runs, if the folder cannot be written or a file may not be replaced.
            After it, if such a file has come since, or the disk is full.
    """
    folder, sources = user_path(folder), paths_among(*inputs)

    def check() -> None:
        for name, signature in files.items():
            if objection := _objection(folder / name, signature, sources):
                raise InputError(objection)

    with _staging_in(folder) as staging:
        check()
        yield staging.new
        check()
        removed = [
            name for name, own in (outdated or {}).items() if not _objection(folder / name, own, sources)
        ]
        try:
            staging.move_in(removed)
        except PermissionError as error:
            raise InputError(_held_open(error)) from None


def _objection(path: Path, signature: Signature, sources: tuple[Path, ...]) -> str | None:
    """Why a file may not be replaced, if it may not."""
    if not path.exists():
        return None
    if path.is_dir():
        return f"Cannot write {path}: it is a folder; move it, or choose another --out."
    for source in sources:
        if source.exists() and source.samefile(path):
            return f"The results would replace the input {source}; choose another --out."
    try:
        # An empty file, such as a temporary one, holds nothing to lose.
        if path.is_file() and (path.stat().st_size == 0 or signature(path)):
            return None
    except PermissionError as error:
        return _held_open(error)
    return (
        f"{path} is not an earlier result of this kind, and would be lost; move it, or choose another --out."
    )


def _held_open(error: PermissionError) -> str:
    return f"Cannot replace {error.filename}; close any program that has it open."


@contextmanager
def _staging_in(folder: Path) -> Iterator[Staging]:
    """Makes the folder if need be, and takes it away again if the block fails."""
    made: list[Path] = []
    try:
        with ExitStack() as stack:
            try:
                made = [path for path in (folder, *folder.parents) if not path.exists()]
                folder.mkdir(parents=True, exist_ok=True)
                staging = stack.enter_context(Staging.inside(folder))
            except OSError as error:
                cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
                raise InputError(
                    f"Cannot write to the folder {folder}: {cause}; choose another with --out."
                ) from None
            yield staging
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise InputError(
                f"The disk has no room for {folder}; free some space. Earlier results are unchanged."
            ) from None
        raise
