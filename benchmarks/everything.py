"""Times every page and read, and the main writes, commands and functions. Prints the worst first.

    python -m benchmarks.everything [--large 50000] [--keep FOLDER]

Each runs on a small project and a large one. What concerns one game runs on the shortest and the
longest real game. Only this machine's own servers are called.
"""

import json
import tempfile
from contextlib import nullcontext
from pathlib import Path

import click

from tests.processes import Site

SMALL = 20
LIMITS_MS = {"page": 200, "api": 200}


def measure(folder: Path, size: int, web_only: bool) -> dict[str, dict]:
    with Site(folder / str(size)) as site:
        site.env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "pyc")}
        if not (site.folder / "built").exists():
            site.python("-m", "benchmarks.everything_project", size)
            (site.folder / "built").touch()
        site.serve("--no-worker")
        calls = site.python("-m", "benchmarks.everything_calls", site.url, web_only)
        return json.loads(calls.stdout)


@click.command()
@click.option("--large", default=50_000, show_default=True, help="Replays; 50,000 need 12 GB.")
@click.option("--keep", type=click.Path(path_type=Path), help="Build the projects here, once.")
@click.option("--web-only", is_flag=True, help="Leave out the commands and functions.")
def main(large, keep, web_only):
    with nullcontext(keep) if keep else tempfile.TemporaryDirectory() as folder:
        small, big = (measure(Path(folder).resolve(), size, web_only) for size in (SMALL, large))
    print(f"Median ms and queries, at {SMALL} and {large:,} replays. ! is over its limit.")
    print(f"{'':8}{'':58}{'small':>8}{'large':>8}{'ratio':>7}{'queries':>10}")
    for name in sorted(big, key=lambda name: -big[name]["ms"]):
        few, many = small[name], big[name]
        flag = "!" if many["ms"] > LIMITS_MS.get(many["kind"], float("inf")) else ""
        queries = f"{few['queries']} → {many['queries']}" if "queries" in many else ""
        times = f"{few['ms']:8.1f}{many['ms']:8.1f}{many['ms'] / few['ms']:7.1f}"
        print(f"{many['kind']:8}{name:58}{times}{queries:>10} {flag}".rstrip())


if __name__ == "__main__":
    main()
