"""One name for each map, whatever the language of the client that saved each game on it."""

from collections import Counter, defaultdict
from collections.abc import Mapping

Sighted = tuple[str, str, bool]
"""A game's `map_id`, `map_name` and `map_name_english`."""


def map_names(games: Mapping[Sighted, int]) -> dict[Sighted, str]:
    """From how many games had each. A map takes its commonest English name, if it has one.

    Each revision of a map has its own id, so ids that share a name are one map too.
    """
    joined: dict[str, str] = {}

    def root(key: str) -> str:
        while key in joined:
            key = joined[key]
        return key

    keys = {one: f"id {one[0]}" if one[0] else f"name {one[1]}" for one in games}
    for (_, name, _), key in zip(games, keys.values(), strict=True):
        if name and root(key) != root(f"name {name}"):
            joined[root(key)] = root(f"name {name}")
    votes: defaultdict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for one, count in games.items():
        votes[root(keys[one])][one[1:]] += count
    best = {
        key: min(names.items(), key=lambda vote: (not vote[0][1], -vote[1], vote[0][0]))[0][0]
        for key, names in votes.items()
    }
    return {one: best[root(key)] for one, key in keys.items()}
