"""Device functions to LLVM IR, by Numba's bytecode analysis, type inference and lowering.

Each function is translated once and left unoptimised; `backend.py` optimises a whole kernel in one go. Numba's usual
way, which optimises and assembles every callee again inside each caller, takes many times as long.
"""

import functools
import importlib
from typing import Any, NamedTuple, TypeVar

from llvmlite import ir
from numba import types
from numba.core import compiler, cpu, datamodel, funcdesc, lowering, targetconfig, typing
from numba.core import typed_passes as typed
from numba.core.compiler_lock import global_compiler_lock
from numba.core.ir import Assign, Const, Global

from tyndall.jit.functions import DeviceFunction
from tyndall.jit.lanes import Lanes, Words
from tyndall.jit.memory import dtype_of, fields_of, is_record
from tyndall.jit.numba_types import FLOAT, I32, I64, PLAIN, VEC, Pointer, Vector, load, numba_type, store
from tyndall.jit.operators import RULES, Recipe, splat

importlib.import_module("tyndall.jit.instructions")  # It adds to the rules.
_LANE_NAMES = "xyzw"


class Translation(NamedTuple):
    """One function's IR, and the translations of those that it calls."""

    descriptor: Any
    text: str
    callees: list["Translation"]


class Operation(types.Callable, types.Opaque):  # type: ignore[misc]
    """The type of anything that kernels call by our own rules."""

    def __init__(self, function: Any) -> None:
        self.function = function
        super().__init__(getattr(function, "__qualname__", str(function)))

    @property
    def key(self) -> Any:
        return self.function

    def recipe(self, given: tuple[Any, ...]) -> Recipe | None:
        kinds = tuple(map(types.unliteral, given))
        if isinstance(self.function, DeviceFunction):
            return _call_recipe(self.function, kinds)
        return RULES[self.function](*kinds)

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        recipe = self.recipe(args)
        if recipe and len(recipe.parameters) == len(args) and not kws:
            return typing.signature(recipe.result, *recipe.parameters)
        return None

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, sig: Any) -> Any:
        return self


class _Typing(typing.Context):  # type: ignore[misc]
    def resolve_value_type(self, val: Any) -> Any:
        if isinstance(val, DeviceFunction) or is_record(val) or (callable(val) and val in RULES):
            return Operation(val)
        if isinstance(val, Lanes | Words):
            return PLAIN[type(val)]
        return FLOAT if isinstance(val, float) else super().resolve_value_type(val)

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        known = not isinstance(func, types.Type) and func in RULES
        return super().resolve_function_type(Operation(func) if known else func, args, kws)

    def resolve_getattr(self, typ: Any, attr: str) -> Any:
        if isinstance(typ, Pointer):
            return numba_type(fields_of(typ.kind)[attr])
        return FLOAT if typ == VEC and attr in _LANE_NAMES else super().resolve_getattr(typ, attr)

    def resolve_setattr(self, target: Any, attr: str, value: Any) -> Any:
        return typing.signature(types.none, target, self.resolve_getattr(target, attr))


def _field_at(builder: Any, record: Any, kind: type, name: str) -> Any:
    return builder.gep(record, [I64(dtype_of(kind).fields[name][1])], inbounds=True)  # type: ignore[index]


