"""Trains the starter model: `python -m models_ml.league.train_starter FOLDER`."""

import csv
import hashlib
import re
from pathlib import Path

import click
from tqdm import tqdm

from models_ml.league.dataset import Dataset, key
from models_ml.league.model import STARTER_FILE, LeagueModel


def unfit_players(folder: Path) -> set[tuple[Path, int]]:
    """The files and players whose note in `index.csv` says "player N ... keep out of training"."""
    unfit = set()
    if (folder / "index.csv").exists():
        with (folder / "index.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if found := re.match(r"player (\d+) .*keep out of training", row["note"]):
                    unfit.add((folder / row["file"], int(found[1])))
    return unfit


def collection(folder: Path) -> tuple[Dataset, dict[int, str]]:
    """The players of every replay under a folder, and each game's subfolder by its key.

    Left out are the subfolder `pro`, whose recorded leagues mean nothing, and `unfit_players`.
    """
    unfit = unfit_players(folder)
    paths = [path for path in sorted(folder.rglob("*.SC2Replay")) if path.parent.name != "pro"]
    data = Dataset.read(tqdm(paths, unit="replay", disable=None), lambda *who: who not in unfit)
    hashes = {hashlib.sha256(path.read_bytes()).hexdigest(): path.parent.name for path in paths}
    return data, {key(sha256): name for sha256, name in hashes.items()}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default=STARTER_FILE)
def main(folder: Path, output: Path) -> None:
    """Train the league model that ships with Labelr on every replay under FOLDER."""
    data, _ = collection(folder)
    if not data.ranked.any():
        raise click.ClickException(f"{folder} holds no 1v1 replay that records a league.")
    size = output.write_bytes(LeagueModel.fit(data).to_bytes())
    summary = data.summary()
    click.echo(f"{output}: {size / 1000:,.0f} kB")
    click.echo(f"From {summary['games']:,} games of {summary['players']:,} players")
    click.echo(f"{summary['players_with_mmr']:,} of them have an MMR")
    for era, leagues in summary["players_by_league"].items():
        click.echo(f"{era}: {', '.join(f'{count} {name}' for name, count in leagues.items())}")


if __name__ == "__main__":
    main()
