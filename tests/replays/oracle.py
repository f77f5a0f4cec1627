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
        compared += len(theirs)
        if list(_tracked(streams.tracker_events(stream))) != theirs:
            found.append("tracker events")
    return found, compared


def _keep(event):
    def values(loop, fields, build):
        if event == at.STATS:
            return loop, event, fields[0], [fields[1][i] for i in range(at.STATS_COLUMNS)]
        kept = [fields.get(tag) for tag in range(at.TRACKER_COLUMNS - at.FIELDS)]
        return loop, event, [-1 if v is None or isinstance(v, list) else v for v in kept]

    return values


def _tracked(events):
    samples = iter(events.stats.tolist())
    for loop, event, *fields in events.rows.tolist():
        if event == at.STATS:
            yield loop, event, fields[0], next(samples)
            continue
        place = {at.BORN: 2, at.BEGUN: 2, at.NEW_TYPE: 2, at.UPGRADE: 1}.get(event)
        if place:
            fields[place] = events.names[fields[place]].encode()
        yield loop, event, fields
