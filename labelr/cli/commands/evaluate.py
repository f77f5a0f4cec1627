"""`labelr evaluate`: a paper's experiments on a project's data."""

import json
from pathlib import Path

import click

from labelr import boot
from labelr.cli import options


@click.command("evaluate")
@click.argument("kind", type=click.Choice(["segmenter", "league"]))
@options.project()
@click.option(
    "--labels",
    type=click.Choice(["annotations", "rules"]),
    default="annotations",
    show_default=True,
    help="For the segmenter: `rules` labels the stored lists by rule, for this run alone.",
)
@click.option("--quick", is_flag=True, help="Train fewer and smaller models.")
@options.form("text", "json")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the tables as CSV and the charts as SVG.",
)
def command(
    kind: str, project: str, labels: str, quick: bool, form: str, output: Path | None
) -> None:
    """Repeat the papers' experiments on a project's games.

    A full run on a thousand lists takes some minutes. The result is kept, and the project's Models
    page shows it with charts.

    \b
      labelr evaluate segmenter --quick
      labelr evaluate segmenter --labels rules -o results/
      labelr evaluate league
    """
    boot.start()
    from annotations.services.projects import projects
    from frontend.figures import files_of
    from labelr.cli.job_output import result_of
    from models_ml.reports import Report
    from models_ml.services import evaluations, runs

    target = projects.named(project)
    job = runs.start_evaluation(project=target, kind=kind, labels=labels, quick=quick)
    stored = evaluations.evaluation_in(target, result_of(job)["evaluation"]).report
    report = Report.from_json(stored)
    click.echo(json.dumps(stored) if form == "json" else report.as_text())
    if output:
        try:
            output.mkdir(parents=True, exist_ok=True)
            for name, content in files_of(report):
                (output / name).write_bytes(content)
        except OSError as error:
            raise click.FileError(str(output), error.strerror) from None
