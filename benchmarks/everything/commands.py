"""Every command, each as a new process."""

import os
import subprocess
import sys
from pathlib import Path

from django.contrib.auth.models import User

from annotations.services.accounts import accounts
from annotations.services.library import deletion
from annotations.services.transfer import exports
from benchmarks.everything.scene import fresh
from benchmarks.everything.timing import timed
from labelr import cli
from tests.processes import Site


def commands_of(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{name} ")
        else:
            yield prefix + name


def time_all(scene):
    called, folder = [], scene.folder

    def run(*arguments, repeats=3, prepare=tuple, **env):
        command = [sys.executable, "-m", "labelr", *map(str, arguments)]
        called.append(" ".join(Path(part).name[:24] for part in command[3:]))

        def call():
            done = subprocess.run(command, capture_output=True, env=os.environ | env)
            # The large project's copies have no files, which a backup and its restore report.
            assert done.returncode == 0 or b"files that are missing" in done.stderr, done.stderr

        timed("command", f"labelr {called[-1]}", call, prepare, repeats)

    run("--help")
    run("token", "admin")
    run("agreement")
    run("search", "race:zerg made:Spire<9:00")
    run("compare", "league:master", "league:gold", repeats=1)
    run("user", "add", "simulated-1", "--project", "default", "--existing")
    run("user", "reset", "simulated-1")
    User.objects.filter(username="demoted").delete()
    for name in ("demoted", fresh()):
        accounts.create_user(name=name, password=fresh(), site_admin=True)
    run("user", "demote", "demoted", repeats=1)
    for which, game in scene.games.items():
        run("actions", game.file)
        run("predict", game.file)
        run("review", game.file, "-o", folder / "review.html")
        copy = folder / f"copy of the {which}"

        def renew(game=game, copy=copy):
            copy.write_bytes(game.copy())
            return ()

        run("import", copy, prepare=renew)
    copies = scene.project.replays.filter(file_name__contains="copy of")
    deletion.delete_replays(project=scene.project, replays=copies)
    for format in exports.format_names():
        run("export", "--format", format, "-o", folder / "out", repeats=1)
    run("export", "--format", "tables", "--search", scene.both, "-o", folder / "tables", repeats=1)
    run("import", scene.annotations, repeats=1)
    run("agreement", scene.annotations, repeats=1)
    for kind in ("segmenter", "league"):
        run("train", kind, repeats=1)
        run("evaluate", kind, "--quick", repeats=1)
    run("backup", folder / "backup.zip", repeats=1)
    run("restore", folder / "backup.zip", repeats=1, LABELR_DATA_DIR=str(folder / "restored"))

    with Site(folder / fresh(), LABELR_DATA_DIR=os.environ["LABELR_DATA_DIR"]) as site:
        timed("command", "labelr worker, until ready", site.worker, repeats=1).stop()
        timed("command", "labelr serve, until it answers", site.serve, repeats=1)
    called += ["worker", "serve"]
    return [name for name in commands_of(cli.main) if not any(c.startswith(name) for c in called)]
