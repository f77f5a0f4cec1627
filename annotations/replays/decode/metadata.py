"""A replay's header, lobby, details and score screen. sc2reader decodes the first three."""

import hashlib
import json
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from typing import Any

from sc2reader import readers
from sc2reader.constants import LOCALIZED_RACES
from sc2reader.decoders import BitPackedDecoder

from annotations.replays.decode.archive import Archive
from annotations.replays.decode.tables import NEWEST_BUILD
from annotations.replays.errors import MAX_METADATA_BYTES, ReplayError, damaged, too_new
from annotations.replays.kinds import NORMAL, SPEEDS, WIDEST_MAP

_HUMAN, _COMPUTER = 2, 3
_RESULTS = {1: "win", 2: "loss", 3: "tie"}
# The ladder has no lower rating, but a few files hold one.
_RATINGS = range(1000, 20_000)
_APMS = range(100_000)
_FIRST_WITH_API = 55505
# The endings that other languages give to "LE" and "TE", and words that no English title has.
_FOREIGN = re.compile(r" E[CEJRT]$| (?!(?:an?|and|at|by|for|from|in|of|on|the|to|vs?)\b)[a-z]")
_WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_EXPANSIONS = {
    hashlib.sha256(f"Standard Data: {mod}.SC2Mod".encode()).hexdigest(): expansion
    for mod, expansion in (("Void", "LotV"), ("Swarm", "HotS"), ("Liberty", "WoL"))
}


@dataclass(frozen=True)
class Header:
    version: tuple[int, ...]
    build: int
    base_build: int
    loops: int
    real_time: bool
    """Whether the in-game clock shows real time."""

    @property
    def release(self) -> str:
        return ".".join(map(str, (*self.version, self.build)))


@dataclass(frozen=True)
class Seat:
    """A person or computer who plays."""

    slot: int
    user: int | None
    """The id on this person's game events."""
    leader: int | None
    """In archon mode, the user whose player this person shares."""
    name: str
    handle: str
    race: str
    """Empty if the game's language calls it something that is not known."""
    team: int
    result: str
    league: int | None
    mmr: int | None


@dataclass(frozen=True)
class Score:
    """What the score screen shows of one player."""

    apm: int | None = None
    mmr: int | None = None


@dataclass(frozen=True)
class Lobby:
    seats: tuple[Seat, ...]
    expansion: str
    map_name: str
    map_id: str
    english: bool
    """Whether nothing suggests that the map's name is in another language."""
    map_size: tuple[int, int]
    played_at: datetime | None
    loops_per_second: float
    cooperative: bool
    """Set for co-op missions, but also for matchmade games against the computer."""
    mission: bool
    """Surely a co-op mission."""
    bots: bool
    """Run through the game's API, where a program takes a person's seat."""
    seed: int
    """Of the game's random numbers; 0 if there is none."""
    scores: Mapping[int, Score]
    """By player number."""


def read_header(archive: Archive) -> Header:
    content = archive.header["user_data_header"]["content"][:1024]
    if b"Heroes of the Storm" in content:
        raise ReplayError("other_game", "This is a Heroes of the Storm replay, not StarCraft II.")
    if content.startswith(b"\x15StarCraft II replay"):
        raise ReplayError("too_old", "This replay is from the 2010 beta, which cannot be read.")
    try:
        fields = BitPackedDecoder(content).read_struct()
        _, *version, build, base_build = (int(fields[1][i]) for i in range(6))
        header = Header(tuple(version), build, base_build, int(fields[3]), bool(fields.get(4)))
    except Exception:  # sc2reader raises whatever its parsing runs into
        raise damaged("its header cannot be decoded") from None
    if not all(0 <= n < 2**31 for n in (*version, build, base_build, header.loops)):
        raise damaged("its header cannot be decoded")
    return header


def read_lobby(archive: Archive, header: Header) -> Lobby:
    replay = SimpleNamespace(
        build=header.build, base_build=header.base_build, versions=[0, *header.version]
    )

    def read(name: str, reader: Callable[[bytes, object], Any]) -> Any:
        # Anonymised games keep only the backup.
        data = archive.member(name, MAX_METADATA_BYTES)
        data = data or archive.member(f"{name}.backup", MAX_METADATA_BYTES)
        if not data:
            raise damaged(f"its {name} is missing")
        return reader(data, replay)

    try:
        details = read("replay.details", readers.DetailsReader())
        start = read("replay.initData", readers.InitDataReader())
        return _lobby(header, details, start, _scores(archive))
    except ReplayError:
        raise
    except Exception:
        if header.base_build > NEWEST_BUILD:
            raise too_new(header.release) from None
        raise damaged("its list of players cannot be decoded") from None


