"""Whole scripted games."""

import random
from datetime import UTC, datetime, timedelta

from tests.writer.actor import BASES
from tests.writer.bot import Bot
from tests.writer.script import Script


def script_game(
    seed=0, minutes=3, leagues=(3, 4), names=None, handles=None, races=None, mmrs=None, **options
):
    """A game with one player for each league (None for no league). `options` go to `Script`.

    Each seed gives another game, between other people unless their names and handles are given.
    """
    rng = random.Random(seed)
    played_at = datetime(2025, 1, 1, 12, tzinfo=UTC) + timedelta(minutes=seed)
    script = Script(**{"played_at": played_at} | options)
    winner = rng.randrange(2)
    for place, league in enumerate(leagues):
        race = rng.choice(list(BASES))
        script.player(
            names[place] if names else f"Bot {seed}{'ABCDEFGH'[place]}",
            races[place] if races else race,
            league=league,
            mmr=mmrs[place] if mmrs else None,
            handle=handles[place] if handles else f"2-S2-1-{seed * 8 + place + 1}",
            team=place % 2 + 1,
            result=1 if place % 2 == winner else 2,
        )
    for place, actor in enumerate(script.actors):
        Bot(actor, script.actors[place - 1], random.Random(rng.random())).play(minutes * 60)
    return script


def scripted_game(seed=0, minutes=3, **options):
    """The bytes of `script_game`."""
    return script_game(seed, minutes, **options).to_bytes()


def table_one():
    """Player 1 does the eight actions of Table I in Gong et al. (2012)."""
    script = Script(build=25604)
    player = script.player("Table I", "Terran")
    script.player("Idle", "Zerg")
    player.select(player.base).order("SCV").order("SCV").order("SCV")
    player.at(1).select(*player.workers).at(2).right_click(player.minerals[0])
    player.at(7).select(player.base).at(8).right_click(player.minerals[1])
    return script.to_bytes()
