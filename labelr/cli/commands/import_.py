"""`labelr import`: replays, or annotations that were made elsewhere."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelr import boot
from labelr.cli import options, terminal

if TYPE_CHECKING:
    from annotations.models import Project
    from labelr.cli.importing import Outcome


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@options.project("The project. Importing replays creates a new one.")
@click.option("--watch", is_flag=True, help="Keep importing new replays from these folders.")
@options.layer("The layer that annotations go into.")
@click.option("--create-labels", is_flag=True, help="Add the labels that the layer lacks.")
@click.option(
    "--replace",
    is_flag=True,
    help="Where a person already has different work, add the file's as a newer submission.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 60),
    metavar="N",
    default=min(os.cpu_count() or 1, 8),
    show_default=True,
    help="Processes that read replays.",
)
def command(
    paths: tuple[Path, ...],
    project: str,
    watch: bool,
    layer: str,
    create_labels: bool,
    replace: bool,
    workers: int,
) -> None:
    """Import replays (files, folders, zips) or annotations.

    Replays that the project has are skipped, so it is safe to stop this and run it again. A bad
    file is named, the rest go on, and the exit status is 1.

    Annotations are a CSV (replay,player,annotator,start,end,label), Labelr's JSON Lines, or an
    export of doccano or Label Studio. For episodes the columns are start_time and end_time, and
    for tags neither. Each such file is imported whole or not at all.

    \b
      labelr import Replays/ pack.zip
      labelr import Replays/ --watch
      labelr import round-1.csv --project study --create-labels
      labelr import episodes.csv --layer episodes
    """
    if watch and (other := next((path for path in paths if not path.is_dir()), None)):
        raise click.UsageError(f"--watch takes folders, and {other} is not one.")
    boot.start()
    from annotations.formats import is_annotation_file

    annotation_files = [path for path in paths if path.is_file() and is_annotation_file(path)]
    replays = [path for path in paths if path not in annotation_files]
    target = _project(project, create=any(path.exists() for path in replays))
    if watch:
        _watch(replays, target, workers)
        return
    failed = _tell(_outcomes(replays, target, workers), target) if replays else 0
    for path in annotation_files:
        from annotations.services.transfer.imports import import_annotations

        with path.open("rb") as file:
            result = import_annotations(
                project=target,
                layer=layer,
                name=path.name,
                file=file,
                create_labels=create_labels,
                replace=replace,
            )
        click.echo(result.summary)
    sys.exit(1 if failed else 0)


def _project(name: str, create: bool) -> "Project":
    """A new name may be a typo, so a new project is always announced."""
    from annotations.models import Project
    from annotations.services.projects import projects

    names = list(Project.objects.values_list("name", flat=True))
    if name in (*names, projects.DEFAULT) or not create:
        return projects.named(name)
    there = f" There {'are' if names[1:] else 'is'} already: {', '.join(names)}." if names else ""
    if names and terminal.is_terminal(sys.stdin):
        click.confirm(f"There is no project named {name!r}.{there} Make it?", abort=True)
    project = projects.named(name, create=True)
    click.echo(f"Made a new project, {project.name!r}.{there}", err=True)
    return project


def _outcomes(paths: list[Path], project: "Project", workers: int) -> Iterable["Outcome"]:
    from tqdm import tqdm

    from annotations.replays import find_replays
    from labelr.cli.importing import import_replays

    known = set(project.replays.values_list("sha256", flat=True))
    total = sum(1 for _ in find_replays(paths))
    outcomes = import_replays(
        find_replays(paths), project_id=project.id, known=known, workers=workers
    )
    return tqdm(outcomes, total=total, unit=" replays", disable=None, leave=False)


def _tell(outcomes: Iterable["Outcome"], project: "Project") -> int:
    """Returns how many failed."""
    from tqdm import tqdm

    from annotations.services import stages

    counts: Counter[str] = Counter()
    for outcome in outcomes:
        counts[outcome.state] += 1
        if outcome.message:
            tqdm.write(f"{click.format_filename(outcome.name)}: {outcome.message}", sys.stderr)
    if counts["added"]:
        stages.remind(project)  # A worker labels the new games, for searches.
    click.echo(
        f"Project {project.name}: {counts['added']:,} added, {counts['known']:,} already there, "
        f"{counts['failed']:,} failed."
    )
    return counts["failed"]


def _watch(folders: list[Path], project: "Project", workers: int) -> None:
    from django.db import connection

    from labelr.cli.watching import watch

    click.echo("Watching for new replays. Stop with Ctrl-C.")
    with suppress(KeyboardInterrupt):
        for news in watch(folders, lambda ready: _outcomes(ready, project, workers)):
            if news:
                _tell(news, project)
            connection.close()  # The next game may be hours away.
