"""The forward pass of BERT and its kin, straight from a safetensors file.

It starts in a tenth of the time that the transformers library takes, leaves the table of tokens on disk, and
lets `int8` fuse its steps.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

#: By `model_type`, the place of a text's first token in the table of positions.
_FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
# Checkpoints of a whole task have a prefix, old ones other names for a norm, and DistilBERT its own names.
_RENAMED = {
    r"^(bert|roberta|distilbert)\.": "",
    r"gamma$": "weight",
    r"beta$": "bias",
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


class Affine(NamedTuple):
    weight: Tensor
    bias: Tensor


class Block(NamedTuple):
    """One layer. `asking` gives queries, keys and values side by side."""

    heads: int
    epsilon: float
    asking: Affine
    answering: Affine
    first_norm: Affine
    widening: Affine
    narrowing: Affine
    second_norm: Affine

    def __call__(self, states: Tensor) -> Tensor:
        """Text × token × width, in and out."""
        asked = functional.linear(states, *self.asking).unflatten(2, (3, self.heads, -1))
        heard = functional.scaled_dot_product_attention(*asked.permute(2, 0, 3, 1, 4))
        states = states + functional.linear(heard.transpose(1, 2).flatten(2), *self.answering)
        states = _normed(states, self.first_norm, self.epsilon)
        wide = functional.gelu(functional.linear(states, *self.widening))
        return _normed(states + functional.linear(wide, *self.narrowing), self.second_norm, self.epsilon)


class Bert:
    """`faster` may replace each block with something that computes the same.

    Raises:
        ValueError: The folder holds a model of another design.
    """

    def __init__(self, folder: Path, device: torch.device, faster: Callable | None = None) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        _check_design(config)
        weights = {_renamed(name): each for name, each in load_file(folder / "model.safetensors").items()}

        def affine(*names: str) -> Affine:
            parts = ([weights[f"{name}.{part}"] for name in names] for part in Affine._fields)
            return Affine(*(torch.cat(each).to(device, torch.float32) for each in parts))

        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.tokens = weights["embeddings.word_embeddings.weight"].to(device)
        positions = weights["embeddings.position_embeddings.weight"][_FIRST_POSITION[config["model_type"]] :]
        segment = weights.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0]
        self.positions = (positions.float() + segment).to(device)
        self.norm = affine("embeddings.LayerNorm")
        self.blocks = []
        for number in range(config.get("num_hidden_layers") or config["n_layers"]):
            at = f"encoder.layer.{number}."
            block = Block(
                config.get("num_attention_heads") or config["n_heads"],
                self.epsilon,
                affine(*(f"{at}attention.self.{role}" for role in ("query", "key", "value"))),
                *(affine(f"{at}attention.output.{name}") for name in ("dense", "LayerNorm")),
                *(affine(at + name) for name in ("intermediate.dense", "output.dense", "output.LayerNorm")),
            )
            self.blocks.append(faster(block) if faster else block)

    def layers(self, tokens: Tensor) -> Iterator[Tensor]:
        """Text × token × width after each block, for texts of one length."""
        states = _normed(self.tokens[tokens] + self.positions[: tokens.shape[1]], self.norm, self.epsilon)
        for block in self.blocks:
            states = block(states)
            yield states


def _check_design(config: dict) -> None:
    if (kind := config.get("model_type")) not in _FIRST_POSITION:
        raise ValueError(f"its type is {kind}, and topicmood runs {', '.join(_FIRST_POSITION)}")
    for setting, usual in (
        ("hidden_act", "gelu"),
        ("activation", "gelu"),
        ("position_embedding_type", "absolute"),
    ):
        if (config.get(setting) or usual) != usual:
            raise ValueError(f"its {setting} is {config[setting]}, and topicmood runs only {usual}")


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name


def _normed(states: Tensor, norm: Affine, epsilon: float) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:], *norm, epsilon)
