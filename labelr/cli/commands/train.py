"""`labelr train`: a new version of a layer's model, or of the league model."""

import click

from labelr import boot
from labelr.cli import options


@click.command("train")
@click.argument("kind", metavar="LAYER")
@options.project()
@click.option(
    "--method", default="", metavar="NAME", help="For league: `forest` is the paper's model."
)
def command(kind: str, project: str, method: str) -> None:
    """Train a layer's model, or the league model.

    LAYER is the name of a layer, whose model learns from its submissions; `segmenter`, for the
    layer `actions`; or `league`, which learns from the project's replays. The new version goes live
    only if it is no worse than the live one on games that neither has seen. No server needs to run.

    \b
      labelr train segmenter
      labelr train episodes
      labelr train league --project ladder
    """
    boot.start()
    from annotations.services.projects import projects
    from labelr.cli.job_output import result_of
    from models_ml.services import runs, versions

    target = projects.named(project)
    kind = versions.kind_named(target, kind)
    result = result_of(runs.start_training(project=target, kind=kind, method=method))
    version = versions.named(target, kind, result["version"])
    assert version is not None
    click.echo(f"Trained {version.name} on {version.summary}.\n{version.verdict}")
    click.echo(version.score_table().as_text())
    click.echo(f"The live model is {versions.state(target, kind).name}.")
