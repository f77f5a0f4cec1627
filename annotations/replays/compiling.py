"""Compiles the kernels with Numba, and caches them wherever that is possible."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_PACKAGES = "annotations.", "models_ml."


def kernel(function: Function, **options: Any) -> Function:
    """Cache beside the source or, where that is read-only, in the user's cache folder.

    `options` are Numba's.
    """
    # Numba names a cache after its function, and notices a change in that function's file only.
    function.__qualname__ += f"_{_stamp(function.__module__):08x}"
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS | options))
    except RuntimeError:  # Neither is writable, so each process compiles for itself.
        return cast(Function, numba.njit(function, **_OPTIONS | options))


def step(function: Function) -> Function:
    """A part of a kernel. It is cached with the kernel that calls it."""
    return cast(Function, numba.njit(function, forceinline=True, **_OPTIONS))


@numba.njit(locals={"pointer": numba.types.voidptr})
def borrowed(array: Any) -> Any:
    """An argument of a kernel, as an array that counts no references.

    Handing an array to a step would otherwise cost more than most steps do.
    """
    if not array.flags.c_contiguous:
        raise ValueError("A kernel was given an array that is not contiguous.")
    pointer = array.ctypes.data
    return numba.carray(pointer, array.shape, array.dtype)  # type: ignore[attr-defined]


@cache
def _stamp(module: str) -> int:
    """Of the project's files from which a module imports anything."""
    names = {
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in vars(sys.modules[module]).values()
    }
    ours = sorted(name for name in names if name.startswith(_PACKAGES))
    return zlib.crc32(b"".join(Path(sys.modules[n].__file__ or "").read_bytes() for n in ours))
