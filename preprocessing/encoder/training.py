"""What is learnt from the examples for an encoder.

The default encoder's comes with the package; run this module to rebuild it. Any other's is built on first
use, and kept in the user's cache.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from topicmood.preprocessing.encoder.examples import FILES, examples
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import DEFAULT, Encoder
from topicmood.preprocessing.encoder.space import Space
from topicmood.support.archive import Plain, read_archive, write_archive
from topicmood.support.errors import InputError
from topicmood.support.progress import progress_bar

_FORMAT, _VERSION = "topicmood head", 1
_SHIPPED = Path(__file__).with_name("data") / "default.zip"
_MADE_BY = ("examples.py", "network.py", "bert.py", "head.py", "space.py")
_EXAMPLES_AT_ONCE = 1_000


def learnt(encoder: Encoder, progress: bool = False) -> tuple[Head, Space]:
    plain = read_archive(_SHIPPED, _FORMAT, _VERSION) if encoder == DEFAULT else _cached(encoder, progress)
    return Head(**plain["head"]), Space(**plain["space"])


def trained(encoder: Encoder, progress: bool = False) -> Plain:
    """The fields of its `head` and of its `space`."""
    table, network, pieces = examples(), encoder.network(), []
    with progress_bar(progress, "Learning to read with this encoder", len(table), "example") as bar:
        for start in range(0, len(table), _EXAMPLES_AT_ONCE):
            pieces.append(network.encode(table["text"][start : start + _EXAMPLES_AT_ONCE].tolist()))
            bar.update(len(pieces[-1].tone))
    meaning, tone = np.concatenate(pieces, axis=1)
    return {"head": vars(Head.fit(tone, table)), "space": vars(Space.fit(meaning, table))}


def _cached(encoder: Encoder, progress: bool) -> Plain:
    sources = [*FILES, *map(Path(__file__).with_name, _MADE_BY)]
    digest = hashlib.sha256(b"".join([encoder.revision.encode(), *map(Path.read_bytes, sources)]))
    path = user_cache_path("topicmood") / f"head-{digest.hexdigest()[:16]}.zip"
    with suppress(OSError, InputError):
        return read_archive(path, _FORMAT, _VERSION)
    plain = trained(encoder, progress)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        write_archive(path, _FORMAT, _VERSION, plain)
    return plain


if __name__ == "__main__":
    write_archive(_SHIPPED, _FORMAT, _VERSION, trained(DEFAULT, progress=True))
