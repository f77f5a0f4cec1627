"""The default guide's table of labels, applied to the game state."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from annotations.replays import (
    GATHER,
    LANDED,
    RALLYING,
    RETURN_CARGO,
    ActionList,
    Kind,
    Side,
    UnitClass,
    classes_by_name,
)
from annotations.segments import Segmentation, spans_from

LABELS = (
    "TRAIN", "BUILD", "UPGRADE", "RESEARCH", "USE ABILITY", "HOTKEY ASSIGN", "MINE", "ATTACK",
    "RALLY POINT", "MOVE",
)  # fmt: skip
OWN_NAMES = {label: label for label in LABELS}
"""The labels of a project that has renamed none."""
WORKERS = frozenset(name for name, sort in classes_by_name().items() if sort == UnitClass.WORKER)
MOBILE = WORKERS | {name for name, sort in classes_by_name().items() if sort == UnitClass.ARMY}
ARMED_BUILDINGS = frozenset(
    {"Photon Cannon", "Spine Crawler", "Spore Crawler", "Missile Turret", "Bunker"}
    | {"Planetary Fortress", "Auto-Turret"}
)


class Rule(IntEnum):
    TRAIN = 0
    BUILD = 1
    UPGRADE = 2
    RESEARCH = 3
    ABILITY = 4
    HOTKEY = 5
    GATHER = 6
    ATTACK = 7
    RALLY = 8
    MOVE = 9
    UNKNOWN_ORDER = 10
    CLICK_RALLY = 11
    CLICK_RALLY_MIXED = 12
    CLICK_ENEMY = 13
    CLICK_RESOURCE = 14
    CLICK_RESOURCE_MIXED = 15
    CLICK_WORKER_OWN = 16
    CLICK_MOVE = 17
    CLICK_RESOURCE_UNKNOWN = 18
    CLICK_UNKNOWN = 19
    NO_ORDER = 20


# The confidences are fixed, and no probabilities: they rank what deserves a second look.
OUTCOMES = {
    Rule.TRAIN: ("TRAIN", 0.98),
    Rule.BUILD: ("BUILD", 0.98),
    Rule.UPGRADE: ("UPGRADE", 0.98),
    Rule.RESEARCH: ("RESEARCH", 0.98),
    Rule.ABILITY: ("USE ABILITY", 0.95),
    Rule.HOTKEY: ("HOTKEY ASSIGN", 0.98),
    Rule.GATHER: ("MINE", 0.98),
    Rule.ATTACK: ("ATTACK", 0.95),
    Rule.RALLY: ("RALLY POINT", 0.98),
    Rule.MOVE: ("MOVE", 0.95),
    Rule.UNKNOWN_ORDER: ("USE ABILITY", 0.3),
    Rule.CLICK_RALLY: ("RALLY POINT", 0.95),
    Rule.CLICK_RALLY_MIXED: ("RALLY POINT", 0.7),
    Rule.CLICK_ENEMY: ("ATTACK", 0.9),
    Rule.CLICK_RESOURCE: ("MINE", 0.95),
    Rule.CLICK_RESOURCE_MIXED: ("MINE", 0.7),
    Rule.CLICK_WORKER_OWN: ("MOVE", 0.6),
    Rule.CLICK_MOVE: ("MOVE", 0.9),
    Rule.CLICK_RESOURCE_UNKNOWN: ("MINE", 0.5),
    Rule.CLICK_UNKNOWN: ("MOVE", 0.5),
    Rule.NO_ORDER: ("MOVE", 0.2),
}
_LABEL = np.array([LABELS.index(OUTCOMES[rule][0]) for rule in Rule], np.int32)
_CONFIDENCE = np.array([OUTCOMES[rule][1] for rule in Rule])
_BY_KIND = np.array(
    [
        {
            Kind.HOTKEY_ASSIGN: Rule.HOTKEY,
            Kind.TRAIN: Rule.TRAIN,
            Kind.BUILD: Rule.BUILD,
            Kind.UPGRADE: Rule.UPGRADE,
            Kind.RESEARCH: Rule.RESEARCH,
            Kind.ABILITY: Rule.ABILITY,
            Kind.ATTACK: Rule.ATTACK,
            Kind.MOVE: Rule.MOVE,
            Kind.RALLY: Rule.RALLY,
            Kind.UNKNOWN: Rule.UNKNOWN_ORDER,
        }.get(kind, Rule.NO_ORDER)
        for kind in Kind
    ],
    np.uint8,
)


def _right_click(selected: UnitClass, target: UnitClass, side: Side) -> Rule:
    """The rule for a right click, as far as the classes of the units decide it."""
    resource = target == UnitClass.MINERAL or (target == UnitClass.GAS and side != Side.ENEMY)
    if selected in RALLYING:
        return Rule.CLICK_RALLY
    if side == Side.ENEMY:
        return Rule.CLICK_ENEMY
    if selected in (UnitClass.NONE, UnitClass.UNKNOWN):
        return Rule.CLICK_RESOURCE_UNKNOWN if resource else Rule.CLICK_UNKNOWN
    if selected == UnitClass.WORKER and resource:
        return Rule.CLICK_RESOURCE
    if selected == UnitClass.WORKER and target in (*LANDED, UnitClass.GEYSER):
        return Rule.CLICK_WORKER_OWN  # It may also return cargo, repair, or mine what is planned.
    return Rule.CLICK_UNKNOWN if target == UnitClass.UNKNOWN else Rule.CLICK_MOVE


_BY_CLICK = np.array(
    [[[_right_click(a, b, side) for side in Side] for b in UnitClass] for a in UnitClass], np.uint8
)


@dataclass(frozen=True, eq=False)
class Reading:
    """What the rules make of each action."""

    order: NDArray[np.intp]
    """The order that the action serves: itself, or for a select the next one."""
    rule: NDArray[np.uint8]
    """The `Rule` for that order."""
    label: NDArray[np.int32]
    """Index into `LABELS`."""
    opens: NDArray[np.bool_]


def read(actions: ActionList) -> Reading:
    rule = _own_rules(actions)
    is_order = rule != int(Rule.NO_ORDER)
    orders, rows = np.flatnonzero(is_order), np.arange(len(rule))
    # A select that no order follows stays with the last order.
    order = orders.take(np.searchsorted(orders, rows), mode="clip") if len(orders) else rows
    rule = rule[order]
    label = _LABEL[rule]
    # Each ability is a purpose of its own. Making two kinds of unit, say, is one.
    ability = np.where(label == LABELS.index("USE ABILITY"), actions.clean.name[order], 0)
    new_purpose = (label[1:] != label[:-1]) | (ability[1:] != ability[:-1])
    leads_up = is_order[:-1] & (order[1:] > rows[1:])
    opens = np.ones(len(rule), np.bool_)
    opens[1:] = new_purpose | (leads_up & ~_same_hotkey_again(actions)[1:])
    return Reading(order, rule, label, opens)


def _same_hotkey_again(actions: ActionList) -> NDArray[np.bool_]:
    """The recalls of the control group that was already selected, which are no new selection."""
    selects = np.flatnonzero(actions.clean.kind == int(Kind.SELECT))
    group = actions.clean.group[selects]
    again = np.zeros(len(actions), np.bool_)
    again[selects[1:]] = (group[1:] >= 0) & (group[1:] == group[:-1])
    return again


def segment(actions: ActionList) -> Segmentation:
    """The rules' segments. Each has the confidence of its least sure order."""
    reading = read(actions)
    spans = spans_from(reading.opens, reading.label)
    return Segmentation(LABELS, spans, np.minimum.reduceat(_CONFIDENCE[reading.rule], spans[:, 0]))


