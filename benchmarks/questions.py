"""Search, the opening explorer and compare, at 5,000 and 50,000 replays.

python -m benchmarks.questions [--database sqlite] [--size 5000 --size 50000]

The project is 200 real modern games, labelled by the built-in models, and copies of their rows.
Each figure is the median CPU time of three requests by an admin, in Labelr and in the database.
"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

import click
import psutil

from benchmarks.installations import database_option, real_games
from labelr import boot
from tests.servers import PostgreSQL

ORIGINALS = 200
SEARCHES = [
    "race:zerg vs:terran result:win",
    "league:gold,platinum mmr:3000-3500 patch:5.0 after:2020",
    'made:"Dark Shrine"<6:00',
    "made:Marine -made:Ghost",
    "moment:supply-block>6:00 result:loss",
    'opening:"Hatch first" map:le',
    "episode:harass<4:00",
    "-episode:scout plan:macro",
    'sequence:"SCOUT > DEFEND"',
    'sequence:"BUILD > ATTACK > UPGRADE"',
    "no-such-player",
    "a",
    "vs.made:Stargate<4:00",
    'race:terran vs.opening:"Hatch first"',
    "vs.episode:harass<4:00 result:win",
    "-vs.made:Marine",
    "workers@6:00<30",
    "bases@5:00>=3 vs.army@8:00>2000",
    "chance@8:00>70 result:loss",
    'build:"Hatchery > Extractor"',
]
STEPS = [
    {"matchup": "ZvT"},
    {"matchup": "ZvT", "path": ["Hatchery", "Extractor"]},
    {"q": "result:win made:Stargate", "matchup": "PvZ"},
    {"q": 'vs.opening:"Hatch first"', "matchup": "TvZ"},
]


def fill(project, size):
    from django.db import connection

    from annotations.services.errors import Refused
    from annotations.services.library import ingest
    from annotations.services.questions import upkeep
    from benchmarks import large

    games = (path for path in real_games() if path.parent.name in ("ladder-modern", "ladder-wide"))
    while project.replays.count() < ORIGINALS:
        try:
            ingest.store_replay(project=project, name="game", data=next(games).read_bytes())
        except Refused:
            continue
    upkeep.catch_up(project)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA cache_size = -500000")
            large.multiply(project, size, ORIGINALS, bulk=False)
        else:
            cursor.execute("SET session_replication_role = replica")  # Copies need no checks.
            large.multiply(project, size, ORIGINALS, bulk=False)
            cursor.execute("VACUUM ANALYZE")  # As the server would, a minute later.
    connection.close()


def cpu_seconds():
    """Of this process, and of PostgreSQL's for its connection."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time()
    connection.ensure_connection()
    backend = psutil.Process(connection.connection.get_backend_pid())
    workers = backend.parent().cpu_times()
    return time.process_time() + sum(backend.cpu_times()[:2]) + sum(workers[2:4])


def requests(project):
    """Each with its name, its target in milliseconds, its address and its query."""
    page, api = f"/projects/{project.id}", f"/api/v1/projects/{project.id}"
    for query in SEARCHES:
        yield f"page  {query}", 200, f"{page}/", {"q": query}
    for query in SEARCHES[::3]:
        yield f"API   {query}", 200, f"{api}/search/", {"q": query}
    yield "completion", 200, f"{api}/search/completions/", {"q": "st"}
    for step in STEPS:
        yield f"explorer  {' '.join(map(str, step.values()))}", 200, f"{page}/openings/", step
    # The copies' hashes begin with their number, and 400 players' games make one copy.
    copies = [f"{copy:08x}" for copy in range(1, 2 * 10_000 // (2 * ORIGINALS) + 1)]
    first = ",".join(["0000001", "0000002", *copies[:15], *copies[47:]])
    groups = {"a": f"result:win replay:{first}", "b": f"-result:win replay:{first}"}
    yield "compare", 2000, f"{page}/compare/", groups


def measure(sizes):
    from django.contrib.auth.models import User
    from django.test import Client

    from annotations.services.projects import projects

    project, client = projects.named(), Client(SERVER_NAME="localhost")
    admin = User.objects.get_or_create(username="admin", is_superuser=True)[0]
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    times = {}
    for size in sizes:
        if project.replays.count() < size:
            fill(project, size)
        client.get("/")
        gc.freeze()  # As `labelr serve` does once it has started.
        for name, target, address, query in requests(project):
            runs = []
            for _ in range(4):
                before = cpu_seconds()
                answer = client.get(address, query)
                runs.append(1000 * (cpu_seconds() - before))
                assert answer.status_code == 200 and "notice error" not in answer.text, name
                assert "is not complete" not in answer.text, name
            times.setdefault((name, target), []).append(statistics.median(runs[1:]))
    print(f"{'ms at':66}" + "".join(f"{size:8,}" for size in sizes) + "  growth")
    for (name, target), row in times.items():
        figures = "".join(f"{ms:8.0f}" for ms in row)
        missed = f"  over {target}" if row[-1] > target else ""
        print(f"{name[:64]:66}{figures}  {row[-1] / row[0]:5.1f}×{missed}")


@click.command()
@database_option
@click.option("--size", "sizes", type=int, multiple=True, default=(5000, 50_000))
@click.option("--here", is_flag=True, help="In the empty installation that the environment names.")
def main(databases, sizes, here):
    if here:
        boot.start()
        measure(sorted(sizes))
        return
    for database in databases:
        with ExitStack() as stack:
            env = {"LABELR_DATA_DIR": stack.enter_context(tempfile.TemporaryDirectory())}
            env["DATABASE_URL"] = ""
            if database == "postgresql":
                env["DATABASE_URL"] = stack.enter_context(PostgreSQL()).new_database()
            print(database, flush=True)
            options = [f"--size={size}" for size in sizes]
            command = [sys.executable, "-m", "benchmarks.questions", "--here", *options]
            subprocess.run(command, env=os.environ | env, check=True)


if __name__ == "__main__":
    main()
