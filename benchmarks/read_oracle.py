"""Decodes every replay with the kernels and with sc2reader, and compares each event.

python -m benchmarks.read_oracle FOLDER
"""

from collections import Counter
from pathlib import Path

import click

from annotations.replays import ReplayError
from tests.replays.oracle import differences


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    counts = Counter({"games": 0, "events": 0, "differ": 0})
    for path in sorted(folder.rglob("*.SC2Replay")):
        try:
            found, compared = differences(path.read_bytes())
        except ReplayError as error:
            counts[error.code] += 1
            continue
        counts.update(games=1, events=compared, differ=bool(found))
        if found:
            print(f"{path}: {' and '.join(found)} differ", flush=True)
    print(dict(counts))
    raise SystemExit(counts["differ"] > 0)


if __name__ == "__main__":
    main()
