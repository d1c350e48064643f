"""An encoder in memory: texts in, vectors out."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from topicmood.preprocessing.encoder import int8
from topicmood.preprocessing.encoder.bert import Bert
from topicmood.preprocessing.encoder.source import Encoder
from topicmood.support.errors import InputError
from topicmood.support.workers import cores

_LONGEST = 128
_TOKENS_A_BATCH = {"cpu": 768, "cuda": 32_768}
# An encoder learns to match paraphrases, and its last layers give up some of the tone for the subject.
_DEPTH_OF_TONE = 5 / 6
_loading = threading.Lock()


class Encoded(NamedTuple):
    """Text × width each: the mean over a text's tokens, in the last layer and in one a little below it."""

    meaning: np.ndarray
    tone: np.ndarray


class Network:
    def __init__(self, encoder: Encoder, device: str) -> None:
        if device != "cpu" and not (device.startswith("cuda") and torch.cuda.is_available()):
            raise InputError(f'The encoder cannot run on {device} here; use `device="cpu"`.')
        folder, self.device = encoder.folder(), torch.device(device)
        in_integers = device == "cpu" and int8.is_fast_here()
        try:
            self.model = Bert(folder, self.device, int8.Int8Block if in_integers else None)
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The tokenizers library raises nothing narrower.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            cause = f"it lacks {cause}" if isinstance(error, KeyError) else cause
            raise InputError(f"The encoder in {folder} cannot be loaded: {cause}; choose another.") from error
        if self.tokenizer.get_vocab_size() > len(self.model.tokens):
            raise InputError(f"The encoder in {folder} has another model's tokenizer.json; copy it again.")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(_LONGEST, len(self.model.positions)))
        self.space = self.tokenizer.token_to_id("▁")
        self.width = self.model.tokens.shape[1]

    def encode(self, texts: Sequence[str]) -> Encoded:
        """A batch holds texts of one length, so nothing is padded."""
        tokens = list(map(self.tokens, texts))
        vectors = np.zeros((2, len(texts), self.width), np.float32)

        def fill(batch: np.ndarray) -> None:
            torch.set_num_threads(1)
            vectors[:, batch] = self._means([tokens[at] for at in batch])

        threads = torch.get_num_threads()
        # A thread for each batch keeps cores busier than many threads in each small product.
        with ThreadPoolExecutor(cores() if self.device.type == "cpu" else 1) as pool:
            list(pool.map(fill, self._batches(np.array(list(map(len, tokens))))))
        torch.set_num_threads(threads)
        return Encoded(*vectors)

    def tokens(self, text: str) -> list[int]:
        """SentencePiece closes a text with a token, and opens most Chinese with one that is only a space.

        Each says nothing, and costs an eighth of a clause.
        """
        tokens = self.tokenizer.encode(text).ids
        if self.space is None or len(tokens) < 3:
            return tokens
        closed = tokens[-1] == self.tokenizer.token_to_id("</s>")
        return [tokens[0], *tokens[1 + (tokens[1] == self.space) : len(tokens) - closed]]

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        for length in np.unique(lengths[lengths > 0])[::-1]:
            alike = np.flatnonzero(lengths == length)
            yield from np.array_split(alike, -(-len(alike) * length // _TOKENS_A_BATCH[self.device.type]))

    @torch.inference_mode()
    def _means(self, tokens: list[list[int]]) -> np.ndarray:
        means = [layer.mean(1) for layer in self.model.layers(torch.tensor(tokens, device=self.device))]
        return torch.stack([means[-1], means[round(_DEPTH_OF_TONE * len(means)) - 1]]).cpu().numpy()


def loaded(encoder: Encoder, device: str) -> Network:
    """One copy for all of a cluster worker's threads."""
    with _loading:
        return _latest(encoder, device)


_latest = lru_cache(maxsize=1)(Network)
