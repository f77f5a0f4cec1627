"""The chance that each player of a 1v1 wins, from the state so far, and what it is made of.

The log-odds are a sum over figures of the state: the one player's less the other's, less what is
usual in that match-up, times a weight that changes with the time. `models_ml.chance` fits them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.state import State
from annotations.replays import RACES, Game
from annotations.replays.kinds import FASTER
from annotations.replays.names.vocabulary import Role, facts_of, names_with

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

Floats = NDArray[np.floating[Any]]

MODEL_FILE = Path(__file__).with_name("chance.npz")
CAUSES = {
    "workers": "economy",
    "bases": "economy",
    "spending": "economy",
    "army": "army",
    "tech": "tech",
    "position": "position",
}
"""The cause that each factor of the chance is shown under."""
WEIGHT_MINUTES = (0, 1.5, 4, 8, 14, 24)
USUAL_MINUTES = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20)
"""Real minutes. Between them, a weight or a usual lead lies on a straight line."""
_LATELY = 6
"""Samples: about 40 s. Income and production jump from one to the next."""


class Figure(NamedTuple):
    """Something that a player has. More of it never lowers their chance."""

    name: str
    factor: str
    how: Callable[[State, str], NDArray[Any]]
    pivot: float
    """The figure counts by its logarithm, with this added. A negative one marks a handicap."""


def _now(state: State, name: str) -> NDArray[Any]:
    return reduce(add, map(state.__getitem__, name.split(" + ")))


def _so_far(state: State, name: str) -> NDArray[Any]:
    return np.asarray(state[name].cumsum(axis=1) / np.arange(1, len(state) + 1))


def _busy(state: State, name: str) -> NDArray[Any]:
    """The share of the time so far in which there was any."""
    return np.asarray((state[name] > 0).cumsum(axis=1) / np.arange(1, len(state) + 1))


def _lately(state: State, name: str) -> NDArray[Any]:
    sums = np.pad(state[name].cumsum(axis=1), ((0, 0), (_LATELY, 0)))
    return np.asarray(sums[:, _LATELY:] - sums[:, :-_LATELY]) / _LATELY


def _figures() -> Iterator[Figure]:
    """A large pivot makes a figure count almost in proportion."""
    for factor, how, name, *pivots in (
        ("workers", _now, "workers", 10, 150),
        ("workers", _now, "workers_lost", -10),
        ("workers", _now, "economy_value + economy_in_progress", 1000),
        ("workers", _lately, "income", 500, 8000),
        ("workers", _lately, "gas_income", 300),
        ("workers", _lately, "economy_in_progress", 500),
        ("workers", _so_far, "workers", 5),
        ("workers", _so_far, "income", 100),
        ("workers", _so_far, "gas_income", 100),
        ("workers", _so_far, "economy_in_progress", 100),
        ("workers", _so_far, "has:MULE", 1),
        ("workers", _busy, "economy_in_progress", 1),
        ("spending", _so_far, "has:Larva", -3),
        ("army", _busy, "army_in_progress", 1),
        ("tech", _busy, "technology_in_progress", 1),
        ("position", _now, "has:Creep Tumor", 10),
        ("position", _so_far, "army_sent_in_the_open", 200),
        ("bases", _now, "bases", 2),
        ("bases", _now, "town_halls", 2),
        ("bases", _now, "town_halls_lost", -1),
        ("spending", _lately, "bank", 1000),
        ("spending", _lately, "supply_cap", 10),
        ("spending", _so_far, "bank", -200),
        ("spending", _so_far, "minerals", -100),
        ("spending", _so_far, "gas", -100),
        ("army", _now, "army_value", 1000, 15000),
        ("army", _now, "army_value + army_in_progress", 1000),
        ("army", _now, "army_supply", 20, 250),
        ("army", _now, "army_value_lost", -1000),
        ("army", _now, "buildings_lost", -3),
        ("army", _now, "production_buildings", 5),
        ("army", _now, "defences", 3),
        ("army", _lately, "army_in_progress", 500),
        ("army", _so_far, "army_in_progress", 100),
        ("tech", _now, "technology_value + technology_in_progress", 1000),
        ("tech", _now, "tech_buildings", 4),
        ("tech", _now, "upgrades", 6),
        ("tech", _now, "attack_upgrades", 3),
        ("tech", _now, "armor_upgrades", 3),
        ("tech", _so_far, "technology_in_progress", 100),
        ("position", _lately, "army_sent_on_enemy_side", 500),
        ("position", _lately, "army_sent_in_enemy_bases", 500),
        ("position", _so_far, "army_sent_in_enemy_bases", 50),
    ):
        yield from (Figure(name, factor, how, pivot) for pivot in pivots)
    for name in names_with(Role.ARMY):
        yield Figure(f"has:{name}", "army", _now, 1000 / facts_of(name).value)


FIGURES = tuple(_figures())
_KEYS = [
    f.name if f.name.startswith("has:") else f"{f.name}{f.how.__name__} {f.pivot}" for f in FIGURES
]


def has_chance(analysis: "Analysis") -> bool:
    game = analysis.game
    duel = game.mode in ("1v1", "computer") and len({player.team for player in game.players}) == 2
    return duel and len(game.players) == len(analysis.samples) == 2


def leads(state: State) -> NDArray[np.float32]:
    """The first player's lead in each figure, as (times, figures)."""
    pivots = np.array([figure.pivot for figure in FIGURES], np.float32)
    values = np.array([figure.how(state, figure.name) for figure in FIGURES], np.float32).T
    logs = np.log(values.clip(0) + abs(pivots))
    found: NDArray[np.float32] = (logs[:, 0] - logs[:, 1]) * np.sign(pivots)
    return found


