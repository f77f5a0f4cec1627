"""The noise rules, which turn a raw list into a clean one."""

import numpy as np
from numpy.typing import NDArray

from annotations.replays.actions import Actions
from annotations.replays.kinds import Kind


def clean(raw: Actions, repeated: NDArray[np.bool_], users: NDArray[np.int32]) -> Actions:
    """Drop the camera and what is superseded, and count a repeated train order into one row.

    `repeated` marks the orders that the game recorded as repeats. `users` tells the two people
    of an archon pair apart: neither supersedes what the other did.
    """
    rows = np.flatnonzero(raw.kind != Kind.CAMERA)
    kept = np.ones(len(raw), np.bool_)
    for user in np.flatnonzero(np.bincount(users)):
        own = rows[users[rows] == user]
        kept[own] = ~_superseded(raw.kind[own], raw.queued[own])
    rows = rows[kept[rows]]

    before, after = rows[:-1], rows[1:]
    joins = np.zeros(len(rows) + 1, np.bool_)
    joins[1:-1] = repeated[after] & (raw.kind[after] == Kind.TRAIN)
    for column in (raw.kind, raw.name, users):
        joins[1:-1] &= column[before] == column[after]
    edges = np.flatnonzero(~joins)
    firsts, ends = rows[edges[:-1]], rows[edges[1:] - 1] + 1

    columns = {name: column[firsts] for name, column in vars(raw).items()}
    columns["count"] = np.minimum(columns["count"] * np.diff(edges), 0xFFFF)
    return Actions.of(columns | {"raw_start": np.r_[0, ends][:-1], "raw_end": ends})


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
