"""A lesson's targets: those that a coach kept, those suggested, and how games met them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np
from django.http import QueryDict
from django.utils import timezone

from annotations.models import Lesson
from annotations.replays import RACES
from annotations.services.errors import Refused
from annotations.services.id_sets import among
from annotations.services.players import tendencies
from annotations.services.players.career import Career, Opponent, OwnGame, opponents_in
from annotations.times import parse_time
from models_ml.benchmarks import gaps, targets
from models_ml.benchmarks.model import STARTING_WORKERS
from models_ml.benchmarks.plays import PLANS, Plays
from models_ml.benchmarks.targets import AIMS, MOST_TARGETS, Target
from models_ml.league.features import VERSION
from models_ml.models import LeagueFeatures

MEASURED_GAMES = 100
_EXAMPLES, _LATER_SHOWN = 3, 8
_LARGEST = 100_000


@dataclass(frozen=True, eq=False)
class MeasuredGames:
    """The newest of a player's main games whose curves and timings are stored, the oldest first."""

    games: list[OwnGame]
    plays: Plays
    plans: list[int]
    """Indices into `PLANS`, or -1 where the plan is none of them or may not be shown."""

    @classmethod
    def of(cls, career: Career, plans: Mapping[int, str]) -> "MeasuredGames":
        newest = career.main[-MEASURED_GAMES:]
        rows = LeagueFeatures.objects.filter(
            stored_list__in=among([game.id for game in newest]), version=VERSION
        )
        contents = dict(rows.values_list("stored_list", "play"))
        games = [game for game in newest if contents.get(game.id)]
        places = {plan: place for place, plan in enumerate(PLANS)}
        return cls(
            games,
            Plays.from_bytes(b"".join(contents[game.id] for game in games)),
            [places.get(plans.get(game.id, ""), -1) for game in games],
        )


@dataclass(frozen=True)
class Example:
    game: OwnGame
    opponent: Opponent | None
    value: str
    met: bool
    time: float


@dataclass(frozen=True)
class ShownTarget:
    target: Target
    since: datetime | None
    """From when games count towards it. None unless a coach has kept it."""
    cost: float | None
    """The win chance that goes with the gap, as in `targets.Suggestion`. None if it is kept."""
    games: int
    """How many games it applies to: of the recent ones or, if it is kept, of the later ones."""
    met: int
    usual: str
    """The median in those games."""
    examples: list[Example]
    """The worst of those games or, if it is kept, the newest."""

    @property
    def title(self) -> str:
        return self.target.aim.title(self.target.number)

    @property
    def where(self) -> str:
        return f"In {self.target.kind} against {self.target.against or 'any race'}"


@dataclass(frozen=True)
class Targets:
    shown: list[ShownTarget]
    whose: str
    """Whose numbers the suggestions are; empty if they are the player's own best."""
    games: int
    """How many recent games the suggestions are from."""


def kept_in(lessons: Sequence[Lesson], race: str) -> dict[Target, datetime]:
    """The targets that were last saved for this race, each with the time from which games count."""
    own = [lesson for lesson in lessons if race and lesson.race == race]
    saved = max(own, key=lambda lesson: lesson.id).targets if own else []
    return {
        Target(AIMS[aim], against, kind, number): datetime.fromisoformat(since)
        for aim, against, kind, number, since in saved
    }


def targets_of(
    career: Career, measured: MeasuredGames, mmr: int | None, kept: Mapping[Target, datetime]
) -> Targets:
    """The targets to show: the kept ones, and then suggestions on other themes."""
    known = [row for row, plan in enumerate(measured.plans) if plan >= 0]
    recent = known[-targets.RECENT_GAMES :]
    mmr = mmr if recent and measured.games[-1].era == STARTING_WORKERS else None
    plans, themes = [measured.plans[row] for row in recent], {one.aim.theme for one in kept}
    suggested = targets.suggest(measured.plays[recent], plans, mmr) if recent else []
    costs = {one.target: one.cost for one in suggested if one.target.aim.theme not in themes}
    opponents = opponents_in([measured.games[row] for row in known])
    shown = []
    for target in [*kept, *costs][:MOST_TARGETS]:
        since, rows = kept.get(target), recent
        if since:
            rows = [row for row in known if (at := measured.games[row].played_at) and at >= since]
        shown.append(_shown(target, since, costs.get(target), measured, rows, opponents))
    named = [one.game.id for own in shown for one in own.examples]
    tendencies.record_sightings(career, "plan", named)
    whose = gaps.better_players(mmr).replace(" above you", " higher") if mmr else ""
    return Targets(shown, whose, len(recent))


def _shown(
    target: Target,
    since: datetime | None,
    cost: float | None,
    measured: MeasuredGames,
    rows: list[int],
    opponents: Mapping[int, Opponent],
) -> ShownTarget:
    aim, behind = target.aim, target.behind(measured.plays, measured.plans)
    values, rows = aim.values(measured.plays), [row for row in rows if not np.isnan(behind[row])]
    missed = sorted((row for row in rows if behind[row] > 0), key=lambda row: -behind[row])
    examples = [
        Example(
            game := measured.games[row],
            opponents.get(game.id),
            aim.shown(values[row]),
            bool(behind[row] <= 0),
            60 * aim.minute or target.number,
        )
        for row in (rows[::-1][:_LATER_SHOWN] if since else missed[:_EXAMPLES])
    ]
    usual = aim.shown(float(np.median(values[rows]))) if rows else ""
    return ShownTarget(target, since, cost, len(rows), len(rows) - len(missed), usual, examples)


def from_form(form: QueryDict, day: date, kept: Mapping[Target, datetime]) -> list[list[object]]:
    """The ticked targets, as `Lesson.targets`. One that is unchanged goes on counting."""
    now = timezone.now()
    # Games that were played today before the lesson are what it was drawn from.
    start = datetime.combine(day, time.min, timezone.get_current_timezone())
    since = now if day == timezone.localdate(now) else start
    ticked = dict.fromkeys(_target(form, place) for place in form.getlist("keep")[:MOST_TARGETS])
    return [
        [one.aim.key, one.against, one.kind, one.number, kept.get(one, since).isoformat()]
        for one in ticked
    ]


def controls_of(shown: ShownTarget, form: QueryDict) -> dict[str, object]:
    """The values of a target's controls: as they were typed, if a refused form sent them."""
    aim, against, kind, number = shown.target
    values = {"number": aim.shown(number).replace(",", ""), "against": against, "kind": kind}
    for place in map(str, range(1, MOST_TARGETS + 1)):
        if form.get(f"aim-{place}") == aim.key:
            typed = {name: form.get(f"{name}-{place}", "") for name in values}
            return {"keep": place in form.getlist("keep"), **typed}
    return {"keep": shown.since, **values}


def _target(form: QueryDict, place: str) -> Target:
    key, against, kind, text = (
        str(form.get(f"{name}-{place}", "")) for name in ("aim", "against", "kind", "number")
    )
    if key not in AIMS or against not in (*RACES, "") or kind not in AIMS[key].kinds:
        raise Refused("invalid", "That target is unknown. Reload the page, and tick it again.")
    aim = AIMS[key]
    number = parse_time(text.replace(",", "") if aim.minute else text)
    if number is None or (":" in text) == bool(aim.minute) or number % 1 or number > _LARGEST:
        wanted = "a whole number" if aim.minute else "a time, such as 6:10"
        raise Refused("invalid", f"“{aim.words.format('…')}” needs {wanted}.")
    return Target(aim, against, kind, number)
