"""The kernel language's types as Numba sees them, and how each is loaded and stored."""

from typing import Annotated, Any, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from tyndall.jit.lanes import Quad, Vec, Wide, Words
from tyndall.jit.memory import dtype_of, fields_of, inline_array, is_record, item_of

F32, I1, I8, I32, I64 = ir.FloatType(), ir.IntType(1), ir.IntType(8), ir.IntType(32), ir.IntType(64)


class Machine(types.Type):  # type: ignore[misc]
    """A type that is one LLVM value."""

    def __init__(self, name: str, llvm: Any) -> None:
        super().__init__(name)
        self.llvm = llvm


class Vector(Machine):
    def __init__(self, element: Any, count: int) -> None:
        super().__init__(f"{element}x{count}", ir.VectorType(element, count))
        self.element, self.count = element, count


class Pointer(Machine):
    """A record, or with `many` an array. `kind` is the annotation of what it points to."""

    def __init__(self, kind: Any, many: bool) -> None:
        name = f"{kind.__module__}.{kind.__qualname__}" if isinstance(kind, type) else str(kind)
        super().__init__(f"Array[{name}]" if many else name, I8.as_pointer())
        self.kind, self.many = kind, many


@register_model(Vector)
@register_model(Pointer)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Machine) -> None:
        super().__init__(manager, numba_type, numba_type.llvm)


VEC, WIDE, WORDS = Vector(F32, 4), Vector(F32, 8), Vector(I32, 4)
FLOAT, INT, BOOL = types.float32, types.int64, types.boolean
PLAIN = {float: FLOAT, int: INT, bool: BOOL, Vec: VEC, Quad: VEC, Wide: WIDE, Words: WORDS, type(None): types.none}


def numba_type(kind: Any) -> Any:
    """The type in a kernel of a value with this annotation."""
    if get_origin(kind) is Annotated:
        return numba_type(get_args(kind)[0])
    if item := item_of(kind):
        return Pointer(item, True)
    if is_record(kind):
        return Pointer(kind, False)
    if get_origin(kind) is tuple:
        return types.BaseTuple.from_types([numba_type(part) for part in get_args(kind)])
    if issubclass(kind, tuple):
        return types.BaseTuple.from_types([numba_type(field) for field in fields_of(kind).values()], kind)
    return PLAIN[kind]


def shuffle(builder: Any, vector: Any, lanes: list[int], other: Any = None) -> Any:
    return builder.shuffle_vector(vector, other or vector, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def _typed(builder: Any, place: Any, kind: Any, padded: bool) -> Any:
    """A pointer to bytes, as a pointer to what is stored there."""
    stored, value = dtype_of(kind), numba_type(kind)
    if kind is Vec and not padded:
        llvm = ir.VectorType(F32, 3)
    elif isinstance(value, Machine):
        llvm = value.llvm
    elif stored.kind == "f":
        llvm = F32 if stored.itemsize == 4 else ir.DoubleType()
    else:
        llvm = ir.IntType(8 * stored.itemsize)
    return builder.bitcast(place, llvm.as_pointer())


def load(builder: Any, place: Any, kind: Any, padded: bool) -> Any:
    if is_record(kind) or inline_array(kind):
        return place
    stored, wanted = dtype_of(kind), numba_type(kind)
    value = builder.load(_typed(builder, place, kind, padded), align=stored.base.itemsize)
    if wanted == INT:
        return builder.sext(value, I64) if stored.kind == "i" else builder.zext(value, I64)
    if wanted == BOOL:
        return builder.icmp_unsigned("!=", value, I32(0))
    return shuffle(builder, value, [0, 1, 2, 2]) if kind is Vec and not padded else value


def store(builder: Any, place: Any, kind: Any, padded: bool, value: Any) -> None:
    stored, given = dtype_of(kind), numba_type(kind)
    if is_record(kind):
        copy = builder.module.declare_intrinsic("llvm.memcpy", [place.type, place.type, I64])
        builder.call(copy, [place, value, I64(stored.itemsize), I1(0)])
        return
    if given == INT:
        value = builder.trunc(value, ir.IntType(8 * stored.itemsize))
    elif given == BOOL:
        value = builder.zext(value, I32)
    elif kind is Vec and not padded:
        value = shuffle(builder, value, [0, 1, 2])
    builder.store(value, _typed(builder, place, kind, padded), align=stored.base.itemsize)
