"""How near the estimated positions are, how plausible outside fights, and what they cost.

    python -m benchmarks.positions [--games N] [--tune]

Every other batch of position samples is cut from each file before it is read. Files whose names
start with an even byte tune the settings, and the others are scored.
"""

from collections import defaultdict
from contextlib import suppress

import click
import numpy as np

from annotations.analysis.positions import estimate
from annotations.analysis.positions.layout import Settings
from annotations.replays import read_replay
from annotations.replays.names.vocabulary import Role, column
from benchmarks.read_speed import cpu, stock
from tests.real import FOLDER
from tests.replays.hiding import Hidden

FOLDERS = "ladder-modern", "ladder-wide", "amateur", "pro"
_SHARES = "forgetting", "formation", "peer_pull", "peer_stranger", "walking", "flying"


def files(parity, count):
    paths = [path for name in FOLDERS for path in sorted((FOLDER / name).glob("*.SC2Replay"))]
    paths = [path for path in paths if int(path.name[:2], 16) % 2 == parity]
    spread = paths[:: max(1, len(paths) // count)][:count]
    return [path.read_bytes() for path in spread if read_replay(path).tracker]


def tune(games):
    """Coordinate descent on the mean logarithm of the error."""

    def loss(settings):
        errors = np.concatenate([game.errors(settings) for game in games])
        return np.log(np.minimum(errors, 30) + 2).mean()

    settings = Settings()
    least = loss(settings)
    for factor in (1.8, 1 / 1.8, 1.2, 1 / 1.2):
        for name in Settings._fields:
            value = round(getattr(settings, name) * factor, 3)
            tried = settings._replace(**{name: min(value, 1.0) if name in _SHARES else value})
            if (found := loss(tried)) < least - 2e-4:
                settings, least = tried, found
    return settings


def outside_fights(game):
    """What no sample shows: builders at their sites, workers at bases, and no jumps."""
    tracker, units = game.tracker, game.tracker.units
    positions = estimate(game)
    role, race, made_from = (
        column(tracker.strings, fact)[units.type] for fact in ("role", "race", "made_from")
    )
    loops = np.arange(0, game.end_loop, 448)
    for player in game.players:
        own = units.owner == player.number
        workers = np.flatnonzero(own & (role == Role.WORKER))
        # A Drone's place at its building is given to the estimate, so it would prove nothing.
        sites = own & np.isin(made_from, ("SCV", "Probe")) & (units.begun > 0)
        there = np.column_stack([units.x, units.y])[sites, None]
        gaps = np.linalg.norm(positions.sample(units.begun[sites], workers) - there, axis=2)
        yield "buildings begun with a worker within 5 cells", (gaps <= 5).any(axis=1)
        halls = positions.sample(loops, np.flatnonzero(own & (role == Role.TOWN_HALL)))
        places = positions.sample(loops, workers)
        near = (np.linalg.norm(places[:, :, None] - halls[:, None], axis=3) <= 12).any(axis=2)
        yield "workers within 12 cells of a town hall of theirs", near[~np.isnan(places[..., 0])]
    army = np.flatnonzero((role == Role.ARMY) & (race != ""))
    steps = np.diff(positions.sample(np.arange(0, game.end_loop, 22), army), axis=0)
    steps = np.linalg.norm(steps, axis=2)
    yield "seconds in which an army unit moves at most 12 cells", steps[steps == steps] <= 12


def line(name, errors):
    near = (errors <= 10).mean()
    click.echo(f"| {name} | {len(errors):,} | {np.median(errors):.2f} | {near:.1%} |")


@click.command(help=__doc__)
@click.option("--games", default=100, show_default=True)
@click.option("--tune", "tuning", is_flag=True, help="Print better settings, and score nothing.")
def main(games, tuning):
    if tuning:
        click.echo(tune([Hidden.of(data) for data in files(0, games)]))
        return
    scored = files(1, games)
    errors, plausible, times = defaultdict(list), defaultdict(list), []
    for data in scored:
        hidden, game = Hidden.of(data), read_replay(data)
        found, tracker = hidden.errors(), hidden.game.tracker
        role = column(tracker.strings, "role")[tracker.units.type[hidden.unit]]
        first_seen = np.full(len(tracker.units.tag), np.inf)
        np.minimum.at(first_seen, tracker.samples.unit, tracker.samples.loop)
        errors["all"].append(found)
        errors["army"].append(found[role == Role.ARMY])
        errors["workers"].append(found[role == Role.WORKER])
        errors["units never sampled before"].append(found[first_seen[hidden.unit] > hidden.loop])
        for name, held in outside_fights(game):
            plausible[name].append(held)
        with suppress(Exception):  # sc2reader does not open every file.
            times.append((cpu(lambda _, game=game: estimate(game), data), cpu(stock, data)))
    click.echo(f"{len(scored)} games\n\n| hidden positions | number | median, cells | within 10 |")
    click.echo("| --- " * 4 + "|")
    for name, parts in errors.items():
        line(name, np.concatenate(parts))
    click.echo()
    for name, parts in plausible.items():
        click.echo(f"{np.concatenate(parts).mean():.2%} of {name}")
    ours, theirs = np.mean(times, axis=0) * 1000
    click.echo(f"\n{ours:.1f} ms a game: {ours / theirs:.2f} of sc2reader's load ({theirs:.0f} ms)")


if __name__ == "__main__":
    main()
