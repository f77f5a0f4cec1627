"""One scripted person: what they click and press, and what the game makes of it."""

from dataclasses import dataclass
from functools import cache

from annotations.replays.decode import layout as at
from annotations.replays.names import vocabulary

BASES = {"Terran": "CommandCenter", "Protoss": "Nexus", "Zerg": "Hatchery"}
WORKERS = {"Terran": "SCV", "Protoss": "Probe", "Zerg": "Drone"}
STARTS = [(32, 32), (128, 128), (32, 128), (128, 32), (80, 24), (80, 136), (24, 80), (136, 80)]
_USER, _SMART, _QUEUED, _AUTOCAST, _HELD = 0x100, 0x8, 0x2, 0x40, 0x20000


@dataclass(eq=False)
class Unit:
    index: int
    type: str
    owner: int
    x: float
    y: float

    @property
    def tag(self):
        return self.index << 18 | 1


@cache
def _commands(abilities, build):
    """(link, index, order) by name."""
    found = {}
    for link, key in abilities:
        for index, order in vocabulary.orders(key, build).items():
            found.setdefault(order.name, []).append((link, index, order))
    return found


class Actor:
    """Starts with a `base`, `workers`, `minerals` and a `geyser`. Each action takes four loops.

    `result` is 1 for a win and 2 for a loss. With a `leader`, this is an archon pair's second.
    """

    def __init__(
        self, script, slot, name, race, *, league=None, mmr=None, handle="", team=None, result=0,
        human=True, observer=False, leader=None, race_name=None, base=True, commander="",
    ):  # fmt: skip
        self.script, self.slot, self.name, self.race = script, slot, name, race
        self.league, self.mmr, self.handle, self.result = league, mmr, handle, result
        self.human, self.observer, self.leader, self.commander = human, observer, leader, commander
        self.race_name, self.control = race_name or race, 2 if human else 3
        self.user = sum(actor.human for actor in script.actors)
        playing = [actor for actor in script.actors if not actor.observer and not actor.leader]
        self.number = leader.number if leader else len(playing) + 1
        self.team = team or (leader.team if leader else self.number)
        self.loop, self.selected, self.groups, self.last = 1, [], {}, None
        self.left = self.score = None
        self.commands = _commands(tuple(script.abilities.items()), script.build)
        if observer:
            return
        if script.build >= 27950:
            setup = self.number, self.control - 1, {self.user} if human else set(), {slot}
            script.tracked.append((0, at.SETUP, setup))
        if base and not leader:
            x, y = self.start = STARTS[len(playing)]
            self.base = script.unit(BASES[race], self.number, self.start)
            spots = [(x - 3 + i // 2, y - 4) for i in range(12 if script.modern else 6)]
            self.workers = [script.unit(WORKERS[race], self.number, spot) for spot in spots]
            self.minerals = [script.unit("MineralField", 0, (x - 4 + i, y - 7)) for i in range(8)]
            self.geyser = script.unit("VespeneGeyser", 0, (x + 7, y - 3))

    def at(self, seconds):
        """Wait until the in-game clock shows this."""
        self.loop = max(self.loop, round(seconds * self.script.loops_per_second))
        return self

    @property
    def seconds(self):
        return self.loop / self.script.loops_per_second

    def emit(self, event, fields, loops=4):
        self.script.events.append((self.loop, self.user, event, fields))
        self.loop += loops
        return self

    def leave(self):
        self.left = self.loop

    def scores(self, **figures):
        """What the score screen shows: `APM` and `MMR`."""
        self.score = {"PlayerID": self.number} | figures

    def camera(self, x, y):
        return self.emit(at.CAMERA, {"m_target": {"x": int(x * 256), "y": int(y * 256)}})

    def select(self, *units, mask="Mask"):
        """`mask` is how the removal is stored: Mask, OneIndices or ZeroIndices."""
        self.selected = self._change(10, self.selected, units, mask)
        return self

    def tab(self, subgroup):
        delta = {"m_subgroupIndex": subgroup}
        return self.emit(at.SELECTION, {"m_controlGroupId": 10, "m_delta": delta})

    def hotkey(self, group, add=False):
        kept = self.groups.get(group, []) if add else []
        self.groups[group] = sorted({*kept, *self.selected}, key=lambda unit: unit.tag)
        return self.update_group(group, int(add))

    def recall(self, group):
        self.selected = list(self.groups[group])
        return self.update_group(group, 2)

    def update_group(self, group, update):
        fields = {"m_controlGroupIndex": group, "m_controlGroupUpdate": update}
        return self.emit(at.CONTROL_GROUP, fields)

    def right_click(self, target, queued=False, fog=False):
        """A target is a unit or a point."""
        return self.command(None, target, _SMART | _QUEUED * queued, fog)

    def order(self, name, target=None, queued=False, autocast=False):
        """The order of this name ("SCV", "Stimpack", "Attack") that the selection can give."""
        selected = {vocabulary.unit(unit.type)[0] for unit in self.selected}
        link, index, _ = max(
            self.commands[name], key=lambda c: (bool(c[2].casters & selected), not c[2].casters)
        )
        flags = _QUEUED * queued | _AUTOCAST * autocast
        return self.command((self.script.moved(link), index), target, flags)

    def command(self, ability, target=None, flags=0, fog=False):
        self.last = ability, target, flags
        link = ability and {"m_abilLink": ability[0], "m_abilCmdIndex": ability[1]}
        fields = {"m_cmdFlags": _USER | flags, "m_abil": link, "m_data": self._aim(target, fog)}
        return self.emit(at.COMMAND, fields)

    def again(self, target=None):
        """The last order once more, perhaps on a new target, as this build records it."""
        if not self.script.modern:
            ability, last_target, flags = self.last
            return self.command(ability, target or last_target, flags | _HELD)
        if target:
            ((aim, fields),) = self._aim(target).items()
            event = at.UPDATE_POINT if aim == "TargetPoint" else at.UPDATE_UNIT
            self.emit(event, {"m_target": fields}, loops=0)
        return self.emit(at.REPEAT, {"m_state": 1})

    def make(self, type_id, position=None, after=0, building=False):
        """A unit is born after some seconds; a building is begun now, and done then."""
        ready = self.loop + round(after * self.script.loops_per_second)
        loops = (self.loop, ready) if building else (ready, None)
        return self.script.unit(type_id, self.number, position or self.start, *loops)

    def morph(self, unit, type_id):
        unit.type = type_id
        self.script.tracked.append((self.loop, at.NEW_TYPE, (unit.index, 1, type_id)))
        self.loop += 1

    def take(self, unit):
        """Take control of another's unit, as Neural Parasite does."""
        self.script.tracked.append(
            (self.loop, at.NEW_OWNER, (unit.index, 1, self.number, unit.owner))
        )
        self.loop += 1

    def finish(self, upgrade_id, after=0):
        loop = self.loop + round(after * self.script.loops_per_second)
        self.script.tracked.append((loop, at.UPGRADE, (self.number, upgrade_id, 1)))

    def lose(self, unit, killer=None, by=None):
        """A unit dies, and the game takes it out of the selection and the groups.

        `killer` is a player, and `by` their unit.
        """
        player, tag = (
            {killer.number} if killer else set(),
            ({by.index}, {1}) if by else (set(),) * 2,
        )
        fields = unit.index, 1, player, *self.script.cells(unit), *tag
        self.script.tracked.append((self.loop, at.DIED, fields))
        self.loop += 1
        for group, units in [*self.groups.items(), (10, self.selected)]:
            if unit in units:
                units[:] = self._change(group, units, set(units) - {unit}, "OneIndices", loops=0)

    def report(self, minerals, gas, income, workers, supply, supply_made, army_value, loop=None):
        values = [0] * 39
        values[:5] = minerals, gas, income, income // 4, workers
        values[11], values[12] = army_value, workers * 50 + 400
        values[29], values[30] = supply * 4096, supply_made * 4096
        self.script.tracked.append((loop or self.loop, at.STATS, (self.number, tuple(values))))

    def _change(self, group, old, units, mask, loops=4):
        new = sorted(set(units), key=lambda unit: unit.tag)
        gone = [unit not in new for unit in old]
        places = [place for place, bit in enumerate(gone) if bit == (mask == "OneIndices")]
        added = [unit for unit in new if unit not in old]
        delta = {
            "m_removeMask": {mask: gone if mask == "Mask" else places} if any(gone) else None,
            "m_addSubgroups": [{"m_unitLink": self._link(unit), "m_count": 1} for unit in added],
            "m_addUnitTags": [unit.tag for unit in added],
        }
        if new != old:  # Selecting the same again is not recorded.
            self.emit(at.SELECTION, {"m_controlGroupId": group, "m_delta": delta}, loops)
        return new

    def _link(self, unit):
        return self.script.unit_links[unit.type]

    def _aim(self, target, fog=False):
        if target is None:
            return None
        x, y = (target.x, target.y) if isinstance(target, Unit) else target
        point = {"x": int(x * 4096), "y": int(y * 4096)}
        if not isinstance(target, Unit):
            return {"TargetPoint": point}
        snapshot = {
            "m_tag": 0 if fog else target.tag,
            "m_snapshotUnitLink": self._link(target),
            "m_snapshotControlPlayerId": target.owner,
            "m_snapshotUpkeepPlayerId": target.owner,
            "m_snapshotPoint": point,
        }
        return {"TargetUnit": snapshot}
