"""Trains the starter model: `python -m models_ml.league.train_starter FOLDER`."""

from pathlib import Path

import click
from tqdm import tqdm

from models_ml.league.dataset import Dataset
from models_ml.league.model import STARTER_FILE, LeagueModel


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default=STARTER_FILE)
def main(folder: Path, output: Path) -> None:
    """Train the league model that ships with Labelr on every replay under FOLDER."""
    data = Dataset.read(tqdm(sorted(folder.rglob("*.SC2Replay")), unit="replay", disable=None))
    if not len(data):
        raise click.ClickException(f"{folder} holds no 1v1 replay that records a league.")
    size = output.write_bytes(LeagueModel.fit(data).to_bytes())
    summary = data.summary()
    click.echo(f"{output}: {size / 1000:,.0f} kB")
    click.echo(f"From {summary['games']:,} games of {summary['players']:,} players")
    for era, leagues in summary["players_by_league"].items():
        click.echo(f"{era}: {', '.join(f'{count} {name}' for name, count in leagues.items())}")


if __name__ == "__main__":
    main()
