"""A study as large as the paper's: copies of scripted games, with three simulated annotators."""

from annotations.models import Project
from annotations.services.accounts import accounts
from annotations.services.library import ingest
from annotations.services.projects import projects
from benchmarks import large
from tests.writer import scripted_game

PAPER_LISTS = 1732
MINUTES = 15


def build(lists: int = PAPER_LISTS) -> Project:
    """Fills the default project of a new data folder, whose site admin is `admin`."""
    project = projects.named()
    accounts.create_user(name="admin", password=None, site_admin=True)
    for seed in range(20):
        data = scripted_game(seed=seed, minutes=MINUTES + seed % 5 - 2)
        ingest.store_replay(project=project, name=f"{seed}.SC2Replay", data=data)
    large.multiply(project, lists // 2)
    large.annotate(project, project.lists.filter(tasks__queued=True).distinct()[:lists], noise=0.2)
    return project
