"""The built-in benchmarks on unseen players, and whether a lesson is about the player.

python -m benchmarks.levels FOLDER...
"""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from models_ml.benchmarks import gaps, plays, targets
from models_ml.benchmarks.train_starter import analyses, rated
from models_ml.benchmarks.training import Games, fit
from models_ml.league.train_starter import unfit_players
from models_ml.league.verdicts import judge

MARKS = [3, 5, 7, 9]
LEVELS = {"all": (0, 9999), "weak": (0, 3200), "middling": (3200, 4800), "strong": (4800, 9999)}
FEWEST_GAMES = 20


def is_test(player):
    return hashlib.sha256(player.encode()).digest()[0] % 4 == 0


def score_workers(rows):
    train, test = (Games.of(r for r in rows if is_test(r.player) == held) for held in (False, True))
    bands = fit(train).at_minutes(test.plays, test.plans, test.mmr)[:, 0, MARKS]
    truth, known = test.plays.curves[:, 0, MARKS], train.plays.curves[:, 0, MARKS]
    medians = np.array([np.nanmedian(known[train.plays.race == r], axis=0) for r in range(3)])
    errors = abs(truth - bands[..., 1]), abs(truth - medians[test.plays.race])
    inside = (bands[..., 0] <= truth) & (truth <= bands[..., 2])
    print(f"Workers at 4, 6, 8 and 10 minutes, for {test.players.max() + 1} unseen players")
    for name, (low, high) in LEVELS.items():
        at = ((low <= test.mmr) & (test.mmr < high))[:, None] & ~np.isnan(errors[0])
        ours, baseline = (error[at].mean() for error in errors)
        print(
            f"{name}: off by {ours:.1f}, {ours / baseline:.2f} of the race median's error; "
            f"{inside[at].mean():.0%} of {at.sum():,} inside the band"
        )


class Played(NamedTuple):
    at: float
    play: bytes
    plan: int
    mmr: float


def careers(folders):
    found, unfit = defaultdict(list), {who for folder in folders for who in unfit_players(folder)}
    for path, analysis in analyses(folders):
        game, verdicts = analysis.game, judge(analysis)
        for player in game.players:
            league = verdicts[player.number].league
            if player.handle and league and (path, player.number) not in unfit:
                own = plays.measure(analysis, player), gaps.plan_of(analysis, player)
                mmr = player.mmr or league["mmr"]["estimate"]
                found[player.handle, player.race].append(
                    Played(game.played_at.timestamp(), *own, mmr)
                )
    return found.values()


def lesson(games, mmr):
    _, contents, plans, _ = zip(*games[-targets.RECENT_GAMES :], strict=True)
    found = targets.suggest(plays.Plays.from_bytes(b"".join(contents)), plans, mmr)
    return [one.target.aim.theme for one in found[: targets.MOST_TARGETS]]


def score_lessons(careers):
    """Each player is set beside the three others of their race who are nearest in MMR."""
    people = []
    for own in careers:
        if len(own) >= FEWEST_GAMES:
            games = sorted(own, key=lambda game: game.at)[-2 * targets.RECENT_GAMES :]
            mmr = np.median([game.mmr for game in games])
            race = plays.Plays.from_bytes(games[0].play).race[0]
            people.append((race, mmr, lesson(games[::2], mmr), lesson(games[1::2], mmr)))
    for name, low, high in (("all", 0, 9999), ("below the experts", 0, gaps.EXPERT)):
        chosen = [person for person in people if low <= person[1] < high]
        same, other = [], []
        for person in chosen:
            race, mmr, odd, even = person
            peers = [one for one in people if one[0] == race and one is not person]
            peers.sort(key=lambda peer: abs(peer[1] - mmr))
            if odd:
                same.append(odd[0] in even)
                other += [odd[0] in peer[3] for peer in peers[:3]]
        print(
            f"{name}: {len(same)} of {len(chosen)} players get a target from their odd games. It "
            f"is among those from their even games for {np.mean(same):.0%}, and among another "
            f"player's for {np.mean(other):.0%}"
        )


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders):
    score_workers([row for _, _, row in rated(folders)])
    score_lessons(careers(folders))


if __name__ == "__main__":
    main()
