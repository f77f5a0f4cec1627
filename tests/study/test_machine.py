"""The queue, blindness and agreement hold, whatever a team does in whatever order."""

from annotations.replays import read_replay
from tests.study.games import file_of
from tests.study.machine import GAMES, Study, run


def test_the_twins_are_one_game_with_other_lists():
    for seed in GAMES:
        one, other = read_replay(file_of(seed)), read_replay(file_of(seed, twin=True))
        assert one.identity == other.identity
        assert len({p.actions.list_hash for p in (*one.players, *other.players)}) == 4


def test_a_study_keeps_its_rules(db):
    run(Study, examples=8, steps=40)
