"""Random play, against a plain model of the selection and of the noise rules."""

import random
from collections import Counter

import pytest

from annotations.replays import read_replay
from tests.writer import Script

TYPES = "Marine", "Marauder", "Medivac", "Ghost", "Raven", "Banshee", "Thor", "Reaper", "Armory"


@pytest.mark.parametrize("seed", range(12))
def test_every_order_knows_its_selection(seed):
    rng, script = random.Random(seed), Script(build=(93333, 25604)[seed % 2])
    player = script.player()
    alive = [player.make(rng.choice(TYPES)) for _ in range(120)]
    player.at(2).select(alive[0])
    expected = []
    for _ in range(250):
        way = rng.randrange(6)
        if way < 2:
            units = rng.sample(alive, rng.choice((1, 1, 2, 2, 3, 40, 70)))
            player.select(*units, mask=rng.choice(["Mask", "OneIndices", "ZeroIndices"]))
        elif way == 2:
            player.hotkey(rng.randrange(10), add=rng.random() < 0.5)
        elif way == 3 and player.groups:
            player.recall(rng.choice(list(player.groups)))
        elif way == 4 and len(alive) > 70:
            player.lose(alive.pop(rng.randrange(len(alive))))
        player.order("Stop")
        expected.append(dict(Counter(unit.type for unit in player.selected)))
    rows = read_replay(script.to_bytes()).players[0].actions.rows()
    assert [row["selection"] for row in rows if row["name"] == "Stop"] == expected


@pytest.mark.parametrize("seed", range(12))
def test_the_clean_list_is_what_the_rules_leave(seed):
    rng, script = random.Random(seed), Script()
    player = script.player()
    kept = []
    for step in range(200):
        what = rng.choice(["camera", "select", "click", "click", "queued", "stop"])
        if what == "camera":
            player.camera(9, 9)
            continue
        superseded = {"select": ["select"], "click": ["click", "queued"]}.get(what, [])
        while kept and kept[-1][0] in superseded:
            kept.pop()
        kept.append((what, player.loop, step))
        if what == "select":
            player.select(rng.choice([u for u in player.workers if [u] != player.selected]))
        elif what == "stop":
            player.order("Stop")
        else:
            player.right_click((5, 5), queued=what == "queued")
    clean = read_replay(script.to_bytes()).players[0].actions.clean
    assert clean.loop.tolist() == [loop for _, loop, _ in kept]
    assert clean.raw_end.tolist() == [step + 1 for _, _, step in kept]
    assert clean.raw_start.tolist() == [0, *clean.raw_end[:-1]]
