"""Compiles the kernels with Numba, and caches them wherever that is possible."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., object])

# Kernels allocate nothing, so they need not count references, which would cost half their time.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False}
# Numba notices a change in a kernel's own file, but not in what that imports.
_IMPORTED = "compiling.py", "kinds.py", "selecting.py", "decode/layout.py"
_STAMP = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _IMPORTED))


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import its whole compiler and SciPy, which takes half a second."""
        try:
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except (AttributeError, TypeError, OSError):
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _STAMP  # type: ignore[no-untyped-call]


def kernel(function: Function, **options: Any) -> Function:
    """Cache beside the source or, where that is read-only, in the user's cache folder.

    `options` are Numba's. A kernel that allocates needs `_nrt=True`.
    """
    compiled: Any = numba.njit(function, **_OPTIONS | options)
    with suppress(RuntimeError):  # Neither is writable, so each process compiles for itself.
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel. It is cached with the kernel that calls it."""
    inner: dict[str, Any] = {
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "forceinline": True,
    }
    return cast(Function, numba.njit(function, **_OPTIONS, **inner))
