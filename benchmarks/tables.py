"""CPU time and memory for the tables, and for positions, beside a plain `sc2reader.load_replay`.

python -m benchmarks.tables FOLDER... [--games N]
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import click

import labelr

_OURS = """
import sys, labelr
from annotations.analysis.tables import TABLES
from joblib.externals.loky import get_reusable_executor
data = labelr.read(sys.argv[1:], workers={workers})
print(sum(len(getattr(data, name)) for name in ("segments", "episodes", *TABLES)))
if {workers} != 1:
    get_reusable_executor(reuse=True).shutdown()  # Their time counts only once they have ended.
"""
_THEIRS = """
import sys, sc2reader
for path in sys.argv[1:]:
    sc2reader.load_replay(path)
print(0)
"""


def run(code: str, paths: list[Path]) -> tuple[float, float, int]:
    """CPU and wall seconds of a whole new process with its children, and the rows that it made."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    rows = int(subprocess.check_output([sys.executable, "-c", code, *paths]))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - start, rows


def positions(paths: list[Path]) -> tuple[float, float]:
    """CPU seconds, once the games are read: for positions each second, then for the state."""
    data, spent = labelr.read(paths, workers=1), [0.0, 0.0]
    for replay, seconds in zip(data.games["replay"], data.games["seconds"], strict=True):
        start = time.process_time()
        data.positions(range(int(seconds) + 1), replay)
        middle = time.process_time()
        data.state(replay)
        spent = [spent[0] + middle - start, spent[1] + time.process_time() - middle]
    return spent[0], spent[1]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--games", default=500, show_default=True, help="From all folders, evenly spread.")
def main(folders: tuple[Path, ...], games: int) -> None:
    found = [path for folder in folders for path in sorted(folder.glob("*.SC2Replay"))]
    paths = [found[place * len(found) // games] for place in range(min(games, len(found)))]
    run(_OURS.format(workers=1), paths[:1])  # Numba compiles once for an installation.
    ours = {"one process": run(_OURS.format(workers=1), paths)}
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    ours["all cores"] = run(_OURS.format(workers=None), paths)
    cpu, wall, _ = run(_THEIRS, paths)
    print(f"| {len(paths)} games | CPU, s | wall, s | CPU, as a share of sc2reader's |")
    print("| --- " * 4 + f"|\n| sc2reader | {cpu:.1f} | {wall:.1f} | |")
    for name, (own_cpu, own_wall, _) in ours.items():
        print(f"| Labelr, {name} | {own_cpu:.1f} | {own_wall:.1f} | {own_cpu / cpu:.2f} |")
    for name, each in zip(("positions each second", "state"), positions(paths), strict=True):
        print(f"| then {name} | {each:.1f} | | {each / cpu:.2f} |")
    print(f"\n{ours['one process'][2]:,} rows, with a peak of {peak:,.0f} MB.")


if __name__ == "__main__":
    main()
