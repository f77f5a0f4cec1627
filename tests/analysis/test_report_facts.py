"""Every fact in a report, against sc2reader's tracker events and the score screen."""

from collections import Counter

import pytest
from django.contrib.auth.models import AnonymousUser

from annotations.analysis.game import Analysis
from annotations.analysis.moments import KINDS
from annotations.replays import read_replay
from models_ml.services import game_report
from tests.analysis import oracle
from tests.real import real_replays

pytestmark = pytest.mark.real_replays

# Games in which the report was once wrong: expired MULEs, Oracles, held keys, a computer's army,
# a winner who stayed, and verdicts that hid a level spell or a proxy.
ONCE_WRONG = (
    "711e45753018329a", "400a4c9e6ce8860a", "7e71b4b5977cfc53", "6d93b110a3e90189",
    "b18abd602f0931d9", "958e271ccd5de70a", "2e398a365eef6759", "e590fc6bc42d1313",
)  # fmt: skip


def reported(path):
    game = read_replay(path)
    return game, game_report.of_game(AnonymousUser(), None, path.name, Analysis(game), labels=False)


def check(path, change=lambda report: None):
    game, report = reported(path)
    change(report)
    truth = oracle.record(path.read_bytes())
    return oracle.Check(report, truth, game.loops_per_second, game.end_loop)


def test_every_fact_holds():
    paths = [path for path in real_replays() if path.stem in ONCE_WRONG]
    for folder in ("ladder-2013", "ladder-modern", "ladder-wide", "pro", "amateur"):
        paths += real_replays(folder, 3)
    checks = {path.name: check(path) for path in paths}
    assert {name: one.wrong for name, one in checks.items() if one.wrong} == {}
    kinds = sum((one.checked for one in checks.values()), Counter())
    assert kinds.keys() >= {*KINDS} - {"idle-production"} | {
        "killers",
        "upgrades",
        "losses",
        "build order",
        "supply",
        "APM",
        "MMR",
        "result",
        "verdict's workers",
        "verdict's cheese",
    }


def test_the_check_finds_an_invented_fact():
    def invent(report):
        report["fights"][0]["players"][0]["lost"]["SCV"] = 99
        report["players"][0]["build_order"][0]["count"] = 99
        report["players"][0]["build_order"][1]["supply"] += 1
        report["moments"][0] |= {"kind": "supply-block", "start": 0, "end": 50, "swing": 0.5}
        report["seconds"] += 1

    found = {kind for kind, *_ in check(real_replays("pro", 1)[0], invent).wrong}
    assert found == {"losses", "build order", "supply", "supply-block", "swing", "length"}


def test_the_check_notices_a_missed_moment():
    (path,) = (path for path in real_replays("ladder-wide") if path.stem == "dc4f6d502a476a88")
    assert not check(path).wrong
    forgetful = check(path, lambda report: report.update(moments=[]))
    assert {kind for kind, *_ in forgetful.wrong} == {"no moment missed"}
