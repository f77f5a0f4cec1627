"""Shows that an export's memory does not grow with the project, through a real server.

    python -m benchmarks.exports

Each format is downloaded from a small study and from one eight times as large. The client stalls at
first, so that a server that buffered the whole response would be caught. Then the command line
imports the large CSV and reports agreement on it, beside Python's csv module just reading it.
"""

import csv
import tempfile
import time
from pathlib import Path

import psutil

from annotations.formats import FORMATS
from tests.processes import Site

SMALL, LARGE = 216, 1732
STALL_SECONDS = 3
MB = 2**20


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])


def download(site: Site, server: psutil.Process, format: str) -> tuple[float, float, float]:
    """The file's MB, the most that the server grew by in MB, and its CPU seconds."""
    client, size = site.client("admin"), 0
    before = peak = server.memory_info().rss
    start = cpu_seconds(server)
    with client.get(f"/api/v1/projects/1/export/?format={format}", stream=True) as response:
        response.raise_for_status()
        time.sleep(STALL_SECONDS)
        for chunk in response.iter_content(MB):
            size, peak = size + len(chunk), max(peak, server.memory_info().rss)
    return size / MB, (peak - before) / MB, cpu_seconds(server) - start


def read_back(site: Site) -> None:
    file, me = site.folder / "annotations.csv", psutil.Process()
    site.run("export", "-o", file)
    start = time.process_time()
    with file.open(newline="", encoding="utf-8") as text:
        rows = sum(1 for _ in csv.reader(text))
    plain = time.process_time() - start
    print(f"\ncsv.reader on {rows:,} rows: {plain:.1f} s")
    site.shell("from annotations.models import Submission; Submission.objects.all().delete()")
    for command in ("agreement", "import"):
        start = cpu_seconds(me)
        site.run(command, file)
        seconds = cpu_seconds(me) - start
        print(f"labelr {command} FILE.csv: {seconds:.1f} s, {seconds / plain:.1f}× that")


def main() -> None:
    print(f"{'format':14}{'lists':>6}{'file MB':>9}{'growth MB':>11}{'CPU s':>7}")
    for lists in (SMALL, LARGE):
        with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
            site.shell(f"from benchmarks import study; study.build({lists})")
            for format in FORMATS:
                server = site.serve("--no-worker")
                size, growth, seconds = download(site, server, format)
                print(f"{format:14}{lists:6}{size:9.0f}{growth:11.1f}{seconds:7.1f}", flush=True)
                server.stop()
            if lists == LARGE:
                read_back(site)


if __name__ == "__main__":
    main()
