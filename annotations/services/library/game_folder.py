"""The folder in which StarCraft II, if it is on this computer, saves its player's replays."""

from dataclasses import dataclass
from pathlib import Path

HOMES = (
    "Documents",
    "OneDrive*/*",  # Windows names the Documents folder there in the user's language.
    "Library/Application Support/Blizzard",
    ".wine/drive_c/users/*/Documents",
    "Games/*/drive_c/users/*/Documents",
)


@dataclass(frozen=True)
class GameFolder:
    path: Path
    replays: int


def find() -> GameFolder | None:
    """The one with the most replays."""
    found = [
        GameFolder(path, sum(1 for _ in path.glob("*/*/Replays/**/*.SC2Replay")))
        for home in HOMES
        for path in Path.home().glob(f"{home}/StarCraft II/Accounts")
    ]
    return max((one for one in found if one.replays), key=lambda one: one.replays, default=None)
