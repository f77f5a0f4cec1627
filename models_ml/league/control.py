"""How a player uses keyboard, mouse and camera, and divides their attention, from their actions."""

import numpy as np

from annotations.replays import ActionList, Actions, Event, Kind, Side, UnitClass
from models_ml.league.measuring import (
    MINUTE,
    SECOND,
    Measures,
    bands,
    entropy,
    gaps,
    mean,
    quantiles,
    ratio,
)
from models_ml.segmenter import rules

MOVES = ("camera", "click", "recall", "assign", "go", "attack", "train", "build", "cast")
CAMERA, CLICK, RECALL, ASSIGN, GO, ATTACK, TRAIN, BUILD, CAST = range(len(MOVES))
_MOVE_OF_KIND = np.full(len(Kind), CAST, np.intp)
_MOVE_OF_KIND[[Kind.SELECT, Kind.HOTKEY_ASSIGN, Kind.CAMERA]] = CLICK, ASSIGN, CAMERA
_MOVE_OF_KIND[[Kind.RIGHT_CLICK, Kind.MOVE, Kind.RALLY]] = GO
_MOVE_OF_KIND[[Kind.ATTACK, Kind.TRAIN, Kind.BUILD]] = ATTACK, TRAIN, BUILD
_PAIRS = [
    (f"{a}_to_{b}", i * len(MOVES) + j) for i, a in enumerate(MOVES) for j, b in enumerate(MOVES)
]
_PHASES = {"first_minute": (0, 1), "opening": (1, 4), "middle": (4, 9)}
_HANDLED = (UnitClass.WORKER, UnitClass.ARMY, UnitClass.BUILDING, UnitClass.TOWN_HALL)
_HANDLINGS = [
    (f"{name}_with_{unit.name.lower()}", move * len(UnitClass) + unit)
    for move, name in enumerate(MOVES)
    for unit in _HANDLED
    if move not in (CAMERA, RECALL)
]
_AIMS = [
    (f"at_{side.name}_{unit.name}".lower(), unit * len(Side) + side)
    for side in (Side.OWN, Side.ENEMY)
    for unit in (*_HANDLED, UnitClass.GAS)
] + [("at_minerals", UnitClass.MINERAL * len(Side) + Side.NEUTRAL)]
_SEQUELS = [f"{second}_after_{first}" for first in MOVES[1:] for second in MOVES[1:]]
_LOOP_BANDS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 33, 50, 90)
# In map cells. A screen is about 24 by 14.
_LOOK_AWAY, _JUMP, _OFF_SCREEN = 6, 20, 24
_LABELS = [label.lower().replace(" ", "_") for label in rules.LABELS]
_AT_HOME = np.isin(rules.LABELS, ["TRAIN", "BUILD", "UPGRADE", "RESEARCH", "MINE", "RALLY POINT"])
_TRAIN = rules.LABELS.index("TRAIN")


def control(actions: ActionList, end: int) -> Measures:
    raw = actions.raw
    move = _MOVE_OF_KIND[raw.kind]
    move[raw.event == Event.GROUP_RECALL] = RECALL
    minutes = end / MINUTE
    return (
        _rates(raw, move, end)
        | _pace(actions, move, minutes)
        | _pairs(raw, move, minutes)
        | _hotkeys(raw, move, minutes)
        | _camera(raw, move, minutes)
        | _texture(raw, move, minutes)
    )


def _rates(raw: Actions, move: np.ndarray, end: int) -> Measures:
    found: Measures = {}
    for phase, (first, last) in {"game": (0, np.inf), **_PHASES}.items():
        start, stop = np.searchsorted(raw.loop, [first * MINUTE, last * MINUTE])
        counts = np.bincount(move[start:stop], minlength=len(MOVES)).tolist()
        minutes = min(last, end / MINUTE) - first
        minutes = minutes if minutes > 0.5 else 0
        found |= {
            f"{m}_rate_{phase}": ratio(n, minutes) for m, n in zip(MOVES, counts, strict=True)
        }
        found[f"action_rate_{phase}"] = ratio(sum(counts) - counts[CAMERA], minutes)
    return found


