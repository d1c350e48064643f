"""A file's bytes, and their text."""

import codecs
import io
import re
from pathlib import Path

import chardet

from topicmood.support.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
# Marks damaged bytes. The usual U+FFFD will not do: real reviews hold it, and are otherwise sound.
DAMAGE = "\uffff"
codecs.register_error("topicmood-damage", lambda error: (DAMAGE, error.end))

_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5",
    "cp874",
    "cp1252",
)
# Nearly any bytes are valid Windows-1252, so damaged Chinese, Thai or UTF-8 would pass for it, as gibberish.
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{3}[\xc0-\xff]|\xe2\x80[\x80-\xbf]")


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


def open_text(data: bytes, name: str, encoding: str | None) -> io.TextIOWrapper:
    """`data` as a stream of text. Damaged bytes are refused, or become DAMAGE if `encoding` is given."""
    try:
        stream = io.TextIOWrapper(
            io.BytesIO(data), encoding or _detected(data, name), errors="topicmood-damage", newline=""
        )
        if stream.read(1) != "\ufeff":
            stream.seek(0)
    except LookupError:
        raise InputError(
            f"--encoding {encoding} is not an encoding; try utf-8, gb18030, big5 or tis-620."
        ) from None
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding} ({error}); correct --encoding.") from None
    return stream


def _detected(data: bytes, name: str) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data) or 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None or not _is_sound(data, encoding):
        raise InputError(
            f"{name} has damaged bytes, or an encoding that cannot be recognised; name it with --encoding "
            "(utf-8, gb18030, big5, tis-620, ...) and any damaged rows are set aside."
        )
    return encoding


def _is_sound(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return encoding != "cp1252" or not _NOT_WESTERN.search(data)
