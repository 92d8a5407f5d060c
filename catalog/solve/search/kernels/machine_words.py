"""Instructions that the search needs and Python lacks: atomic words, and four words at once.

`Lanes` is a value of four 64-bit words, on which `&`, `|`, `^`, `<<` and `>>` act word by word.
Where the processor has vector registers, each is one instruction. `>>` brings in zeros.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes = Any

LANE_COUNT = 4

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANE_COUNT)
_WORD_BYTES = 8


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes, _word = _LanesType(), types.int64


def _instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    """What an intrinsic returns. `emit` is given LLVM's builder and then the arguments."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _WORD.as_pointer())


def _load(_: Any, address: Any) -> Any:
    """The word at an address, which another thread may be writing."""

    def emit(builder: Any, address: Any) -> Any:
        return builder.load_atomic(_pointer(builder, address), "monotonic", _WORD_BYTES, typ=_WORD)

    return _instruction(_word(_word), emit)


def _store(_: Any, address: Any, word: Any) -> Any:
    """Write a word. A thread that takes it by `exchange` also sees all earlier writes."""

    def emit(builder: Any, address: Any, word: Any) -> None:
        builder.store_atomic(word, _pointer(builder, address), "release", _WORD_BYTES)

    return _instruction(types.void(_word, _word), emit)


def _exchange(_: Any, address: Any, word: Any) -> Any:
    """Write a word and return what was there, in one indivisible step."""

    def emit(builder: Any, address: Any, word: Any) -> Any:
        return builder.atomic_rmw("xchg", _pointer(builder, address), word, "acquire")

    return _instruction(_word(_word, _word), emit)


def _lanes_of(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    def emit(builder: Any, *words: Any) -> Any:
        vector = _VECTOR(None)
        for lane, word in enumerate(words):
            vector = builder.insert_element(vector, word, _WORD(lane))
        return vector

    return _instruction(_lanes(_word, _word, _word, _word), emit)


def _union_of_lanes(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        halves_swapped = ir.VectorType(ir.IntType(32), LANE_COUNT)([2, 3, 0, 1])
        folded = builder.or_(vector, builder.shuffle_vector(vector, vector, halves_swapped))
        return builder.or_(*(builder.extract_element(folded, _WORD(lane)) for lane in (0, 1)))

    return _instruction(_word(_lanes), emit)


def _count_in_lanes(_: Any, lanes: Any) -> Any:
    """How many bits are set, in all the lanes."""

    def emit(builder: Any, vector: Any) -> Any:
        words = (builder.extract_element(vector, _WORD(lane)) for lane in range(LANE_COUNT))
        return reduce(builder.add, map(builder.ctpop, words))

    return _instruction(_word(_lanes), emit)


def _define_operator(python_operator: Any, instruction: str) -> None:
    @type_callable(python_operator)  # type: ignore[untyped-decorator]
    def result_type(context: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(python_operator, _lanes, _lanes)  # type: ignore[untyped-decorator]
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")

load = intrinsic(_load)
store = intrinsic(_store)
exchange = intrinsic(_exchange)
lanes_of = intrinsic(_lanes_of)
union_of_lanes = intrinsic(_union_of_lanes)
count_in_lanes = intrinsic(_count_in_lanes)
