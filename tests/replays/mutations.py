"""Seeded damage to scripted replays: to the file, and to each member inside a sound archive."""

import json
import random
from functools import cache

from annotations.replays import ActionList, Game, ReplayError, read_replay
from tests.writer import encoding, script_game


@cache
def _original(number):
    options = ({}, {"build": 25604}, {"tracker": False}, {"leagues": (1, 2, 3, 4)})[number]
    script = script_game(seed=number, minutes=1.5, **options)
    return script.header(), script.members()


def _damage(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 5))):
        start, length = rng.randrange(len(data) or 1), rng.choice((1, 1, 2, 4, 40))
        source = rng.randrange(len(data) or 1)
        way = rng.randrange(10)
        if way < 5 and data:  # One bit leaves most of a stream readable, and so reaches deepest.
            data[start] ^= 1 << rng.randrange(8)
        elif way == 5:
            del data[start:]
        elif way == 6:
            del data[start : start + length]
        elif way == 7:
            data[start:start] = data[source : source + length * 10]
        else:
            fill = rng.choice((bytes(length), b"\xff" * length, rng.randbytes(length)))
            data[start : start + length] = fill
    return bytes(data)


def mutant(seed):
    rng = random.Random(seed)
    header, members = _original(rng.randrange(4))
    part = rng.choice(["file", "header", *members, *[m for m in members if "events" in m] * 2])
    if part == "file":
        return _damage(encoding.archive(header, members), rng)
    if part == "header":
        return encoding.archive(_damage(header, rng), members)
    return encoding.archive(header, members | {part: _damage(members[part], rng)})


def outcome(seed):
    """ "read", or the code of the refusal. What is read must survive storing and showing."""
    try:
        game = read_replay(mutant(seed))
    except ReplayError as error:
        return error.code
    Game.from_bytes(game.to_bytes())
    for player in game.players:
        json.dumps(ActionList.from_bytes(player.actions.to_bytes()).rows(), allow_nan=False)
    return "read"
