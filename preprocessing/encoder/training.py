"""What is learnt from the examples for an encoder: built on first use, and kept in the user's cache."""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from topicmood.preprocessing.encoder.examples import FILES, examples
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import Encoder
from topicmood.preprocessing.encoder.space import Space
from topicmood.support.archive import Plain, read_archive, write_archive
from topicmood.support.errors import InputError

_FORMAT, _VERSION = "topicmood head", 1
_MADE_BY = ("examples.py", "network.py", "bert.py", "head.py", "space.py")


def learnt(encoder: Encoder, device: str = "cpu") -> tuple[Head, Space]:
    plain = _learnt(encoder, device)
    return Head(**plain["head"]), Space(**plain["space"])


def _learnt(encoder: Encoder, device: str) -> Plain:
    sources = [*FILES, *map(Path(__file__).with_name, _MADE_BY)]
    digest = hashlib.sha256(b"".join([encoder.revision.encode(), *map(Path.read_bytes, sources)]))
    path = user_cache_path("topicmood") / f"head-{digest.hexdigest()[:16]}.zip"
    with suppress(OSError, InputError):
        return read_archive(path, _FORMAT, _VERSION)["learnt"]
    table = examples()
    meaning, tone = encoder.network(device).encode(table["text"].tolist())
    plain = {"head": vars(Head.fit(tone, table)), "space": vars(Space.fit(meaning, table))}
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        write_archive(path, _FORMAT, _VERSION, {"learnt": plain})
    return plain
