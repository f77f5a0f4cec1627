"""What a command does only for a person at a terminal."""

import ctypes
import sys
from functools import cache
from typing import IO, Any

COMPILING = "Compiling for this computer, at the first use only: {}"


def is_terminal(stream: IO[Any]) -> bool:
    if sys.platform == "win32" and stream.isatty():  # There NUL passes for a terminal too.
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return stream.isatty()


@cache
def show_compiling() -> None:
    """Has a terminal show, on one line that is then cleared, what Numba is compiling."""
    if not is_terminal(sys.stderr):
        return
    from numba.core import event

    class Line(event.Listener):
        depth = 0

        def on_start(self, compiling: Any) -> None:
            self.depth += 1
            self.write(COMPILING.format(compiling.data["dispatcher"].py_func.__name__))

        def on_end(self, _: object) -> None:
            self.depth -= 1
            if not self.depth:
                self.write("")

        def write(self, text: str) -> None:
            print(f"\r{text:79.79}\r", end="", file=sys.stderr, flush=True)

    event.register("numba:compile", Line())
