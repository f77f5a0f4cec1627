"""Several games of one player: each one's estimate, and the sharper one of them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from annotations.replays import Game, Player, league_name
from models_ml.league.eligibility import decline
from models_ml.league.features import Features, measure
from models_ml.league.measuring import SECOND
from models_ml.league.model import LeagueModel
from models_ml.league.verdicts import assess, gap

# Older games add almost nothing to the estimate, and tell of a player who has since changed.
COMBINED_GAMES = 20
TREND_GAMES = 6
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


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
    features: bytes | memoryview
    replay_id: int | None = None
    list_id: int | None = None

    @classmethod
    def all_in(cls, game: Game) -> list["Played"]:
        features = measure(game)

        def played(row: int, player: Player) -> Played:
            return cls(
                game.sha256, player.actions.list_hash, game.played_at, game.map_name, game.mode,
                game.standard, game.loops, game.loops_per_second, player.name, player.handle,
                player.race, player.human, player.result, player.league,
                features[row : row + 1].to_bytes(),
            )  # fmt: skip

        return [played(row, player) for row, player in enumerate(game.players)]


def history(games: Iterable[Played], model: LeagueModel, name: str) -> dict[str, Any]:
    """The newest game first. The combined estimate is of the newest ones, and of their era only."""
    distinct = {(game.played_at, game.list_hash): game for game in games}.values()
    played = sorted(distinct, key=lambda game: game.played_at or _LONG_AGO, reverse=True)
    features = Features.from_bytes(b"".join(game.features for game in played))
    rows = _rows(played, features)
    judged = np.flatnonzero([row["declined"] is None for row in rows])
    estimates = model.estimate(features[judged])
    for place, row in enumerate(judged.tolist()):
        far = gap(estimates, place, played[row].league)
        rows[row]["league"] = estimates.as_json(place) | {"gap": far}

    same_era = judged[features.era[judged] == features.era[judged[:1]]]
    used = same_era[:COMBINED_GAMES].tolist()
    for row in used:
        rows[row]["combined"] = True
    league, warnings = None, []
    if used:
        recorded = next((played[row].league for row in used if played[row].league), None)
        league = assess(features[used], model, name, recorded, played[used[0]].loops_per_second)
        races = np.bincount(features.race[used])
        if league["habits"] and races.max() < len(used):
            race = next(played[row].race for row in used if features.race[row] == races.argmax())
            share = f"{races.max()} of {len(used)}"
            warnings.append(f"The habits are from the games as {race} alone: {share}.")
    else:
        warnings.append(f"No game could be judged. {rows[0]['declined']}")
    if len(same_era) < len(judged):
        warnings.append("Games from before and after Legacy of the Void are not combined.")
    if len({game.handle for game in played if game.handle}) > 1:
        warnings.append("These games were played on several accounts with this name.")
    return {
        "player": played[0].name,
        "league": league,
        "games_combined": len(used),
        "trend": _trend([rows[row]["league"]["level"] for row in same_era.tolist()]),
        "warnings": warnings,
        "games": rows,
    }


def _trend(levels: list[float]) -> dict[str, Any] | None:
    """The newer half of the games against the older. Under 2.5 standard errors is "steady"."""
    if len(levels) < TREND_GAMES:
        return None
    newer, older = np.array_split(levels, 2)
    change = float(newer.mean() - older.mean())
    error = np.sqrt(sum(half.var(ddof=1) / len(half) for half in (newer, older)))
    clear = abs(change) > max(2.5 * error, 0.1)
    direction = "steady" if not clear else "rising" if change > 0 else "falling"
    return {"direction": direction, "change": round(change, 2), "games": len(levels)}


def _rows(played: Sequence[Played], features: Features) -> list[dict[str, Any]]:
    columns = features.columns(["minutes", "action_rate_game", "effective_rate"])
    rows = []
    for game, (minutes, raw, effective) in zip(
        played, np.nan_to_num(columns).tolist(), strict=True
    ):
        reason = decline(mode=game.mode, standard=game.standard, human=game.human, minutes=minutes)
        pace = game.loops_per_second / SECOND
        rows.append(
            {
                "sha256": game.sha256,
                "replay": game.replay_id,
                "list": game.list_id,
                "played_at": game.played_at and game.played_at.isoformat(),
                "map": game.map_name,
                "seconds": round(game.loops / game.loops_per_second, 1),
                "race": game.race,
                "result": game.result,
                "raw_apm": round(raw * pace),
                "effective_apm": round(effective * pace),
                "recorded": league_name(game.league),
                "league": None,
                "declined": reason and reason.message,
                "combined": False,
            }
        )
    return rows
