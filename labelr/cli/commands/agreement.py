"""`labelr agreement`: how far annotators agree, in a project or in a file."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelr import boot
from labelr.cli import options

if TYPE_CHECKING:
    from annotations.agreement import AgreementReport, Filters

DAY = click.DateTime(["%Y-%m-%d"])


@click.command("agreement")
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@options.project("The project, if no FILE is given.")
@options.layer("The layer, if no FILE is given.")
@options.form("text", "json", "csv")
@click.option(
    "--annotator", multiple=True, metavar="NAME", help="Only these people. Repeat it for each."
)
@click.option("--since", type=DAY, metavar="DAY", help="Only work from YYYY-MM-DD on (UTC).")
@click.option("--until", type=DAY, metavar="DAY", help="Only work up to and including this day.")
@click.option(
    "--guide", type=click.IntRange(1, 10**6), metavar="N", help="Only work under guide version N."
)
@click.option("--hide-names", is_flag=True, help="Use pseudonyms for the annotators.")
@options.excel
def command(
    file: Path | None,
    project: str,
    layer: str,
    form: str,
    annotator: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    guide: int | None,
    hide_names: bool,
    excel: bool,
) -> None:
    """Report Fleiss' kappa and other measures of agreement.

    FILE is a CSV (replay,player,annotator,start,end,label) or any other file of segments,
    episodes or tags that `labelr import` reads. It needs no stored replays. Blind and pre-labelled
    work are kept apart.

    \b
      labelr agreement --project study --guide 2
      labelr agreement --layer episodes
      labelr agreement round-1.csv --format json --since 2026-05-31
    """
    from annotations.agreement import Filters, documents
    from annotations.formats.sheets import csv_lines

    form = options.with_excel(form, excel)
    filters = Filters(
        annotator,
        since.date() if since else None,
        until.date() if until else None,
        guide,
        hide_names,
    )
    report = _of_file(file, filters) if file else _of_project(project, layer, filters)
    if form == "csv":
        text = "".join(csv_lines(documents.as_rows(report), excel))
    elif form == "json":
        text = json.dumps(documents.as_json(report)) + "\n"
    else:
        text = documents.as_text(report) + "\n"
    # As bytes, so that a pipe on Windows takes any name.
    click.echo(text.encode(), nl=False)


def _of_project(name: str, layer: str, filters: "Filters") -> "AgreementReport":
    boot.start()
    from annotations.services.annotation import agreement
    from annotations.services.projects import layers, projects

    return agreement.report(layers.named(projects.named(name), layer), filters)


def _of_file(file: Path, filters: "Filters") -> "AgreementReport":
    from annotations.agreement import report
    from annotations.formats import FormatError, read_file

    try:
        records = read_file(file)
    except FormatError as error:
        raise click.ClickException(f"Cannot read {click.format_filename(file)}:\n{error}") from None
    if problem := filters.unknown_annotator({record.annotator for record in records}):
        raise click.ClickException(problem)
    return report(records, filters)
