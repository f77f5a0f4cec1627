"""Builds the project that `benchmarks.everything` times, in LABELR_DATA_DIR."""

import sys

from labelr import boot

ORIGINALS = 250
ANNOTATED_LISTS = 1732


def extremes():
    """The shortest and the longest real game, by actions, that have two lists to annotate."""
    from annotations.replays import ReplayError, read_replay
    from benchmarks.installations import real_games

    by_size = sorted(real_games(), key=lambda path: path.stat().st_size)
    lengths = {}
    for path in by_size[:30] + by_size[-30:]:
        try:
            game = read_replay(path.read_bytes())
        except ReplayError:
            continue
        if game.standard and game.mode == "1v1" and all(p.actions for p in game.players):
            lengths[path] = max(len(player.actions) for player in game.players)
    return {"shortest": min(lengths, key=lengths.get), "longest": max(lengths, key=lengths.get)}


def index(project):
    from annotations.services.questions.view import ProjectView

    view = ProjectView(project, None)
    for layer in view.all_layers:
        view.labels(layer)


def build(size):
    from annotations.models import Job
    from annotations.services import jobs
    from annotations.services.accounts import accounts, members
    from annotations.services.annotation.label_facts import MODEL, LabelIndex
    from annotations.services.errors import Refused
    from annotations.services.library import ingest
    from annotations.services.projects import projects
    from benchmarks import large
    from benchmarks.installations import real_games
    from models_ml.services import runs

    project = projects.named()
    admin = accounts.create_user(name="admin", password=None, site_admin=True)
    members.join(project=project, user=admin, role="admin")
    for name, path in extremes().items():
        ingest.store_replay(project=project, name=name, data=path.read_bytes())
    games = iter(real_games())
    while project.replays.count() < min(size, ORIGINALS):
        try:
            ingest.store_replay(project=project, name="game", data=next(games).read_bytes())
        except Refused:
            continue
    index(project)
    large.multiply(project, size)

    # Both projects get models from the same lists, so that only their size differs.
    large.annotate(project, project.lists.filter(length__gt=0)[:20])
    jobs.run_until_done(runs.start_training(project=project, kind="segmenter"))
    runs.change_live(project=project, kind="segmenter", action="pin", version="crf:1")
    jobs.run_until_done(runs.start_evaluation(project=project, kind="segmenter", quick=True))
    rest = project.lists.filter(
        tasks__layer__name="actions", tasks__queued=True, tasks__submitted=0
    )
    large.annotate(project, rest[: min(size, ANNOTATED_LISTS) - 20 or 10])
    # The rules' labels stand in for the CRF's.
    live = LabelIndex(project.layers.first(), MODEL)
    live.rows.update(stamp=live.stamp)
    index(project)
    Job.objects.filter(state=Job.State.QUEUED).delete()


if __name__ == "__main__":
    boot.start()
    build(int(sys.argv[1]))
