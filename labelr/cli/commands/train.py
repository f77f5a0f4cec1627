"""`labelr train`: a new version of a project's segmenter or league model."""

import click

from labelr import boot


@click.command("train")
@click.argument("kind", type=click.Choice(["segmenter", "league"]))
@click.option("--project", default="default", show_default=True)
@click.option("--method", default="", help="`forest` trains the league paper's model, not ours.")
def command(kind: str, project: str, method: str) -> None:
    """Train a model, and wait until it is done.

    The segmenter learns from the project's submissions, and the league model from its replays. The
    new version goes live only if it is no worse than the live one on games that neither has seen.
    No server needs to run.

    \b
      labelr train segmenter
      labelr train league --project ladder
    """
    boot.start()
    from annotations.services.projects import projects
    from labelr.cli.job_output import result_of
    from models_ml.services import runs, versions

    target = projects.named(project)
    result = result_of(runs.start_training(project=target, kind=kind, method=method))
    version = versions.named(target, kind, result["version"])
    assert version is not None
    click.echo(f"Trained {version.name} on {version.summary}.\n{version.verdict}")
    click.echo(version.score_table().as_text())
    click.echo(f"The live model is {versions.state(target, kind).name}.")
