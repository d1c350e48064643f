"""A numba type for one line of a table, held in vector registers.

Numba's loops do not vectorise a prefix sum or a search, and they keep intermediate lines in memory. `Lanes`
is a row of LLVM vectors with arithmetic, so the kernel can say `counts + prior` and mean a few instructions.
The IR is portable: LLVM splits the vectors to fit AVX2 or Neon.

A function takes a line's length from `width`, a tuple with one item for every 16 cells, since a tuple's
length is part of its type.
"""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_INT = ir.IntType(32)
_ELEMENTS = {types.float32: ir.FloatType(), types.int32: _INT, types.boolean: ir.IntType(1)}


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, blocks: int) -> None:
        self.dtype, self.blocks = dtype, blocks
        self.vector = ir.VectorType(_ELEMENTS[dtype], LANES)
        super().__init__(name=f"Lanes({dtype}, {blocks})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.ArrayType(lanes.vector, lanes.blocks))


def _shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, len(picks)), picks))


def _blocks(context: Any, builder: Any, value: Any, kind: types.Type, like: Lanes) -> list[Any]:
    """The vectors of a line; a scalar is converted, and spread over every lane."""
    if isinstance(kind, Lanes):
        return [builder.extract_value(value, block) for block in range(kind.blocks)]
    scalar = context.cast(builder, value, kind, like.dtype)
    first = builder.insert_element(like.vector(ir.Undefined), scalar, _INT(0))
    return [_shuffle(builder, first, first, [0] * LANES)] * like.blocks


def _define(
    symbol: Callable, on_floats: Callable | None, on_ints: Callable, *, compares: bool = False
) -> None:
    """Teach numba a lanewise operator between a line and a line or a number."""

    @type_callable(symbol)
    def typer(_: Any) -> Callable:
        def result(left, right):  # type: ignore[no-untyped-def]  # numba matches this signature by name
            if isinstance(left, Lanes) and (right == left or isinstance(right, types.Number)):
                return Lanes(types.boolean, left.blocks) if compares else left
            return None

        return result

    @lower_builtin(symbol, Lanes, types.Any)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = signature.args[0]
        emit = on_floats if on_floats and lanes.dtype == types.float32 else on_ints
        sides = (_blocks(context, builder, *each, lanes) for each in zip(values, signature.args, strict=True))
        return cgutils.pack_array(builder, [emit(builder, *pair) for pair in zip(*sides, strict=True)])


_BUILDER = ir.IRBuilder
_define(operator.add, _BUILDER.fadd, _BUILDER.add)
_define(operator.sub, _BUILDER.fsub, _BUILDER.sub)
_define(operator.mul, _BUILDER.fmul, _BUILDER.mul)
_define(operator.truediv, _BUILDER.fdiv, _BUILDER.sdiv)
_define(operator.and_, None, _BUILDER.and_)
_define(operator.or_, None, _BUILDER.or_)
_define(operator.lshift, None, _BUILDER.shl)
_define(operator.rshift, None, _BUILDER.ashr)
for _symbol, _sign in ((operator.eq, "=="), (operator.gt, ">")):
    _define(
        _symbol,
        lambda builder, left, right, sign=_sign: builder.fcmp_ordered(sign, left, right),
        lambda builder, left, right, sign=_sign: builder.icmp_signed(sign, left, right),
        compares=True,
    )


