"""Holds the tables of units, armies, cameras and the like against sc2reader's own events."""

from collections import Counter
from io import BytesIO

import numpy as np
import sc2reader

from annotations.replays.names.vocabulary import Role, facts_of
from tests.analysis import oracle


def differences(data, content, rate):
    """For each fact, how many were compared and how many differ. `data` holds this one game."""
    replay = sc2reader.load_replay(BytesIO(content), load_level=4)
    truth, found = oracle.record(content), {}

    def compare(fact, ours, theirs):
        ours, theirs = Counter(map(tuple, ours)), Counter(map(tuple, theirs))
        found[fact] = theirs.total(), max((ours - theirs).total(), (theirs - ours).total())

    def rows(table, columns):
        return table[columns.split()].astype(float).fillna(-1).to_numpy().tolist()

    def events(*names):
        return [event for event in replay.tracker_events if event.name in names]

    def time(loop, decimals=2):
        return float(np.round(loop / rate, decimals))

    def killer(death):
        """sc2reader's own id takes the index 0 for none."""
        index = death.killing_unit_index
        return -1 if index is None else index << 18 | death.killing_unit_recycle

    units, tags = data.units, set(data.units["unit"])
    born = [e for e in events("UnitBornEvent", "UnitInitEvent") if e.unit_id in tags]
    compare("births", rows(units, "unit born_x born_y"), [(e.unit_id, e.x, e.y) for e in born])
    deaths = [
        (e.unit_id, e.x, e.y, e.killing_player_id or -1, killer(e))
        for e in events("UnitDiedEvent")
        if e.unit_id in tags
    ]
    dead = units.dropna(subset="died_x")
    compare("deaths", rows(dead, "unit died_x died_y killer_player killer_unit"), deaths)

    moves = [
        (player.pid, time(e.frame), round(e.x * 4) / 4, round(e.y * 4) / 4)
        for player in replay.players
        for e in player.events
        if e.name == "CameraEvent" and (e.x or e.y)
    ]
    compare("cameras", rows(data.cameras, "player time x y"), moves)

    economy, end = data.economy, data.economy["time"].max()
    samples = [(p, at) for p in truth.stats for at in truth.stats[p] if time(at) <= end]
    alive = Counter(
        (unit.owner, time(at), name)
        for player, at in samples[::5]
        for unit in truth.units
        if unit.owner == player and unit.done is not None and unit.done <= at < (unit.died or 1e9)
        if (name := unit.name(at)) and facts_of(name).role == Role.ARMY
    )
    asked = {(player, time(at)) for player, at in samples[::5]}
    armies = data.armies[["player", "time", "name", "count"]].to_numpy().tolist()
    theirs = [(*key, count) for key, count in alive.items()]
    compare("armies", [row for row in armies if tuple(row[:2]) in asked], theirs)

    real = {(p, name): at for p, at, name in truth.upgrades[::-1] if at > 0}
    real = {key: at for key, at in real.items() if oracle.vocabulary.upgrade(key[1])}
    counts = [
        (p, time(at), sum(q == p and t <= at for (q, _), t in real.items())) for p, at in samples
    ]
    compare("upgrades", rows(economy, "player time upgrades"), counts)

    placed = data.builds.query("kind == 'build' and done_time <= @end")
    placed = placed.loc[placed.index.repeat(placed["count"])]
    sites = [
        (unit.owner, time(unit.seen, 1), time(unit.done, 1))
        for unit in truth.units
        if unit.placed and unit.done and time(unit.done, 1) <= end
        if facts_of(unit.name(unit.seen) or "").building
    ]
    compare("buildings done", rows(placed, "player time done_time"), sites)

    # The game's own totals leave out what a player destroyed of their own.
    last = {e.pid: e for e in events("PlayerStatsEvent") if time(e.frame) <= end}
    own = units[units["lost"] & (units["killer_player"] == units["player"])]
    own = own[own["died_time"] <= end].groupby("player")["value"].sum()
    pairs = [
        pair
        for row in economy.groupby("player").tail(1).itertuples()
        for pair in (
            (row.value_lost - own.get(row.player, 0), last[row.player].resources_lost),
            (row.value_killed, last[row.player].resources_killed),
        )
    ]
    off = sum(abs(ours - theirs) > 0.1 * theirs + 200 for ours, theirs in pairs)
    found["value lost and killed, within 10%"] = len(pairs), off
    return found
