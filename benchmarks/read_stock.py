"""Scores stock sc2reader's names and selections as `read_accuracy` scores ours."""

import logging
from collections import Counter
from functools import cache
from io import BytesIO

import sc2reader
from sc2reader.data import ABIL_LOOKUP
from sc2reader.engine import GameEngine
from sc2reader.engine.plugins import ContextLoader, SelectionTracker
from sc2reader.events.game import CommandEvent

from annotations.replays import Game
from annotations.replays.names import checking, vocabulary

logging.getLogger("sc2reader").setLevel(logging.CRITICAL)


@cache
def _products(build: int) -> dict[str, set[str]]:
    """What each of sc2reader's ability names makes, in our words."""
    products: dict[str, set[str]] = {}
    for key, names in ABIL_LOOKUP.items():
        for index, order in vocabulary.orders(key, build).items():
            name = (names[index] if index < len(names) else "") or key
            products.setdefault(name, set()).add(checking.product(order.name))
    return products


class _DeadSelections:
    name = "DeadSelections"

    def __init__(self, since: int, counts: Counter[str]) -> None:
        self.since, self.counts = since, counts

    def handleCommandEvent(self, event, replay):  # type: ignore[no-untyped-def]
        if event.frame >= self.since and replay.tracker_events:
            selected = event.player.selection[10]
            self.counts["tracked orders"] += 1
            self.counts["stale"] += any((u.died_at or event.frame) < event.frame for u in selected)


def score_stock(data: bytes, game: Game) -> Counter[str]:
    half, counts = game.loops // 2, Counter[str]()
    engine = GameEngine(
        plugins=[ContextLoader(), SelectionTracker(), _DeadSelections(half, counts)]
    )
    try:
        replay = sc2reader.load_replay(BytesIO(data), engine=engine)
    except Exception:
        return Counter({"not opened": 1})
    for player in game.players:
        name = player.name.split(" & ")
        people = [p for p in replay.players if p.name in name or p.pid == player.number]
        people = [p for p in people if p.name in name] or people
        orders = [e for p in people for e in p.events if isinstance(e, CommandEvent)]
        late = [order for order in orders if order.frame >= half]
        counts["orders"] += len(late)
        counts["unknown"] += sum(order.has_ability and not order.ability for order in late)
        if game.tracker and player.human:
            names = {order.ability.name for order in orders if order.ability}
            ordered = {made for name in names for made in _products(game.build).get(name, ())}
            kinds = checking.made(game.tracker, player.number, since=half)
            counts.update(kinds=len(kinds), matched=len(kinds & ordered))
    return counts