def _addresses(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> list[Any]:
    """Where the vectors of `matrix[line]` lie, for a call that starts (matrix, line)."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    line = context.cast(builder, values[1], signature.args[1], types.intp)
    first = builder.gep(data, [builder.mul(line, line.type(lanes.blocks * LANES))])
    starts = (builder.gep(first, [_INT(block * LANES)]) for block in range(lanes.blocks))
    return [builder.bitcast(start, lanes.vector.as_pointer()) for start in starts]


@intrinsic
def load(_: Any, matrix: Any, line: Any, width: Any) -> Any:
    """`matrix[line]`, of a C-ordered matrix that is exactly `width` wide."""
    lanes = Lanes(matrix.dtype, len(width))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _addresses(context, builder, signature, values, lanes)
        return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return lanes(matrix, line, width), emit


@intrinsic
def store(_: Any, matrix: Any, line: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for block, address in enumerate(_addresses(context, builder, signature, values, lanes)):
            builder.store(builder.extract_value(values[2], block), address, align=4)

    return types.void(matrix, line, lanes), emit


@intrinsic
def prefetch(_: Any, matrix: Any, line: Any, width: Any) -> Any:
    """Start to bring `matrix[line]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for address in _addresses(context, builder, signature, values, Lanes(matrix.dtype, len(width))):
            _prefetch(builder, address)

    return types.void(matrix, line, width), emit


@intrinsic
def prefetch_item(_: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        _prefetch(builder, builder.gep(data, [context.cast(builder, values[1], place, types.intp)]))

    return types.void(array, place), emit


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])


@intrinsic
def spread(_: Any, scalar: Any, width: Any) -> Any:
    """A line that holds one int32 or float32 throughout."""
    lanes = Lanes(scalar, len(width))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, _blocks(context, builder, values[0], scalar, lanes))

    return lanes(scalar, width), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """As numpy's; `other` may be a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = (
            _blocks(context, builder, *each, chosen) for each in zip(values, signature.args, strict=True)
        )
        return cgutils.pack_array(builder, [builder.select(*each) for each in zip(*sides, strict=True)])

    return chosen(mask, chosen, other), emit


def _conversion(instruction: str, dtype: types.Type) -> Any:
    def convert(_: Any, lanes: Any) -> Any:
        result = Lanes(dtype, lanes.blocks)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            blocks = _blocks(context, builder, values[0], lanes, lanes)
            return cgutils.pack_array(
                builder, [getattr(builder, instruction)(b, result.vector) for b in blocks]
            )

        return result(lanes), emit

    return intrinsic(convert)


to_float, to_int = _conversion("sitofp", types.float32), _conversion("fptosi", types.int32)
from_bits, to_bits = _conversion("bitcast", types.float32), _conversion("bitcast", types.int32)


def _reduction(combine: Callable) -> Any:
    def fold(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            blocks = _blocks(context, builder, values[0], lanes, lanes)
            vector = reduce(lambda left, right: combine(builder, left, right), blocks)
            while half := vector.type.count // 2:
                halves = (_shuffle(builder, vector, vector, list(range(at, at + half))) for at in (0, half))
                vector = combine(builder, *halves)
            return builder.extract_element(vector, _INT(0))

        return lanes.dtype(lanes), emit

    return intrinsic(fold)


#: Of a float32 line.
total = _reduction(_BUILDER.fadd)
#: Of an int32 line.
largest = _reduction(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


@intrinsic
def pick(_: Any, weights: Any, uniform: Any) -> Any:
    """The cell that a uniform number chooses, in proportion to the weights.

    Cells are counted down each lane first, so any number of vectors needs one prefix sum across the lanes.
    Rounding may, rarely, choose a cell of weight 0, and the caller checks for that.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        blocks = _blocks(context, builder, values[0], weights, weights)
        # Given a constant zero, LLVM shifts with vexpand, which on AMD waits for its register's last value.
        zero = builder.fsub(blocks[0], blocks[0])

        def shifted(vector: Any, by: int) -> Any:
            return _shuffle(builder, zero, vector, list(range(LANES - by, 2 * LANES - by)))

        down = list(accumulate(blocks, builder.fadd))
        across = down[-1]
        for step in (1, 2, 4, 8):
            across = builder.fadd(across, shifted(across, step))
        fraction = _blocks(context, builder, values[1], uniform, weights)[0]
        target = builder.fmul(fraction, _shuffle(builder, across, across, [LANES - 1] * LANES))
        left = builder.fsub(target, shifted(across, 1))
        passed = (builder.bitcast(builder.fcmp_ordered("<=", each, left), ir.IntType(LANES)) for each in down)
        place = reduce(builder.add, [builder.ctpop(builder.zext(mask, _INT)) for mask in passed])
        lane = builder.and_(builder.udiv(place, _INT(weights.blocks)), _INT(LANES - 1))
        return builder.add(builder.mul(builder.urem(place, _INT(weights.blocks)), _INT(LANES)), lane)

    return types.uint32(weights, uniform), emit
