"""The win chance, moments and fights, on the fifth of the games that nothing was fitted to.

python -m benchmarks.chance FOLDER...
"""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from annotations.analysis.chance import between
from annotations.replays.names.vocabulary import Role
from models_ml.chance import collection, is_held_out

MINUTES = (0, 4, 8, 14, 24)
SIMPLE = {
    "supply lead": lambda s: [s.supply_used / 20],
    "supply ratio": lambda s: [np.log(s.supply_used.clip(0) + 5)],
    "three ratios": lambda s: [
        np.log(s.workers + 5),
        np.log(s.army_value.clip(0) + 500),
        np.log((s.mineral_income + s.gas_income).clip(0) + 300),
    ],
}
"""Predictors from the game's own samples, which share nothing with Labelr's but the method."""


def summary(kind, analysis, whole):
    """What the scores need, so that the games need not be kept."""
    game, loops = analysis.game, analysis.sampled.loops
    sides = [analysis.samples[player.number] for player in game.players]
    knots = between(loops / 22.4 / 60, MINUTES)
    inputs = {}
    for name, figures in SIMPLE.items():
        own, other = (
            np.array(figures(s))[:, (s.loop.searchsorted(loops, "right") - 1).clip(0)]
            for s in sides
        )
        inputs[name] = ((own - other).T[:, :, None] * knots[:, None]).reshape(len(loops), -1)
    won = game.players[0].result == "win"
    found = {"kind": kind, "won": won, "inputs": inputs}
    if whole:
        loser, lost = game.players[won].number, analysis.losses
        in_fight = analysis.fight_of >= 0
        places = np.array([b.place for b in analysis.battles if b.is_fight] + [0])
        near = abs(lost.x + 1j * lost.y - places[analysis.fight_of]) <= 30
        halls = lost.role == Role.TOWN_HALL
        found |= {
            "workers": game.starting_workers,
            "time": analysis.chance.time,
            "chance": analysis.chance.of(game.players[0].number),
            "moment": next((m for m in analysis.moments if m["player"] == loser), None),
            "counts": Counter(
                halls=halls.sum(),
                halls_in=(halls & in_fight).sum(),
                deaths=in_fight.sum(),
                deaths_near=(near & in_fight).sum(),
            ),
        }
    return found


def fitted(games, name):
    inputs = [game["inputs"][name][::4] for game in games]
    sizes = [len(rows) for rows in inputs]
    won = np.repeat([game["won"] for game in games], sizes)
    model = LogisticRegression(fit_intercept=False, C=10, max_iter=500)
    model.fit(np.vstack(inputs), won, sample_weight=np.repeat(1 / np.array(sizes), sizes))
    return lambda game: 1 / (1 + np.exp(-game["inputs"][name] @ model.coef_[0]))


def errors(games, chance_of):
    """Each game's Brier score."""
    return np.array([np.mean((chance_of(game) - game["won"]) ** 2) for game in games])


def calibration(games):
    """The mean gap between chance and outcome, over ten bands of the chance, for both players."""
    gaps = np.zeros(10)
    for game in games:
        for chance, won in ((game["chance"], game["won"]), (1 - game["chance"], not game["won"])):
            bands = (chance * 10).astype(int).clip(max=9)
            gaps += np.bincount(bands, chance - won, 10) / len(chance)
    return abs(gaps).sum() / len(games) / 2


def turned_there(game, chance_of):
    """Whether the loser's first moment began at a quarter or more, and covers ten points."""
    if not (moment := game["moment"]):
        return False
    chance = 1 - chance_of(game) if game["won"] else chance_of(game)
    start, end = np.interp([moment["start"], moment["end"]], game["time"], chance)
    return start >= 0.25 and start - end >= 0.1


def report(known, unseen):
    simple = {name: fitted(known, name) for name in SIMPLE}
    by_kind, random = defaultdict(list), np.random.default_rng(0)
    for game in unseen:
        by_kind["eight workers" if game["workers"] == 8 else game["kind"]].append(game)
    print("| players | games | right | Brier | of the supply lead's (95%) | of the supply ratio's "
          "| calibration | first moment, by supply | by three ratios |")  # fmt: skip
    print("| --- " * 9 + "|")
    for kind, games in (*sorted(by_kind.items()), ("all", unseen)):
        ours = errors(games, lambda game: game["chance"])
        lead, ratio = (errors(games, simple[name]) for name in ("supply lead", "supply ratio"))
        draws = random.integers(len(games), size=(1000, len(games)))
        low, high = np.percentile(ours[draws].sum(axis=1) / lead[draws].sum(axis=1), [2.5, 97.5])
        right = np.mean([np.mean((game["chance"] > 0.5) == game["won"]) for game in games])
        by_supply, by_three = (
            np.mean([turned_there(game, simple[name]) for game in games])
            for name in ("supply lead", "three ratios")
        )
        print(
            f"| {kind} | {len(games):,} | {right:.1%} | {ours.mean():.3f} "
            f"| {ours.sum() / lead.sum():.3f} ({low:.2f} to {high:.2f}) "
            f"| {ours.sum() / ratio.sum():.3f} | {calibration(games):.3f} "
            f"| {by_supply:.0%} | {by_three:.0%} |"
        )
    counts = sum((game["counts"] for game in unseen), Counter())
    print(f"\nDestroyed town halls in a fight: {counts['halls_in']:,} of {counts['halls']:,}.")
    print(f"Fights' losses within 30 cells: {counts['deaths_near']:,} of {counts['deaths']:,}.")
    print(f"Losers without a moment: {sum(not game['moment'] for game in unseen)}.")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders):
    known, unseen = [], []
    for kind, analysis in collection(folders):
        held_out = is_held_out(analysis.game)
        (unseen if held_out else known).append(summary(kind, analysis, held_out))
    report(known, unseen)


if __name__ == "__main__":
    main()
