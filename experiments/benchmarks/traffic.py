"""What a pass of SVI moves through memory, counted operation by operation. It needs no GPU.

An operation reads each of its inputs and writes each of its outputs, once and in full, as if there were no
cache. A view moves nothing, and a broadcast input counts at its stored size. An indexed operation moves its
index and the entries that it names, of which an addition reads and writes each.
"""

from collections import Counter
from math import prod
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import torch
from benchmarks.gpu import generated
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from topicmood import SVI, fit, load_corpus
from topicmood.inference.engines.svi import minibatches
from topicmood.preprocessing.corpus import Corpus

TOPICS = 20
H100_BYTES_A_SECOND = 3.35e12
_MOVE_NOTHING = {"empty", "new_empty", "empty_like", "_unsafe_view", "lift_fresh", "scalar_tensor"}
_OVERWRITE = {"copy_", "fill_", "zero_", "new_zeros", "new_ones", "new_full", "zeros_like", "ones_like"}
_GATHER = {"index_select", "gather", "index"}
_ADD_AT = {"index_add_", "scatter_add_"}


class Traffic(TorchDispatchMode):
    """The bytes and the launches of each kind of operation, and the atomic additions of all."""

    def __init__(self) -> None:
        super().__init__()
        self.bytes, self.launches, self.atomics = Counter(), Counter(), 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result, name = operation(*args, **(kwargs or {})), operation.overloadpacket.__name__
        if operation.is_view or name in _MOVE_NOTHING:
            return result
        inputs = _sizes(args, {key: each for key, each in (kwargs or {}).items() if key != "out"})
        written = sum(_sizes(result))
        if name in _OVERWRITE:
            inputs[0] = 0
        elif name in _GATHER:
            inputs[0] = written
        elif name in _ADD_AT:
            self.atomics += args[3].numel()
            inputs[0] = written = args[3].numel() * result.element_size()
        elif name.startswith("_embedding_bag"):
            inputs[0] = len(args[1]) * _sizes(args[0][0])[0]
        self.bytes[name] += sum(inputs) + written
        self.launches[name] += 1
        return result


def _sizes(*arguments: object) -> list[int]:
    return [
        each.element_size() * prod(size for size, step in zip(each.shape, each.stride(), strict=True) if step)
        for each in tree_leaves(arguments)
        if torch.is_tensor(each)
    ]


def counted(corpus: Corpus, few: int = 2, many: int = 16) -> dict[str, float]:
    """JST through `fit`. Two lengths of fit are counted, so that set-up and the summaries cancel.

    Every pass after warm-up gives a draw here, which costs more than in a longer fit.
    """
    short, long = Traffic(), Traffic()
    for traffic, passes in ((short, few), (long, many)):
        # In parts as large as on a GPU, for the launches' sake.
        with traffic, patch.object(minibatches, "_ENTRIES_ON_CPU", minibatches._ENTRIES_ON_GPU):
            fit("jst", corpus, TOPICS, engine=SVI(passes, tolerance=0), chains=1)
    updates = len(corpus) * (many - few)
    moved = (long.bytes.total() - short.bytes.total()) / updates
    return {
        "tokens": len(corpus),
        "tokens_a_review": len(corpus) / len(corpus.reviews),
        "bytes_an_update": moved,
        "atomics_an_update": (long.atomics - short.atomics) / updates,
        "launches_a_pass": (long.launches.total() - short.launches.total()) / (many - few),
        "h100_ceiling_in_millions": H100_BYTES_A_SECOND / moved / 1e6,
    }


def svi_traffic(data: Path) -> pd.DataFrame:
    """Counted, not timed: JST with 2 × 20 cells, refits of its prior included."""
    corpora = {"generated": generated(200_000)}
    corpora["restaurants"] = load_corpus(data / "dated/restaurants.csv", "words")
    return pd.DataFrame({"reviews": name} | counted(corpus) for name, corpus in corpora.items())