def era_of(game: Game) -> int:
    """0 for six starting workers, else 1."""
    return int(game.starting_workers > 6)


def races_of(game: Game) -> tuple[int, ...]:
    return tuple(RACES.index(p.race) if p.race in RACES else -1 for p in game.players)


def minutes_of(game: Game, loops: NDArray[Any]) -> Floats:
    """Fewer starting workers reach each stage of a game later, by about 15 s for each."""
    minutes = loops / FASTER / 60
    late = max(12 - game.starting_workers, 0) / 4
    return np.asarray(minutes - late * minutes / (minutes + 2))


def between(minutes: Floats, knots: tuple[float, ...]) -> NDArray[np.float32]:
    """How much each knot counts at each time, as (times, knots)."""
    place = np.interp(minutes, knots, range(len(knots))).astype(np.float32)
    return np.asarray((1 - abs(place[:, None] - np.arange(len(knots), dtype=np.float32))).clip(0))


@dataclass(frozen=True, eq=False)
class Model:
    weights: NDArray[np.float32]
    """As (eras, `WEIGHT_MINUTES`, figures). None is negative."""
    usual: NDArray[np.float32]
    """The mean lead, as (eras, own race, other race, `USUAL_MINUTES`, figures)."""

    def save(self, path: Path) -> None:
        np.savez_compressed(path, figures=_KEYS, weights=self.weights, usual=self.usual)

    def chance(self, state: State) -> "Chance":
        game = state.analysis.game
        era, races, minutes = era_of(game), races_of(game), minutes_of(game, state.loops)
        ahead = leads(state)
        if min(races) >= 0:
            ahead -= between(minutes, USUAL_MINUTES) @ self.usual[(era, *races)]
        terms = ahead * (between(minutes, WEIGHT_MINUTES) @ self.weights[era])
        factors = np.array([figure.factor for figure in FIGURES])
        parts = {name: terms[:, factors == name].sum(axis=1, dtype=float) for name in CAUSES}
        return Chance(game.players[0].number, state.seconds, parts)


@cache
def shipped() -> Model:
    with np.load(MODEL_FILE) as file:
        # A unit that was added to the game since it was fitted has no weight of its own.
        place = {key: number for number, key in enumerate(file["figures"].tolist())}
        columns = [place.get(key, -1) for key in _KEYS]
        known = np.array(columns) >= 0
        return Model(*(file[name][..., columns] * known for name in ("weights", "usual")))


class WinChance(TypedDict):
    """From the state so far. The two players' add up to 1."""

    time: list[float]
    chance: Annotated[list[float], "From 0 to 1."]


class Chance:
    """At the times of the economy's samples."""

    def __init__(self, first: int, time: Floats, log_odds: dict[str, Floats]) -> None:
        self.time, self._first = time, first
        total = np.sum(list(log_odds.values()), axis=0)
        self._lead = np.tanh(total / 2) / 2
        # Each step of the chance is shared out as the step of the log-odds was.
        steps, rises = np.diff(total, prepend=0), np.diff(self._lead, prepend=0)
        slope = np.divide(rises, steps, out=0.25 - self._lead**2, where=abs(steps) > 1e-9)
        self._parts = {
            factor: np.cumsum(slope * np.diff(part, prepend=0)) for factor, part in log_odds.items()
        }

    def _sign(self, player: int) -> int:
        return 1 if player == self._first else -1

    def of(self, player: int) -> Floats:
        return np.asarray(0.5 + self._sign(player) * self._lead)

    def curve(self, player: int) -> WinChance:
        rounded = 0.5 + self._sign(player) * self._lead.round(3)
        return WinChance(time=self.time.round(1).tolist(), chance=rounded.round(3).tolist())

    def factors(self, player: int) -> dict[str, Floats]:
        """What each factor has added to the player's even chance so far."""
        return {factor: self._sign(player) * part for factor, part in self._parts.items()}

    def causes(self, player: int) -> dict[str, Floats]:
        """The same for economy, army, tech and position."""
        found: dict[str, Floats] = dict.fromkeys(CAUSES.values(), np.zeros(len(self.time)))
        for factor, part in self.factors(player).items():
            found[CAUSES[factor]] = found[CAUSES[factor]] + part
        return found

    def before(self, seconds: float) -> int:
        """The place of the last sample up to then. Times may have been rounded to a tenth."""
        return max(int(self.time.searchsorted(seconds + 0.05, "right")) - 1, 0)

    def after(self, seconds: float) -> int:
        """The place of the first sample from then on, or of the last."""
        return min(int(self.time.searchsorted(seconds - 0.05)), len(self.time) - 1)

    def at(self, player: int, seconds: float) -> float:
        return float(self.of(player)[self.before(seconds)])

    def swing(self, player: int, start: float, end: float) -> float:
        """What the player gained from `start` until what happened by `end` shows."""
        return float(self.of(player)[self.after(end)]) - self.at(player, start)
