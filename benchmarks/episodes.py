"""Trains and scores the starters for episodes and plans.

python -m benchmarks.episodes score
python -m benchmarks.episodes train

The labels are model-made: `episodes/` beside the test replays, and `benchmarks/labels/`.
"""

from collections import defaultdict
from unittest.mock import patch

import click

from models_ml import episodes, tags
from models_ml.episodes import training
from models_ml.episodes.training import EpisodeTally
from models_ml.reports import Table
from models_ml.segmenter.examples import by_game
from models_ml.tags import training as tag_training
from tests.episodes.labelled import (
    GIVEN,
    OURS,
    episode_examples,
    episode_starter,
    games_of,
    plan_examples,
    rows,
)


def untouched():
    """The games, of `GIVEN` and of `OURS`, on which no feature or setting was chosen."""
    given = sorted({key[0] for key, _ in rows(GIVEN / "plans.csv")})
    later = sorted({key[0] for key, _ in rows(OURS / "plans.csv") if key[2] != "model-3"})
    return given[-10:], later[::4]


@click.group()
def main():
    pass


@main.command()
def train():
    """Writes both starters. The plans build on the episodes."""
    examples = [e for folder in (GIVEN, OURS) for e in episode_examples(folder) if not e.old]
    sizes = [episodes.model.STARTER_FILE.write_bytes(episode_starter(examples).to_bytes())]
    plans = tag_training.fit(plan_examples(games_of(examples)))
    sizes.append(tags.model.STARTER_FILE.write_bytes(plans.to_bytes()))
    click.echo(
        f"{len(games_of(examples))} games; the files have {sizes[0]:,} and {sizes[1]:,} bytes"
    )


@main.command()
def score():
    """No game is scored by a model, or by a base of one, that was trained on it."""
    given, ours = episode_examples(GIVEN), episode_examples(OURS)
    old, ours = [e for e in ours if e.old], [e for e in ours if not e.old]
    trials, plans = [], []
    for known, unseen in by_game(given + ours):
        model = episode_starter(known)
        trials += [(e, e.guess(model)) for e in unseen]
        with patch.object(tags.traits, "starter", return_value=model):
            of_plans = tag_training.fit(plan_examples(games_of(known)))
            plans += [(e, e.guess(of_plans)) for e in plan_examples(games_of(unseen))]
    of_given, of_ours = untouched()
    parts = {
        "all modern games": games_of(given + ours),
        "the given games": games_of(given),
        "untouched, of the given": of_given,
        "untouched, of ours": of_ours,
    }
    tallies = {k: EpisodeTally.of(t for t in trials if t[0].game in v) for k, v in parts.items()}
    tallies["old games"] = EpisodeTally.of((e, e.guess(episodes.starter())) for e in old)
    tallies |= from_ten_games(given, ours)
    lines = [[k, *map(t.label_f1, episodes.LABELS), t.mean_f1] for k, t in tallies.items()]
    click.echo(Table("", "Episodes: F1", ["", *episodes.LABELS, "mean"], lines).as_text())
    lines = []
    for name, games in parts.items():
        tally = tag_training.score(trial for trial in plans if trial[0].game in games)
        lines.append(
            [name, tally.actions.total(), *map(tally.label_f1, tags.PLANS), tally.accuracy]
        )
    click.echo(Table("", "\nPlans: F1", ["", "tags", *tags.PLANS, "accuracy"], lines).as_text())


def from_ten_games(given, ours):
    """Each ten of the given games in turn teach all five labels, and the other thirty score them.

    The base stands in for the starter. It knows none of these games, and is not told which of its
    labels is which of theirs.
    """
    base, games, trials = episode_starter(ours), games_of(given), defaultdict(list)
    for first in range(0, len(games), 10):
        known = [e for e in given if e.game in games[first : first + 10]]
        for name, start in (("ten games, on a starter", base), ("ten games, from nothing", None)):
            model = training.train(known, start)
            trials[name] += [(e, e.guess(model)) for e in given if e not in known]
    return {name: EpisodeTally.of(own) for name, own in trials.items()}


if __name__ == "__main__":
    main()
