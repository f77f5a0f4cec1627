"""What a benchmark measures in one player's game, and its stored form."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import economy, openings
from annotations.analysis.game import Analysis
from annotations.replays import RACES, Player
from annotations.replays.names.vocabulary import Role, facts_of, names_with

MINUTES = np.arange(1, 21)
OPENINGS = tuple(opening.name for opening in openings.DEFAULTS)
PLANS = ("MACRO", "ALL-IN", "CHEESE")
CURVES = ("workers", "bases", "supply", "army", "upgrades", "workers_lost", "blocked", "bank")
"""The last three are of the game so far: a count, seconds, and the mean."""
_COLUMNS = ("workers", "bases", "supply_used", "army_value", "upgrades", "workers_lost")
_ENOUGH_UNITS, _ENOUGH_SHARE = 12, 0.15


class Tech(NamedTuple):
    """A key building or upgrade. Its time is when it was finished."""

    name: str
    race: str
    made: str = ""
    """The thing, if `name` is not one."""
    nth: int = 1
    """Starting buildings do not count."""
    serves: tuple[str, ...] = ()
    """It is expected only of a player who makes a dozen of these, as a real part of the army."""
    economic: bool = False


_BIO = ("Marine", "Marauder")
TECHS = (
    Tech("second Nexus", "Protoss", "Nexus", economic=True),
    Tech("third Nexus", "Protoss", "Nexus", 2, economic=True),
    Tech("Warp Gate", "Protoss"),
    Tech("Blink", "Protoss", serves=("Stalker",)),
    Tech("Charge", "Protoss", serves=("Zealot",)),
    Tech("Ground Weapons Level 1", "Protoss", serves=("Zealot", "Stalker", "Adept", "Immortal")),
    Tech("second Command Center", "Terran", "Command Center", economic=True),
    Tech("third Command Center", "Terran", "Command Center", 2, economic=True),
    Tech("Starport", "Terran"),
    Tech("Stimpack", "Terran", serves=_BIO),
    Tech("Combat Shield", "Terran", serves=("Marine",)),
    Tech("Infantry Weapons Level 1", "Terran", serves=_BIO),
    Tech("second Hatchery", "Zerg", "Hatchery", economic=True),
    Tech("third Hatchery", "Zerg", "Hatchery", 2, economic=True),
    Tech("Metabolic Boost", "Zerg", serves=("Zergling",)),
    Tech("Lair", "Zerg"),
    Tech("Glial Reconstitution", "Zerg", serves=("Roach",)),
    Tech("Centrifugal Hooks", "Zerg", serves=("Baneling",)),
)
_RECORD = np.dtype(
    [
        ("race", "u1"),
        ("against", "u1"),
        ("opening", "u1"),
        ("seconds", "<f4"),
        ("curves", "<f4", (len(CURVES), len(MINUTES))),
        ("techs", "<f4", len(TECHS)),
    ]
)


@dataclass(frozen=True, eq=False)
class Plays:
    """A row for each player's game. It is stored under the league features' version."""

    race: NDArray[np.uint8]
    against: NDArray[np.uint8]
    opening: NDArray[np.uint8]
    """An index into `OPENINGS`, or one past them."""
    seconds: NDArray[np.float32]
    curves: NDArray[np.float32]
    """As (rows, `CURVES`, `MINUTES`). NaN once the game is over."""
    techs: NDArray[np.float32]
    """As (rows, `TECHS`). Infinite if never finished, and NaN where it is not expected."""

    def __len__(self) -> int:
        return len(self.race)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def from_bytes(cls, content: bytes | memoryview) -> Self:
        """Of what `measure` gave, for one game or for several end to end."""
        records = np.frombuffer(content, _RECORD)
        return cls(*(records[name] for name in _RECORD.names or ()))


def why_none(analysis: Analysis) -> str | None:
    """Why a game cannot be measured."""
    game = analysis.game
    if game.mode != "1v1" or not all(p.human and p.race in RACES for p in game.players):
        return "Benchmarks are of 1v1 games between two people."
    if len(analysis.samples) < len(game.players):
        return "This replay records no economy to set against a benchmark."
    return None


def measure(analysis: Analysis, player: Player) -> bytes:
    """One row of `Plays`, or nothing for a game that cannot be measured."""
    if why_none(analysis):
        return b""
    game = analysis.game
    own = analysis.summaries[game.players.index(player)]
    opening = openings.name_of(openings.DEFAULTS, player.race, own.steps, own.made)
    record = (
        RACES.index(player.race),
        next(RACES.index(other.race) for other in game.players if other is not player),
        OPENINGS.index(opening) if opening else len(OPENINGS),
        game.seconds(game.end_loop),
        _curves(analysis, player.number),
        [_finished(analysis, player, tech, dict(own.made)) for tech in TECHS],
    )
    return np.array(record, _RECORD).tobytes()


def _curves(analysis: Analysis, player: int) -> NDArray[np.float64]:
    game, stats = analysis.game, analysis.samples[player]
    state = analysis.state_at(np.arange(60, int(game.seconds(game.end_loop)) + 1, 60))
    sampled = economy.quantities(stats)
    last = (stats.loop.searchsorted(state.loops, "right") - 1).clip(0)
    lasting = np.diff(stats.loop, prepend=0) / game.loops_per_second
    known = [
        *(state.of(player, name) for name in _COLUMNS),
        np.cumsum(sampled["supply_blocked"] * lasting)[last],
        np.cumsum(sampled["bank"])[last] / (last + 1),
    ]
    curves = np.full((len(CURVES), len(MINUTES)), np.nan)
    curves[:, : len(state)] = np.array(known)[:, : len(MINUTES)]
    return curves


def _relies_on(units: tuple[str, ...], begun: dict[str, tuple[float, ...]]) -> bool:
    def value(names: tuple[str, ...]) -> int:
        return sum(len(begun.get(name, ())) * facts_of(name).value for name in names)

    count = sum(len(begun.get(name, ())) for name in units)
    return count >= _ENOUGH_UNITS and value(units) >= _ENOUGH_SHARE * value(names_with(Role.ARMY))


def _finished(
    analysis: Analysis, player: Player, tech: Tech, begun: dict[str, tuple[float, ...]]
) -> float:
    if tech.race != player.race or (tech.serves and not _relies_on(tech.serves, begun)):
        return np.nan
    game, made, name = analysis.game, analysis.production, tech.made or tech.name
    own = (made.player == player.number) & ~made.cancelled & (made.done < game.end_loop)
    done = np.sort(made.done[own & (np.array(made.names) == name)[made.name]])
    return game.seconds(int(done[tech.nth - 1])) if len(done) >= tech.nth else np.inf
