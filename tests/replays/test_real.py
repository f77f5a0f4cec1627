"""Real replays of every version. The benchmarks do the same on all of them."""

import csv
import re
from collections import Counter

import pytest

from annotations.replays import Kind, ReplayError, read_replay
from tests.real import FOLDER, real_replays
from tests.replays.accuracy import score
from tests.replays.oracle import differences

pytestmark = pytest.mark.real_replays
MODES = {
    "the lobby flags it as cooperative": "computer",
    "the GameHeart tournament mod": "1v1",
    "a co-op mission": "coop",
    "a co-op mission whose lobby flags are 0": "coop",
    "the GameHeart tournament mod with observers in players' slots": "1v1",
    "two bots of a bot ladder: keep out of training": "computer",
    "arcade map": "arcade",
    "archon": "archon",
    "team game": "team",
    "free for all": "ffa",
    "against the computer": "computer",
}
WORKERS = {"Terran": "Train SCV", "Protoss": "Train Probe", "Zerg": "Train Drone"}


@pytest.fixture(scope="module")
def versions():
    """(note, bytes) of each replay that is not from the 2010 beta."""
    paths = real_replays("versions")
    with (FOLDER / "index.csv").open(encoding="utf-8") as file:
        index = {FOLDER / row["file"]: row for row in csv.DictReader(file)}
    return [(index[path]["note"], path.read_bytes()) for path in paths if index[path]["version"]]


def test_every_version_and_mode_opens(versions):
    for note, data in versions:
        game = read_replay(data)
        assert game.mode == MODES.get(re.split("[,;]", note)[0], game.mode)
        bots = not any(player.human for player in game.players)
        assert bots == ("two bots" in note or game.players[0].name == "Local Player")
        assert game.standard == (game.mode not in ("arcade", "coop") and not bots)
        assert game.seconds() < 3600 * 2
        for player in game.players if game.standard else ():
            if (player.actions.clean.kind == Kind.TRAIN).sum() > 20:
                assert WORKERS[player.race] in player.actions.texts(raw=True)


def test_names_and_selections_meet_their_targets(versions):
    total = Counter()
    for _, data in versions:
        game, counts = score(data, Counter())
        if game.standard:
            total.update(counts)
    assert total["matched"] / total["kinds"] >= 0.995
    assert total["unknown"] / total["orders"] < 0.005
    assert total["stale"] / total["tracked orders"] < 0.005


def test_the_kernels_agree_with_sc2reader(versions):
    for _, data in versions[::5]:
        assert differences(data)[0] == []


def test_a_real_replay_cut_or_zeroed_is_refused():
    for path in real_replays("ladder-modern", 5) + real_replays("ladder-2013", 5):
        data = path.read_bytes()
        half = data[: len(data) // 2]
        for damaged, words in ((half, "cut off"), (half.ljust(len(data), b"\0"), "zeros")):
            with pytest.raises(ReplayError, match=words):
                read_replay(damaged)
