"""Has Numba's kernels ready for the web server, which would keep the compiler's 170 MB for good."""

from numba.core import event

from annotations import replays
from annotations.analysis import positions
from labelr.server import children


class NotCached(BaseException):
    """No `Exception`, which the reader would take for a damaged replay."""


class RefuseToCompile(event.Listener):
    def on_start(self, _: object) -> None:
        raise NotCached

    def on_end(self, _: object) -> None:
        pass


def run_once() -> None:
    positions.estimate(replays.read_replay(replays.SAMPLE_REPLAY))


def load() -> None:
    """From the cache, which at the first start a child process fills."""
    try:
        with event.install_listener("numba:compile", RefuseToCompile()):
            run_once()
    except NotCached:
        compiler = children.start(__name__)
        try:
            compiler.wait()
        finally:
            children.kill(compiler)
        run_once()


if __name__ == "__main__":
    run_once()
