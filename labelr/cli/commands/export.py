"""`labelr export`: a project's annotations, predictions or tables."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from labelr import boot
from labelr.cli import options
from labelr.cli.terminal import is_terminal

CONTENTS = {
    "submissions": "Each person's newest submission.",
    "gold": "The adjudicated labels.",
    "machine": "Imported predictions.",
    "predictions": "The live model's predictions for every list.",
    "best": "For each list: adjudicated, else a submission, else predicted.",
    "lists": "Lists without labels, to annotate in doccano or Label Studio.",
}
# A file with one of these names is not meant to hold CSV.
OTHER_SUFFIXES = {".json", ".jsonl", ".conll", ".parquet", ".xlsx", ".zip"}


def _formats() -> dict[str, str]:
    """Imported late, so that the other commands and the help start without NumPy."""
    from annotations.formats.writing import FORMATS, TABLES

    known = {name: one.about for name, one in {**FORMATS, **TABLES}.items()}
    return known | {"tables": "The Python API's tables of games, as files in a folder."}


class _WithChoices(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, choices in (("FORMAT", _formats()), ("WHAT", CONTENTS)):
            with formatter.section(f"{title} is one of"):
                formatter.write_dl(list(choices.items()))


@click.command("export", cls=_WithChoices)
@options.project()
@options.layer("The layer to export.")
@click.option(
    "--format",
    "form",
    default="csv",
    metavar="FORMAT",
    callback=lambda ctx, option, name: click.Choice(list(_formats()))(name, option, ctx),
    help="See below. By default csv, or jsonl or conll if the file's name ends so.",
)
@click.option(
    "--include",
    type=click.Choice(list(CONTENTS)),
    multiple=True,
    metavar="WHAT",
    help="See below; may be repeated. By default submissions, gold and machine.",
)
@click.option(
    "--history", is_flag=True, help="Every round, not only each person's newest submission."
)
@click.option("--search", default="", metavar="QUERY", help="Only games that match this query.")
@click.option("--hide-names", is_flag=True, help="Use pseudonyms for players and annotators.")
@options.excel
@click.option(
    "--parquet", is_flag=True, help="Write the tables as Parquet, with state and positions."
)
@click.option(
    "--every",
    type=click.IntRange(1, 86_400),
    default=10,
    metavar="SECONDS",
    help="How often Parquet has the units' positions. By default 10.",
)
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
    form: str,
    include: tuple[str, ...],
    history: bool,
    search: str,
    hide_names: bool,
    excel: bool,
    parquet: bool,
    every: int,
    output: Path,
) -> None:
    """Export annotations, predictions or tables of games.

    \b
      labelr export -o annotations.csv
      labelr export --layer episodes --excel -o episodes.csv
      labelr export --format tables --search league:master --parquet -o tables/
    """
    stdout, piped, suffix = sys.stdout.buffer, str(output) == "-", output.suffix.lower()
    if suffix in OTHER_SUFFIXES and not options.is_given("form"):
        form = suffix[1:]
        if form not in _formats():
            raise click.UsageError(f"Choose a --format for {output}. The default is CSV.")
    if options.is_given("every") and not parquet:
        raise click.UsageError("--every needs --parquet.")
    if form == "tables":
        if piped:
            raise click.UsageError("The tables are several files. Name a folder with -o.")
        if include or history or layer != "actions" or (excel and parquet):
            raise click.UsageError(
                "The tables hold every layer, with one set of labels for each list, so --layer, "
                "--include and --history do not apply; nor does --excel to Parquet."
            )
    elif parquet:
        raise click.UsageError("--parquet needs --format tables.")
    elif excel and not form.endswith("csv"):
        raise click.UsageError("--excel needs a format that is CSV.")
    elif piped and form == "doccano" and is_terminal(stdout):
        raise click.UsageError("doccano's format is a zip file. Name one with -o.")
    boot.start()
    from annotations.services.projects import projects
    from annotations.services.transfer import exports

    if form == "tables":
        from labelr.tables import export as tables

        with _writing(output):
            target = projects.named(project)
            for path in tables.write(target, output, parquet, hide_names, excel, search, every):
                click.echo(path)
        return
    export = exports.export(
        project=projects.named(project),
        layer=layer,
        format=form,
        excel=excel,
        include=include,
        history=history,
        search=search,
        hide_names=hide_names,
    )
    for note in export.notes:
        click.echo(note, err=True)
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
    """A file is renamed into place once it is complete. A device or a pipe is written directly."""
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
