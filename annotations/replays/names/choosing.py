"""Chooses the catalogue of abilities that fits a game, and checks each name against the game."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from annotations.replays.names import vocabulary
from annotations.replays.names.packs import Pack, catalogue
from annotations.replays.names.vocabulary import UNKNOWN_UNIT, Order

MAX_SHIFT = 40
# More than any melee game uses. Past this the map has its own abilities, and nothing can fit.
MAX_LINKS = 250
# A name stands if the game bears it out this well. A few orders go to a selection that has
# just changed, so not every use has to fit.
MIN_FIT = 0.3
# In units of one link that fits. One odd link is not enough to overrule what is known.
_KNOWN_BONUS = 1.5
_BREAK_COST, _SHIFT_COST, _RANK_COST = 0.5, 0.02, 0.01
_NO_CASTER_FIT, _PRODUCT_BONUS = 0.6, 0.5

Command = tuple[int, int]
"""An ability's link, and the index of one of its commands."""
Use = tuple[frozenset[str], int | None, int]
"""The selected types, the aim (None for a change of autocast), and how often."""


@dataclass(frozen=True)
class OrderEvidence:
    """What a game shows about its orders."""

    build: int
    uses: Mapping[Command, Sequence[Use]]
    made: Set[str]
    """The names of what the tracker saw made."""

    def fit(self, order: Order | None, command: Command) -> float:
        """The share of a command's uses that had this order's aim, and its caster selected."""
        if order is None:
            return 0.0
        fitting = total = 0.0
        for selected, aim, times in self.uses[command]:
            total += times
            if aim is None or aim in order.aims:
                if not order.casters.isdisjoint(selected):
                    fitting += times
                elif not order.casters or not selected or UNKNOWN_UNIT in selected:
                    fitting += times * _NO_CASTER_FIT
        return fitting / total

    def score(self, link: int, indexes: list[int], key: str | None) -> float:
        total, orders = 0.0, vocabulary.orders(key or "", self.build)
        for index in indexes:
            if order := orders.get(index):
                bonus = _PRODUCT_BONUS * (order.name in self.made)
                total += self.fit(order, (link, index)) * (1 + bonus)
        return total


@dataclass(frozen=True)
class FittedPack:
    """A catalogue of abilities, and how this game departs from it."""

    abilities: Mapping[int, str]
    shifts: tuple[tuple[int, int], ...] = ()
    """From each of these links on, the game's links are so much higher than the catalogue's."""
    inferred: bool = False

    def name(self, evidence: OrderEvidence) -> dict[Command, Order]:
        """The commands whose names the game bears out."""
        named = {}
        for link, index in evidence.uses:
            shift = next((by for start, by in reversed(self.shifts) if link >= start), 0)
            key = self.abilities.get(link - shift, "")
            order = vocabulary.orders(key, evidence.build).get(index)
            if order and evidence.fit(order, (link, index)) >= MIN_FIT:
                named[link, index] = order
        return named


def choose(evidence: OrderEvidence, packs: Sequence[Pack], known: bool) -> FittedPack:
    """The nearest pack, which is the first, unless another or a shifted one fits better.

    `known` says that the first pack is the build's own.
    """
    nearest = FittedPack(catalogue(packs[0].abilities, "abilities"))
    indexes = defaultdict(list)
    for link, index in sorted(evidence.uses):
        indexes[link].append(index)
    misfits = len(evidence.uses) - len(nearest.name(evidence))
    if misfits <= known or len(indexes) > MAX_LINKS:
        return nearest

    # A sample of each command's uses tells as much as all, and bounds the time.
    sample = {command: uses[:: len(uses) // 20 + 1] for command, uses in evidence.uses.items()}
    evidence = replace(evidence, uses=sample)
    scores = {link: cache(partial(evidence.score, link, own)) for link, own in indexes.items()}

    best, choice = _KNOWN_BONUS * known + 1e-6, nearest
    best += sum(score(nearest.abilities.get(link)) for link, score in scores.items())
    for rank, description in enumerate(dict.fromkeys(pack.abilities for pack in packs)):
        ids = catalogue(description, "abilities")
        fits = [
            list(map(score, map(ids.get, range(link + MAX_SHIFT, link - MAX_SHIFT - 1, -1))))
            for link, score in scores.items()
        ]
        total, path = _best_path(fits)
        if total - rank * _RANK_COST > best:
            best = total - rank * _RANK_COST
            choice = FittedPack(ids, tuple(zip(indexes, path, strict=True)), inferred=True)
    return choice


def _best_path(fits: list[list[float]]) -> tuple[float, list[int]]:
    """A shift for each link, by Viterbi: a patch inserts abilities, and so moves whole runs."""
    shifts = np.arange(-MAX_SHIFT, MAX_SHIFT + 1)
    steps = np.abs(shifts[:, None] - shifts)
    costs = _BREAK_COST * (steps > 0) + _SHIFT_COST * steps
    totals, sources = -costs[MAX_SHIFT], []
    for fit in fits:
        options = totals - costs
        sources.append(options.argmax(axis=1))
        totals = options.max(axis=1) + fit
    place, path = int(totals.argmax()), []
    for source in reversed(sources):
        path.append(place - MAX_SHIFT)
        place = int(source[place])
    return float(totals.max()), path[::-1]
