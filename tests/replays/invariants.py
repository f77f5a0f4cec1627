"""What must hold for any game, whatever its version, language or mode."""

import numpy as np

from annotations.analysis import measures
from annotations.replays import UnitClass
from annotations.replays.names.vocabulary import Role, column
from annotations.segments import EPISODES
from models_ml import episodes

RACES = {"SCV": "Terran", "Probe": "Protoss", "Drone": "Zerg"}
# In cells. The fastest unit runs 9 in a second, and an estimate may hurry it by half again.
A_SECOND_LATER = 14


def faults(analysis, labels=True):
    """For each rule that applies to this game, what breaks it. `labels` runs the episode model."""
    found = {"shares lie between 0 and 100%": _shares(analysis)}
    if labels:
        found["time in each episode lies between 0 and 100%"] = _episode_shares(analysis)
    game = analysis.game
    if game.tracker is None:
        return found
    tracker, units, width, height = game.tracker, game.tracker.units, *game.map_size
    names = np.array(tracker.strings)
    workers = (units.begun == 0) & (units.unit_class == UnitClass.WORKER)
    found["race of the starting units"] = [
        (player.number, player.race, name)
        for player in game.players
        for name in set(names[units.type[workers & (units.owner == player.number)]])
        if {player.race, player.actions.race} != {RACES.get(name, player.race)}
    ]
    places = analysis.positions
    x, y = np.append(places.x, units.x), np.append(places.y, units.y)
    outside = ~((x >= 0) & (x <= width) & (y >= 0) & (y <= height))
    found["positions lie on the map"] = np.column_stack([x, y])[outside][:3].tolist()
    first = places.first[:-1]
    off = np.hypot(places.x[first] - units.x, places.y[first] - units.y)
    found["units start where they were born"] = np.flatnonzero(~(off <= 1))[:3].tolist()
    # A unit may be ordered into a Nydus or a transport at once, so a few may stray.
    made = np.flatnonzero(column(tracker.strings, "role")[units.type] >= Role.WORKER)
    made = made[:: len(made) // 200 + 1]
    later = [_place(places, row, units.begun[row] + 22) for row in made]
    born = np.column_stack([units.x, units.y])[made]
    strayed = np.hypot(*(np.reshape(later, (-1, 2)) - born).T) > A_SECOND_LATER
    found["units stay near their births"] = made[strayed][len(made) // 50 + 1 :].tolist()
    return found


def _place(places, row, loop):
    own = slice(places.first[row], places.first[row + 1])
    return [np.interp(loop, places.loop[own], axis[own]) for axis in (places.x, places.y)]


def _shares(analysis):
    shares = {
        name: values for name, values in analysis.sampled.columns().items() if "share" in name
    }
    for summary in analysis.summaries:
        for measure, value in zip(measures.MEASURES, summary.measures, strict=True):
            if measure.unit == "share":
                shares[f"{measure.name} of {summary.player}"] = value
    return [name for name, one in shares.items() if np.any((one < 0) | (one > 1.0001))]


def _episode_shares(analysis):
    game, wrong = analysis.game, []
    for player, found in episodes.starter().predict(analysis).items():
        starts, ends = analysis.times(player, EPISODES, found).T
        seconds, names = game.seconds(game.end_loop), dict(enumerate(found.labels))
        packed = measures.of_labels(found.spans[:, 2], starts, ends, seconds, EPISODES)
        block = measures.label_block("episodes", EPISODES, names, [packed], ["starter"])
        wrong += [
            measure.name
            for measure, (value,) in zip(block.measures, block.values, strict=True)
            if measure.unit == "share" and not 0 <= value <= 1
        ]
    return wrong
