"""A player's league, MMR and habits, from one game or from several; or why there are none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import LEAGUES, Game
from models_ml.league.estimates import League, LeagueEstimate, league_named
from models_ml.league.features import ERAS, MIN_MINUTES, Era, PlayerFeatures, measure
from models_ml.league.habits import Shortfall
from models_ml.league.model import LeagueModel, starter

_MODES = {
    "team": "a team game",
    "ffa": "a free-for-all",
    "archon": "an archon game",
    "computer": "a game against the computer",
    "solo": "a game without an opponent",
    "arcade": "an arcade game",
    "coop": "a co-op mission",
}


class LeagueVerdict(LeagueEstimate):
    model: str
    era: Annotated[str, "By the starting workers: classic (6), modern (12) or eight-worker."]
    tracker_events: bool
    recorded: Annotated[League | None, "The model never sees it."]
    habits: list[Shortfall]


@dataclass(frozen=True)
class Declined:
    """Why there is no league. `code` is stable."""

    code: str
    message: str


@dataclass(frozen=True)
class Verdict:
    """Either `league`, as the API gives it, or the reason why there is none."""

    league: LeagueVerdict | None = None
    reason: Declined | None = None

    @property
    def declined(self) -> str | None:
        return self.reason.message if self.reason else None


def decline(*, mode: str, standard: bool, human: bool, minutes: float) -> Declined | None:
    """`minutes` is how long the player played, in real time."""
    if not human:
        return Declined("computer", "A computer player has no league.")
    if mode != "1v1":
        played = _MODES.get(mode, "another mode")
        return Declined("mode", f"This is {played}; the model knows only 1v1 between two people.")
    if not standard:
        return Declined("unsure_names", "This game's orders have no sure names to judge it by.")
    if minutes < MIN_MINUTES:
        needed = f"a league takes {MIN_MINUTES} minutes of play, in real time"
        return Declined("too_short", f"The game is too short to judge: {needed}.")
    return None


def judge(
    game: Game | Analysis,
    model: LeagueModel | None = None,
    name: str = "starter",
    features: PlayerFeatures | None = None,
    recorded: Sequence[int | None] | None = None,
) -> dict[int, Verdict]:
    """A verdict for each player number, by default the starter's.

    `recorded` replaces the leagues in the file, which are only ever shown beside the verdict.
    """
    analysis = Analysis.of(game)
    game = analysis.game
    features = analysis.part(measure) if features is None else features
    verdicts = {}
    for row, player in enumerate(game.players):
        own = features[row : row + 1]
        reason = decline(
            mode=game.mode, standard=game.standard, human=player.human, minutes=own.minutes[0]
        )
        league = recorded[row] if recorded else player.league
        verdicts[player.number] = (
            Verdict(reason=reason)
            if reason
            else Verdict(assess(own, model or starter(), name, league, game.loops_per_second))
        )
    return verdicts


def assess(
    games: PlayerFeatures,
    model: LeagueModel,
    name: str,
    recorded: int | None,
    loops_per_second: float,
    above_record: bool = False,
) -> LeagueVerdict:
    """One player's league and habits, from one or more of their games of one era.

    The habits aim at the next league or, with `above_record`, past a higher one on record.
    """
    era = int(games.era[0])
    serving, estimate = model.for_era(era), model.combine(games)
    stands = int(estimate.league[0])
    if above_record and recorded:
        stands = max(stands, min(recorded - 1, int(estimate.high[0])))
    goal, race = min(stands + 1, len(LEAGUES) - 1), int(np.bincount(games.race).argmax())
    choices = [(one.norms, among) for among in (era, Era.MODERN) for one in (serving, starter())]
    norms, among = next((pair for pair in choices if pair[0].knows(pair[1], race)), choices[0])
    habits = norms.shortfalls(
        games[games.race == race], goal, loops_per_second, among=None if among == era else among
    )
    return {
        **estimate.as_json(0, recorded),
        "model": name if serving is model else "starter",
        "era": ERAS[era],
        "tracker_events": bool(games.tracked.any()),
        "recorded": league_named(recorded),
        "habits": habits,
    }
