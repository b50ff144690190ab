"""The one place that sets how Numba compiles."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba

# No fast-math: it lets LLVM reorder sums, and results would then differ between CPUs.
_SETTINGS = {"nogil": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    return _cached(numba.njit(**_SETTINGS)(function))


def bare_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing, so its arrays need no reference counting."""
    return _cached(numba.njit(_nrt=False, **_SETTINGS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a hot loop, merged into its callers. It may not allocate."""
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **_SETTINGS)(function))


def _cached(dispatcher: Any) -> Any:
    # With nowhere to write, as in a locked-down container, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return dispatcher