class _Target(cpu.CPUContext):  # type: ignore[misc]
    def get_function(self, fn: Any, sig: Any, _firstcall: bool = True) -> Any:
        operation = fn if isinstance(fn, types.Type) else self.typing_context.resolve_value_type(fn)
        if not isinstance(operation, Operation) or not (recipe := operation.recipe(sig.args)):
            return super().get_function(fn, sig, _firstcall)

        def emit(builder: Any, values: Any, loc: Any = None) -> Any:
            result = recipe.emit(builder, *values)
            return self.get_dummy_value() if result is None else result

        return emit

    def get_getattr(self, typ: Any, attr: str) -> Any:
        if isinstance(typ, Pointer):
            field = fields_of(typ.kind)[attr]
            return lambda _, builder, __, record, ___: load(
                builder, _field_at(builder, record, typ.kind, attr), field, True
            )
        if typ == VEC:
            return lambda _, builder, __, vector, ___: builder.extract_element(vector, I32(_LANE_NAMES.index(attr)))
        return super().get_getattr(typ, attr)

    def get_setattr(self, attr: str, sig: Any) -> Any:
        kind = sig.args[0].kind
        field = fields_of(kind)[attr]
        return lambda builder, values: store(builder, _field_at(builder, values[0], kind, attr), field, True, values[1])

    def get_constant_generic(self, builder: Any, ty: Any, val: Any) -> Any:
        if isinstance(ty, Vector):
            return ty.llvm([*val.values, *val.values[-1:] * (ty.count - len(val.values))])
        return self.get_dummy_value() if isinstance(ty, Operation) else super().get_constant_generic(builder, ty, val)

    def post_lowering(self, mod: Any, library: Any) -> None:
        """There is no runtime to link."""

    def cast(self, builder: Any, val: Any, fromty: Any, toty: Any) -> Any:
        if isinstance(toty, Vector) and isinstance(fromty, types.Number):
            return splat(builder, val, toty)
        return val if fromty == toty else super().cast(builder, val, fromty, toty)


class _Library:
    """Stands in for Numba's code library, and only collects."""

    def __init__(self) -> None:
        self.callees: list[Translation] = []

    def create_ir_module(self, name: str) -> Any:
        module = ir.Module(name)
        module.callees = self.callees
        return module

    def add_ir_module(self, module: Any) -> None:
        self.module = module


@functools.cache
def target() -> Any:
    """Numba's contexts, set to count no references and check no divisions."""
    datamodel.register_default(Operation)(datamodel.models.OpaqueModel)
    context = _Target(_Typing(), "cpu")
    context.typing_context.refresh()
    context.refresh()
    return context.subtarget(enable_nrt=False)


def _call_recipe(function: DeviceFunction, given: tuple[Any, ...]) -> Recipe:
    annotations, result = function.annotations
    generic = next((kind for note, kind in zip(annotations, given, strict=True) if isinstance(note, TypeVar)), None)
    *parameters, returned = (
        generic if isinstance(note, TypeVar) else numba_type(note) for note in (*annotations, result)
    )

    def emit(builder: Any, *values: Any) -> Any:
        callee = translate(function, tuple(parameters), returned)
        builder.module.callees.append(callee)
        return call_translation(builder, callee, values)

    return Recipe(returned, tuple(parameters), emit)


def call_translation(builder: Any, callee: Translation, values: Any) -> Any:
    """Numba's functions also return a status, but ours never raise."""
    about = callee.descriptor
    declared = target().declare_function(builder.module, about)
    return target().call_conv.call_function(builder, declared, about.restype, about.argtypes, values)[1]


def _free_integer_globals(func_ir: Any) -> None:
    """Numba would pin a variable that is set from a global integer to that very value."""
    for block in func_ir.blocks.values():
        for statement in block.find_insts(Assign):
            if isinstance(statement.value, Global) and isinstance(statement.value.value, int):
                statement.value = Const(statement.value.value, statement.loc)


@functools.cache
@global_compiler_lock  # type: ignore[untyped-decorator]
def translate(function: DeviceFunction, parameters: tuple[Any, ...], result: Any) -> Translation:
    context, library, flags = target(), _Library(), compiler.Flags()
    func_ir = compiler.run_frontend(function.source)
    _free_integer_globals(func_ir)
    with targetconfig.ConfigStack().enter(flags):
        typing_result = typed.type_inference_stage(context.typing_context, context, func_ir, parameters, result)
        if wide := [name for name, kind in typing_result.typemap.items() if kind == types.float64]:
            raise TypeError(f"{function.source.__name__}: {wide[0]} is an integer on one branch and a float on another")
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            func_ir, typing_result.typemap, result, typing_result.calltypes, context.mangler, False, False, ()
        )
        with context.push_code_library(library):
            lowering.Lower(context, library, descriptor, func_ir).lower()
    if function.attribute:
        library.module.get_global(descriptor.mangled_name).attributes.add(function.attribute)
    return Translation(descriptor, str(library.module), library.callees)
