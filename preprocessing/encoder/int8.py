"""A block of BERT in 8-bit integers, which a CPU with VNNI multiplies four times as fast as floats.

Each token has a scale of its own, unlike in torch's dynamic quantisation, so no text depends on its batch.
All that lies between two products is done to one row at a time, while that is in the processor's cache.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from topicmood.preprocessing.encoder.bert import Affine, Block
from topicmood.support.compiling import compiled

_LARGEST = np.float32(127)
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
# Abramowitz and Stegun 7.1.28, for x / √2: the normal tail is half of this polynomial to the power -16.
_TAIL = tuple(map(np.float32, (5.383e-6, 4.88906e-5, 3.80036e-5, 0.0032776263, 0.0211410061, 0.049867347, 1)))
# Up to this many tokens, torch spends more on setting attention up than on the arithmetic.
_BRIEF = 20

_vectorised = partial(compiled, fastmath={"reassoc", "contract", "nsz", "nnan", "ninf", "arcp"})


def is_fast_here() -> bool:
    """Without these instructions, torch multiplies integers in a plain loop."""
    return torch.backends.mkldnn.is_available() and getattr(torch.cpu, "_is_vnni_supported", bool)()


class Rounded(NamedTuple):
    """Rows of integers, and for each the scale that turns it back."""

    integers: np.ndarray
    scales: np.ndarray


class Product(NamedTuple):
    """The output of a linear layer, which `_restore` turns into floats."""

    integers: np.ndarray
    by_row: np.ndarray
    by_column: np.ndarray
    bias: np.ndarray


class Linear:
    def __init__(self, layer: Affine) -> None:
        integers, self.scales = _rounded(layer.weight.numpy())
        self.weight, self.bias = torch.from_numpy(integers).T, layer.bias.numpy()

    def __call__(self, rows: Rounded) -> Product:
        integers = torch._int_mm(torch.from_numpy(rows.integers), self.weight).numpy()
        return Product(integers, rows.scales, self.scales, self.bias)


class Int8Block:
    def __init__(self, block: Block) -> None:
        self.heads = block.heads
        self.linears = list(map(Linear, (block.asking, block.answering, block.widening, block.narrowing)))
        norms = block.first_norm, block.second_norm
        self.norms = [(weight.numpy(), bias.numpy(), np.float32(block.epsilon)) for weight, bias in norms]

    def __call__(self, states: Tensor) -> Tensor:
        asking, answering, widening, narrowing = self.linears
        rows = states.flatten(end_dim=1).numpy()
        attended = _briefly_attended if states.shape[1] <= _BRIEF else _attended
        heard = attended(asking(_rounded(rows)), states.shape[1], self.heads)
        rows = _added_and_normed(answering(heard), rows, *self.norms[0])
        rows = _added_and_normed(narrowing(_gelu(widening(_rounded(rows)))), rows, *self.norms[1])
        return torch.from_numpy(rows).view(states.shape)


@_vectorised
def _room_for(rows: int, columns: int) -> Rounded:
    return Rounded(np.empty((rows, columns), np.int8), np.empty(rows, np.float32))


@_vectorised
def _round(values: np.ndarray, rounded: Rounded, row: int) -> None:
    # Without their sign, floats sort as their bits do, and only a maximum of integers is vectorised.
    bits, largest, integers = values.view(np.int32), np.int32(1 << 23), rounded.integers[row]
    for column in range(len(values)):
        largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
    rounded.scales[row] = np.int32(largest).view(np.float32) / _LARGEST
    factor = _ONE / rounded.scales[row]
    for column in range(len(values)):
        integers[column] = np.int32(np.rint(values[column] * factor))


@_vectorised
def _restore(product: Product, row: int, values: np.ndarray) -> None:
    integers, scale, by_column, bias = product.integers[row], product.by_row[row], *product[2:]
    for column in range(len(values)):
        values[column] = np.float32(integers[column]) * scale * by_column[column] + bias[column]


@_vectorised
def _rounded(rows: np.ndarray) -> Rounded:
    rounded = _room_for(*rows.shape)
    for row in range(len(rows)):
        _round(rows[row], rounded, row)
    return rounded


@_vectorised
def _gelu(product: Product) -> Rounded:
    rounded, values = _room_for(*product.integers.shape), np.empty_like(product.bias)
    a, b, c, d, e, f, g = _TAIL
    for row in range(len(product.integers)):
        _restore(product, row, values)
        for column in range(len(values)):
            x = abs(values[column])
            tail = _ONE / ((((((a * x + b) * x + c) * x + d) * x + e) * x + f) * x + g)
            for _ in range(4):
                tail *= tail
            values[column] = _HALF * (values[column] + x - x * tail)
        _round(values, rounded, row)
    return rounded


@_vectorised
def _added_and_normed(
    product: Product, earlier: np.ndarray, weight: np.ndarray, bias: np.ndarray, epsilon: np.float32
) -> np.ndarray:
    rows, width = np.empty_like(earlier), np.float32(len(bias))
    for row in range(len(rows)):
        values, total, squares = rows[row], _ZERO, _ZERO
        _restore(product, row, values)
        for column in range(len(values)):
            values[column] += earlier[row, column]
            total += values[column]
        for column in range(len(values)):
            values[column] -= total / width
            squares += values[column] * values[column]
        factor = _ONE / np.sqrt(squares / width + epsilon)
        for column in range(len(values)):
            values[column] = values[column] * factor * weight[column] + bias[column]
    return rows


@_vectorised
def _floats(product: Product) -> np.ndarray:
    """Written over the integers."""
    rows, values = product.integers.view(np.float32), np.empty_like(product.bias)
    for row in range(len(rows)):
        _restore(product, row, values)
        for column in range(len(values)):
            rows[row, column] = values[column]
    return rows


def _attended(product: Product, length: int, heads: int) -> Rounded:
    asked = torch.from_numpy(_floats(product)).unflatten(0, (-1, length)).unflatten(2, (3, heads, -1))
    heard = torch.nn.functional.scaled_dot_product_attention(*asked.permute(2, 0, 3, 1, 4))
    return _rounded(heard.transpose(1, 2).flatten(2).flatten(end_dim=1).contiguous().numpy())


@_vectorised
def _briefly_attended(product: Product, length: int, heads: int) -> Rounded:
    size = len(product.bias) // 3 // heads
    rounded = _room_for(len(product.integers), heads * size)
    asked, shares = np.empty((length, 3, heads, size), np.float32), np.empty((length, heads), np.float32)
    heard = np.empty((heads, size), np.float32)
    for first in range(0, len(product.integers), length):
        for token in range(length):
            _restore(product, first + token, asked[token].reshape(-1))
        for token in range(length):
            for other in range(length):
                for number in range(heads):
                    total = _ZERO
                    for column in range(size):
                        total += asked[token, 0, number, column] * asked[other, 1, number, column]
                    shares[other, number] = total * np.float32(size**-0.5)
            _softmax(shares)
            for number in range(heads):
                for column in range(size):
                    heard[number, column] = 0
                for other in range(length):
                    share = shares[other, number]
                    for column in range(size):
                        heard[number, column] += share * asked[other, 2, number, column]
            _round(heard.reshape(-1), rounded, first + token)
    return rounded


@_vectorised
def _softmax(rows: np.ndarray) -> None:
    """Of each column, in place. numba's `exp` is slow, so this squares a series for exp(x / 64)."""
    for column in range(rows.shape[1]):
        largest = rows[0, column]
        for row in range(len(rows)):
            largest = max(largest, rows[row, column])
        for row in range(len(rows)):
            rows[row, column] -= largest
    values = rows.reshape(-1)
    for at in range(len(values)):
        x = max(values[at], np.float32(-32)) / np.float32(64)
        power = _ONE + x * (_ONE + x * (_HALF + x * (np.float32(1 / 6) + x * np.float32(1 / 24))))
        for _ in range(6):
            power *= power
        values[at] = power
    for column in range(rows.shape[1]):
        total = _ZERO
        for row in range(len(rows)):
            total += rows[row, column]
        for row in range(len(rows)):
            rows[row, column] /= total
