"""The mutation test, for longer than CI runs it, and with every index in the kernels checked.

python -m benchmarks.read_mutations [--first SEED] [--count N]
"""

import os
import tempfile
import time
import traceback
import warnings
from collections import Counter

import click


@click.command(help=__doc__)
@click.option("--first", default=1000, show_default=True)
@click.option("--count", default=100_000, show_default=True)
def main(first: int, count: int) -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=cache)
        from annotations.replays import warm_up
        from tests.replays.mutations import outcome

        warm_up()
    warnings.simplefilter("error")
    outcomes, slowest = Counter[str](), 0.0
    for seed in range(first, first + count):
        start = time.process_time()
        try:
            outcomes[outcome(seed)] += 1
        except Exception:
            outcomes["CRASH"] += 1
            print(f"seed {seed}: {traceback.format_exc(limit=-1)}", flush=True)
        slowest = max(slowest, time.process_time() - start)
    print(f"{dict(outcomes)}; the slowest took {slowest:.2f} s")
    raise SystemExit(outcomes["CRASH"] > 0)


if __name__ == "__main__":
    main()
