"""Plain data as one file: a zip of JSON, .npy arrays and Arrow tables, with no pickle."""

import io
import json
import os
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather

from topicmood.support.errors import InputError
from topicmood.support.output import Signature, replacing
from topicmood.support.paths import user_path

#: Dicts, lists, strings, numbers, arrays of numbers, and pandas' frames and series, nested.
Plain = dict[str, Any]

MANIFEST = "manifest.json"
_ARRAY, _FRAME, _SERIES = "$array", "$frame", "$series"
_TEXT = {pa.large_string(): pd.StringDtype("pyarrow", na_value=np.nan)}
# What zipfile, zlib, json and numpy raise on bytes that are not what we wrote.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, RuntimeError)


def write_archive(path: str | os.PathLike[str], kind: str, version: int, content: Plain) -> None:
    """Write one file, which replaces an earlier one only when it is complete."""
    with replacing(path, archive_of(kind)) as staged, zipfile.ZipFile(staged, "w") as archive:
        manifest = json.dumps(
            {"format": kind, "version": version, **content}, default=partial(_store, archive)
        )
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest, zipfile.ZIP_DEFLATED)


def _store(archive: zipfile.ZipFile, value: np.ndarray | pd.DataFrame | pd.Series) -> Plain:
    if isinstance(value, pd.DataFrame | pd.Series):
        member = zipfile.ZipInfo(f"tables/{len(archive.filelist)}.arrow")
        with archive.open(member, "w", force_zip64=True) as file:
            pyarrow.feather.write_feather(pd.DataFrame(value), file, compression="zstd")
        return {_SERIES if isinstance(value, pd.Series) else _FRAME: member.filename}
    member = zipfile.ZipInfo(f"arrays/{len(archive.filelist)}.npy")
    # Draws are noise, which takes long to compress and gets no smaller.
    if value.dtype.kind != "f" or np.count_nonzero(value) < value.size / 2:
        member.compress_type = zipfile.ZIP_DEFLATED
    with archive.open(member, "w", force_zip64=True) as file:
        np.lib.format.write_array(file, np.asarray(value, order="C"), allow_pickle=False)
    return {_ARRAY: member.filename}


def _restore(archive: zipfile.ZipFile, entry: Plain) -> Any:
    kind, name = next(iter(entry.items()), (None, None))
    if kind not in (_ARRAY, _FRAME, _SERIES) or len(entry) > 1 or not isinstance(name, str):
        return entry
    # Reading it whole tests the checksum before anything trusts its header.
    member = io.BytesIO(archive.read(name))
    if kind == _ARRAY:
        return np.lib.format.read_array(member, allow_pickle=False)
    frame = pyarrow.feather.read_table(member).to_pandas(types_mapper=_TEXT.get)
    return frame if kind == _FRAME else frame.iloc[:, 0]


def archive_of(kind: str) -> Signature:
    """Of `write_archive`, in any version of the format."""
    opening = json.dumps({"format": kind}).removesuffix("}").encode()

    def signature(path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as manifest:
                return manifest.read(len(opening)) == opening
        except _DAMAGE:
            return False

    return signature


def read_archive(path: str | os.PathLike[str], kind: str, version: int) -> Plain:
    """What `write_archive` wrote, in this `version` of the format or an earlier one.

    Raises:
        InputError: The file is of another kind, damaged, or from a later version.
    """
    with user_path(path).open("rb") as source:
        try:
            with zipfile.ZipFile(source) as archive:
                manifest = archive.read(MANIFEST)
                _check_heading(path, json.loads(manifest), kind, version)
                return json.loads(manifest, object_hook=partial(_restore, archive))
        except InputError:
            raise
        except (*_DAMAGE, OSError) as error:
            raise damaged(path, kind) from error


def damaged(path: str | os.PathLike[str], kind: str) -> InputError:
    return InputError(f"{path} is cut short, damaged, or not a {kind}; copy it again, or fit again.")


def _check_heading(path: str | os.PathLike[str], heading: Any, kind: str, version: int) -> None:
    if not (isinstance(heading, dict) and heading["format"] == kind and isinstance(heading["version"], int)):
        raise damaged(path, kind)
    if heading["version"] > version:
        raise InputError(
            f"{path} was saved by a newer topicmood, in format {heading['version']}, and this one reads "
            f"up to format {version}; upgrade topicmood."
        )
