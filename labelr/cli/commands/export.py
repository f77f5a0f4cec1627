"""`labelr export`: a project's annotations, gold, predictions or league features."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from labelr import boot

FORMATS = ["csv", "actions-csv", "jsonl", "conll", "doccano", "label-studio", "league-csv"]
CONTENTS = ["submissions", "gold", "machine", "predictions", "best", "lists"]


@click.command("export")
@click.option("--project", default="default", show_default=True)
@click.option("--layer", default="actions", show_default=True)
@click.option("--format", type=click.Choice(FORMATS), default="csv", show_default=True)
@click.option(
    "--include",
    type=click.Choice(CONTENTS),
    multiple=True,
    help="May be repeated. By default all that is stored: submissions, gold, and machine "
    "(imported predictions). predictions are the live pre-labeller's, for every list. best is "
    "each list's gold, else one submission, else the live prediction. lists are without labels, "
    "to annotate in doccano or Label Studio.",
)
@click.option(
    "--history", is_flag=True, help="Every round, not only each person's newest submission."
)
@click.option("--hide-names", is_flag=True, help="Use pseudonyms for players and annotators.")
@click.option("--excel", is_flag=True, help="Write a CSV as Excel opens it rightly.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="By default, standard output.",
)
def command(
    project: str,
    layer: str,
    format: str,
    include: tuple[str, ...],
    history: bool,
    hide_names: bool,
    excel: bool,
    output: Path,
) -> None:
    """Export annotations, gold, predictions or league features.

    csv has a row for each segment, episode or tag, and actions-csv one for each action; doccano
    is a zip.

    \b
      labelr export --format csv -o annotations.csv
      labelr export --layer episodes --excel -o episodes.csv
      labelr export --format conll --include gold --hide-names -o gold.conll
    """
    stdout = sys.stdout.buffer
    if str(output) == "-" and format == "doccano" and stdout.isatty():
        raise click.UsageError("doccano's format is a zip file. Name one with -o.")
    boot.start()
    from annotations.services.projects import projects
    from annotations.services.transfer import exports

    export = exports.export(
        project=projects.named(project),
        layer=layer,
        format=format,
        excel=excel,
        include=include,
        history=history,
        hide_names=hide_names,
    )
    if str(output) == "-":
        stdout.writelines(export.chunks)
        return
    try:
        _save(export.chunks, output)
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from None


def _save(chunks: Iterator[bytes], output: Path) -> None:
    """A file takes its name only once it is whole. A device or a pipe is written directly."""
    if output.exists() and not output.is_file():
        with output.open("wb") as file:
            file.writelines(chunks)
        return
    output = output.resolve()
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".labelr-") as folder:
        partial = Path(folder, output.name)
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(output)
