"""A model's word on a player: from one game, or from several together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from annotations.replays import LEAGUES, Game, league_name
from models_ml.league.eligibility import Declined, decline
from models_ml.league.estimates import Estimates
from models_ml.league.features import ERAS, Features, measure
from models_ml.league.model import LeagueModel, starter

LARGE_GAP = 2


@dataclass(frozen=True)
class Verdict:
    """Either `league`, as the API gives it, or the reason why there is none."""

    league: dict[str, Any] | None = None
    reason: Declined | None = None

    @property
    def declined(self) -> str | None:
        return self.reason.message if self.reason else None


def judge(
    game: Game,
    model: LeagueModel | None = None,
    name: str = "starter",
    features: Features | None = None,
    recorded: Sequence[int | None] | None = None,
) -> dict[int, Verdict]:
    """A verdict for each player number, by default the starter's.

    `recorded` replaces the leagues in the file, which are only ever shown beside the verdict.
    """
    features = measure(game) if features is None else features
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
    games: Features, model: LeagueModel, name: str, recorded: int | None, loops_per_second: float
) -> dict[str, Any]:
    """One player's league and habits, from one or more of their games of one era."""
    era = int(games.era[0])
    serving = model.for_era(era)
    estimate = serving.estimator.combine(games)
    race = int(np.bincount(games.race).argmax())
    goal = min(int(estimate.league[0]) + 1, len(LEAGUES) - 1)
    norms = serving.norms if serving.norms.knows(era, race) else starter().norms
    habits = norms.shortfalls(games[games.race == race], goal, loops_per_second)
    return estimate.as_json(0) | {
        "model": name if serving is model else "starter",
        "era": ERAS[era],
        "tracker_events": bool(games.tracked.any()),
        "recorded": league_name(recorded),
        "gap": gap(estimate, 0, recorded),
        "habits": [asdict(habit) for habit in habits],
    }


def gap(estimates: Estimates, row: int, recorded: int | None) -> str | None:
    """A sentence if the league on record is far from the estimate, and outside its range."""
    if not recorded or estimates.low[row] <= recorded - 1 <= estimates.high[row]:
        return None
    above = int(estimates.probabilities[row].argmax()) - (recorded - 1)
    if abs(above) < LARGE_GAP:
        return None
    side, cause = (
        ("above", "a second account, or a player who has improved since")
        if above > 0
        else ("below", "an off-race, a long break or a casual game")
    )
    record = f"the {LEAGUES[recorded - 1]} on record"
    return f"This play is {abs(above)} leagues {side} {record}: perhaps {cause}."
