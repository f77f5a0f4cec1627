"""The noise rules, which turn a raw list into a clean one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions.columns import Actions
from annotations.replays.kinds import Event, Kind

# About a second. An order that is repeated later is a new decision, and keeps its own time.
BURST_LOOPS = 22


def clean(
    raw: Actions, repeated: NDArray[np.bool_], tabbed: NDArray[np.bool_], users: NDArray[np.int32]
) -> Actions:
    """Drop what is no command or is superseded, and make one row of each burst of repeats.

    `repeated` marks the orders that the game recorded as repeats, and `tabbed` the selects that
    only change the subgroup. `users` tells the two people of an archon pair apart: neither
    supersedes what the other did.
    """
    kept = (raw.kind != Kind.CAMERA) & ~tabbed
    for user in np.flatnonzero(np.bincount(users)):
        own = np.flatnonzero(kept & (users == user))
        kept[own] = ~_superseded(raw.kind[own], raw.queued[own])
    rows = np.flatnonzero(kept)

    before, after = rows[:-1], rows[1:]
    joins = np.zeros(len(rows) + 1, np.bool_)
    joins[1:-1] = _repeats(raw, repeated, before, after) & (users[before] == users[after])
    edges = np.flatnonzero(~joins)
    firsts, ends = rows[edges[:-1]], rows[edges[1:] - 1] + 1

    columns = {name: column[firsts] for name, column in vars(raw).items()}
    times = np.minimum(np.diff(edges), 0xFFFF)
    columns["count"] = np.where(columns["event"] >= Event.COMMAND, times, columns["count"])
    return Actions.of(columns | {"raw_start": np.r_[0, ends][:-1], "raw_end": ends})


def _repeats(
    raw: Actions, repeated: NDArray[np.bool_], before: NDArray[np.intp], after: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Whether each row of `after` only does again, at once, what its row of `before` did."""

    def same(*columns: NDArray[Any]) -> NDArray[np.bool_]:
        return np.asarray(np.all([column[before] == column[after] for column in columns], axis=0))

    kind = raw.kind[after]
    moved = np.hypot(raw.x[after] - raw.x[before], raw.y[after] - raw.y[before]) > 0
    waypoint = raw.queued[after] & ((kind == Kind.ATTACK) | (kind == Kind.MOVE))
    own_place = moved & (waypoint | (kind == Kind.BUILD))
    order: NDArray[np.bool_] = (
        repeated[after] & (kind != Kind.RIGHT_CLICK) & (kind != Kind.UNKNOWN) & ~own_place
    )
    hotkey: NDArray[np.bool_] = (kind == Kind.HOTKEY_ASSIGN) & same(
        raw.event, raw.group, raw.selection
    )
    soon: NDArray[np.bool_] = raw.loop[after] - raw.loop[before] <= BURST_LOOPS
    return soon & same(raw.kind, raw.name, raw.target, raw.side, raw.queued) & (order | hotkey)


def _superseded(kind: NDArray[np.uint8], queued: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Of consecutive selects, all but the last; of clicks, those before the last unqueued one."""
    click = kind == Kind.RIGHT_CLICK
    supersedes = (kind == Kind.SELECT) | (click & ~queued)
    starts_run = np.ones(len(kind), np.bool_)
    starts_run[1:] = kind[1:] != kind[:-1]
    run, places = np.cumsum(starts_run), np.arange(len(kind))
    last = np.zeros(len(kind) + 1, np.intp)
    np.maximum.at(last, run[supersedes], places[supersedes])
    return places < last[run]