def _scores(archive: Archive) -> dict[int, Score]:
    """Old files have no score screen, and a game can be read without one."""

    def within(value: Any, valid: range) -> int | None:
        return round(value) if value is not None and round(value) in valid else None

    try:
        players = json.loads(archive.member("replay.gamemetadata.json", MAX_METADATA_BYTES) or "")
        return {
            player["PlayerID"]: Score(
                within(player.get("APM"), _APMS), within(player.get("MMR"), _RATINGS)
            )
            for player in players["Players"]
        }
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return {}


def _lobby(
    header: Header, details: dict[str, Any], start: dict[str, Any], scores: dict[int, Score]
) -> Lobby:
    slots = [
        (number, slot)
        for number, slot in enumerate(start["lobby_state"]["slots"])
        if slot["control"] in (_HUMAN, _COMPUTER) and not slot["observe"]
    ]
    # The two lists are in the same order, except in archon mode. Newer builds link them by an id.
    linked = {player["working_set_slot"]: player for player in details["players"]}
    ids = [slot["working_set_slot_id"] for _, slot in slots]
    by_id = None not in linked and len(set(ids)) == len(ids) and linked.keys() >= set(ids)
    players = [linked[key] for key in ids] if by_id else details["players"]
    seats = [
        _seat(number, slot, player, start["user_initial_data"])
        for (number, slot), player in zip(slots, players, strict=False)
    ]
    if not seats:
        raise damaged("it has no players")
    description = start["game_description"]
    mission = bool(description["is_coop_mode"]) or any(slot["commander"] for _, slot in slots)
    if mission:  # Its lobby deals the seats out to two teams in turn, and rates nobody.
        seats = [replace(seat, team=2 if seat.user is None else 1, mmr=None) for seat in seats]
        scores = {number: Score(score.apm) for number, score in scores.items()}
    mods = {handle.hash for handle in details["cache_handles"]}
    # Games against bots, played through the game's API, list no mods.
    newest = "LotV" if header.build >= 34784 else "HotS" if header.version[0] == 2 else "WoL"
    played_at = _WINDOWS_EPOCH + timedelta(microseconds=details["file_time"] // 10)
    name, checksum = _text(details["map_name"]), description["map_file_sync_checksum"]
    offline, map_file = not description["game_options"]["battle_net"], description["map_file_name"]
    # The field has eight bits, so the widest map has 0.
    width, height = (description[f"map_size_{axis}"] or WIDEST_MAP for axis in "xy")
    english_races = all(LOCALIZED_RACES.get(p["race"]) == p["race"] for p in details["players"])
    return Lobby(
        seats=tuple(seats),
        expansion=next((name for mod, name in _EXPANSIONS.items() if mod in mods), newest),
        map_name=name,
        map_id=f"{checksum or zlib.crc32(name.encode()):08x}",
        english=name.isascii() and english_races and not _FOREIGN.search(name),
        map_size=(width, height),
        played_at=played_at.replace(microsecond=0) if 2010 <= played_at.year < 2200 else None,
        loops_per_second=SPEEDS[details["game_speed"]] if header.real_time else NORMAL,
        cooperative=bool(description["game_options"]["cooperative"]),
        mission=mission,
        bots=offline and header.build >= _FIRST_WITH_API and (not mods or bool(map_file)),
        seed=description["random_value"],
        scores=scores,
    )


def _seat(number: int, slot: dict[str, Any], player: dict[str, Any], users: list[Any]) -> Seat:
    user = slot["user_id"] if slot["control"] == _HUMAN else None
    profile = {} if user is None else users[user]
    account = [int(player["bnet"][key]) for key in ("region", "subregion", "uid")]
    league, rating = profile.get("highest_league"), profile.get("scaled_rating") or 0
    return Seat(
        slot=number,
        user=user,
        leader=slot["tandem_leader_user_id"],
        # The details put a clan's tag before the name.
        name=_text(profile.get("name") or player["name"].rpartition("<sp/>")[2]),
        handle="{}-S2-{}-{}".format(*account)[:40] if account[2] and user is not None else "",
        race=LOCALIZED_RACES.get(player["race"], ""),
        team=slot["team_id"] + 1,
        result=_RESULTS.get(player["result"], "unknown"),
        league=league if league in range(1, 8) else None,
        mmr=rating if rating in _RATINGS else None,
    )


def _text(value: str) -> str:
    """One line that is safe in a terminal and in a database."""
    return "".join(c if c.isprintable() else " " for c in value[:100]).strip()
