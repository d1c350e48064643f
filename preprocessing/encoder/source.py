"""Which encoder is meant, and where its files are: in a folder, or downloaded once from the model hub."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from topicmood.support.errors import InputError

if TYPE_CHECKING:
    from topicmood.preprocessing.encoder.network import Network

#: All that is read of an encoder. None of these can hold code.
FILES = ("config.json", "tokenizer.json", "model.safetensors")

#: A name on the hub, a folder, "default", or "none".
EncoderName = str | os.PathLike[str] | None

_SECONDS_TO_ANSWER = 5
_DIGEST = "sha256:"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Unavailable(InputError):
    """An encoder is not on this machine, and could not be downloaded."""


@dataclass(frozen=True)
class Encoder:
    """One version of one encoder. It holds no weights, so it is light to save and to send.

    Attributes:
        name: Its name on the hub, or the whole path of its folder.
        revision: The hub's commit, or the digest of the folder's files.
    """

    name: str
    revision: str

    def __str__(self) -> str:
        """Of a folder, only the last part: a report may be passed on."""
        name = Path(self.name).name if self.revision.startswith(_DIGEST) else self.name
        return f"{name}@{self.revision.removeprefix(_DIGEST)[:7]}"

    def folder(self) -> Path:
        """Where exactly this version is, after a download if need be."""
        if not self.revision.startswith(_DIGEST):
            return _from_hub(self.name, self.revision)
        if not Path(self.name).is_dir():
            raise InputError(f"The encoder's folder {self.name} is gone; name its new place with `encoder`.")
        if _digest(Path(self.name)) != self.revision:
            raise InputError(
                f"The encoder in {self.name} has changed since the fit; put it back, or fit again."
            )
        return Path(self.name)

    def network(self, device: str = "cpu") -> "Network":
        """Ready to encode, and loaded once in each process."""
        from topicmood.preprocessing.encoder.network import loaded

        return loaded(self, device)


DEFAULT = Encoder(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)


def find_encoder(wanted: EncoderName = DEFAULT.name) -> Encoder | None:
    """The encoder in that folder or else of that name on the hub, with its files on this machine."""
    if wanted == "default":
        wanted = os.environ.get("TOPICMOOD_ENCODER") or DEFAULT.name
    if wanted is None or (isinstance(wanted, str) and wanted.lower() == "none"):
        return None
    name, folder = os.fspath(wanted), Path(wanted).expanduser()
    if name and folder.is_dir():
        return Encoder(str(folder.resolve()), _digest(folder))
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"`encoder` takes a name on the model hub, a folder, or none; {name!r} is no folder."
        )
    if name in (DEFAULT.name, DEFAULT.name.partition("/")[2]):
        DEFAULT.folder()
        return DEFAULT
    return Encoder(name, _from_hub(name, "main").name)


def _digest(folder: Path) -> str:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(f"An encoder's folder holds {', '.join(FILES)}, and {folder} lacks {missing[0]}.")
    digest = hashlib.sha256()
    for path in (folder / name for name in FILES):
        status = path.stat()
        digest.update(_file_digest(path.resolve(), status.st_size, status.st_ctime_ns))
    return _DIGEST + digest.hexdigest()


@cache
def _file_digest(path: Path, size: int, changed: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _from_hub(name: str, revision: str) -> Path:
    """The folder in the hub's cache, named for its commit. With the files there, nothing is asked."""
    import huggingface_hub as hub

    try:
        paths = [hub.try_to_load_from_cache(name, file, revision=revision) for file in FILES]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0])).parent
        # A download retries for minutes where the hub is out of reach. This asks once.
        listed = hub.model_info(name, revision=revision, timeout=_SECONDS_TO_ANSWER).siblings or []
        if missing := [file for file in FILES if file not in {each.rfilename for each in listed}]:
            raise InputError(
                f"The encoder {name} has no {missing[0]}; choose one that has {', '.join(FILES)}."
            )
        paths = [hub.hf_hub_download(name, file, revision=revision) for file in FILES]
        return Path(str(paths[0])).parent
    except InputError:
        raise
    except Exception as error:  # Each version of the client has an HTTP library with errors of its own.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise Unavailable(
            f"The encoder {name} is not on this machine and could not be downloaded ({cause}); "
            "check its name and the connection."
        ) from error
