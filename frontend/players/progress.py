"""Whether a player is improving, and what to practise next."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import inf, isinf, isnan, nan
from typing import Literal

import numpy as np
from django.utils.safestring import SafeString
from numpy.typing import NDArray

from annotations.analysis import compare, measures
from annotations.models import StoredList
from annotations.replays import LEAGUES
from annotations.services.library.id_sets import among
from annotations.services.players.career import RECENT_GAMES, Career, OwnGame
from annotations.services.players.findings import ENOUGH, Recurring, recurring
from frontend.charts import Chart, plain, sparkline
from frontend.players.skill import Floats, league_at, skill_chart
from models_ml.league.features import VERSION, PlayerFeatures
from models_ml.league.habits import BOOSTS, HABITS, Habit
from models_ml.league.verdicts import LeagueVerdict, assess, decline
from models_ml.models import LeagueFeatures
from models_ml.services import league, league_features

Words = Callable[[float], str]
MOST_NEXT = 3
_SPARK_STEPS = 16
# For the moments that practice can mend: the habits' theme that says the same, and what to do.
_REMEDIES = {
    "supply-block": ("supply", "Stay ahead of supply", "Supply blocked"),
    "no-workers": ("workers", "Keep making workers", "Worker production stopped"),
    "unspent-bank": ("spending", "Spend your minerals", "Money piled up"),
    "idle-production": ("production", "Never let production stop", "Production stopped in a fight"),
}
# What each habit's figure is. A habit's own title is advice.
_MEASURED = {
    "worker_interval": "Time between workers",
    "blocked_game": "Time supply blocked",
    "minerals_p50": "Unspent minerals",
    "second_base": "Second base at",
    "boost_rate": "{boosts} a minute",
    "train_gap_p95": "Long gaps in production",
    "train_by_hotkey": "Production by control group",
    "groups_used": "Control groups in regular use",
    "army_by_hotkey": "Army orders by control group",
    "look_delay_p50": "Delay from camera move to action",
    "idle_share": "Time in pauses of over 2 s",
    "home_switch_rate": "Army–base switches a minute",
    "jump_rate": "Camera jumps a minute",
    "first_scout": "First worker scout at",
}


@dataclass(frozen=True)
class Change:
    """Medians of the earlier games and of the later."""

    title: str
    before: str
    after: str
    verdict: Literal["better", "worse", "unclear", "too few"]
    spark: SafeString


@dataclass(frozen=True)
class Advice:
    title: str
    text: str
    advice: str
    moment: Recurring | None = None


@dataclass(frozen=True)
class Improvement:
    games: list[OwnGame]
    """Of one race and era, the oldest first."""
    earlier: int
    """How many of them come before the date, or else the older half."""
    mmr: tuple[int, int] | None
    """On record: where the comparison starts, and the newest."""
    promotions: list[OwnGame]
    chart: Chart | None
    changes: list[Change]
    league: LeagueVerdict | None
    judged: int
    """The games behind `league`."""
    advice: list[Advice]

    @property
    def later(self) -> int:
        return len(self.games) - self.earlier

    @property
    def tested(self) -> bool:
        return any(change.verdict != "too few" for change in self.changes)

    @property
    def gained(self) -> int:
        return self.mmr[1] - self.mmr[0] if self.mmr else 0


def progress_of(career: Career, since: date | None) -> Improvement:
    games = career.main
    earlier = len(games) // 2
    if since:
        earlier = sum(not game.played_at or game.played_at.date() < since for game in games)
    judged, features = _judged(games, career.player.human)
    model, name = league.model_of(league.live(career.view.project))
    estimates = model.estimate(features)
    rated = not np.isnan(estimates.mmr[:, 0]).all()
    skill = np.full(len(games), nan)
    levels = estimates.probabilities @ np.arange(1, len(LEAGUES) + 1)
    skill[judged] = estimates.mmr[:, 0] if rated else levels

    recent, verdict = judged[::-1][:RECENT_GAMES].tolist(), None
    if recent:
        recorded = next((games[row].league for row in recent if games[row].league), None)
        rate = games[-1].loops_per_second
        verdict = assess(
            features[::-1][:RECENT_GAMES], model, name, recorded, rate, above_record=True
        )
    ratings = [(place, game.mmr) for place, game in enumerate(games) if game.mmr]
    start = [mmr for place, mmr in ratings if since and place < earlier][-1:]
    ranked = [game for game in games if game.replay_league]
    return Improvement(
        games,
        earlier,
        ((start or [ratings[0][1]])[0], ratings[-1][1]) if len(ratings) > 1 else None,
        [now for was, now in pairwise(ranked) if _promoted(was, now, since)][-2:],
        skill_chart(games, skill, rated, earlier if since else None),
        _changes(games, features, judged, skill, rated, earlier),
        verdict,
        len(recent),
        _advice(recurring(career, games[-RECENT_GAMES:]), verdict),
    )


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
    timely = not since or (now.played_at is not None and now.played_at.date() >= since)
    return timely and (now.replay_league or 0) > (was.replay_league or 0)


def _changes(
    games: Sequence[OwnGame],
    features: PlayerFeatures,
    judged: NDArray[np.intp],
    skill: Floats,
    rated: bool,
    earlier: int,
) -> list[Change]:
    if len(judged) < 2:
        return []
    later, rate = judged >= earlier, games[-1].loops_per_second
    title = "Estimated MMR" if rated else "Estimated league"
    rows = {title: skill[judged], measures.APM: np.array([games[i].apm or nan for i in judged])}
    rows |= {habit.feature: _values(habit, features, rate) for habit in HABITS}
    trends = _trends(rows, later)

    def change(key: str, title: str, better: int, shown: Words, least: float = 0) -> Change | None:
        values = rows[key]
        known = ~np.isnan(values)
        if not known.any():
            return None
        parts = values[known & ~later], values[known & later]
        before, after = (float(np.median(part)) if len(part) else nan for part in parts)
        trend = better * trends.get(key, 0) * (abs(after - before) >= least)
        drawn = np.minimum(values[known], values[np.isfinite(values)].max(initial=0))
        steps = np.array_split(drawn, max(2, min(known.sum() // 3, _SPARK_STEPS)))
        was, now = ("–" if isnan(v) else "never" if isinf(v) else shown(v) for v in (before, after))
        return Change(
            title,
            was,
            now,
            "too few"
            if min(map(len, parts)) < ENOUGH
            else ("unclear" if not trend else "better" if trend > 0 else "worse"),
            sparkline(
                [float(np.sort(step)[len(step) // 2]) for step in steps if len(step)],
                len(parts[0]) / known.sum(),
            ),
        )

    boosts = BOOSTS.get(games[-1].race, "boosts").replace("larva", "Larva")
    found = [
        change(title, title, 1, plain if rated else league_at),
        change(measures.APM, "APM", 1, lambda value: f"{value:.0f}"),
        *(
            change(
                h.feature, _MEASURED[h.feature].format(boosts=boosts), h.better, h.shown, h.least
            )
            for h in HABITS
        ),
    ]
    return [one for one in found if one]


def _values(habit: Habit, features: PlayerFeatures, rate: float) -> Floats:
    """On the game's clock, and infinite for what never happened.

    The feature has the game's length there, so longer games would pass for later scouting.
    """
    values = features.column(habit.feature)
    if habit.never:
        values = np.where(values >= features.minutes * 60 - 0.01, inf, values)
    return habit.on_clock(1, rate) * values


def _trends(rows: Mapping[str, Floats], later: NDArray[np.bool_]) -> dict[str, int]:
    """1 or -1 for what has significantly risen or fallen. Ranks keep odd games from deciding."""
    from pandas import DataFrame

    if min(later.sum(), (~later).sum()) < ENOUGH:
        return {}
    ranks = DataFrame(rows).rank().to_numpy(np.float32).T
    block = measures.Block([measures.Measure(name, "habits", "number") for name in rows], ranks)
    alike = dict.fromkeys(("name", "handle", "race", "opponent_race"), "") | {
        "era": 0,
        "seconds": 1,
    }
    players = DataFrame({"replay": np.arange(len(later)), **alike})
    found = compare.compare(players, [block], later, ~later)["rows"]
    return {row["measure"]: 1 if row["effect"] > 0 else -1 for row in found if row["significant"]}


def _advice(moments: Sequence[Recurring], verdict: LeagueVerdict | None) -> list[Advice]:
    """The costliest mistake that half the recent games have, then habits behind the next league."""
    found: dict[str, Advice] = {}
    remedies = {habit.theme: habit.advice for habit in reversed(HABITS)}
    for one in moments:
        if one.kind in _REMEDIES and one.games > 1 and 2 * one.games >= one.out_of and not found:
            theme, title, words = _REMEDIES[one.kind]
            text = (
                f"{words} in {one.games} of the last {one.out_of} games, "
                f"at a cost of about {one.cost_a_game:,} resources a game."
            )
            found[title] = Advice(title, text, remedies[theme], one)
    for habit in verdict["habits"] if verdict else ():
        found.setdefault(habit["title"], Advice(habit["title"], habit["text"], habit["advice"]))
    return list(found.values())[:MOST_NEXT]
