"""A query finds the same players' games in the database and in `labelr.read`'s tables."""

import random

import pytest

import labelr
from annotations.replays import read_replay
from annotations.services.library import ingest
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from tests.real import real_replays

TERMS = [
    *("race:zerg", "vs:protoss,terran", "result:win", "league:gold-diamond", "league:none"),
    *("mmr:3000-4500", "apm:>150", "length:<9:00", "patch:4,5.0", "era:12", "mode:1v1"),
    *("after:2019", "before:2017-06", "map:le", 'opening:"Hatch first","Gate expand"'),
    *("made:Stargate<5:00", "made:Marine>9:00", "made:Stimpack", "Roach", "diamond", "an", "e le"),
    *("moment:supply-block>6:00", "moment:workers-lost", "episode:harass<6:00", "plan:macro"),
    *('sequence:"SCOUT > DEFEND"', 'sequence:"scout >> push"', "actions:attack<3:00"),
    *('sequence:"BUILD > ATTACK > TRAIN"', "folder:ladder-2013"),
    *("vs.made:Stargate<5:00", 'vs.opening:"Hatch first"', "vs.(zerg -win)", "vs.episode:harass"),
    *("workers@6:00<40", "bases@5:00>=3", "vs.army@8:00>2,000", "supply@4:00=46", "human:no"),
    *("chance@6:00>55", "upgrades@9:00>2", 'build:"Barracks > Refinery"', "vs.build:Hatchery"),
    *("(win or terran)", "folder:replays", "vs.an"),
]


@pytest.mark.slow
def test_on_real_games(project):
    luck = random.Random(0)
    paths = real_replays("ladder-modern", 12) + real_replays("ladder-2013", 3)
    paths += real_replays("versions", 4)
    for path in paths:
        ingest.store_replay(project=project, name=str(path), data=path.read_bytes())
    data, view = labelr.read(*paths), ProjectView(project, None)
    mixed = [
        " ".join(luck.choice(("", "-")) + term for term in luck.sample(TERMS, 3)) for _ in range(60)
    ]
    name = read_replay(paths[0]).players[0].name
    sizes = set()
    for query in [*TERMS, *mixed, name, f'player:"{name.upper()}"']:
        stored = set(Search(view, query).lists().values_list("replay__sha256", "player"))
        rows = data.search(query)
        assert stored == set(zip(rows["replay"], rows["player"], strict=True)), query
        sizes.add(len(stored))
    assert len(sizes) > 15
