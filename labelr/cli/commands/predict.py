"""`labelr predict`: the verdict, moments and the models' answers for replays, with no server."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelr import boot
from labelr.cli import options

if TYPE_CHECKING:
    from annotations.models import Project


def project_with_models(name: str) -> "Project | None":
    """The project whose models to use. None if there is no database yet: it creates none."""
    boot.set_up()
    from django.db import connection

    from annotations.services.projects import projects

    unused = connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()
    if unused and name == projects.DEFAULT:
        return None
    boot.start()
    return projects.named(name)


@click.command("predict")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False))
@options.project("The project whose models to use.")
@options.form("text", "json", about="json has a line for each replay, with every segment.")
@click.option(
    "--combine", metavar="PLAYER", help="Estimate one player's league from all the games."
)
@click.option(
    "--only",
    type=click.Choice(["segments", "episodes", "league"]),
    help="With --format json: predict only this part.",
)
@click.option("--attention", is_flag=True, help="Also chart where each player's attention went.")
@click.option("--segmenter", default="", metavar="VERSION", help="Such as rules or crf:3.")
@click.option(
    "--episode-model", default="", metavar="VERSION", help="Such as starter or episodes:2."
)
@click.option("--plan-model", default="", metavar="VERSION", help="Such as starter or plan:2.")
@click.option("--league-model", default="", metavar="VERSION", help="Such as starter or league:2.")
def command(
    files: tuple[str, ...],
    project: str,
    form: str,
    combine: str | None,
    only: str | None,
    attention: bool,
    **models: str,
) -> None:
    """Say what decided each game, and predict MMR and labels.

    FILES are replays, folders or zips; none is stored. The project's live models are used: at
    first the rules and the starter models. A file that cannot be read is reported, the
    others go on, and the exit status is 1.

    \b
      labelr predict game.SC2Replay
      labelr predict replays/ --format json > predictions.jsonl
      labelr predict student/ --combine Blue
    """
    if only and (form != "json" or combine is not None):
        raise click.UsageError("--only goes with --format json, and not with --combine.")
    target = project_with_models(project)
    from labelr.cli.prediction_output import print_combined, print_predictions
    from models_ml.services.prediction import Predictor

    predictor = Predictor.of(target, only or "", **models)
    if combine is None:
        all_read = print_predictions(files, predictor, form, attention)
    else:
        all_read = print_combined(files, predictor, form, combine)
    raise SystemExit(0 if all_read else 1)
