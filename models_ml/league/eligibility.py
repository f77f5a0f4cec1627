"""Whose play can be judged, and so may train a model."""

from dataclasses import dataclass

MIN_MINUTES = 2
_MODES = {
    "team": "a team game",
    "ffa": "a free-for-all",
    "archon": "an archon game",
    "computer": "a game against the computer",
    "solo": "a game without an opponent",
    "arcade": "an arcade game",
    "coop": "a co-op mission",
}


@dataclass(frozen=True)
class Declined:
    """Why there is no league. `code` is stable."""

    code: str
    message: str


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
