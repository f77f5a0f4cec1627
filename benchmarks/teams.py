"""Simulated teams, each with its own departures from the default guide.

The segmenter knows nothing of these conventions: it sees only the segments that they give.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from annotations.replays import ActionList, Game, Kind, Player, UnitClass
from annotations.segments import Segmentation, spans_from
from models_ml.segmenter import rules

Team = Callable[[ActionList], Segmentation]


class Sheet:
    """A list under the default guide, for a team to change. Selects follow their orders."""

    def __init__(self, actions: ActionList) -> None:
        self.reading = rules.read(actions)
        self.clean, self.order = actions.clean, self.reading.order
        self.label = np.array(rules.LABELS, object)[self.reading.label]
        self.name = np.array(actions.strings, object)[self.clean.name[self.order]]
        main_types = [units[0][0] if units else "" for units in actions.selections]
        self.selected = np.array(main_types, object)[self.clean.selection[self.order]]
        self.selected_class = self.clean.selection_class[self.order]
        self.seconds = actions.seconds()
        self.pause = np.diff(self.seconds, prepend=0)
        x, y = actions.start or (np.nan, np.nan)
        self.from_home = np.hypot(self.clean.x - x, self.clean.y - y)[self.order]
        self.after_select = np.append(False, self.clean.kind[:-1] == Kind.SELECT)
        self.opens = self.reading.opens.copy()

    def where(self, label: str, *names: str) -> NDArray[np.bool_]:
        """The actions with this label and, if any are given, one of these names."""
        return (self.label == label) & (np.isin(self.name, names) if names else True)

    def finished(self) -> Segmentation:
        self.opens[1:] |= self.label[1:] != self.label[:-1]
        labels, codes = np.unique(self.label, return_inverse=True)
        return Segmentation(tuple(labels), spans_from(self.opens, codes))


def economists(actions: ActionList) -> Segmentation:
    """Workers, supply, expansions and the three macro abilities have labels of their own."""
    sheet = Sheet(actions)
    sheet.label[sheet.where("TRAIN", "SCV", "Probe", "Drone")] = "WORKER"
    sheet.label[sheet.where("TRAIN", "Overlord")] = "SUPPLY"
    sheet.label[sheet.where("BUILD", "Supply Depot", "Pylon")] = "SUPPLY"
    sheet.label[sheet.where("BUILD", "Command Center", "Nexus", "Hatchery")] = "EXPAND"
    macro = [
        name for name in actions.strings if any(w in name for w in ("Larva", "MULE", "Chrono"))
    ]
    sheet.label[sheet.where("USE ABILITY") & np.isin(sheet.name, macro)] = "MACRO"
    return sheet.finished()


def scouts(actions: ActionList) -> Segmentation:
    """Place and time matter.

    In the first five minutes, moving one or two workers or Overlords over 45 cells from home is
    SCOUT. An attack within 35 cells of home is DEFEND. A pause of over 10 s between two orders
    ends a segment.
    """
    sheet = Sheet(actions)
    lookout = (sheet.selected_class == UnitClass.WORKER) | (sheet.selected == "Overlord")
    few = sheet.clean.selection_size[sheet.order] <= 2
    early = sheet.seconds[sheet.order] < 300
    sheet.label[sheet.where("MOVE") & lookout & few & early & (sheet.from_home > 45)] = "SCOUT"
    sheet.label[sheet.where("ATTACK") & (sheet.from_home < 35)] = "DEFEND"
    sheet.opens |= (sheet.pause > 10) & ~sheet.after_select & (sheet.clean.kind != Kind.SELECT)
    return sheet.finished()


def fighters(actions: ActionList) -> Segmentation:
    """A fight is one segment, and UPGRADE and RESEARCH are one label, TECH.

    A fight is an army's run of moves, attacks and abilities, across selections, that holds an
    attack and has no pause of over 4 s between two of the default guide's segments.
    """
    sheet = Sheet(actions)
    sheet.label[sheet.where("UPGRADE") | sheet.where("RESEARCH")] = "TECH"
    attack = sheet.where("ATTACK")
    martial = attack | sheet.where("MOVE") | sheet.where("USE ABILITY")
    martial &= sheet.selected_class == UnitClass.ARMY
    goes_on = martial & np.append(False, martial[:-1]) & ~(sheet.opens & (sheet.pause > 4))
    run = np.cumsum(~goes_on)
    fight = martial & np.isin(run, run[attack & martial])
    sheet.label[fight] = "FIGHT"
    sheet.opens[fight & goes_on] = False
    return sheet.finished()


def planners(actions: ActionList) -> Segmentation:
    """Segments follow errands. Never tune on this team: it tests the tuning on the others.

    A worker's move to a building site, and its queued return to mining, belong to the BUILD. A
    round of production is one segment while no pause passes 3 s. Moves and abilities with a
    transport as the main selected unit, over 60 cells from home, are DROP.
    """
    sheet = Sheet(actions)
    build, own_selection = sheet.where("BUILD"), sheet.clean.kind != Kind.SELECT
    piece = np.cumsum(sheet.opens)
    carries_on = sheet.opens & own_selection
    to_site = sheet.where("MOVE") & (sheet.selected_class == UnitClass.WORKER)
    to_site &= np.isin(piece + 1, piece[build & carries_on])
    back = sheet.where("MINE") & sheet.clean.queued[sheet.order] & np.isin(piece - 1, piece[build])
    back &= np.isin(piece, piece[carries_on])
    sheet.label[to_site | back] = "BUILD"
    errand = sheet.where("BUILD")
    sheet.opens[errand & np.append(False, errand[:-1]) & own_selection] = False
    train = sheet.where("TRAIN")
    sheet.opens[train & np.append(False, train[:-1]) & (sheet.pause <= 3)] = False
    transport = np.isin(sheet.selected, ["Medivac", "Warp Prism"]) & (sheet.from_home > 60)
    sheet.label[(sheet.where("MOVE") | sheet.where("USE ABILITY")) & transport] = "DROP"
    return sheet.finished()


def late_labels(game: Game, player: Player) -> dict[str, Segmentation]:
    """Labels of place, time or the state, each added alone to the default guide."""
    tracker = game.tracker
    sheet, (enemy,) = Sheet(player.actions), set(game.players) - {player}
    at, time = sheet.order, sheet.seconds[sheet.order]
    to_enemy = np.abs(sheet.clean.x + 1j * sheet.clean.y - complex(*enemy.actions.start))[at]
    stats = tracker.stats.player == player.number
    sample = np.searchsorted(tracker.stats.loop[stats], sheet.clean.loop[at], "right") - 1
    lookout = (sheet.selected_class == UnitClass.WORKER) | (sheet.selected == "Overlord")
    army = (sheet.selected_class == UnitClass.ARMY) & ~lookout
    marks = {
        "SCOUT": sheet.where("MOVE") & lookout & (time < 300) & (to_enemy < 50),
        "RAID": sheet.where("ATTACK") & (time < 480) & (to_enemy < 45),
        "MOVE OUT": sheet.where("MOVE") & army & (time > 240) & (to_enemy < sheet.from_home),
        "SPEND": sheet.where("TRAIN") & (tracker.stats.minerals[stats][sample] > 700),
    }
    found = {}
    for label, chosen in marks.items():
        own = Sheet(player.actions)
        own.label[chosen] = label
        found[label] = own.finished()
    return found


TEAMS: dict[str, Team] = {team.__name__: team for team in (economists, scouts, fighters, planners)}
