"""How long annotators wait to save while a file of annotations at the size limit is imported.

    python -m benchmarks.import_waits [LISTS]

The file replaces three simulated annotators' work on every list, and each has a working copy to
bring up to date, which is the most that an import can have to write. Four others save meanwhile.
"""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.processes import Client, Site, wait_for

LISTS, SAVERS, PAUSE = 3100, 4, 0.25
BUILD = """
from annotations.models import Annotation
from annotations.segments import unpack_spans
from annotations.services.accounts import accounts
from annotations.services.transfer import exports
from annotations.services.accounts import members
from annotations.services.annotation.patches import Marked
from tests.factories import actions_layer
from benchmarks import large, study
project = study.build({lists})
with open({file!r}, "wb") as file:
    file.writelines(exports.export(project=project, format="csv").chunks)
large.annotate(project, project.lists.filter(tasks__submitted__gt=0), noise=0.1)
for row in actions_layer(project).submissions.filter(latest=True).iterator():
    Annotation.objects.create(
        layer_id=row.layer_id, task_id=row.task_id, author_id=row.author_id,
        state="submitted", started_from=row.started_from,
        spans=row.spans, marks=Marked.of(unpack_spans(row.spans)).marks.tobytes(),
    )
for n in range({savers}):
    members.join(project=project, user=accounts.create_user(name=f"saver-{{n}}", password=None))
"""


def save_until(done: threading.Event, client: Client) -> list[tuple[float, float]]:
    """When each save began, and its seconds. Any error ends the benchmark."""
    draft, times = client.post("/api/v1/lists/1/annotation/").json(), []
    while not done.wait(PAUSE):
        segment = {"start": 0, "end": 1, "label": ("MOVE", "MINE")[len(times) % 2]}
        body = {"version": draft["version"], "segments": [segment], "within": [[0, 1]]}
        start = time.monotonic()
        answer = client.patch(f"/api/v1/annotations/{draft['id']}/", json=body)
        times.append((start, time.monotonic() - start))
        answer.raise_for_status()
        draft = answer.json()
    return times


def import_file(admin: Client, file: Path) -> None:
    with file.open("rb") as content:
        job = admin.post("/api/v1/projects/1/import/", {"replace": 1}, files={"file": content})
    url = f"/api/v1/jobs/{job.json()['id']}/"
    wait_for(lambda: admin.get(url).json()["finished_at"], "the import", 1800, pause=0.5)
    print(admin.get(url).json()["result"]["summary"])


def main(lists: int = LISTS) -> None:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        file, done = site.folder / "annotations.csv", threading.Event()
        site.shell(BUILD.format(lists=lists, file=str(file), savers=SAVERS))
        admin, *savers = map(site.client, ["admin", *(f"saver-{n}" for n in range(SAVERS))])
        site.serve("--no-worker")
        site.worker("--queue", "imports")
        with ThreadPoolExecutor(SAVERS) as pool:
            saving = [pool.submit(save_until, done, client) for client in savers]
            try:
                time.sleep(5)
                start = time.monotonic()
                import_file(admin, file)
                print(f"{file.stat().st_size >> 20} MB in {time.monotonic() - start:.0f} s")
            finally:
                done.set()
        began, waits = np.concatenate([one.result() for one in saving]).T
        for title, own in {"before": waits[began < start], "during": waits[began >= start]}.items():
            median, p95, most = 1000 * np.percentile(own, [50, 95, 100])
            print(
                f"{title}: {len(own)} saves, median {median:.0f} ms, 95% {p95:.0f}, most {most:.0f}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
