import _thread
from threading import Event

import numpy as np
import pytest
from numba import TypingError, njit

from catalog.solve import compiled
from catalog.solve.compiled import COMPILING, compile_kernels, popcount, trailing_zeros
from catalog.support.progress import silent


def unfiled(source):
    """A function with no file, which numba therefore cannot cache."""
    return eval(source, {"np": np, "popcount": popcount, "trailing_zeros": trailing_zeros})


def test_a_kernel_keeps_no_reference_counts():
    """Numba's `_nrt` option is private: this fails if it is dropped or stops having its effect."""

    def counts_references(decorator):
        function = decorator(unfiled("lambda a, b, first: (a if first else b)[0]"))
        assert function(np.array([3]), np.array([4]), False) == 4
        return function.overloads[function.signatures[0]].target_context.enable_nrt

    assert counts_references(njit)
    assert not counts_references(compiled.kernel)
    with pytest.raises(TypingError):
        compiled.kernel(unfiled("lambda: np.empty(1).size"))()


def test_bit_instructions_see_the_sign_bit():
    both = compiled.kernel(unfiled("lambda word: (popcount(word), trailing_zeros(word))"))
    assert [both(word) for word in (0, 12, -1, -(2**63))] == [(0, 64), (2, 2), (64, 0), (1, 63)]


def test_only_a_real_compile_is_reported():
    function, stages = njit(lambda: 1), []
    assert compile_kernels(function, lambda stage, done: stages.append(stage))
    assert set(stages) == {COMPILING}
    stages.clear()
    assert compile_kernels(function, lambda stage, done: stages.append(stage))
    assert not stages


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        compile_kernels(lambda: 1 / 0, silent)


def test_ctrl_c_and_cancelling_do_not_wait_for_the_compiler():
    released, cancelled, finished = Event(), Event(), []

    def compile_slowly(interrupt):
        interrupt()
        finished.append(released.wait(20))

    with pytest.raises(KeyboardInterrupt):
        compile_kernels(lambda: compile_slowly(_thread.interrupt_main), silent)
    assert not compile_kernels(lambda: compile_slowly(cancelled.set), silent, cancelled)
    assert not finished
    released.set()
