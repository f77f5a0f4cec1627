"""The league paper's tables, and our model against its forest, on the real replays.

python -m benchmarks.league [--paper] [--folds] [--test]
"""

import click
import numpy as np

from models_ml.league.comparison import compare, trial_tables
from models_ml.league.dataset import apart_from, folds, is_card_test
from models_ml.league.study import study
from models_ml.league.train_starter import collection
from tests.real import FOLDER

FOLDS = 6
MODERN_FOLDERS = "ladder-wide", "ladder-modern", "amateur"


def show(found):
    for table in found:
        click.echo(f"{table.as_text()}\n")


def show_trials(heading, data, splits, folder_of):
    click.echo(f"# {heading}\n")
    trials = compare(data, splits)
    for era, trial in trials.items():
        show(trial_tables(data, trial, era, f"{era} games"))
    for name in MODERN_FOLDERS:
        inside = np.array([folder_of[game] == name for game in data.games.tolist()])
        show(list(trial_tables(data, trials["modern"].of(inside), name, name))[:2])


@click.command()
@click.option("--paper", is_flag=True, help="The paper's experiments.")
@click.option("--folds", "cross", is_flag=True, help="Cross-validate on the others: tune by this.")
@click.option("--test", is_flag=True, help="Score the locked test players: never tune by this.")
def main(paper, cross, test):
    if not (paper or cross or test):
        raise click.UsageError("Choose --paper, --folds or --test.")
    data, folder_of = collection(FOLDER)
    click.echo(f"{data.summary()}\n")
    tested = is_card_test(data.players)
    if paper:
        click.echo("# The paper\n")
        show(study(data))
    if cross:
        others = data[~tested]
        splits = folds(others.players, others.games, FOLDS, seed=1)
        show_trials("Cross-validation outside the test players", others, splits, folder_of)
    if test:
        show_trials("The test players", data, [(apart_from(tested, data.games), tested)], folder_of)


if __name__ == "__main__":
    main()
