"""Makes the calls on one running installation, and prints their figures as JSON."""

import importlib
import json
import sys
import tempfile
from pathlib import Path

from labelr import boot


def main(url, parts, folder):
    from benchmarks.everything import timing
    from benchmarks.everything.scene import Scene

    scene, untimed = Scene(url, folder), []
    for part in parts:
        untimed += importlib.import_module(f"benchmarks.everything.{part}").time_all(scene)
    print(json.dumps({"timings": timing.timings, "untimed": untimed}))


if __name__ == "__main__":
    boot.start()
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:], Path(scratch))
