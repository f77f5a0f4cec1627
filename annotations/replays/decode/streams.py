"""Decodes the two event streams, by whichever route fits the build."""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.decode import kernels, old_builds, tables
from annotations.replays.decode import layout as at
from annotations.replays.decode.metadata import Header
from annotations.replays.errors import (
    MAX_EVENTS,
    MAX_OLD_STREAM_BYTES,
    ReplayError,
    damaged,
    too_many_events,
    too_new,
)

_MAX_POOL = 4 * MAX_EVENTS
_MAX_SAMPLES = MAX_EVENTS // 10
_NAME_ROWS = 8191


def game_events(data: bytes, header: Header) -> at.GameEvents:
    if old_builds.has_no_table(header):
        if len(data) > MAX_OLD_STREAM_BYTES:
            limit = f"{MAX_OLD_STREAM_BYTES >> 20} MB"
            raise ReplayError("too_large", f"This old replay has more than {limit} of events.")
        try:
            return old_builds.read_game_events(data, header)
        except Exception:  # sc2reader raises whatever its parsing runs into
            raise damaged("its game events cannot be decoded") from None

    stream = np.frombuffer(data, np.uint8)
    rows = np.empty((min(len(data) // 2 + 1, MAX_EVENTS), at.GAME_COLUMNS), np.int32)
    pool = np.empty(min(8 * len(data) + 1024, _MAX_POOL), np.int32)
    left = np.empty(kernels.MAX_DEPTH, np.int32)
    statuses = []
    for build in tables.nearest(header.base_build):
        status, count, used = kernels.decode_game(stream, *tables.program(build), rows, pool, left)
        if status == at.OK:
            return at.GameEvents(rows[:count], pool[:used])
        if status == at.TOO_MANY:
            raise too_many_events()
        statuses.append(status)
    if header.base_build > tables.NEWEST_BUILD:
        raise too_new(header.release)
    cut_off = statuses[0] == at.CUT_OFF
    raise damaged(
        "its game events end too soon" if cut_off else "its game events cannot be decoded"
    )


def tracker_events(data: bytes) -> at.TrackerEvents:
    rows = np.empty((min(len(data) // 6 + 1, MAX_EVENTS), at.TRACKER_COLUMNS), np.int32)
    stats = np.zeros((min(len(data) // 64 + 2, _MAX_SAMPLES), at.STATS_COLUMNS), np.int32)
    places = np.empty((min(len(data) // 6 + 1, MAX_EVENTS), 4), np.int32)
    texts = np.zeros((_NAME_ROWS, 2), np.int32)
    stack = np.empty((kernels.MAX_DEPTH, 2), np.int32)
    stream = np.frombuffer(data, np.uint8)
    status, count, samples, placed = kernels.decode_tracker(
        stream, rows, stats, places, texts, stack
    )
    if status == at.TOO_MANY:
        raise too_many_events()
    if status != at.OK:
        raise damaged("its tracker events cannot be decoded")

    rows, used = rows[:count], np.flatnonzero(texts[:, 0])
    names = [data[i : i + min(n, 100)].decode(errors="replace") for i, n in texts[used].tolist()]
    # Number the names from 0. A name field that holds no text gets the last, which is empty.
    number = np.full(_NAME_ROWS + 1, len(used), np.int32)
    number[used] = np.arange(len(used))
    event = rows[:, at.ID]
    typed = (event == at.BORN) | (event == at.BEGUN) | (event == at.NEW_TYPE)
    begins = (event == at.BORN) | (event == at.BEGUN)
    for named, field in ((typed, 2), (event == at.UPGRADE, 1), (begins, 9)):
        column = at.FIELDS + field
        rows[named, column] = number[rows[named, column].clip(-1, _NAME_ROWS)]
    events = at.TrackerEvents(rows, stats[:samples], places[:placed], [*names, ""])
    # A tracker that starts again repeats what it has said.
    return keep(events, rows[:, at.LOOP] == np.maximum.accumulate(rows[:, at.LOOP]))


def keep(events: at.TrackerEvents, wanted: NDArray[np.bool_]) -> at.TrackerEvents:
    """These rows of the events, with what belongs to them."""
    if wanted.all():
        return events
    places = events.places[wanted[events.places[:, 0]]]
    places[:, 0] = (np.cumsum(wanted) - 1)[places[:, 0]]
    stats = events.stats[wanted[events.rows[:, at.ID] == at.STATS]]
    return at.TrackerEvents(events.rows[wanted], stats, places, events.names)
