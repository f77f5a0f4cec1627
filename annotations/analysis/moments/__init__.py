"""Moments: the stretches of a game that cost a player, each with its cause.

In a 1v1 they explain the falls of the win chance. Lost battles take their share first, and what
is left goes to lapses and to falling behind. Other games have only the facts, ranked by cost.
"""

from typing import TYPE_CHECKING, Annotated, TypedDict

from annotations.analysis.moments.defeats import defeats
from annotations.analysis.moments.drift import Drift
from annotations.analysis.moments.kinds import KINDS, MIN_COST, MIN_SWING, Setback
from annotations.replays import Player

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

__all__ = ["KINDS", "Moment", "Setback", "moments", "setbacks"]


class Moment(TypedDict):
    player: int
    kind: Annotated[str, f"One of: {', '.join(KINDS)}."]
    start: float
    end: float
    swing: Annotated[float | None, "The win chance that it cost, from 0 to 1. Null without one."]
    cost: Annotated[int, "An estimate, in minerals plus gas."]
    text: str
    x: Annotated[float | None, "Where it happened, if it has a place."]
    y: float | None


def moments(analysis: "Analysis") -> list[Moment]:
    """All players', the greatest swing first."""
    found = [
        Moment(
            player=player.number,
            kind=one.kind,
            start=round(one.start, 1),
            end=round(one.end, 1),
            swing=one.swing and round(one.swing, 3),
            cost=round(one.cost),
            text=one.text,
            x=None if one.place is None else one.place.real,
            y=None if one.place is None else one.place.imag,
        )
        for player in analysis.game.players
        for one in analysis.part(setbacks, player)
    ]
    return sorted(found, key=lambda m: (-(m["swing"] or 0), -m["cost"], m["start"], m["player"]))


def setbacks(analysis: "Analysis", player: Player) -> list[Setback]:
    """One player's. With a win chance, the greatest swing first."""
    game, chance = analysis.game, analysis.chance
    if game.mode in ("arcade", "coop") or player.number not in analysis.samples:
        return []
    facts = [
        Setback(name, game.seconds(one.start), game.seconds(one.end), None, *one[2:])
        for name, kind in KINDS.items()
        if callable(kind.find)
        for one in kind.find(analysis, player)
        if one.cost >= MIN_COST
    ]
    if chance is None:
        # Nothing tells when such a game was lost, but its last minute mostly is.
        until = game.seconds(min(player.left or game.end_loop, game.end_loop))
        until -= 60 * (player.result != "win")
        return [one for one in [*defeats(analysis, player), *facts] if one.start <= until]

    drift = Drift(analysis, player, chance)
    lapses = [drift.weighed(one) for one in facts]

    def costing(least: float) -> list[Setback]:
        found = [*defeats(analysis, player, least), *lapses, *drift.gaps(least)]
        return sorted(
            (one for one in found if (one.swing or 0) >= least), key=lambda one: -(one.swing or 0)
        )

    # However little it was, something cost a loser most.
    return costing(MIN_SWING) or (costing(MIN_SWING / 6)[:1] if player.result == "loss" else [])
