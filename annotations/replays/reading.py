"""Reads a replay from start to end: decode, play back, name, list, and check the names."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from annotations.replays import course, roster, tracking
from annotations.replays.actions import listing, timeline
from annotations.replays.decode import layout as at
from annotations.replays.decode import streams
from annotations.replays.decode.archive import Archive
from annotations.replays.decode.metadata import Header, Lobby, read_header, read_lobby
from annotations.replays.errors import damaged
from annotations.replays.game import Game, Player, usual_workers
from annotations.replays.kinds import Event, Kind, UnitClass
from annotations.replays.names import checking
from annotations.replays.names.choosing import FittedPack, OrderEvidence, choose
from annotations.replays.names.packs import Pack, by_nearness, known_packs
from annotations.replays.names.unit_types import UnitTypes
from annotations.replays.tracker import Tracker

SCRIPTED_MARK = "labelr.scripted"
# Past these shares of unknown orders, or of things made with no order, names are unsure.
MAX_UNKNOWN, MAX_UNEXPLAINED = 0.05, 0.15
# A replay that an observer leaves running records a length far past the last event.
_MAX_IDLE_LOOPS = 2000


@dataclass(frozen=True, eq=False)
class Recording:
    """A replay that is decoded and played back, but whose orders have no names yet."""

    sha256: str
    header: Header
    lobby: Lobby
    scripted: bool
    identity: str | None
    loops: int
    end: int
    left: dict[int, int]
    crews: list[roster.Crew]
    tracker: Tracker | None
    played: timeline.Timeline
    packs: list[Pack]
    """The nearest to this build first."""
    known: bool
    """Whether the first pack is this build's own."""
    warnings: tuple[str, ...]

    def evidence(self, until: int = at.VALUE_MASK) -> OrderEvidence:
        made: set[str] = set()
        if self.tracker:
            made.update(*(checking.made(self.tracker, c.number, until=until) for c in self.crews))
        return OrderEvidence(self.header.build, self.played.uses(until), made)


def read(data: bytes) -> Game:
    recording = decode(memoryview(data).tobytes(), known_packs())
    evidence = recording.evidence()
    return name(recording, evidence, choose(evidence, recording.packs, recording.known))


def decode(data: bytes, packs: tuple[Pack, ...]) -> Recording:
    archive = Archive(data)
    header = read_header(archive)
    lobby = read_lobby(archive, header)
    stream = archive.member("replay.game.events")
    if stream is None:
        raise damaged("it has no game events")
    events = streams.game_events(stream, header)
    stream = archive.member("replay.tracker.events")
    tracked = streams.tracker_events(stream) if stream else None
    warnings = []
    if tracked and not (tracked.rows[tracked.rows[:, at.ID] == at.BORN, at.LOOP] == 0).any():
        tracked = None
        warnings.append("This game was resumed, so its units and economy are not recorded in full.")

    crews = roster.crews(header, lobby, tracking.player_numbers(tracked) if tracked else {})
    length = header.loops
    if tracked and (start := course.late_start(tracked, crews)):
        events, tracked = start.game_events(events), start.tracker_events(tracked)
        crews, length = start.crews, length - start.loop

    nearest = by_nearness(packs, lobby.expansion, header.build)
    known = nearest[0].covers(lobby.expansion, header.build)
    types = UnitTypes.of(tracked.names if tracked else [], nearest[0].units, known)
    tracker = tracking.tables(tracked, types, header.build) if tracked else None
    changes = tracking.changes(tracked, types) if tracked else np.empty((0, 5), np.int32)
    users = [user for crew in crews for user in crew.users]
    played = timeline.follow(events, users, types, changes, tracker)

    last_action = int(played.rows[:, at.LOOP].max(initial=0))
    last = max(last_action, int(tracker.stats.loop.max(initial=0)) if tracker else 0)
    length = length if last_action <= length <= last + _MAX_IDLE_LOOPS else last
    left = course.leaving(events, crews)
    # Other kinds of game have their own teams and their own ways to end.
    melee = roster.mode(crews, lobby, tracker) not in ("arcade", "coop")
    end = course.end(crews, left, tracker, length) if melee else length
    return Recording(
        sha256=hashlib.sha256(data).hexdigest(),
        header=header,
        lobby=lobby,
        scripted=archive.get_hash_table_entry(SCRIPTED_MARK) is not None,
        identity=course.identity(lobby, events, left),
        loops=length,
        end=end,
        left=left,
        crews=crews,
        tracker=tracker,
        played=played,
        packs=nearest,
        known=known,
        warnings=tuple(warnings),
    )


def name(recording: Recording, evidence: OrderEvidence, choice: FittedPack) -> Game:
    header, lobby, tracker = recording.header, recording.lobby, recording.tracker
    orders = choice.name(evidence)
    crews = recording.crews
    players = roster.players(crews, lobby, recording.played, orders, tracker, recording.left)
    mode = roster.mode(crews, lobby, tracker)
    standard, cautions = _fitness(recording, choice, players, mode)
    if tracker:
        numbers = {user: crew.number for crew in crews for user in crew.users}
        tracker = listing.with_orders(tracker, recording.played, orders, numbers)
    return Game(
        sha256=recording.sha256,
        version=header.release,
        build=header.build,
        map_name=lobby.map_name,
        map_size=lobby.map_size,
        played_at=lobby.played_at,
        loops=recording.loops,
        loops_per_second=lobby.loops_per_second,
        mode=mode,
        standard=standard,
        scripted=recording.scripted,
        warnings=recording.warnings + cautions,
        players=players,
        tracker=tracker,
        end_loop=recording.end,
        identity=recording.identity or recording.sha256,
        map_id=lobby.map_id,
        map_name_english=lobby.english,
        starting_workers=course.starting_workers(crews, tracker)
        or usual_workers(header.release, lobby.expansion == "LotV"),
    )


def _fitness(
    recording: Recording, choice: FittedPack, players: tuple[Player, ...], mode: str
) -> tuple[bool, tuple[str, ...]]:
    """Whether the game is fit for training, and what to warn of."""
    if mode in ("arcade", "coop"):
        game = "an arcade game" if mode == "arcade" else "a co-op mission"
        return False, (f"This is {game}: its names are unsure, and it is kept out of training.",)
    if recording.lobby.bots:
        return False, ("Bots play in this game, so it is kept out of training.",)

    counts: Counter[str] = Counter()
    for player in players:
        raw = player.actions.raw
        counts["orders"] += int((raw.event >= Event.COMMAND).sum())
        counts["actions"] += len(raw)
        counts["unknown units"] += int((raw.selection_class == UnitClass.UNKNOWN).sum())
        counts["unknown"] += int((raw.kind == Kind.UNKNOWN).sum())
    tracker, release = recording.tracker, recording.header.release
    missing, kinds = checking.unexplained(tracker, players) if tracker else ([], 0)
    if counts["unknown"] > max(MAX_UNKNOWN * counts["orders"], 3) or len(missing) > max(
        MAX_UNEXPLAINED * kinds, 3
    ):
        return False, (
            f"Names are unsure: this game's orders fit no known game data (version {release}, "
            "perhaps with a mod). It is kept out of training.",
        )
    unconfirmed = not recording.known and (missing or counts["unknown"] or not tracker)
    if choice.inferred or unconfirmed or counts["unknown units"] > MAX_UNKNOWN * counts["actions"]:
        return True, (
            f"Rare names are unsure: Labelr has no game data that fits this game of version "
            f"{release} exactly, so it matched the nearest to what the game shows.",
        )
    return True, ()
