"""Short scripted games, each as two people's files."""

from functools import cache

from tests.writer.games import script_game


@cache
def file_of(seed, twin=False):
    """The twin's owner stayed to give one more order, so its action lists are other lists."""
    script = script_game(seed, minutes=2, random_seed=seed + 1)
    for actor in script.actors if twin else ():
        actor.at(125).select(actor.base).at(126).right_click(actor.minerals[0])
    return script.to_bytes()
