"""Players whose league is known: what the models are trained and scored on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES, ReplayError, read_replay
from models_ml.league import splits
from models_ml.league.eligibility import MIN_MINUTES
from models_ml.league.features import ERAS, Era, Features, measure


@dataclass(frozen=True)
class Example:
    """One human player of a standard 1v1."""

    sha256: str
    number: int
    handle: str
    league: int | None
    features: bytes | memoryview


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features
    league: NDArray[np.intp]
    """An index into `LEAGUES`."""
    players: splits.Keys
    games: splits.Keys

    def __len__(self) -> int:
        return len(self.league)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(
            self.features[rows], self.league[rows], self.players[rows], self.games[rows]
        )

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        """Those that have a league and played long enough to be judged."""
        content, keys = bytearray(), []
        for example in examples:
            minutes = Features.from_bytes(example.features).minutes[0]
            if example.league and minutes >= MIN_MINUTES:
                content += example.features
                player = splits.player_key(example.handle, example.sha256, example.number)
                keys.append((example.league - 1, player, splits.key(example.sha256)))
        league, players, games = np.array(keys, np.int64).reshape(-1, 3).T
        return cls(Features.from_bytes(content), league, players, games)

    @classmethod
    def read(cls, paths: Iterable[Path]) -> Self:
        """From replay files. Unreadable ones, other modes and second copies are passed over."""
        examples = {}
        for path in paths:
            try:
                game = read_replay(path.read_bytes())
            except ReplayError:
                continue
            if game.mode == "1v1" and game.standard:
                features = measure(game)
                for row, player in enumerate(game.players):
                    facts = game.sha256, player.number, player.handle, player.league
                    examples[facts[:2]] = Example(*facts, features[row : row + 1].to_bytes())
        return cls.of(examples.values())

    def games_of_player(self) -> NDArray[np.intp]:
        """For each row, how many rows its player has."""
        _, index, counts = np.unique(self.players, return_inverse=True, return_counts=True)
        return counts[index]

    def players_by_era(self) -> NDArray[np.intp]:
        eras = self.features.era
        return np.array([len(np.unique(self.players[eras == era])) for era in Era])

    def evenly_matched(self) -> splits.Mask:
        """The paper's filter: both players have a league, and at most one apart."""
        _, index, counts = np.unique(self.games, return_inverse=True, return_counts=True)
        opponent = np.bincount(index, self.league)[index] - self.league
        matched: splits.Mask = (counts[index] == 2) & (np.abs(opponent - self.league) <= 1)
        return matched

    def split(self) -> tuple[Self, Self]:
        """The rows that may train, and those of the locked test players."""
        tested = splits.is_test(self.players)
        return self[splits.apart_from(tested, self.games)], self[tested]

    def summary(self) -> dict[str, Any]:
        """Counts only: nothing here names a player."""
        eras = self.features.era
        return {
            "games": len(np.unique(self.games)),
            "players": len(np.unique(self.players)),
            "lists": len(self),
            "players_by_league": {
                era: {
                    name: len(np.unique(self.players[(eras == index) & (self.league == league)]))
                    for league, name in enumerate(LEAGUES)
                }
                for index, era in enumerate(ERAS)
                if (eras == index).any()
            },
        }
