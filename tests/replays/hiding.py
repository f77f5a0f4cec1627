"""Cuts every other batch of position samples out of a replay, and scores estimates against them."""

from dataclasses import dataclass

import numpy as np

from annotations.analysis.positions import estimate
from annotations.replays import read_replay
from annotations.replays.decode import layout as at
from annotations.replays.decode import tables
from annotations.replays.decode.archive import Archive
from tests.writer import encoding

_KEPT = "replay.details", "replay.initData", "replay.game.events"
_NOWHERE = 1000


@dataclass(frozen=True)
class Hidden:
    """A game that was read without some samples, and those as s2protocol decodes them."""

    game: object
    loop: np.ndarray
    tag: np.ndarray
    place: np.ndarray

    @classmethod
    def of(cls, data):
        archive = Archive(data)
        stream = archive.member("replay.tracker.events")
        parts, hidden, tags, start, last, batches = [], [], {}, 0, 0, 0
        for event in tables.protocol(tables.NEWEST_BUILD).decode_replay_tracker_events(stream):
            loop, kind, end = event["_gameloop"], event["_eventid"], start + event["_bits"] // 8
            parts.append(stream[start:end])
            if kind in (at.BORN, at.BEGUN):
                index = event["m_unitTagIndex"]
                tags[index] = index << 18 | event["m_unitTagRecycle"]
            batches += kind == at.POSITIONS
            if kind == at.POSITIONS and batches % 2 == 0:
                # An empty batch stands in, since the next event's time is counted from this one.
                parts[-1] = encoding.tracker_events([(loop - last, at.POSITIONS, (0, []))])
                index = event["m_firstUnitIndex"]
                for step, x, y in np.reshape(event["m_items"], (-1, 3)).tolist():
                    index += step
                    hidden.append((loop, tags[index], x, y))
            start, last = end, loop
        members = {name: archive.member(name) or archive.member(f"{name}.backup") for name in _KEPT}
        members["replay.tracker.events"] = b"".join(parts)
        cut = encoding.archive(archive.header["user_data_header"]["content"], members)
        rows = np.array(hidden, np.int64).reshape(-1, 4)
        return cls(read_replay(cut), rows[:, 0], rows[:, 1], rows[:, 2:])

    @property
    def unit(self):
        rows = {tag: row for row, tag in enumerate(self.game.tracker.units.tag.tolist())}
        return np.array([rows[tag] for tag in self.tag.tolist()], np.intp)

    def errors(self, *settings):
        """In cells. A unit that is missing from the estimate is far off."""
        loops, time = np.unique(self.loop, return_inverse=True)
        found = estimate(self.game, *settings).sample(loops)[time, self.unit]
        return np.nan_to_num(np.linalg.norm(found - self.place, axis=1), nan=_NOWHERE)
