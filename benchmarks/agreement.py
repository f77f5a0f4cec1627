"""Times the agreement page beside expanding the labels and calling statsmodels list by list.

    python -m benchmarks.agreement [LISTS]

Figures are medians of CPU time, in one process, on SQLite. The baseline's segments are in memory
already, and it gives only each list's kappa; the page reads the database, makes the whole report
with its intervals, and draws it.
"""

import gc
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median

from labelr import boot  # Before NumPy, as in the server: it sets the number of threads.

# isort: split
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotations.segments import action_labels, unpack_spans
from tests.factories import actions_layer

ROUNDS = 7


def cpu_ms(run: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(ROUNDS):
        before()
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return 1000 * median(times)


def measure() -> None:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from annotations.services.annotation import agreement, submissions
    from annotations.services.projects import projects

    project, by_list = projects.named(), defaultdict(list)
    for row in actions_layer(project).submissions.filter(latest=True).order_by("task"):
        by_list[row.task_id].append(unpack_spans(row.spans))
    client = Client(SERVER_NAME="localhost")
    client.force_login(
        User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend"
    )

    def baseline() -> list[float]:
        tables = (np.column_stack(list(map(action_labels, own))) for own in by_list.values())
        return [fleiss_kappa(aggregate_raters(table)[0]) for table in tables]

    def get(name: str, **query: str) -> Callable[[], object]:
        def run() -> object:
            response = client.get(reverse(name, args=[project.id]), query)
            assert response.status_code == 200
            return response

        return run

    def start() -> None:
        agreement.forget()
        agreement.warm_up()

    def submit() -> None:
        again = actions_layer(project).submissions.last()
        again.pk = None
        submissions.add(actions_layer(project), [again])

    ours = {row["list_id"]: row["fleiss_kappa"] for row in get("api:agreement")().json()["lists"]}
    np.testing.assert_allclose([ours[list_id] for list_id in by_list], baseline())
    every = [spans for own in by_list.values() for spans in own]
    actions, segments = np.mean([(spans[-1, 1], len(spans)) for spans in every], axis=0)
    print(f"{len(by_list):,} lists × 3, of {actions:.0f} actions and {segments:.0f} segments")
    gc.freeze()  # As `labelr serve` does once it has started.
    slow = cpu_ms(baseline)
    for title, ms in {
        "statsmodels, list by list": slow,
        "page, with nothing remembered": cpu_ms(get("agreement"), agreement.forget),
        "counting as the server starts": cpu_ms(agreement.warm_up, agreement.forget),
        "page, first after that": cpu_ms(get("agreement"), start),
        "page, after a submission": cpu_ms(get("agreement"), submit),
        "page, again": cpu_ms(get("agreement")),
        "API, after a submission": cpu_ms(get("api:agreement"), submit),
        "places behind a cell": cpu_ms(get("agreement-places", label="MOVE")),
    }.items():
        print(f"{title:32}{ms:8.0f} ms{slow / ms:8.1f}×")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"LABELR_DATA_DIR": folder, "DATABASE_URL": ""}
        boot.start()
        from benchmarks import study

        study.build(*map(int, sys.argv[1:]))
        measure()


if __name__ == "__main__":
    main()
