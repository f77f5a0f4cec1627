"""Compares the compiled decoders with sc2reader's own readers."""

from types import SimpleNamespace

import numpy as np
from sc2reader import readers

from annotations.replays.decode import layout as at
from annotations.replays.decode import old_builds, streams
from annotations.replays.decode.archive import Archive
from annotations.replays.decode.metadata import read_header


def differences(data):
    """The streams on which the two routes disagree, and how many events were compared."""
    archive = Archive(data)
    header = read_header(archive)
    found, compared = [], 0
    if not old_builds.has_no_table(header):
        stream = archive.member("replay.game.events")
        ours = streams.game_events(stream, header)
        theirs = old_builds.read_game_events(stream, header)
        compared += len(ours.rows)
        if not (np.array_equal(ours.rows, theirs.rows) and np.array_equal(ours.pool, theirs.pool)):
            found.append("game events")
    if stream := archive.member("replay.tracker.events"):
        replay = SimpleNamespace(build=header.build)
        reader = readers.TrackerEventsReader()
        reader.EVENT_DISPATCH = {event: _keep(event) for event in reader.EVENT_DISPATCH}
        theirs = reader(stream, replay)
        # A tracker that starts again repeats itself, and the reader leaves that out.
        loops = np.array([event[0] % 2**32 for event in theirs], np.int64)
        new = loops == np.maximum.accumulate(loops)
        theirs = [
            (loop, *one[1:]) for loop, one, kept in zip(loops, theirs, new, strict=True) if kept
        ]
        compared += len(theirs)
        if list(_tracked(streams.tracker_events(stream))) != theirs:
            found.append("tracker events")
    return found, compared


def _keep(event):
    def values(loop, fields, build):
        if event == at.STATS:
            return loop, event, fields[0], [fields[1].get(i, 0) for i in range(at.STATS_COLUMNS)]
        if event == at.POSITIONS:
            items = np.reshape(fields[1], (-1, 3))
            items[:, 0] = fields[0] + items[:, 0].cumsum()
            return loop, event, items.tolist()
        kept = [fields.get(tag) for tag in range(at.TRACKER_COLUMNS - at.FIELDS)]
        return loop, event, [-1 if v in (None, b"") or isinstance(v, list) else v for v in kept]

    return values


def _tracked(events):
    samples = iter(events.stats.tolist())
    for row, (loop, event, *fields) in enumerate(events.rows.tolist()):
        if event == at.POSITIONS:
            yield loop, event, events.places[events.places[:, 0] == row, 1:].tolist()
            continue
        if event == at.STATS:
            yield loop, event, fields[0], next(samples)
            continue
        place = {at.BORN: 2, at.BEGUN: 2, at.NEW_TYPE: 2, at.UPGRADE: 1}.get(event)
        if place:
            fields[place] = events.names[fields[place]].encode()
        if event in (at.BORN, at.BEGUN):
            fields[9] = events.names[fields[9]].encode() or -1
        yield loop, event, fields
