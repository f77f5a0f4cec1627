"""CPU time from bytes to every player's clean list, beside a plain `sc2reader.load_replay`.

python -m benchmarks.read_speed FOLDER... [--games N]
"""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import click
import numpy as np
import sc2reader

from annotations.replays import read_replay, warm_up

_COLD = """
import time
from annotations.replays import warm_up
warm_up()
print(time.process_time())
"""


def cpu(work: Callable[[bytes], object], data: bytes) -> float:
    gc.collect()  # Otherwise one reader pays for the other's garbage.
    start = time.process_time()
    work(data)
    return time.process_time() - start


def stock(data: bytes) -> object:
    return sc2reader.load_replay(BytesIO(data))


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--games", default=100, show_default=True, help="From each folder, evenly spread.")
def main(folders: tuple[Path, ...], games: int) -> None:
    warm_up()
    gc.freeze()
    print("| folder | games | Labelr, ms | sc2reader, ms | times faster | least, of any game |")
    print("| --- " * 6 + "|")
    for folder in folders:
        paths = sorted(folder.glob("*.SC2Replay"))
        times = []
        for path in paths[:: max(1, len(paths) // games)][:games]:
            data = path.read_bytes()
            try:
                stock_time = cpu(stock, data)
            except Exception:
                continue
            times.append((cpu(read_replay, data), stock_time))
        ours, theirs = np.array(times).T * 1000
        print(
            f"| {folder.name} | {len(ours)} | {ours.mean():.1f} | {theirs.mean():.0f} "
            f"| {theirs.sum() / ours.sum():.1f} | {(theirs / ours).min():.1f} |"
        )
    cold = subprocess.check_output([sys.executable, "-c", _COLD], text=True)
    print(f"\nA new process reads its first game after {float(cold):.2f} s.")


if __name__ == "__main__":
    main()