def _pace(actions: ActionList, move: np.ndarray, minutes: float) -> Measures:
    raw = actions.raw
    acted = raw.loop[move != CAMERA]
    ordering = move >= GO
    pauses = gaps(acted)
    spread = (10, 30, 50, 70, 90, 98)
    # A select that an order follows was meant; the others are cycling or warming up.
    meant = (move[:-1] <= RECALL) & (move[:-1] != CAMERA) & ordering[1:]
    return {
        "effective_rate": ratio(len(actions.clean), minutes),
        "order_rate": ratio(ordering.sum(), minutes),
        "used_select_rate": ratio(meant.sum(), minutes),
        "idle_share": ratio(pauses[pauses > 2].sum(), pauses.sum()),
        "queued_share": mean(raw.queued[ordering]),
        "queued_build_share": mean(raw.queued[move == BUILD]),
        "unit_target_share": mean(raw.target_class[move == GO] != UnitClass.NONE),
        "selection_size": mean(np.log1p(raw.selection_size[ordering], dtype=float)),
        "stop_hold_rate": ratio((raw.kind == Kind.MOVE).sum(), minutes),
        **quantiles("action_gap", pauses, spread),
        **quantiles("event_gap", gaps(raw.loop), (50, 90, 98)),
        **quantiles("order_gap", gaps(raw.loop[ordering]), spread),
        **quantiles("clean_gap", gaps(actions.clean.loop), spread),
        **quantiles("click_gap", gaps(raw.loop[move == CLICK])),
        **quantiles("recall_gap", gaps(raw.loop[move == RECALL]), (20, 50, 80, 95)),
        **quantiles("burst", np.bincount(acted // round(5 * SECOND)), (10, 50, 90)),
    }


def _pairs(raw: Actions, move: np.ndarray, minutes: float) -> Measures:
    """How often each sort of action follows each other, and how quickly."""
    pair = move[:-1] * len(MOVES) + move[1:]
    delay = np.log1p(np.minimum(raw.loop[1:] - raw.loop[:-1], 3 * SECOND))
    counts = np.bincount(pair, minlength=len(_PAIRS)).tolist()
    delays = np.bincount(pair, delay, len(_PAIRS)).tolist()
    # A rare pair's delay leans on the player's delays at large.
    usual = mean(delay)
    found = {f"{name}_rate": ratio(counts[i], minutes) for name, i in _PAIRS}
    return found | {
        f"{name}_delay": (delays[i] + 2 * usual) / (counts[i] + 2) for name, i in _PAIRS
    }


def _hotkeys(raw: Actions, move: np.ndarray, minutes: float) -> Measures:
    recalled = (move == RECALL) & (raw.group >= 0)
    uses = np.bincount(raw.group[recalled], minlength=10)
    classes = np.bincount(raw.selection_class[recalled], minlength=len(UnitClass))
    selecting = (move == CLICK) | (move == RECALL)
    last_select = np.maximum.accumulate(np.where(selecting, np.arange(len(move)), 0))
    by_hotkey = move[last_select] == RECALL
    army = raw.selection_class == UnitClass.ARMY
    groups = raw.group[recalled]
    army_uses = np.bincount(raw.group[recalled & army], minlength=10)
    return {
        "groups_used": float((uses >= 3).sum()),
        "army_groups": float((army_uses >= 3).sum()),
        "group_entropy": entropy(uses),
        "group_switch_rate": ratio((groups[1:] != groups[:-1]).sum(), minutes),
        "group_add_rate": ratio((raw.event == Event.GROUP_ADD).sum(), minutes),
        "hall_recall_rate": ratio(classes[UnitClass.TOWN_HALL], minutes),
        "building_recall_rate": ratio(classes[UnitClass.BUILDING], minutes),
        "army_recall_rate": ratio(classes[UnitClass.ARMY], minutes),
        "worker_recall_rate": ratio(classes[UnitClass.WORKER], minutes),
        "train_by_hotkey": mean(by_hotkey[move == TRAIN]),
        "army_by_hotkey": mean(by_hotkey[army & (move >= GO)]),
    }


def _camera(raw: Actions, move: np.ndarray, minutes: float) -> Measures:
    """Looks, and what is done in them: the perception-action cycles of Thompson et al. (2013)."""
    rows = np.flatnonzero((move == CAMERA) & ~np.isnan(raw.x))
    place = raw.x[rows] + 1j * raw.y[rows]
    step = np.abs(place[1:] - place[:-1])
    jumped = place[1:][step > _JUMP]
    acts = np.flatnonzero(move != CAMERA)
    view = np.searchsorted(rows, acts) - 1
    acts, view = acts[view >= 0], view[view >= 0]
    # A cycle begins with the first action after the camera has come to rest somewhere else.
    seen = place[view]
    begins = np.flatnonzero(np.abs(seen[1:] - seen[:-1]) > _LOOK_AWAY) + 1
    first = raw.loop[acts[begins]]
    reach = np.abs(raw.x[acts] + 1j * raw.y[acts] - seen)
    return {
        "jump_rate": ratio(len(jumped), minutes),
        "scroll_share": mean(step < _LOOK_AWAY),
        "same_spot_share": 1 - ratio(len(np.unique(jumped)), len(jumped)),
        "cycle_rate": ratio(len(begins), minutes),
        "minimap_rate": ratio(((reach > _OFF_SCREEN) & (move[acts] >= GO)).sum(), minutes),
        **quantiles("camera_step", step),
        **quantiles("look_delay", (first - raw.loop[rows[view[begins]]]) / SECOND),
        **quantiles("cycle_gap", (first - raw.loop[acts[begins - 1]]) / SECOND),
        **quantiles("cycle_length", gaps(first)),
        **quantiles("cycle_actions", begins[1:] - begins[:-1], (50,)),
    }


def _texture(raw: Actions, move: np.ndarray, minutes: float) -> Measures:
    """The fine grain: what is handled and aimed at, what follows what, and at what distance."""
    classes, sides = len(UnitClass), len(Side)
    handled = np.bincount(move * classes + raw.selection_class, minlength=len(MOVES) * classes)
    aim = (raw.target_class * sides + raw.side)[move >= GO]
    aimed = np.bincount(aim, minlength=classes * sides).tolist()
    queued = np.bincount(move[raw.queued], minlength=len(MOVES))
    acts = move[move != CAMERA]
    follows = np.bincount(acts[:-1] * len(MOVES) + acts[1:], minlength=len(_PAIRS))
    after = follows.reshape(len(MOVES), -1)[1:, 1:]
    shares = ((after + 0.1) / (after.sum(axis=1, keepdims=True) + 1)).ravel().tolist()
    sent = (raw.x + 1j * raw.y)[(move == GO) | (move == ATTACK)]
    counts = {name: handled[place] for name, place in _HANDLINGS}
    counts |= {name: aimed[place] for name, place in _AIMS}
    counts |= {f"{MOVES[i]}_queued": queued[i] for i in range(GO, len(MOVES))}
    return {
        **{f"{name}_rate": ratio(count, minutes) for name, count in counts.items()},
        **dict(zip(_SEQUELS, shares, strict=True)),
        **bands("action_loops", np.diff(raw.loop[move != CAMERA]), _LOOP_BANDS),
        **bands("camera_loops", np.diff(raw.loop[move == CAMERA]), (2, 3, 4, 6, 11, 22, 50, 120)),
        **bands("click_distance", np.abs(np.diff(sent)), (0.01, 0.5, 1.5, 4, 10, 25, 60)),
        **bands("box_size", raw.selection_size[move == CLICK], (1, 2, 3, 6, 12, 24)),
    }


def rhythm(actions: ActionList, end: int) -> Measures:
    """What they attend to and for how long, by the rules' segments, which need no training."""
    reading = rules.read(actions)
    label, start = reading.label[reading.opens], actions.clean.loop[reading.opens]
    seconds = (np.append(start[1:], end) - start) / SECOND if len(start) else np.empty(0)
    counts = np.bincount(label, minlength=len(_LABELS))
    attention = np.bincount(label, seconds, len(_LABELS))
    at_home, minutes = _AT_HOME[label], end / MINUTE
    found = {}
    for name, count, spent in zip(_LABELS, counts.tolist(), attention.tolist(), strict=True):
        found[f"{name}_segment_rate"] = ratio(count, minutes)
        found[f"{name}_segment_seconds"] = ratio(spent, count)
        found[f"{name}_attention"] = ratio(spent, end / SECOND)
    return found | {
        "segment_rate": ratio(len(label), minutes),
        "label_switch_rate": ratio((label[1:] != label[:-1]).sum(), minutes),
        "home_switch_rate": ratio((at_home[1:] != at_home[:-1]).sum(), minutes),
        "attention_entropy": entropy(attention),
        **quantiles("segment_seconds", seconds, (10, 30, 50, 70, 90)),
        **quantiles("home_gap", gaps(start[at_home]), (50, 90)),
        **quantiles("train_round_gap", gaps(start[label == _TRAIN]), (50, 90)),
    }
