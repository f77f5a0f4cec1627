"""Several games of one player: each one's estimate, and the sharper one of them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import Game, Player
from models_ml.league.estimates import League, LeagueEstimate, league_named
from models_ml.league.features import PlayerFeatures, measure
from models_ml.league.measuring import Floats
from models_ml.league.model import LeagueModel
from models_ml.league.verdicts import LeagueVerdict, assess, decline

Direction = Literal["rising", "steady", "falling"]

# Older games add almost nothing to the estimate, and tell of a player who has since changed.
COMBINED_GAMES = 20
TREND_GAMES = 3
"""The fewest games on each side of a trend."""
_LEAST_LEAGUES = 0.3
_DIRECTIONS: tuple[Direction, ...] = ("steady", "rising", "falling")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_HABITS_OF_ONE_RACE = "The habits are from the games as"


class PlayedGame(TypedDict):
    sha256: str
    replay: int | None
    list: int | None
    played_at: Annotated[str | None, "In ISO 8601."]
    map: str
    seconds: float
    race: str
    result: str
    game_apm: Annotated[int | None, "The figure of the game's score screen."]
    raw_apm: int
    effective_apm: int
    recorded: League | None
    mmr: Annotated[int | None, "As the replay records it."]
    league: LeagueEstimate | None
    declined: str | None
    combined: Annotated[bool, "Whether it is part of the combined estimate."]


class Trend(TypedDict):
    direction: Direction
    change: Annotated[float, "In leagues: the newer half of the games less the older."]
    games: int


class PlayerHistory(TypedDict):
    player: str
    league: Annotated[LeagueVerdict | None, "From several games together."]
    games_combined: int
    games_stored: NotRequired[Annotated[int, "Only the newest 100 are listed."]]
    trend: Trend | None
    warnings: list[str]
    games: list[PlayedGame]


@dataclass(frozen=True)
class Played:
    """One player's part in one game."""

    sha256: str
    list_hash: str
    played_at: datetime | None
    map_name: str
    mode: str
    standard: bool
    loops: int
    loops_per_second: float
    name: str
    handle: str
    race: str
    human: bool
    result: str
    league: int | None
    mmr: int | None
    apm: int | None
    features: bytes | memoryview
    replay_id: int | None = None
    list_id: int | None = None

    @classmethod
    def all_in(cls, game: Game) -> list["Played"]:
        features = measure(Analysis(game))

        def played(row: int, player: Player) -> Played:
            return cls(
                game.sha256, player.actions.list_hash, game.played_at, game.map_name, game.mode,
                game.standard, game.loops, game.loops_per_second, player.name, player.handle,
                player.race, player.human, player.result, player.league, player.mmr, player.apm,
                features[row : row + 1].to_bytes(),
            )  # fmt: skip

        return [played(row, player) for row, player in enumerate(game.players)]


def history(games: Iterable[Played], model: LeagueModel, name: str) -> PlayerHistory:
    """The newest game first. The combined estimate is of the newest ones, and of their era only."""
    distinct = {(game.played_at, game.list_hash): game for game in games}.values()
    played = sorted(distinct, key=lambda game: game.played_at or _LONG_AGO, reverse=True)
    features = PlayerFeatures.from_bytes(b"".join(game.features for game in played))
    rows = _rows(played, features)
    judged = np.flatnonzero([row["declined"] is None for row in rows])
    estimates = model.estimate(features[judged])
    for place, row in enumerate(judged.tolist()):
        rows[row]["league"] = estimates.as_json(place, played[row].league)

    same_era = judged[features.era[judged] == features.era[judged[:1]]]
    used = same_era[:COMBINED_GAMES].tolist()
    for row in used:
        rows[row]["combined"] = True
    league, warnings, own_race = None, [], same_era
    if used:
        recorded = next((played[row].league for row in used if played[row].league), None)
        rate = played[used[0]].loops_per_second
        league = assess(features[used], model, name, recorded, rate, above_record=True)
        races = np.bincount(features.race[used])
        own_race = same_era[features.race[same_era] == races.argmax()]
        if league["habits"] and races.max() < len(used):
            race = next(played[row].race for row in used if features.race[row] == races.argmax())
            share = f"{races.max()} of {len(used)}"
            warnings.append(f"{_HABITS_OF_ONE_RACE} {race} alone: {share}.")
    else:
        warnings.append(f"No game could be judged. {rows[0]['declined']}")
    if len(same_era) < len(judged):
        warnings.append("Games that start with different numbers of workers are not combined.")
    if len({game.handle for game in played if game.handle}) > 1:
        warnings.append("These games were played on several accounts with this name.")
    followed = own_race if len(own_race) >= 2 * TREND_GAMES else same_era
    levels = [one["level"] for row in followed if (one := rows[row]["league"])]
    return {
        "player": played[0].name,
        "league": league,
        "games_combined": len(used),
        "trend": trend(np.array(levels[::-1])),
        "warnings": warnings,
        "games": rows,
    }


def shown_warnings(found: PlayerHistory) -> list[str]:
    """The warnings for a page or a terminal. Neither shows the habits, which only the API has."""
    return [text for text in found["warnings"] if not text.startswith(_HABITS_OF_ONE_RACE)]


def direction(older: NDArray[np.floating], newer: NDArray[np.floating], least: float) -> int:
    """1 or -1 if the mean rose or fell by more than `least` and 2.5 standard errors, else 0."""
    change = float(newer.mean() - older.mean())
    error = np.sqrt(sum(part.var(ddof=1) / len(part) for part in (older, newer)))
    return int(np.sign(change)) * bool(abs(change) > max(2.5 * error, least))


def trend(levels: Floats, earlier: int | None = None) -> Trend | None:
    """How estimated leagues, the oldest first, moved after `earlier` games, or after half."""
    older, newer = np.split(levels, [len(levels) // 2 if earlier is None else earlier])
    if min(len(older), len(newer)) < TREND_GAMES:
        return None
    return {
        "direction": _DIRECTIONS[direction(older, newer, _LEAST_LEAGUES)],
        "change": round(float(newer.mean() - older.mean()), 2),
        "games": len(levels),
    }


def _rows(played: Sequence[Played], features: PlayerFeatures) -> list[PlayedGame]:
    columns = features.columns(["minutes", "raw_apm", "effective_apm"])
    rows: list[PlayedGame] = []
    for game, (minutes, raw, effective) in zip(
        played, np.nan_to_num(columns).tolist(), strict=True
    ):
        reason = decline(mode=game.mode, standard=game.standard, human=game.human, minutes=minutes)
        rows.append(
            {
                "sha256": game.sha256,
                "replay": game.replay_id,
                "list": game.list_id,
                "played_at": game.played_at.isoformat() if game.played_at else None,
                "map": game.map_name,
                "seconds": round(game.loops / game.loops_per_second, 1),
                "race": game.race,
                "result": game.result,
                "game_apm": game.apm,
                "raw_apm": round(raw),
                "effective_apm": round(effective),
                "recorded": league_named(game.league),
                "mmr": game.mmr,
                "league": None,
                "declined": reason.message if reason else None,
                "combined": False,
            }
        )
    return rows
