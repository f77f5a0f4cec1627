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
from itertools import combinations
from statistics import median

from labelr import boot  # Before NumPy, as in the server: it sets the number of threads.

# isort: split
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotations.segments import action_labels, unpack_spans

ROUNDS = 7


def cpu_ms(run: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return 1000 * median(times)


def measure() -> None:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from annotations.services.projects import layers, projects

    project, by_list = projects.named(), defaultdict(list)
    layer = layers.named(project)
    for row in layer.submissions.filter(latest=True).select_related("task").order_by("task"):
        by_list[row.task.stored_list_id].append(unpack_spans(row.spans))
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

    ours = {row["list_id"]: row["fleiss_kappa"] for row in get("api:agreement")().json()["lists"]}
    np.testing.assert_allclose([ours[list_id] for list_id in by_list], baseline())
    every = [spans for own in by_list.values() for spans in own]
    actions, segments = np.mean([(spans[-1, 1], len(spans)) for spans in every], axis=0)
    print(f"{len(by_list):,} lists × 3, of {actions:.0f} actions and {segments:.0f} segments")
    gc.freeze()  # As `labelr serve` does once it has started.
    slow = cpu_ms(baseline)
    for title, ms in {
        "statsmodels, list by list": slow,
        "page": cpu_ms(get("agreement")),
        "API": cpu_ms(get("api:agreement")),
        "places behind a cell": cpu_ms(get("agreement-places", label="MOVE")),
    }.items():
        print(f"{title:32}{ms:8.0f} ms{slow / ms:8.1f}×")


def measure_episodes(lists: int = 1000, seconds: int = 600) -> None:
    """The whole report on records, beside statsmodels' kappas and a loop for episode F1."""
    from annotations.agreement import documents, report
    from annotations.records import TICKS, Record

    rng, labels = np.random.default_rng(0), "ABCDE"
    records = [
        Record.of_episodes(f"{number // 2}", number % 2, who, episodes)
        for number in range(lists)
        for given in [rng.integers(len(labels), size=9)]
        for who in "abc"
        for starts in [(np.arange(9) * 60 + rng.integers(15, size=9)).tolist()]
        for episodes in [[(at, at + 30, labels[j]) for at, j in zip(starts, given, strict=True)]]
    ]

    def baseline() -> list[float]:
        grid = np.zeros((len(records), len(labels), seconds), bool)
        for own, record in zip(grid, records, strict=True):
            for start, end, label, _ in record.rows():
                own[labels.index(label), start // TICKS : end // TICKS] = True
        by_label = grid.reshape(lists, 3, len(labels), seconds).transpose(2, 0, 3, 1)
        marked = by_label.any((0, 3))
        yes = [one[marked].sum(1) for one in by_label]
        matched = sum(
            2 * (min(b, d) - max(a, c)) > max(b, d) - min(a, c)
            for at in range(0, len(records), 3)
            for first, second in combinations([one.rows() for one in records[at : at + 3]], 2)
            for a, b, label, _ in first
            for c, d, other, _ in second
            if label == other
        )
        kappas = [fleiss_kappa(np.column_stack([one, 3 - one])) for one in yes]
        return [*kappas, matched / (27 * lists)]

    section = report(records).headline
    ours = {row.label: row.fleiss_kappa.value for row in section.labels}
    np.testing.assert_allclose([*map(ours.get, labels), section.episode_f1.value], baseline())
    slow, ms = cpu_ms(baseline), cpu_ms(lambda: documents.as_json(report(records)))
    print(f"episodes: kappas and F1 by hand {slow:.0f} ms, the report {ms:.0f} ms{slow / ms:8.1f}×")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"LABELR_DATA_DIR": folder, "DATABASE_URL": ""}
        boot.start()
        from benchmarks import study

        study.build(*map(int, sys.argv[1:]))
        measure()
        measure_episodes()


if __name__ == "__main__":
    main()
