"""Builds both projects, has every call timed on each, and prints the table."""

import json
import tempfile
from contextlib import nullcontext
from pathlib import Path

import click

from tests.processes import Site

SMALL = 20
LIMIT_MS = 200
# Writes come last: after their merge of labels, a command would first index every game again.
PARTS = ("reads", "functions", "jobs", "commands", "writes")


def measure(folder: Path, size: int, parts: tuple[str, ...]) -> dict:
    with Site(folder / str(size)) as site:
        site.env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "pyc")}
        if not (site.folder / "built").exists():
            site.python("-m", "benchmarks.everything.project", size)
            (site.folder / "built").touch()
        site.env["DJANGO_SETTINGS_MODULE"] = "benchmarks.everything.settings"
        site.serve("--no-worker")
        return json.loads(site.python("-m", "benchmarks.everything.calls", site.url, *parts).stdout)


def faults_of(few: dict, many: dict) -> list[str]:
    faults = []
    if many["kind"] == "read" and many["first"] > LIMIT_MS:
        faults.append("slow at first")
    if many["kind"] == "read" and many["ms"] > LIMIT_MS:
        faults = ["slow"]
    if many["kind"] == "read" and many["queries"] > few["queries"]:
        faults.append("more queries")
    return faults


@click.command()
@click.option("--large", default=50_000, show_default=True, help="Replays; 50,000 need 12 GB.")
@click.option("--keep", type=click.Path(path_type=Path), help="Build the projects here, once.")
@click.option("--only", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS)
def main(large, keep, parts):
    with nullcontext(keep) if keep else tempfile.TemporaryDirectory() as folder:
        small, big = (measure(Path(folder).resolve(), size, parts) for size in (SMALL, large))
    print(f"Median ms at {SMALL} and {large:,} replays, and the first call at the large size.")
    print(f"{'':9}{'':62}{'small':>9}{'large':>9}{'ratio':>7}{'first':>9}{'queries':>11}")
    failed = False
    for name, many in sorted(big["timings"].items(), key=lambda item: -item[1]["ms"]):
        few = small["timings"][name]
        faults = faults_of(few, many)
        failed |= bool(faults)
        times = f"{few['ms']:9.1f}{many['ms']:9.1f}{many['ms'] / few['ms']:7.1f}"
        queries = "" if many["queries"] is None else f"{few['queries']} → {many['queries']}"
        line = f"{many['kind']:9}{name:62}{times}{many['first']:9.1f}{queries:>11}"
        print(f"{line}  {', '.join(faults)}".rstrip())
    if big["untimed"]:
        print("Not timed:", ", ".join(big["untimed"]))
    raise SystemExit(failed or bool(big["untimed"]))


if __name__ == "__main__":
    main()
