"""A scripted game: its map and its lobby, and the file that they make."""

import hashlib
import json
import struct
from datetime import UTC, datetime, timedelta
from functools import cache

from annotations.replays.decode import layout as at
from annotations.replays.decode import tables
from annotations.replays.names.packs import by_nearness, catalogue, known_packs
from annotations.replays.reading import SCRIPTED_MARK
from tests.writer import encoding
from tests.writer.actor import Actor, Unit

_protocol = cache(tables.protocol)
_MODS = {"HotS": ("Liberty", "Swarm"), "LotV": ("Liberty", "Swarm", "Void")}
_VERSIONS = {25604: (2, 0, 8), 55958: (3, 16, 1)}


class Script:
    """Add players, let them act, then call `to_bytes`.

    `moved` maps an ability's link to the one that is written, to imitate a new patch, and
    `data_build` is the build whose links those are. Scripts with one `random_seed` and the same
    opening orders are twins, and those with one `map_checksum` are on one map.
    """

    def __init__(
        self,
        build=93333,
        map_name="Scripted Plains",
        played_at=datetime(2025, 1, 1, 12, tzinfo=UTC),
        tracker=True,
        cooperative=False,
        data_build=None,
        moved=lambda link: link,
        random_seed=0,
        map_checksum=0,
        map_size=(160, 160),
        map_file="",
    ):
        self.map_size, self.map_file = map_size, map_file
        self.random_seed, self.map_checksum = random_seed, map_checksum
        self.build, self.map_name, self.played_at = build, map_name, played_at
        self.tracker, self.cooperative, self.moved = tracker, cooperative, moved
        self.modern = build >= 34784
        self.expansion = "LotV" if self.modern else "HotS"
        self.loops_per_second = 22.4 if self.modern else 16
        self.table = _protocol(tables.nearest(build)[0])
        pack = by_nearness(known_packs(), self.expansion, data_build or build)[0]
        self.abilities = catalogue(pack.abilities, "abilities")
        self.unit_links = {key: link for link, key in catalogue(pack.units, "units").items()}
        self.actors, self.units, self.events, self.tracked = [], [], [], []

    def player(self, name="Player", race="Terran", **facts):
        """See `Actor` for the facts."""
        self.actors.append(Actor(self, len(self.actors), name, race, **facts))
        return self.actors[-1]

    def unit(self, type_id, owner, position, loop=0, done=None):
        """A unit appears. With `done`, it is built or warped in until that loop."""
        unit = Unit(len(self.units) + 1, type_id, owner, *position)
        self.units.append(unit)
        fields = unit.index, 1, type_id, owner, owner, *self.cells(unit)
        self.tracked.append((loop, at.BORN if done is None else at.BEGUN, fields))
        if done is not None:
            self.tracked.append((done, at.DONE, (unit.index, 1)))
        return unit

    def sample(self, units, loop):
        """The tracker records where these units stand."""
        units = sorted(units, key=lambda unit: unit.index)
        steps = [b.index - a.index for a, b in zip([units[0], *units], units, strict=False)]
        items = [
            n for step, unit in zip(steps, units, strict=True) for n in (step, *self.cells(unit))
        ]
        self.tracked.append((loop, at.POSITIONS, (units[0].index, items)))

    def cells(self, unit):
        scale = 4 if self.build < 27950 else 1
        return int(unit.x) // scale, int(unit.y) // scale

    @property
    def loops(self):
        return max(actor.loop for actor in self.actors) + 16

    def header(self, signature="StarCraft II replay\x1b11"):
        version = 1, *_VERSIONS.get(self.build, (5, 0, 14)), self.build, self.build
        return encoding.tagged((signature, version, 2, self.loops, self.modern))

    def members(self):
        people = [actor for actor in self.actors if actor.human]
        leaving = [(actor.left or self.loops, actor.user, at.LEAVE, {}) for actor in people]
        events = sorted(self.events + leaving, key=lambda event: event[0])
        found = {
            "replay.details": self._details(),
            "replay.initData": self._lobby(),
            "replay.attributes.events": self._attributes(),
            "replay.game.events": encoding.game_events(self.table, events),
            SCRIPTED_MARK: b"Written by a program. Nobody played this game.",
        }
        if scores := [actor.score for actor in self.actors if actor.score]:
            found["replay.gamemetadata.json"] = json.dumps({"Players": scores}).encode()
        if self.tracker:
            tracked = sorted((e for e in self.tracked if e[0] <= self.loops), key=lambda e: e[0])
            found["replay.tracker.events"] = encoding.tracker_events(tracked)
        return found

    def to_bytes(self):
        return encoding.archive(self.header(), self.members())

    def _details(self):
        players = []
        for actor in self.actors:
            if not actor.observer:
                region, _, realm, number = (actor.handle or "0-S2-0-0").split("-")
                account = int(region), "S2", int(realm), "", int(number)
                colour = 255, 180, 20, 30
                facts = actor.control, actor.team - 1, 100, 0, actor.result, {actor.slot}, ""
                players.append((actor.name, account, actor.race_name, colour, *facts))
        sources = [f"Standard Data: {mod}.SC2Mod" for mod in _MODS[self.expansion]]
        mods = [b"s2ma\0\0EU" + hashlib.sha256(text.encode()).digest() for text in sources]
        time = (self.played_at - datetime(1601, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 10
        about = self.map_name, "", ("",), True, time, 0, "", "", ""
        return encoding.tagged((players, *about, mods, False, 4, 3, set(), 0, set()))

    def _lobby(self):
        users = [
            {"m_name": a.name.encode(), "m_highestLeague": a.league, "m_scaledRating": a.mmr}
            for a in self.actors
            if a.human
        ]
        slots = [
            {
                "m_control": actor.control,
                "m_userId": actor.user if actor.human else None,
                "m_teamId": actor.team - 1,
                "m_handicap": 100,
                "m_observe": int(actor.observer),
                "m_workingSetSlotId": actor.slot,
                "m_toonHandle": actor.handle.encode(),
                "m_commander": actor.commander.encode(),
                "m_tandemLeaderId": actor.leader and actor.leader.user,
            }
            for actor in self.actors
        ]
        description = {
            "m_gameOptions": {"m_cooperative": self.cooperative},
            "m_randomValue": self.random_seed,
            "m_mapFileSyncChecksum": self.map_checksum,
            "m_gameSpeed": 4,
            "m_mapSizeX": self.map_size[0] % 256,
            "m_mapSizeY": self.map_size[1] % 256,
            "m_mapFileName": self.map_file.encode(),
        }
        lobby = {
            "m_userInitialData": users,
            "m_gameDescription": description,
            "m_lobbyState": {"m_slots": slots},
        }
        bits = encoding.Bits(self.table.typeinfos)
        bits.put(self.table.replay_initdata_typeid, {"m_syncLobbyState": lobby})
        return bytes(bits.data)

    def _attributes(self):
        speed = struct.pack("<2IB4s", 999, 3000, 16, b"Fasr"[::-1])
        return struct.pack("<B2I", 0, 0, 1) + speed
