"""Counts how right a real game's action lists are, by what its tracker recorded."""

from collections import Counter

import numpy as np

from annotations.replays import Event, Game, Kind, reading
from annotations.replays.actions import playback
from annotations.replays.decode import layout as at
from annotations.replays.kinds import MAKING
from annotations.replays.names import checking
from annotations.replays.names.choosing import choose
from annotations.replays.names.packs import known_packs


def score(data: bytes, details: Counter[str]) -> tuple[Game, Counter[str]]:
    recording = reading.decode(data, known_packs())
    half = recording.loops // 2
    choice = choose(recording.evidence(until=half), recording.packs, recording.known)
    evidence = recording.evidence()
    game = reading.name(recording, evidence, choice)
    rows = recording.played.rows
    late = rows[(rows[:, at.ID] >= Event.COMMAND) & (rows[:, at.LOOP] >= half)]
    counts = Counter({"games": 1, "orders": len(late)})
    if game.tracker:
        # A fault in following the selection leaves a unit in it long after its death.
        stale = late[:, playback.STALE]
        counts["stale"] = int(((stale < 0) | (stale > 16)).sum())
        counts.update({"tracked orders": len(late), "died within 16 loops": int((stale > 0).sum())})

    named = choice.name(evidence)
    for command, uses in evidence.uses.items():
        order = named.get(command)
        if order is None:
            key = choice.abilities.get(command[0])
            details[f"{game.build} unknown {command} {key} by {min(uses[0][0] or [''])}"] += 1
        elif order.kind == Kind.ABILITY and order.casters:
            counts["spells"] += sum(times for _, _, times in uses)
            counts["miscast"] += sum(n for units, _, n in uses if order.casters.isdisjoint(units))

    for player in game.players:
        raw = player.actions.raw
        counts["unknown"] += int(((raw.kind == Kind.UNKNOWN) & (raw.loop >= half)).sum())
        counts.update(raw=len(raw), noise=len(raw) - len(player.actions))
        if game.tracker and player.human:
            kinds = checking.made(game.tracker, player.number, since=half)
            missing = kinds - checking.ordered(player.actions)
            counts.update(kinds=len(kinds), matched=len(kinds) - len(missing))
            details.update(f"{game.build} no order for {name}" for name in missing)
            made = checking.made(game.tracker, player.number) | checking.SPAWNED
            making = raw.name[np.isin(raw.kind, MAKING) & (raw.loop >= half)]
            fruitless = [n for n in (player.actions.strings[i] for i in making) if n not in made]
            counts.update(making=len(making), fruitless=len(fruitless))
            details.update(f"made nothing: {name}" for name in set(fruitless))
    return game, counts
