"""A file's bytes, and their text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from topicmood.support.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
# Marks damaged bytes. The usual U+FFFD will not do: real reviews hold it, and are otherwise sound.
DAMAGE = "\uffff"
codecs.register_error("topicmood-damage", lambda error: (DAMAGE, error.end))

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 cp950 cp874 cp1252"
# Nearly any bytes are valid Windows-1252, but chardet has no confidence in damaged Chinese or Thai read so.
_LEAST_CONFIDENCE = 0.002
_USUAL = "utf-8, gb18030, cp950 for Big5, or cp874 for Thai"


def file_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; name the files in it.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB a file; split it.")
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}; check the name.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def open_text(data: bytes, name: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """`data` as a stream of text. Damaged bytes are refused, or become DAMAGE if `encoding` is given."""
    errors = "topicmood-damage" if encoding else "strict"
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding or _detected(data, name), errors, newline="")
    except LookupError:
        raise InputError(f"--encoding {encoding} is not an encoding; try {_USUAL}.") from None
    try:
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        yield stream
    except UnicodeError as error:
        if encoding:
            raise InputError(f"{name} is not {encoding} ({error}); correct --encoding.") from None
        raise _unrecognised(name) from None


def _detected(data: bytes, name: str) -> str:
    found = chardet.detect(
        # chardet's Big5 is big5hkscs, which lacks the euro sign of Windows. A letter stands in for it.
        data.replace(b"\xa3\xe1", b"\xa4\xe1"),
        max_bytes=len(data) or 1,
        include_encodings=_ENCODINGS.split(),
        no_match_encoding=None,
        compat_names=False,
    )
    if found["encoding"] is None or found["confidence"] < _LEAST_CONFIDENCE:
        raise _unrecognised(name)
    return found["encoding"].replace("big5hkscs", "cp950")


def _unrecognised(name: str) -> InputError:
    return InputError(
        f"{name} has damaged bytes, or an encoding that cannot be recognised; name it with --encoding "
        f"({_USUAL}) and any damaged rows are set aside."
    )
