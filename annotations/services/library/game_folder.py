"""The folder in which StarCraft II, if it is on this computer, saves its player's replays."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

# Each is a pattern under the user's home.
DOCUMENTS = (
    "Documents",
    "OneDrive*/*",  # Windows names the Documents folder there in the user's language.
    "Library/Application Support/Blizzard",
)
STEAMS = (".steam/steam", ".local/share/Steam", ".var/app/*/.local/share/Steam")
WINE_PREFIXES = (
    ".wine",
    "Games/*",
    "Games/*/*",
    *(f"{steam}/steamapps/compatdata/*/pfx" for steam in STEAMS),
)
LUTRIS_GAMES = (".config/lutris", ".local/share/lutris", ".var/app/*/data/lutris")


@dataclass(frozen=True)
class GameFolder:
    path: Path
    replays: int


def _wine_prefixes() -> Iterator[Path]:
    for pattern in WINE_PREFIXES:
        yield from Path.home().glob(pattern)
    for pattern in LUTRIS_GAMES:
        for game in Path.home().glob(f"{pattern}/games/*.yml"):
            with suppress(OSError, RuntimeError):
                text = game.read_text(encoding="utf-8", errors="replace")
                for prefix in re.findall(r"(?m)^ +prefix: *(\S.*)$", text):
                    yield Path(prefix.strip("'\" ")).expanduser()


def _documents() -> Iterator[Path]:
    yield platformdirs.user_documents_path()  # Wherever the user has moved it.
    for pattern in DOCUMENTS:
        yield from Path.home().glob(pattern)
    for prefix in _wine_prefixes():
        yield from prefix.glob("drive_c/users/*/*Documents")  # Or "My Documents".


def find() -> GameFolder | None:
    """The game's folder with the most replays, or None if none has any."""
    found = [
        GameFolder(path, sum(1 for _ in path.glob("*/*/Replays/**/*.SC2Replay")))
        for path in dict.fromkeys(folder / "StarCraft II/Accounts" for folder in _documents())
    ]
    return max((one for one in found if one.replays), key=lambda one: one.replays, default=None)
