"""What the benchmarks of the running service share: real games, and throwaway installations."""

import random
import tempfile
from contextlib import ExitStack, contextmanager, suppress

import click
import psutil

from tests.processes import Site, wait_for
from tests.real import FOLDER
from tests.servers import PostgreSQL, Redis

DATABASES = ("sqlite", "postgresql")
database_option = click.option(
    "--database", "databases", type=click.Choice(DATABASES), multiple=True, default=DATABASES
)


def real_games(count=None):
    """A fixed draw from all eras, in a fixed mixed order."""
    paths = sorted(FOLDER.rglob("*.SC2Replay"))
    if not paths:
        raise click.ClickException(f"No replays in {FOLDER}. Set LABELR_TEST_REPLAYS.")
    random.Random(0).shuffle(paths)
    return paths[:count]


@contextmanager
def installation(database="sqlite"):
    """An empty installation with the admin `ada`, whose client is `site.api`."""
    with ExitStack() as stack:
        env = {}
        if database == "postgresql":
            env["DATABASE_URL"] = stack.enter_context(PostgreSQL()).new_database()
            env["REDIS_URL"] = stack.enter_context(Redis()).url
        site = stack.enter_context(Site(stack.enter_context(tempfile.TemporaryDirectory()), **env))
        site.run("user", "add", "ada", "--admin", "--no-password")
        site.api = site.client("ada")
        yield site


def upload(site, path):
    answer = site.api.post("/api/v1/replays/", files={"replay": (path.name, path.read_bytes())})
    answer.raise_for_status()
    return answer.json()["id"]


def ended(site, job_id):
    def check():
        job = site.api.get(f"/api/v1/jobs/{job_id}/").json()
        return job["finished_at"] and job

    return wait_for(check, f"job {job_id}", seconds=3600, pause=0.5)


def megabytes(processes):
    """Proportional set size, which counts shared pages once. Linux only."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6
