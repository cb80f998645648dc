"""How operators and built-in functions are typed and emitted in kernels.

Numba's own rules widen to float64 at every turn and search hundreds of NumPy overloads; these are direct. A rule
takes its arguments' types and returns a `Recipe`, or None if it does not apply.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tyndall.jit.lanes import Quad, Vec, Wide, Words
from tyndall.jit.memory import dtype_of
from tyndall.jit.numba_types import (
    BOOL,
    F32,
    FLOAT,
    I1,
    I32,
    I64,
    INT,
    PLAIN,
    WORDS,
    Pointer,
    Vector,
    load,
    numba_type,
    shuffle,
    store,
)

# Infinities and NaNs keep their meaning, and sums their order.
FAST = ("contract", "nsz")


class Recipe(NamedTuple):
    result: Any
    parameters: tuple[Any, ...]
    emit: Callable[..., Any]
    """Takes an LLVM builder and the arguments, each converted to its parameter's type."""


RULES: dict[Any, Callable[..., Recipe | None]] = {}


def common(*kinds: Any) -> Any:
    """The type that mixed operands are converted to."""
    vectors = {kind for kind in kinds if isinstance(kind, Vector)}
    if len(vectors) > 1 or not all(kind in (FLOAT, INT, BOOL, *vectors) for kind in kinds):
        raise TypeError(f"cannot combine {kinds}")
    return vectors.pop() if vectors else FLOAT if FLOAT in kinds else INT if INT in kinds else BOOL


def is_real(kind: Any) -> bool:
    return bool(kind == FLOAT or (isinstance(kind, Vector) and kind.element == F32))


def to_lane(builder: Any, value: Any, element: Any) -> Any:
    if value.type == element:
        return value
    return builder.sitofp(value, F32) if element == F32 else builder.trunc(value, element)


def splat(builder: Any, value: Any, kind: Vector) -> Any:
    first = builder.insert_element(kind.llvm(ir.Undefined), to_lane(builder, value, kind.element), I32(0))
    return shuffle(builder, first, [0] * kind.count)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call the LLVM intrinsic of that name that is overloaded on its first argument."""
    first = arguments[0].type
    element = getattr(first, "element", first)
    suffix = (f"v{first.count}" if first is not element else "") + element.intrinsic_name
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), arguments)


def compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    if getattr(a.type, "element", a.type) != F32:
        return builder.icmp_signed(symbol, a, b)
    return builder.fcmp_unordered(symbol, a, b) if symbol == "!=" else builder.fcmp_ordered(symbol, a, b)


def _arithmetic(name: str, on_floats: str, on_integers: str) -> None:
    def rule(a: Any, b: Any) -> Recipe:
        kind = common(a, b) if on_integers else common(a, b, FLOAT)
        if is_real(kind):
            return Recipe(kind, (kind, kind), lambda builder, x, y: getattr(builder, on_floats)(x, y, flags=FAST))
        instruction = "lshr" if kind == WORDS and on_integers == "ashr" else on_integers
        return Recipe(kind, (kind, kind), lambda builder, x, y: getattr(builder, instruction)(x, y))

    RULES[getattr(operator, f"__{name}__")] = RULES[getattr(operator, f"__i{name}__")] = rule


def _comparison(function: Any, symbol: str) -> None:
    def rule(a: Any, b: Any) -> Recipe:
        kind = common(a, b)
        result = Vector(I1, kind.count) if isinstance(kind, Vector) else BOOL
        return Recipe(result, (kind, kind), lambda builder, x, y: compare(builder, symbol, x, y))

    RULES[function] = rule


def _extreme(function: Any, symbol: str) -> None:
    """`min` and `max` give their second argument if either is NaN, as processors do."""

    def rule(a: Any, b: Any) -> Recipe:
        kind = common(a, b)
        return Recipe(kind, (kind, kind), lambda builder, x, y: builder.select(compare(builder, symbol, x, y), x, y))

    RULES[function] = rule


def _constructor(cls: type) -> None:
    kind = PLAIN[cls]

    def emit(builder: Any, *values: Any) -> Any:
        vector = splat(builder, values[-1], kind)
        for lane, value in enumerate(values[:-1]):
            vector = builder.insert_element(vector, to_lane(builder, value, kind.element), I32(lane))
        return vector

    RULES[cls] = lambda *kinds: Recipe(kind, kinds, emit)


def element_at(builder: Any, array: Any, index: Any, item: Any) -> Any:
    return builder.gep(array, [builder.mul(index, I64(dtype_of(item).itemsize))], inbounds=True)


def _getitem(source: Any, index: Any) -> Recipe | None:
    if isinstance(source, Vector):
        return Recipe(FLOAT, (source, INT), lambda builder, vector, lane: builder.extract_element(vector, lane))
    if isinstance(source, Pointer) and source.many:
        item = source.kind
        return Recipe(numba_type(item), (source, INT), lambda b, a, i: load(b, element_at(b, a, i, item), item, False))
    return None


def _setitem(array: Pointer, index: Any, value: Any) -> Recipe:
    item = array.kind
    parameters = (array, INT, numba_type(item))
    return Recipe(types.none, parameters, lambda b, a, i, x: store(b, element_at(b, a, i, item), item, False, x))


def _absolute(builder: Any, x: Any) -> Any:
    return call(builder, "abs", I64, x, I1(0)) if x.type == I64 else call(builder, "fabs", x.type, x)


def _to_integer(builder: Any, x: Any) -> Any:
    # Freezing makes NaN give some integer, which callers can clamp, rather than undefined behaviour.
    whole = builder.fptosi(x, I64)
    frozen = ir.instructions.Instruction(builder.block, I64, "freeze", [whole])
    builder._insert(frozen)
    return frozen


# Integer division and remainder are for operands that are not negative.
for _names in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("floordiv", "", "udiv"),
    ("mod", "", "urem"),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("lshift", "", "shl"),
    ("rshift", "", "ashr"),
]:
    _arithmetic(*_names)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _comparison(getattr(operator, _name), _symbol)
for _cls in (Vec, Quad, Wide, Words):
    _constructor(_cls)
_extreme(min, "<")
_extreme(max, ">")
RULES |= {
    operator.getitem: _getitem,
    operator.setitem: _setitem,
    operator.neg: lambda a: Recipe(a, (a,), lambda builder, x: builder.fneg(x) if is_real(a) else builder.neg(x)),
    operator.invert: lambda a: Recipe(a, (a,), lambda builder, x: builder.not_(x)),
    operator.not_: lambda a: Recipe(BOOL, (BOOL,), lambda builder, x: builder.not_(x)),
    abs: lambda a: Recipe(a, (a,), _absolute),
    bool: lambda a: Recipe(BOOL, (a,), lambda builder, x: compare(builder, "!=", x, x.type(0))),
    float: lambda a: Recipe(FLOAT, (FLOAT,), lambda _, x: x),
    int: lambda a: Recipe(INT, (a,), _to_integer) if a == FLOAT else Recipe(INT, (INT,), lambda _, x: x),
}
