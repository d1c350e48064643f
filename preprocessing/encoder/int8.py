"""Linear layers in 8-bit integers, which a CPU with VNNI multiplies nine times as fast as floats.

Each token has a scale of its own, unlike in torch's dynamic quantisation, so no text depends on its batch.
"""

import numpy as np
import torch
from torch import nn

from topicmood.support.compiling import compiled

_LARGEST = np.float32(127)


def is_fast_here() -> bool:
    """Without these instructions, torch multiplies integers in a plain loop."""
    return torch.backends.mkldnn.is_available() and getattr(torch.cpu, "_is_vnni_supported", bool)()


def quantise(network: nn.Module) -> None:
    """Replaces every linear layer, in place."""
    for name, child in network.named_children():
        if type(child) is nn.Linear:
            setattr(network, name, Int8Linear(child))
        else:
            quantise(child)


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, self.scales = _rounded(layer.weight.detach())
        self.weight = weight.T
        self.bias = np.zeros_like(self.scales) if layer.bias is None else layer.bias.detach().numpy()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        integers, scales = _rounded(inputs.flatten(end_dim=-2))
        products = torch._int_mm(integers, self.weight)
        _rescale(products.numpy(), scales, self.scales, self.bias)
        return products.view(torch.float32).view(*inputs.shape[:-1], -1)


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, np.ndarray]:
    """Integers, and for each row the scale that turns them back."""
    integers, scales = torch.empty(rows.shape, dtype=torch.int8), np.empty(len(rows), np.float32)
    _round(rows.contiguous().numpy(), integers.numpy(), scales)
    return integers, scales


@compiled
def _round(rows: np.ndarray, integers: np.ndarray, scales: np.ndarray) -> None:
    # Without their sign, floats sort as their bits do, and only a maximum of integers is vectorised.
    bits, largest_bits = rows.view(np.int32), scales.view(np.int32)
    for row in range(len(rows)):
        largest = np.int32(0)
        for column in range(rows.shape[1]):
            largest = max(largest, np.int32(bits[row, column] & 0x7FFFFFFF))
        largest_bits[row] = largest
        scales[row] = max(scales[row], np.float32(1e-20)) / _LARGEST
        factor = np.float32(1) / scales[row]
        for column in range(rows.shape[1]):
            integers[row, column] = np.int32(np.rint(rows[row, column] * factor))


@compiled
def _rescale(products: np.ndarray, by_row: np.ndarray, by_column: np.ndarray, bias: np.ndarray) -> None:
    """Writes each float over its integer, which is still in the processor's cache."""
    for row in range(len(products)):
        scale = by_row[row]
        for column in range(products.shape[1]):
            value = np.float32(products[row, column]) * scale * by_column[column] + bias[column]
            products[row, column] = np.float32(value).view(np.int32)
