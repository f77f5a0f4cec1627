"""Loads Numba's kernels for the web server or, at the first start, compiles them as it serves."""

import threading
import time
from collections.abc import Callable

from numba.core import event

from annotations import replays
from annotations.analysis import positions
from labelr.server import first_start
from models_ml.services.prediction import Predictor

# In the order in which a newcomer needs them: an import, the game's map, and then its labels.
STEPS: dict[str, Callable[[], object]] = {
    "reading replays": replays.warm_up,
    "placing units": lambda: positions.estimate(replays.read_replay(replays.SAMPLE_REPLAY)),
    "running models": lambda: Predictor.of(None).of_entry(
        next(replays.find_replays(replays.SAMPLE_REPLAY))
    ),
}


class NotCached(BaseException):
    """A kernel needs compiling. Not an `Exception`, which the reader takes for a damaged replay."""


class RefuseToCompile(event.Listener):
    def on_start(self, _: object) -> None:
        raise NotCached

    def on_end(self, _: object) -> None:
        pass


def load_cached() -> bool:
    """Loads the kernels from their cache. False if one is not there."""
    try:
        with event.install_listener("numba:compile", RefuseToCompile()):
            for step in STEPS.values():
                step()
    except NotCached:
        return False
    return True


def compile_all(say: Callable[[str], object]) -> threading.Thread:
    """Compiles in a thread. A request that needs a kernel meanwhile waits for it."""

    def work() -> None:
        started = time.monotonic()
        try:
            for number, (name, step) in enumerate(STEPS.items(), 1):
                first_start.progress = {"name": name, "step": number, "steps": len(STEPS)}
                say(f"  {number} of {len(STEPS)}: {name}")
                step()
        finally:
            first_start.progress = None
        say(f"Compiled in {time.monotonic() - started:.0f} s.")

    say("First start: compiling for this computer, for about half a minute. The pages are open.")
    thread = threading.Thread(target=work, name="compiler", daemon=True)
    thread.start()
    return thread
