"""A player's level, and whether they are improving."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import nan

import numpy as np
from django.utils.safestring import SafeString
from numpy.typing import NDArray

from annotations.models import StoredList
from annotations.replays import LEAGUES
from annotations.services.id_sets import among
from annotations.services.players.career import RECENT_GAMES, Career, OwnGame
from annotations.services.players.findings import ENOUGH
from frontend.charts import Chart, sparkline
from frontend.players.lesson import MeasuredGames
from frontend.players.skill import Floats, skill_chart
from models_ml.benchmarks.plays import PLANS
from models_ml.benchmarks.targets import AIMS
from models_ml.league import history
from models_ml.league.features import VERSION, PlayerFeatures
from models_ml.league.verdicts import LeagueVerdict, assess, decline
from models_ml.models import LeagueFeatures
from models_ml.services import league, league_features

_SPARK_STEPS = 16
_LEAST_APM = 5
_FOLLOWED = {
    "workers@6": "Workers at 6:00, in macro games",
    "blocked@8": "Seconds supply blocked by 8:00, in macro games",
    "bank@10": "Mean bank until 10:00, in macro games",
}


@dataclass(frozen=True)
class Change:
    """Means of the earlier games and of the later, which clearly differ."""

    title: str
    before: float
    after: float
    better: bool
    spark: SafeString


@dataclass(frozen=True)
class Improvement:
    games: list[OwnGame]
    """Of one race and era, the oldest first."""
    mmr: tuple[int, int] | None
    """The MMR on record where the comparison starts, and in the newest game."""
    recorded: int | None
    """The newest league on record, with any correction."""
    promotion: OwnGame | None
    """The first game in that league, if it was a step up."""
    chart: Chart | None
    trend: history.Trend | None
    changes: list[Change]
    league: LeagueVerdict | None
    judged: int
    """How many games `league` is estimated from."""

    @property
    def erased(self) -> bool:
        """Whether an admin has taken away the league that the replays record."""
        return not self.recorded and any(game.replay_league for game in self.games)

    @property
    def gained(self) -> int:
        return self.mmr[1] - self.mmr[0] if self.mmr else 0

    @property
    def level(self) -> int | None:
        """The MMR on record in a recent game, or else the estimate."""
        estimate = self.league and self.league["mmr"]
        recent = (game.mmr for game in self.games[: -RECENT_GAMES - 1 : -1] if game.mmr)
        return next(recent, estimate["estimate"] if estimate else None)


def progress_of(career: Career, measured: MeasuredGames, since: date | None) -> Improvement:
    """Compares the games before a date with those since, or else the older half with the newer."""
    games = career.main
    earlier = _earlier(games, since)
    judged, features = _judged(games, career.player.human)
    model, name = league.model_of(league.live(career.view.project))
    estimates = model.estimate(features)
    rated = not np.isnan(estimates.mmr[:, 0]).all()
    skill = np.full(len(games), nan)
    levels = (estimates.probabilities @ np.arange(1, len(LEAGUES) + 1)).round(2)
    skill[judged] = estimates.mmr[:, 0] if rated else levels

    # Games of other races and modes serve only where these record none.
    everything = (*career.games, *games)
    recorded = next((game.league for game in reversed(everything) if game.league), None)
    verdict, recent = None, features[::-1][:RECENT_GAMES]
    if len(recent):
        rate = games[-1].loops_per_second
        verdict = assess(recent, model, name, recorded, rate)
    ratings = [(place, game.mmr) for place, game in enumerate(games) if game.mmr]
    start = [mmr for place, mmr in ratings if place < (earlier or 0)][-1:]
    ranked = [game for game in games if game.league]
    latest = [now for was, now in pairwise(ranked) if _promoted(was, now, since)][-1:]
    listed = slice(-league.MAX_LISTED_GAMES, None)
    return Improvement(
        games,
        ((start or [ratings[0][1]])[0], ratings[-1][1]) if ratings else None,
        recorded,
        next((game for game in latest if game.league == recorded), None),
        skill_chart(games, skill, rated, earlier),
        history.trend(levels[listed], _earlier([games[row] for row in judged[listed]], since)),
        _changes(measured, since),
        verdict,
        len(recent),
    )


def _earlier(games: Sequence[OwnGame], since: date | None) -> int | None:
    """How many of the games were played before a date; None without one."""
    if not since:
        return None
    return sum(not game.played_at or game.played_at.date() < since for game in games)


def _judged(games: Sequence[OwnGame], human: bool) -> tuple[NDArray[np.intp], PlayerFeatures]:
    """The places of the games that the model judges, and their features.

    Of those that await a rebuild, only the newest are measured here.
    """
    rows = LeagueFeatures.objects.filter(
        stored_list__in=among([g.id for g in games]), version=VERSION
    )
    contents = dict(rows.values_list("stored_list", "content"))
    missing = [game.id for game in games[-RECENT_GAMES:] if game.id not in contents]
    lists = list(StoredList.objects.filter(id__in=missing).select_related("replay"))
    contents |= zip([row.id for row in lists], league_features.contents_of(lists), strict=True)
    places = [place for place, game in enumerate(games) if game.id in contents]
    features = PlayerFeatures.from_bytes(b"".join(contents[games[place].id] for place in places))
    fair = [
        not decline(mode=games[at].mode, standard=games[at].standard, human=human, minutes=minutes)
        for at, minutes in zip(places, features.minutes.tolist(), strict=True)
    ]
    return np.array(places, np.intp)[fair], features[np.array(fair, np.bool_)]


def _promoted(was: OwnGame, now: OwnGame, since: date | None) -> bool:
    """Whether the league rose between two games. An admin's correction is no promotion."""
    timely = not since or (now.played_at is not None and now.played_at.date() >= since)
    as_filed = (was.league, now.league) == (was.replay_league, now.replay_league)
    return timely and as_filed and (now.league or 0) > (was.league or 0)


def _changes(measured: MeasuredGames, since: date | None) -> list[Change]:
    games, earlier = measured.games, _earlier(measured.games, since)
    later = np.arange(len(games)) >= (len(games) // 2 if earlier is None else earlier)
    macro = np.array(measured.plans) == PLANS.index("MACRO")

    def change(title: str, values: Floats, better: int, least: float) -> Change | None:
        known = ~np.isnan(values)
        older, newer = values[known & ~later], values[known & later]
        if min(len(older), len(newer)) < ENOUGH:
            return None
        if not (moved := history.direction(older, newer, least)):
            return None
        steps = np.array_split(values[known], min(known.sum() // 3, _SPARK_STEPS))
        spark = sparkline([float(step.mean()) for step in steps], len(older) / known.sum())
        return Change(title, float(older.mean()), float(newer.mean()), moved == better, spark)

    found = [change("APM", np.array([game.apm or nan for game in games]), 1, _LEAST_APM)]
    for key, title in _FOLLOWED.items():
        aim = AIMS[key]
        values = np.where(macro, aim.values(measured.plays), nan)
        found.append(change(title, values, aim.better, aim.step))
    return [one for one in found if one]
