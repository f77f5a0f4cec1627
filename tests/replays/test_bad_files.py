"""Files that are not sound replays get a message that names the cause."""

import bz2
import pickle
import random
import tracemalloc
from collections import Counter

import pytest

from annotations.replays import MAX_FILE_BYTES, ReplayError, read_replay, warm_up
from annotations.replays.decode import layout as at
from annotations.replays.errors import MAX_EVENTS, MAX_UNPACKED_BYTES
from tests.replays.mutations import outcome
from tests.writer import Script, encoding, script_game

SCRIPT = script_game(minutes=1)
HEADER, MEMBERS, GOOD = SCRIPT.header(), SCRIPT.members(), SCRIPT.to_bytes()
EVENTS, TRACKER = "replay.game.events", "replay.tracker.events"
HALF = len(GOOD) // 2


def changed(name, data, header=HEADER, **options):
    return encoding.archive(header, MEMBERS | {name: data}, **options)


def refusal(data):
    with pytest.raises(ReplayError) as caught:
        read_replay(data)
    return caught.value


BAD = {
    "empty": (b"", "empty", "empty"),
    "two bytes": (GOOD[:2], "cut_off", "cut off"),
    "header only": (GOOD[:600], "cut_off", "cut off"),
    "half": (GOOD[:HALF], "cut_off", "cut off"),
    "all but a byte": (GOOD[:-1], "cut_off", "cut off"),
    "half zeros": (GOOD[:HALF].ljust(len(GOOD), b"\0"), "damaged", "zeros"),
    "zeros inside": (GOOD[:HALF] + bytes(200) + GOOD[HALF + 200 :], "damaged", "unpacked"),
    "html": (b"\n<!DOCTYPE html><title>Log in</title>", "not_a_replay", "web page"),
    "zip": (b"PK\x03\x04" + bytes(40), "not_a_replay", "zip"),
    "rar": (b"Rar!\x1a\x07\x00" + GOOD, "not_a_replay", "Unpack it"),
    "7z": (b"7z\xbc\xaf\x27\x1c" + GOOD, "not_a_replay", "Unpack it"),
    "gzip": (b"\x1f\x8b\x08" + GOOD, "not_a_replay", "Unpack it"),
    "noise": (random.Random(0).randbytes(5000), "not_a_replay", "not a StarCraft II replay"),
    "brood war": (b"\xa7\x7e\x7e\x2b\1\0\0\0\4\0\0\0reRS" + bytes(99), "other_game", "Brood War"),
    "heroes": (
        encoding.archive(SCRIPT.header("Heroes of the Storm replay\x1b11"), MEMBERS),
        "other_game",
        "Heroes of the Storm",
    ),
    "no events": (changed(EVENTS, b""), "damaged", "no game events"),
    "events cut": (changed(EVENTS, MEMBERS[EVENTS][:-1]), "damaged", "end too soon"),
    "tracker cut": (changed(TRACKER, MEMBERS[TRACKER][:-1]), "damaged", "tracker"),
    "no players": (changed("replay.details", b"\5\0"), "damaged", "players"),
    "future": (
        changed(EVENTS, bytes(50), script_game(minutes=0, build=99999).header()),
        "too_new",
        "Upgrade Labelr",
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_the_cause_is_named(name):
    data, code, words = BAD[name]
    error = refusal(data)
    assert error.code == code
    assert words in error.message


def test_an_error_crosses_processes():
    error = pickle.loads(pickle.dumps(refusal(b"")))
    assert (error.code, str(error)) == ("empty", "This file is empty.")


def test_a_file_past_the_limit():
    assert refusal(GOOD.ljust(MAX_FILE_BYTES + 1)).code == "too_large"


@pytest.mark.parametrize(("claimed", "code"), [(None, "too_large"), (5000, "damaged")])
def test_a_bomb_is_refused_without_unpacking_it(claimed, code):
    bomb = changed(
        EVENTS,
        bytes(MAX_UNPACKED_BYTES + 1),
        pack=lambda data: b"\x10" + bz2.compress(data),
        sizes=claimed and {EVENTS: claimed},
    )
    warm_up()
    tracemalloc.start()
    error = refusal(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error.code == code
    assert peak < MAX_UNPACKED_BYTES / 4


def test_too_many_events():
    one = encoding.game_events(SCRIPT.table, [(0, 0, at.REPEAT, {})])
    assert "1,000,000 events" in refusal(changed(EVENTS, one * (MAX_EVENTS + 1))).message
    one = encoding.tracker_events([(0, at.DONE, ())])
    assert "1,000,000 events" in refusal(changed(TRACKER, one * (MAX_EVENTS + 1))).message


def test_huge_selections_cannot_keep_the_reader_busy():
    script = Script()
    player = script.player()
    player.select(*[player.make("Marine") for _ in range(500)])
    for _ in range(3000):
        player.update_group(1, 1)
    assert refusal(script.to_bytes()).code == "too_large"


@pytest.mark.filterwarnings("error")
def test_mutations_are_read_or_refused():
    outcomes = Counter(outcome(seed) for seed in range(500))
    assert min(outcomes["read"], outcomes["damaged"]) > 100
