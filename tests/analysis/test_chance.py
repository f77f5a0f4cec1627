"""The win chance uses the state so far and nothing else, and splits exactly into its causes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from annotations.replays.names.vocabulary import Role, names_with
from models_ml import chance as fitting
from tests.analysis.scenes import Scene
from tests.real import real_replays

FOLDERS = ("ladder-2013", "ladder-modern", "ladder-wide", "pro", "amateur")


def rows(table, kept):
    return replace(table, **{name: column[kept] for name, column in vars(table).items()})


def cut_short(game, loop):
    """As a replay that ends there would have it, and without what only the lobby knows."""
    tracker = game.tracker
    units = rows(tracker.units, tracker.units.begun <= loop)
    alive = units.died > loop
    units = replace(
        units,
        done=np.where(units.done > loop, -1, units.done),
        died=np.where(alive, -1, units.died),
        killer=units.killer * ~alive,
        killer_unit=np.where(alive, -1, units.killer_unit),
    )
    timed = {
        name: rows(table, table.loop <= loop)
        for name in ("morphs", "upgrades", "stats", "owners", "samples", "orders")
        if (table := getattr(tracker, name))
    }
    players = tuple(
        replace(
            player,
            name="",
            handle="",
            result="unknown",
            mmr=None,
            league=None,
            apm=None,
            left=None,
            actions=replace(
                player.actions, raw=rows(player.actions.raw, player.actions.raw.loop <= loop)
            ),
        )
        for player in game.players
    )
    tracker = replace(tracker, units=units, **timed)
    return replace(game, tracker=tracker, players=players, loops=loop, end_loop=loop)


def duels(count):
    analyses = (Analysis(read_replay(path)) for f in FOLDERS for path in real_replays(f, count))
    return [analysis for analysis in analyses if analysis.chance]


@pytest.mark.real_replays
def test_a_replay_that_is_cut_short_has_the_same_chance_so_far():
    for whole in duels(3):
        for share in (0.3, 0.6, 0.9):
            part = Analysis(cut_short(whole.game, int(whole.game.end_loop * share))).chance.of(1)
            assert part == pytest.approx(whole.chance.of(1)[: len(part)], abs=1e-6)


@pytest.mark.real_replays
def test_the_chances_add_up_to_one_and_the_causes_to_each_change():
    for analysis in duels(2):
        first, second = (player.number for player in analysis.game.players)
        chance, causes = analysis.chance, analysis.chance.causes(second)
        assert chance.of(first)[0] == pytest.approx(0.5, abs=0.002)
        assert chance.of(first) + chance.of(second) == pytest.approx(1)
        assert list(causes) == ["economy", "army", "tech", "position"]
        assert sum(causes.values()) == pytest.approx(chance.of(second) - 0.5)
        swapped = Analysis(replace(analysis.game, players=analysis.game.players[::-1]))
        assert swapped.chance.of(first) == pytest.approx(chance.of(first), abs=1e-5)


@given(
    st.sampled_from(names_with(Role.ARMY, Role.WORKER)), st.integers(1, 40), st.integers(5, 1500)
)
@settings(max_examples=60)
def test_more_workers_or_army_never_lower_the_chance(name, count, born):
    scene = Scene(1600, workers=20)
    scene.add("Stalker", 2, born=200, count=8)
    before = Analysis(scene.game()).chance.of(1)
    scene.add(name, born=born, count=count)
    after = Analysis(scene.game()).chance.of(1)
    assert (after >= before).all() and after[-1] > before[-1]


@pytest.mark.real_replays
def test_games_that_it_was_not_fitted_to_are_told_better_than_by_a_coin():
    unseen = [a for a in duels(25) if fitting.is_held_out(a.game) and fitting.is_usable(a)]
    errors = [
        np.mean((a.chance.of(p.number) - 1) ** 2)
        for a in unseen
        for p in a.game.players
        if p.result == "win"
    ]
    assert len(errors) > 15 and np.mean(errors) < 0.22


def test_fitting_finds_the_figure_that_decides():
    random, figures = np.random.default_rng(0), len(fitting.FIGURES)

    def duel(era):
        leads = random.normal(0, 0.5, (1, figures)).astype(np.float32).repeat(4, axis=0)
        return fitting.Duel(
            "ladder", era, (0, 0), np.array([2, 4, 8, 14.0]), leads, leads[0, 3] > 0
        )

    weights = fitting.fit([duel(number % 2) for number in range(200)]).weights
    assert weights.min() >= 0 and (weights[:, 1:].argmax(axis=2) == 3).all()
