"""A kernel's IR, linked and optimised as a whole, as machine code for this processor or as PTX for CUDA."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils

from tyndall.jit import cache, frontend
from tyndall.jit.functions import DeviceFunction, Parallel
from tyndall.jit.numba_types import I32, I64, numba_type

_INLINE_THRESHOLD = 400
_THREAD_PLACE = ("ctaid", "ntid", "tid")
"""CUDA's registers for a thread's block, the size of blocks, and its place in its own."""

# Moves the chosen lanes to the front. AVX-512 has an instruction for it.
_COMPRESS_DIRECTLY = """
declare <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float>, <8 x i1>, <8 x float>)
define <8 x float> @compress(<8 x float> %values, i8 %lanes) {
  %mask = bitcast i8 %lanes to <8 x i1>
  %packed = call <8 x float> @llvm.experimental.vector.compress.v8f32(
      <8 x float> %values, <8 x i1> %mask, <8 x float> zeroinitializer)
  ret <8 x float> %packed
}"""

_PREFETCH = """
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define void @prefetch(ptr %place) {
  call void @llvm.prefetch.p0(ptr %place, i32 0, i32 3, i32 1)
  ret void
}"""
_NO_PREFETCH = "define void @prefetch(ptr %place) { ret void }"


def _compress_by_table() -> str:
    """Elsewhere a table gives each lane's source, which AVX2 and NEON turn into one permutation."""
    orders = (sorted(range(8), key=lambda lane: not lanes >> lane & 1) for lanes in range(256))
    table = ", ".join("<8 x i8> <" + ", ".join(f"i8 {lane}" for lane in order) + ">" for order in orders)
    moves = "".join(
        f"""
  %from{lane} = extractelement <8 x i32> %order, i32 {lane}
  %value{lane} = extractelement <8 x float> %values, i32 %from{lane}
  %packed{lane + 1} = insertelement <8 x float> %packed{lane}, float %value{lane}, i32 {lane}"""
        for lane in range(8)
    )
    return f"""
@orders = constant [256 x <8 x i8>] [{table}]
define <8 x float> @compress(<8 x float> %packed0, i8 %lanes) {{
  %row = zext i8 %lanes to i64
  %place = getelementptr <8 x i8>, ptr @orders, i64 %row
  %bytes = load <8 x i8>, ptr %place
  %order = zext <8 x i8> %bytes to <8 x i32>
  %values = freeze <8 x float> %packed0{moves}
  ret <8 x float> %packed8
}}"""


def machine_code(kernel: DeviceFunction) -> bytes:
    machine = cache.host_machine()
    compress = _COMPRESS_DIRECTLY if "+avx512vl" in cache.processor()[1] else _compress_by_table()
    entry = _looping_entry if isinstance(kernel, Parallel) else _entry
    return bytes(machine.emit_object(_optimised(kernel, entry, machine, compress, _PREFETCH)))


def ptx(kernel: DeviceFunction) -> str:
    """For CUDA: a `Parallel` as a kernel to launch, and any other as a device function.

    It needs no GPU, and no library: all its maths is our own.
    """
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("nvptx64-nvidia-cuda").create_target_machine(cpu="sm_75", opt=3)
    return str(machine.emit_assembly(as_on_gpu(kernel, machine)))


def as_on_gpu(kernel: DeviceFunction, machine: Any) -> Any:
    """The GPU's form of a kernel, for any machine. On a CPU it calls functions named after CUDA's registers."""

    def thread_entry(top: frontend.Translation) -> str:
        return _thread_entry(top, machine.triple.startswith("nvptx"))

    entry = thread_entry if isinstance(kernel, Parallel) else _entry
    return _optimised(kernel, entry, machine, _compress_by_table(), _NO_PREFETCH)


def _optimised(
    kernel: DeviceFunction, entry: Callable[[frontend.Translation], str], machine: Any, *helpers: str
) -> Any:
    annotations, result = kernel.annotations
    top = frontend.translate(kernel, tuple(map(numba_type, annotations)), numba_type(result))
    module = llvm.parse_assembly(entry(top))
    for text in (*_reachable(top, {}).values(), *helpers):
        module.link_in(llvm.parse_assembly(text))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != cache.ENTRY:
            symbol.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    options.inlining_threshold = _INLINE_THRESHOLD
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module


def _reachable(translation: frontend.Translation, found: dict[str, str]) -> dict[str, str]:
    if translation.descriptor.mangled_name not in found:
        found[translation.descriptor.mangled_name] = translation.text
        for callee in translation.callees:
            _reachable(callee, found)
    return found


def _entry(top: frontend.Translation) -> str:
    """A function that C can call."""
    about, llvm_type = top.descriptor, frontend.target().get_value_type
    void = about.restype == types.none
    signature = ir.FunctionType(ir.VoidType() if void else llvm_type(about.restype), map(llvm_type, about.argtypes))
    function = ir.Function(ir.Module(), signature, cache.ENTRY)
    builder = ir.IRBuilder(function.append_basic_block())
    result = frontend.call_translation(builder, top, function.args)
    builder.ret_void() if void else builder.ret(result)
    return str(function.module)


def _range_entry(top: frontend.Translation) -> tuple[Any, Any]:
    """An empty function that takes the start and the end of a range in place of an index, and its builder."""
    parameters = [I64, *map(frontend.target().get_value_type, top.descriptor.argtypes)]
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), parameters), cache.ENTRY)
    return function, ir.IRBuilder(function.append_basic_block())


def _looping_entry(top: frontend.Translation) -> str:
    """Does the items of a range one after another."""
    function, builder = _range_entry(top)
    first, end, *arguments = function.args
    with cgutils.for_range(builder, end, start=first) as loop:
        frontend.call_translation(builder, top, [loop.index, *arguments])
    builder.ret_void()
    return str(function.module)


def _thread_entry(top: frontend.Translation, for_cuda: bool) -> str:
    """Does the one item of a range that falls to this thread, if any."""
    function, builder = _range_entry(top)
    if for_cuda:
        function.calling_convention = "ptx_kernel"
    first, end, *arguments = function.args
    names = (f"llvm.nvvm.read.ptx.sreg.{name}.x" if for_cuda else name for name in _THREAD_PLACE)
    registers = (ir.Function(function.module, ir.FunctionType(I32, []), name) for name in names)
    block, size, thread = (builder.zext(builder.call(register, []), I64) for register in registers)
    index = builder.add(first, builder.add(builder.mul(block, size), thread))
    with builder.if_then(builder.icmp_signed("<", index, end)):
        frontend.call_translation(builder, top, [index, *arguments])
    builder.ret_void()
    return str(function.module)
