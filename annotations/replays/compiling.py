"""Compiles the kernels with Numba, and caches them wherever that is possible."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Cache beside the source or, where that is read-only, in the user's cache folder."""
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True))
    except RuntimeError:  # Neither is writable, so each process compiles for itself.
        return cast(Function, numba.njit(function, nogil=True))


def step(function: Function) -> Function:
    """A part of a kernel. It is cached with the kernel that calls it."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, **options))