class Rules:
    """The rules, where a model is wanted. They have no second choice of label."""

    labels = LABELS

    def segment(
        self, actions: ActionList, without: Collection[str] = (), player: object = None
    ) -> Segmentation:
        return segment(actions)


def _own_rules(actions: ActionList) -> NDArray[np.uint8]:
    clean = actions.clean
    clicks = clean.kind == int(Kind.RIGHT_CLICK)
    by_click = _BY_CLICK[clean.selection_class, clean.target_class, clean.side]
    rule = np.where(clicks, by_click, _BY_KIND[clean.kind])
    gathers = np.array([name in (GATHER, RETURN_CARGO) for name in actions.strings])
    rule[gathers[clean.name] & (clean.kind == int(Kind.ABILITY))] = Rule.GATHER

    # Three cases turn on the very units that are selected.
    at_enemy = (rule == int(Rule.CLICK_RALLY)) & (clean.side == int(Side.ENEMY))
    rule[_selecting(actions, at_enemy, ARMED_BUILDINGS | MOBILE)] = Rule.CLICK_ENEMY
    rule[_selecting(actions, rule == int(Rule.CLICK_RALLY), MOBILE)] = Rule.CLICK_RALLY_MIXED
    as_worker = _BY_CLICK[int(UnitClass.WORKER), clean.target_class, clean.side]
    at_resource = (rule == int(Rule.CLICK_MOVE)) & (as_worker == int(Rule.CLICK_RESOURCE))
    rule[_selecting(actions, at_resource, WORKERS)] = Rule.CLICK_RESOURCE_MIXED
    return rule


def _selecting(actions: ActionList, among: NDArray[np.bool_], types: Collection[str]) -> list[int]:
    """The rows of `among` whose selection holds one of these types."""
    rows = np.flatnonzero(among)
    selected = actions.clean.selection[rows].tolist()
    holding = {i for i in set(selected) if any(name in types for name, _ in actions.selections[i])}
    return [row for row, i in zip(rows.tolist(), selected, strict=True) if i in holding]
