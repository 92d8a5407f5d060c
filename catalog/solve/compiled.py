"""What every numba kernel shares: how it is compiled, and instructions that Python lacks."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: bool) -> Function:
    try:
        compiler = njit(nogil=True, cache=True, error_model="numpy", **options)
        return cast(Function, compiler(function))
    except RuntimeError:  # There is no writable folder for the cache.
        return cast(Function, njit(nogil=True, error_model="numpy", **options)(function))


def kernel(function: Function) -> Function:
    """Compile without reference counts, whose atomic updates cost more than a short loop."""
    return _compiled(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    return _compiled(function)


def _popcount(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], pointer), *map(number, (0, 2, 1))])

    return types.void(address), emit


popcount, prefetch = intrinsic(_popcount), intrinsic(_prefetch)
