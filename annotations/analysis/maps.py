"""One name for each map, whatever the language of the client that saved each game on it."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping

from annotations.analysis.positions import camera
from annotations.replays import Game, UnitClass

Sighted = tuple[str, str, bool]
"""A game's `map_key`, `map_name` and `map_name_english`."""
# Fewer than this may well lie alike on two maps.
_TELLING_GEYSERS = 8


def map_key(game: Game) -> str:
    """The map's id, which differs by revision and region, and two marks of its layout.

    They are "id/starts/geysers". A mark that the replay does not tell is empty.
    """
    views = [camera(player)[1:] for player in game.players]
    starts = sorted({(float(x[0]), float(y[0])) for x, y in views if len(x)})
    geysers = []
    if game.tracker:
        units = game.tracker.units
        rows = (units.unit_class == UnitClass.GEYSER) & (units.begun == 0)
        geysers = sorted(zip(units.x[rows].tolist(), units.y[rows].tolist(), strict=True))
    marks = [
        f"{zlib.crc32(repr((game.map_size, places)).encode()):08x}" if len(places) >= least else ""
        for places, least in ((starts, 2), (geysers, _TELLING_GEYSERS))
    ]
    return "/".join([game.map_id, *marks])


def map_names(games: Mapping[Sighted, int]) -> dict[Sighted, str]:
    """From how many games had each. A map takes its commonest English name, if it has one.

    Games that share an id or a name are on one map. If that leaves a name that may be a
    translation, it gives way to the best name of the same layout.
    """
    joined: dict[str, str] = {}

    def root(key: str) -> str:
        while key in joined:
            key = joined[key]
        return key

    ids = {one: one[0].partition("/")[0] for one in games}
    keys = {one: f"id {ids[one]}" if ids[one] else f"name {one[1]}" for one in games}
    for (_, name, _), key in keys.items():
        if name and root(key) != root(f"name {name}"):
            joined[root(key)] = root(f"name {name}")
    votes: defaultdict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    english, foreign = Counter[str](), Counter[str]()
    for one, count in games.items():
        votes[root(keys[one])][one[1:]] += count
        (english if one[2] else foreign)[one[1]] += count
    best = {
        key: min(names.items(), key=lambda vote: (not vote[0][1], -vote[1], vote[0][0]))[0][0]
        for key, names in votes.items()
    }
    found = {one: best[root(key)] for one, key in keys.items()}

    # The geysers are the surer mark, so they come last.
    layouts: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    for one, name in found.items():
        for layout in enumerate(one[0].split("/")[1:]):
            layouts[layout].add(name)
    better: dict[str, str] = {}
    for names in (layouts[layout] for layout in sorted(layouts) if layout[1]):
        first = min(names, key=lambda one: (not english[one], foreign[one] - english[one], one))
        better |= {name: first for name in names if foreign[name]}
    return {one: better.get(name, name) for one, name in found.items()}
