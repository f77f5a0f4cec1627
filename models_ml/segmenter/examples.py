"""Labelled lists for training, and the ways to split them without parting a game's lists."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

import numpy as np

from annotations.replays import ActionList
from annotations.segments import Segmentation, spans_from
from models_ml.segmenter import rules
from models_ml.segmenter.attributes import COLUMN, Attributes, describe
from models_ml.segmenter.situation import InGame

if TYPE_CHECKING:
    from models_ml.segmenter.crf import Crf

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Example:
    game: str
    """Any name that the lists of one game share, such as the replay's SHA-256."""
    attributes: Attributes
    truth: Segmentation
    lacked: frozenset[str] = frozenset()
    """The labels that did not yet exist for its author. The list is no evidence against them."""

    @classmethod
    def of(
        cls,
        game: str,
        actions: ActionList,
        truth: Segmentation,
        lacked: Iterable[str] = (),
        player: InGame | None = None,
    ) -> Self:
        """An example from a labelled list. With its `player`, it also has the state of the game."""
        if not len(actions):
            raise ValueError("An empty list teaches nothing.")
        if truth.length != len(actions):
            raise ValueError(f"The segments cover {truth.length} of {len(actions)} actions.")
        return cls(game, describe(actions, player), truth, frozenset(lacked))

    def by_rules(self) -> Segmentation:
        values = self.attributes.values
        spans = spans_from(values[:, COLUMN["opens"]] > 0, values[:, COLUMN["label"]])
        return Segmentation(rules.LABELS, spans)

    def guess(self, model: "Crf | rules.Rules", without: Iterable[str] = ()) -> Segmentation:
        """The model's segments for this list."""
        if isinstance(model, rules.Rules):
            return self.by_rules()
        return model.tag(self.attributes, set(without))

    def truth_for(self, *guesses: Segmentation) -> Segmentation:
        """The truth to score by: unknown where a guess has a label that the author lacked."""
        if not self.lacked:
            return self.truth
        moot = np.any(
            [guess.per_action(dict.fromkeys(self.lacked, 0)) == 0 for guess in guesses], 0
        )
        spans = self.truth.spans.copy()
        spans[np.logical_or.reduceat(moot, spans[:, 0]), 2] = len(self.truth.labels)
        return Segmentation((*self.truth.labels, ""), spans)

    def completed(self, guess: Segmentation, labels: Iterable[str]) -> Self:
        """With the guess's segments of these labels laid over the author's."""
        names = (*self.truth.labels, *labels)
        index = {name: i for i, name in enumerate(names) if i >= len(self.truth.labels)}
        laid = guess.per_action(index)
        label = np.where(laid < 0, self.truth.per_action(), laid)
        opens = np.where(laid < 0, self.truth.opens(), guess.opens())
        opens[1:] |= label[1:] != label[:-1]
        return replace(self, truth=Segmentation(names, spans_from(opens, label)))


def lacked_by(examples: Sequence[Example], labels: Iterable[str]) -> list[set[str]]:
    """The labels that each list seems to be older than, for work whose history is not known.

    Such a list never uses the label, though it has the very orders that other lists give it to.
    """
    orders = [_orders(example) for example in examples]
    uses = [example.truth.segment_counts() for example in examples]
    lacked: list[set[str]] = [set() for _ in examples]
    for label in labels:
        users = [i for i, used in enumerate(uses) if label in used]
        seen = Counter(order for i in users for order in orders[i])
        given = Counter(
            orders[i][segment]
            for i in users
            for segment in np.flatnonzero(examples[i].truth.codes({label: 0}) == 0)
        )
        missed = {order: 1 - count / (seen[order] + 1) for order, count in given.items()}
        others = [i for i, used in enumerate(uses) if label not in used]
        chances = {i: [missed.get(order, 1) for order in orders[i]] for i in others}
        contrary = [i for i in others if min(chances[i]) <= 1 / 3]
        unlikely = [i for i in others if prod(chances[i]) < 0.2]
        # A few such lists among many are chance, and do the label no harm. Many flat contradictions
        # show that there is older work, which may as well be of a race that the users are not.
        few = len(users) / 4
        for i in others if len(contrary) > few else unlikely if len(unlikely) > few else ():
            lacked[i].add(label)
    return lacked


def _orders(example: Example) -> list[tuple[int, str]]:
    """For each true segment, the rule for its last order and what that order names."""
    last = example.attributes.values[example.truth.spans[:, 1] - 1]
    names = [example.attributes.strings[name] for name in last[:, COLUMN["name"]].tolist()]
    return list(zip(last[:, COLUMN["rule"]].tolist(), names, strict=True))


def is_held_out(game: str) -> bool:
    """Whether the game is in the fixed fifth that is kept for comparing models."""
    return int(hashlib.sha256(f"held out/{game}".encode()).hexdigest(), 16) % FOLDS == 0


class OfGame(Protocol):
    @property
    def game(self) -> str: ...


Item = TypeVar("Item", bound=OfGame)


def by_game(items: Sequence[Item], most: int = FOLDS) -> list[tuple[list[Item], list[Item]]]:
    """Up to `most` (training, test) splits that keep a game's items together. None for one game."""
    fold_of = {game: i % most for i, game in enumerate(sorted({item.game for item in items}))}
    return _splits([(fold_of[item.game], item) for item in items])


def folds(examples: Sequence[Example]) -> list[tuple[list[Example], list[Example]]]:
    """The same, but a lone game is cut into stretches."""
    return by_game(examples) or _splits([p for e in examples for p in enumerate(_stretches(e))])


def _splits(placed: Sequence[tuple[int, Item]]) -> list[tuple[list[Item], list[Item]]]:
    used = sorted({fold for fold, _ in placed})
    return [
        ([e for fold, e in placed if fold != test], [e for fold, e in placed if fold == test])
        for test in (used if len(used) > 1 else [])
    ]


def _stretches(example: Example) -> list[Example]:
    """Cut only where the person and the rules both open a segment, so that no score suffers."""
    spans = example.truth.spans
    shared = np.flatnonzero(example.attributes.values[spans[:, 0], COLUMN["opens"]])
    cuts = np.unique(shared[np.arange(FOLDS) * len(shared) // FOLDS])
    parts = []
    for first, end in pairwise([*cuts.tolist(), len(spans)]):
        own = spans[first:end].copy()
        attributes = example.attributes.rows(own[0, 0], own[-1, 1])
        own[:, :2] -= own[0, 0]
        truth = Segmentation(example.truth.labels, own)
        parts.append(replace(example, attributes=attributes, truth=truth))
    return parts
