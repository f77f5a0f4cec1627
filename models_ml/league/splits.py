"""Splits by player, with no game on both sides. The test players are fixed by a hash rule."""

import hashlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

TEST_ONE_IN = 4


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
