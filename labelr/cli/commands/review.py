"""`labelr review`: a game's page as one file, which needs no server."""

import tempfile
import webbrowser
from itertools import islice
from pathlib import Path

import click

from labelr.cli import options, terminal
from labelr.cli.commands.predict import project_with_models


@click.command("review")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE",
    help="Write the page here, and do not open it.",
)
@click.option("--hide-names", is_flag=True, help="Call the players Player 1 and Player 2.")
@options.project("The project whose league model and openings to use.")
def command(file: Path, output: Path | None, hide_names: bool, project: str) -> None:
    """Write a game's review as one web page, to open or to send.

    The page has the playback, verdict, moments, fights and benchmarks. It needs no server and no
    network. Add #t=5:12 to its address to open it at that time. FILE is not stored.

    \b
      labelr review game.SC2Replay
      labelr review game.SC2Replay -o game.html --hide-names
    """
    if output and output.suffix.lower() in (".sc2replay", ".zip"):
        raise click.UsageError("The review is a web page: give -o a name that ends in .html.")
    target = project_with_models(project)
    from annotations.analysis.game import Analysis
    from annotations.replays import ReplayError, find_replays, read_replay
    from frontend.game.review import review_of
    from labelr.cli.reading import shown

    terminal.show_compiling()
    entries = find_replays(file)
    entry = next(entries)
    try:
        content = entry.read()
        if any(islice(entries, 1)):
            raise click.ClickException(f"{shown(str(file))} holds several replays. Name one.")
        game = read_replay(content)
    except ReplayError as error:
        raise click.ClickException(f"{shown(entry.name)}: {error}") from None
    review = review_of(Analysis(game), target, hide_names)
    path = output or Path(tempfile.mkdtemp(prefix="labelr-"), review.file_name)
    try:
        path.write_bytes(review.html.encode())
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}")
    if not output and not webbrowser.open(path.as_uri()):
        click.echo("No browser was found to open it with.", err=True)
