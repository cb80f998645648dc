"""The LLVM instructions behind each of `primitives.py`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tyndall.jit import primitives
from tyndall.jit.memory import dtype_of
from tyndall.jit.numba_types import F32, FLOAT, I1, I8, I32, I64, INT, VEC, WIDE, WORDS, Pointer, shuffle
from tyndall.jit.operators import RULES, Recipe, call, common, compare, element_at

_MOST_ZEROED = 768
"""Bytes. Larger records are stacks and lists, of which only the part in use is read."""


def _filled(llvm: Any, value: float) -> Any:
    return llvm([value] * llvm.count) if isinstance(llvm, ir.VectorType) else llvm(value)


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Recipe]:
    return lambda *kinds: Recipe(common(*kinds), (common(*kinds),) * len(kinds), emit)


def _intrinsic(name: str) -> Callable[..., Recipe]:
    return _lanewise(lambda builder, *values: call(builder, name, values[0].type, *values))


def _power_of_two(builder: Any, x: Any) -> Any:
    integers = ir.VectorType(I32, x.type.count) if isinstance(x.type, ir.VectorType) else I32
    exponent = builder.add(builder.fptosi(x, integers), _filled(integers, 127))
    return builder.bitcast(builder.shl(exponent, _filled(integers, 23)), x.type)


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Callable[..., Recipe]:
    def emit(builder: Any, x: Any) -> Any:
        if x.type.count == 4:
            first, second, third = (builder.extract_element(x, I32(lane)) for lane in range(3))
            return combine(builder, combine(builder, first, second), third)
        for step in (4, 2, 1):
            x = combine(builder, x, shuffle(builder, x, [lane ^ step for lane in range(8)]))
        return builder.extract_element(x, I32(0))

    return lambda kind: Recipe(FLOAT, (kind,), emit)


def _running_sum(builder: Any, x: Any) -> Any:
    for step in (1, 2, 4):
        earlier = [lane - step if lane >= step else 8 for lane in range(8)]
        x = builder.fadd(x, shuffle(builder, x, earlier, _filled(x.type, 0.0)))
    return x


def _where(condition: Any, yes: Any, no: Any) -> Recipe:
    kind = yes if yes == no else common(yes, no)
    return Recipe(kind, (condition, kind, kind), lambda builder, *values: builder.select(*values))


def _local(class_type: Any) -> Recipe:
    kind = class_type.key

    def emit(builder: Any, _: Any) -> Any:
        with builder.goto_entry_block():
            memory = builder.alloca(ir.ArrayType(I8, dtype_of(kind).itemsize))
        memory.align = 16
        place = builder.bitcast(memory, I8.as_pointer())
        # Rubbish from the stack is often a denormal float, and arithmetic on one is slow even if its result is unused.
        if dtype_of(kind).itemsize <= _MOST_ZEROED:
            cgutils.memset(builder, place, I64(dtype_of(kind).itemsize), 0)
        return place

    return Recipe(Pointer(kind, False), (class_type,), emit)


def _eight_at(builder: Any, array: Any, start: Any) -> Any:
    return builder.bitcast(element_at(builder, array, start, float), WIDE.llvm.as_pointer())


def _push_lanes(builder: Any, stack: Any, top: Any, source: Any, lanes: Any) -> Any:
    """`backend.py` defines `compress` to suit the processor."""
    if source.type != WIDE.llvm:
        source = builder.load(_eight_at(builder, source, I64(0)), align=4)
    signature = ir.FunctionType(WIDE.llvm, [WIDE.llvm, I8])
    compress = cgutils.get_or_insert_function(builder.module, signature, "compress")
    builder.store(builder.call(compress, [source, builder.trunc(lanes, I8)]), _eight_at(builder, stack, top), align=4)
    return builder.add(top, builder.ctpop(lanes))


def _prefetch(record: Pointer) -> Recipe:
    """`backend.py` defines `prefetch`, for one cache line."""

    def emit(builder: Any, place: Any) -> None:
        fetch = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), [place.type]), "prefetch")
        for offset in range(0, dtype_of(record.kind).itemsize, 64):
            builder.call(fetch, [builder.gep(place, [I64(offset)])])

    return Recipe(types.none, (record,), emit)


def _reverse_bits(builder: Any, x: Any) -> Any:
    if x.type == I64:
        return builder.zext(builder.bitreverse(builder.trunc(x, I32)), I64)
    return call(builder, "bitreverse", x.type, x)


def _unit_interval(builder: Any, x: Any) -> Any:
    return builder.fmul(builder.sitofp(builder.lshr(x, _filled(x.type, 8)), VEC.llvm), _filled(VEC.llvm, 2.0**-24))


def _accumulate(builder: Any, sums: Any, index: Any, value: Any) -> None:
    place = builder.gep(builder.bitcast(sums, ir.DoubleType().as_pointer()), [index])
    builder.store(builder.fadd(builder.load(place), builder.fpext(value, ir.DoubleType())), place)


RULES |= {
    primitives.local: _local,
    primitives.sqrt: _intrinsic("sqrt"),
    primitives.floor: _intrinsic("floor"),
    primitives.minimum: RULES[min],
    primitives.maximum: RULES[max],
    primitives.copysign: _intrinsic("copysign"),
    primitives.power_of_two: _lanewise(_power_of_two),
    primitives.rounded_product: _lanewise(lambda builder, a, b: builder.fmul(a, b)),
    primitives.where: _where,
    primitives.least: _reduction(lambda builder, a, b: builder.select(compare(builder, "<", a, b), a, b)),
    primitives.greatest: _reduction(lambda builder, a, b: builder.select(compare(builder, ">", a, b), a, b)),
    primitives.total: _reduction(lambda builder, a, b: builder.fadd(a, b)),
    primitives.running_sum: _lanewise(_running_sum),
    primitives.lanes_of: lambda mask: Recipe(INT, (mask,), lambda b, x: b.zext(b.bitcast(x, I8), I64)),
    primitives.lowest_bit: lambda _: Recipe(INT, (INT,), lambda b, x: b.cttz(x, I1(0))),
    primitives.load8: lambda array, _: Recipe(WIDE, (array, INT), lambda b, a, i: b.load(_eight_at(b, a, i), align=4)),
    primitives.push_lanes: lambda stack, _, source, __: Recipe(INT, (stack, INT, source, INT), _push_lanes),
    primitives.prefetch: _prefetch,
    primitives.bits_of: lambda _: Recipe(INT, (FLOAT,), lambda b, x: b.zext(b.bitcast(x, I32), I64)),
    primitives.from_bits: lambda _: Recipe(FLOAT, (INT,), lambda b, x: b.bitcast(b.trunc(x, I32), F32)),
    primitives.reverse_bits: _lanewise(_reverse_bits),
    primitives.unit_interval: lambda _: Recipe(VEC, (WORDS,), _unit_interval),
    primitives.accumulate: lambda sums, *_: Recipe(types.none, (sums, INT, FLOAT), _accumulate),
}
