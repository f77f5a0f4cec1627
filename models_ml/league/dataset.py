"""Players whose league or MMR is known, and their splits: by player, with no game on both sides."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import LEAGUES, ReplayError, read_replay
from models_ml.league.features import ERAS, MIN_MINUTES, Era, PlayerFeatures, measure
from models_ml.league.measuring import Floats

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

TEST_ONE_IN = 4
MIN_ERA_PLAYERS = 30


@dataclass(frozen=True)
class RatedPlayer:
    """One human player of a standard 1v1."""

    sha256: str
    number: int
    handle: str
    league: int | None
    mmr: int | None
    features: bytes | memoryview


class DataSummary(TypedDict):
    games: int
    players: int
    lists: int
    players_with_mmr: int
    players_by_league: dict[str, dict[str, int]]


@dataclass(frozen=True, eq=False)
class Dataset:
    features: PlayerFeatures
    league: NDArray[np.intp]
    """An index into `LEAGUES`, or -1."""
    players: Keys
    games: Keys
    mmr: Floats
    """NaN where unknown."""

    def __len__(self) -> int:
        return len(self.league)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def ranked(self) -> Mask:
        """The rows that have a league."""
        return self.league >= 0

    @property
    def rated(self) -> Mask:
        """The rows that have an MMR that can be learnt."""
        rated: Mask = (self.mmr > 0) & (self.features.era != Era.CLASSIC)
        return rated

    @classmethod
    def of(cls, entries: Iterable[RatedPlayer]) -> Self:
        """Those that have a league or an MMR, and played long enough to be judged."""
        content, keys = bytearray(), []
        for entry in entries:
            minutes = PlayerFeatures.from_bytes(entry.features).minutes[0]
            if (entry.league or entry.mmr) and minutes >= MIN_MINUTES:
                content += entry.features
                player = player_key(entry.handle, entry.sha256, entry.number)
                keys.append(((entry.league or 0) - 1, player, key(entry.sha256), entry.mmr or 0))
        league, players, games, mmr = np.array(keys, np.int64).reshape(-1, 4).T
        return cls(
            PlayerFeatures.from_bytes(content), league, players, games, np.where(mmr, mmr, np.nan)
        )

    @classmethod
    def read(cls, paths: Iterable[Path], fit: Callable[[Path, int], bool] | None = None) -> Self:
        """From replay files. Unreadable ones, other modes, copies and twins are passed over.

        `fit` says whether the player of that number in that file may be used.
        """
        entries: dict[tuple[str, int], RatedPlayer] = {}
        for path in paths:
            try:
                game = read_replay(path)
            except ReplayError:
                continue
            if game.mode == "1v1" and game.standard:
                features = measure(Analysis(game))
                for row, player in enumerate(game.players):
                    if fit is None or fit(path, player.number):
                        facts = game.sha256, player.number, player.handle, player.league, player.mmr
                        entry = RatedPlayer(*facts, features[row : row + 1].to_bytes())
                        entries.setdefault((game.identity, player.number), entry)
        return cls.of(entries.values())

    def games_of_player(self) -> NDArray[np.intp]:
        """For each row, how many rows its player has."""
        _, index, counts = np.unique(self.players, return_inverse=True, return_counts=True)
        return counts[index]

    def players_by_era(self) -> NDArray[np.intp]:
        """Of those with a league."""
        eras = np.where(self.ranked, self.features.era, -1)
        return np.array([len(np.unique(self.players[eras == era])) for era in Era])

    def known_eras(self) -> Mask:
        """For each era, whether it has enough players to learn from, or else the most."""
        players = self.players_by_era()
        enough: Mask = players >= np.clip(players.max(), 1, MIN_ERA_PLAYERS)
        return enough

    def rated_players(self) -> int:
        return len(np.unique(self.players[self.rated]))

    def evenly_matched(self) -> Mask:
        """The paper's filter: both players have a league, and at most one apart."""
        _, index = np.unique(self.games, return_inverse=True)
        counts = np.bincount(index, self.ranked)
        opponent = np.bincount(index, self.league)[index] - self.league
        matched: Mask = (counts[index] == 2) & (np.abs(opponent - self.league) <= 1)
        return matched

    def split(self) -> tuple[Self, Self]:
        """The rows that may train, and those of the locked test players."""
        tested = is_test(self.players)
        return self[apart_from(tested, self.games)], self[tested]

    def summary(self) -> DataSummary:
        """Counts only: nothing here names a player."""
        eras = self.features.era
        return {
            "games": len(np.unique(self.games)),
            "players": len(np.unique(self.players)),
            "lists": len(self),
            "players_with_mmr": self.rated_players(),
            "players_by_league": {
                era: {
                    name: len(np.unique(self.players[(eras == index) & (self.league == league)]))
                    for league, name in enumerate(LEAGUES)
                }
                for index, era in enumerate(ERAS)
                if (eras == index).any()
            },
        }


def key(text: str) -> int:
    """A stable 63-bit number that stands for a player or a game."""
    digest = hashlib.sha256(f"labelr-league:{text}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


def player_key(handle: str, sha256: str, number: int) -> int:
    """Without a handle, nothing ties a player to another game, so each counts as a new one."""
    return key(handle or f"{sha256}:{number}")


def is_test(players: Keys) -> Mask:
    """The players on whom a project's versions are compared."""
    tested: Mask = players % TEST_ONE_IN == 0
    return tested


def is_card_test(players: Keys) -> Mask:
    """The locked players of the starter's model card. Changing this rule voids its scores."""
    return is_test(players // TEST_ONE_IN)


def apart_from(held_out: Mask, games: Keys) -> Mask:
    """The rows that may train a model that is scored on `held_out`: those of other games."""
    return ~np.isin(games, games[held_out])


def folds(players: Keys, games: Keys, count: int, seed: int = 0) -> Iterator[tuple[Mask, Mask]]:
    """(training, held-out) rows. Each player is held out once; empty folds are left out."""
    distinct, index = np.unique(players, return_inverse=True)
    fold_of = np.random.default_rng(seed).permutation(len(distinct))[index] % count
    for fold in range(count):
        held_out = fold_of == fold
        training = apart_from(held_out, games)
        if held_out.any() and training.any():
            yield training, held_out
