"""Checks a game's named orders against what its tracker saw the players make."""

from collections.abc import Iterable

import numpy as np

from annotations.replays.actions import ActionList
from annotations.replays.game import Player
from annotations.replays.kinds import Kind
from annotations.replays.tracker import Tracker

# What appears with no order that names it: it is spawned, cast, or a stage on the way.
SPAWNED = frozenset(
    {
        "Adept Shade", "Broodling", "Changeling", "Interceptor", "Larva", "Locust", "MULE",
        "Purification Nova",
        "Egg", "Baneling Cocoon", "Brood Lord Cocoon", "Infested Swarm Egg", "Lurker Cocoon",
        "Overlord Cocoon", "Ravager Cocoon",
        "Invisible Target Dummy", "Parasitic Bomb Dummy", "Parasitic Bomb Relay Dummy",
        "Reaper Placeholder", "Release Interceptors Beacon",
        "Beacon Protoss", "Beacon Terran", "Beacon Zerg",
    }
)  # fmt: skip
# A change of type is made by one of these orders.
_MODES = {"Hellion Mode": "Hellion", "Hellbat Mode": "Hellbat", "Transform to Gateway": "Gateway"}


def made(tracker: Tracker, player: int, since: int = 1, until: int = 2**31 - 1) -> set[str]:
    """The kinds of unit, building and upgrade that a player got in these loops."""
    units, morphs, upgrades = tracker.units, tracker.morphs, tracker.upgrades
    # A unit that changes mode, or whose morph is cancelled, is nothing new.
    renamed = (units.owner[morphs.unit] == player) & (morphs.type != units.type[morphs.unit])
    _, first = np.unique(morphs.unit.astype(np.int64) << 16 | morphs.type, return_index=True)
    renamed &= np.bincount(first, minlength=len(renamed)) > 0
    found = np.zeros(len(tracker.strings), np.bool_)
    for names, loops, own in (
        (units.type, units.begun, units.owner == player),
        (morphs.type, morphs.loop, renamed),
        (upgrades.name, upgrades.loop, upgrades.player == player),
    ):
        found[names[own & (loops >= since) & (loops < until)]] = True
    return {tracker.strings[name] for name in np.flatnonzero(found).tolist()} - SPAWNED


def ordered(actions: ActionList) -> set[str]:
    """The names of what a player's orders would make."""
    clean = actions.clean
    orders = (clean.kind >= Kind.TRAIN) & (clean.kind <= Kind.ABILITY)
    return {product(actions.strings[name]) for name in set(clean.name[orders].tolist())}


def product(order: str) -> str:
    """The name of what an order of this name makes."""
    return _MODES.get(order, order.removeprefix("Hallucinate "))


def unexplained(tracker: Tracker, players: Iterable[Player]) -> tuple[list[str], int]:
    """The kinds that people made with no matching order, and how many kinds they made."""
    missing: list[str] = []
    total = 0
    for player in players:
        if player.human:
            kinds = made(tracker, player.number)
            missing += kinds - ordered(player.actions)
            total += len(kinds)
    return sorted(missing), total
