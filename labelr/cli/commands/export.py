"""`labelr export`: a project's annotations, gold, predictions or league features."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from labelr import boot

FORMATS = ["csv", "actions-csv", "jsonl", "conll", "doccano", "label-studio", "league-csv"]
CONTENTS = ["submissions", "gold", "machine", "predictions", "best", "lists"]


@click.command("export")
@click.option("--project", default="default", show_default=True)
@click.option("--layer", default="actions", show_default=True)
@click.option("--format", type=click.Choice([*FORMATS, "tables"]), default="csv", show_default=True)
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
@click.option("--search", default="", metavar="QUERY", help="Only the lists that this finds.")
@click.option("--hide-names", is_flag=True, help="Use pseudonyms for players and annotators.")
@click.option("--excel", is_flag=True, help="Write a CSV as Excel opens it rightly.")
@click.option("--parquet", is_flag=True, help="Write the tables as Parquet, not CSV.")
@click.option(
    "-o",
    "--output",
    type=click.Path(allow_dash=True, path_type=Path),
    default="-",
    help="By default, standard output. For the tables, a folder.",
)
def command(
    project: str,
    layer: str,
    format: str,
    include: tuple[str, ...],
    history: bool,
    search: str,
    hide_names: bool,
    excel: bool,
    parquet: bool,
    output: Path,
) -> None:
    """Export annotations, gold, predictions, league features, or tables of games.

    csv has a row for each segment, episode or tag, and actions-csv one for each action; doccano
    is a zip. tables are those of the Python API, a file for each.

    \b
      labelr export --format csv -o annotations.csv
      labelr export --layer episodes --excel -o episodes.csv
      labelr export --format conll --include gold --hide-names -o gold.conll
      labelr export --format tables --parquet -o tables/
    """
    stdout, piped = sys.stdout.buffer, str(output) == "-"
    if format == "tables":
        if piped:
            raise click.UsageError("The tables are several files. Name a folder with -o.")
        if include or history or search or layer != "actions" or (excel and parquet):
            raise click.UsageError(
                "The tables hold every layer, with one set of labels for each list, so --layer, "
                "--include, --history and --search do not apply; nor does --excel to Parquet."
            )
    elif parquet:
        raise click.UsageError("--parquet needs --format tables.")
    elif excel and not format.endswith("csv"):
        raise click.UsageError("--excel needs a format that is CSV.")
    elif piped and format == "doccano" and stdout.isatty():
        raise click.UsageError("doccano's format is a zip file. Name one with -o.")
    boot.start()
    from annotations.services.projects import projects
    from annotations.services.transfer import exports

    if format == "tables":
        from labelr.tables import export as tables

        with _writing(output):
            for path in tables.write(projects.named(project), output, parquet, hide_names, excel):
                click.echo(path)
        return
    export = exports.export(
        project=projects.named(project),
        layer=layer,
        format=format,
        excel=excel,
        include=include,
        history=history,
        search=search,
        hide_names=hide_names,
    )
    with _writing("standard output" if piped else output):
        if piped:
            stdout.writelines(export.chunks)
            stdout.flush()
        else:
            _save(export.chunks, output)


@contextmanager
def _writing(output: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Click ends quietly, as `| head` expects.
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
