"""The league paper's tables, and our model against its forest, on the real replays.

python -m benchmarks.league [--paper] [--folds] [--test]
"""

import click

from benchmarks.installations import real_games
from models_ml.league import splits, tables
from models_ml.league.comparison import compare
from models_ml.league.dataset import Dataset
from models_ml.league.study import study

FOLDS = 6


def show(heading, found):
    click.echo(f"# {heading}\n")
    for table in found:
        click.echo(f"{table.as_text()}\n")


@click.command()
@click.option("--paper", is_flag=True, help="The paper's experiments.")
@click.option("--folds", is_flag=True, help="Cross-validate on the other players: tune by this.")
@click.option("--test", is_flag=True, help="Score the locked test players: never tune by this.")
def main(paper, folds, test):
    if not (paper or folds or test):
        raise click.UsageError("Choose --paper, --folds or --test.")
    data = Dataset.read(real_games(None))
    click.echo(f"{data.summary()}\n")
    tested = splits.is_test(data.players)
    if paper:
        show("The paper", tables.study_tables(study(data)))
    if folds:
        others = data[~tested]
        found = compare(others, splits.folds(others.players, others.games, FOLDS, seed=1))
        show("Cross-validation outside the test players", tables.comparison_tables(found))
    if test:
        found = compare(data, [(splits.apart_from(tested, data.games), tested)])
        show("The test players", tables.comparison_tables(found))


if __name__ == "__main__":
    main()
