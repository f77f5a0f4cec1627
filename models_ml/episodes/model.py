"""A model of episodes: how likely each label is at each second, and the episodes that follow."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, as_spans
from models_ml import archives, classifiers
from models_ml.boosting import Floats, sigmoid
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes import rules, wording
from models_ml.episodes.events import LOOPS, is_duel, is_old
from models_ml.episodes.quantities import STARTER, Columns, Table, View
from models_ml.episodes.series import Numbers
from models_ml.episodes.signals import describe

STARTER_FILE = Path(__file__).with_name("starter.npz")
THRESHOLD = 0.3
"""With calibrated chances, F1 is highest where the threshold is half of that F1."""
LONGEST_PAUSE, SHORTEST = 12, 4
SUSTAINED = 10
RULE_SHARE = 0.2
"""Of the chance of a label that has both a rule and trees."""
_BLUR = np.array([1, 2, 3, 4, 3, 2, 1], np.float32) / 16


class Duel(Protocol):
    """What a model reads of a game."""

    @property
    def signals(self) -> Inputs: ...
    @property
    def columns(self) -> Mapping[str, Numbers]: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Analysed:
    """A `Duel` that works out only what is asked of it."""

    analysis: Analysis

    @property
    def signals(self) -> Inputs:
        return self.analysis.part(describe)

    @property
    def columns(self) -> Columns:
        return Columns(self.analysis)

    @property
    def end(self) -> int:
        return self.analysis.game.end_loop


class Learnt(NamedTuple):
    rule: rules.Rule
    precision: float
    """The share of the rule's seconds that had the label, in training."""


class Reading:
    """A duel as a model's stages see it, one after the other."""

    def __init__(self, duel: Duel, stages: Sequence[Classifier]) -> None:
        self.duel, self.stages, self._logits = duel, stages, list[Floats]()

    def logits(self, stage: int) -> Floats:
        """By label, for the first player's steps and then the second's."""
        while len(self._logits) <= stage:
            own = self.stages[len(self._logits)]
            views = [name for name in own.tree_inputs if name.startswith("[")]
            self._logits.append(own.logits(self.inputs(len(self._logits), views)))
        return self._logits[stage]

    def inputs(self, stage: int, views: Sequence[str] = ()) -> Inputs:
        """The signals, these views of the state, and the stage before's logits for both players."""
        inputs = self.duel.signals
        if views:
            inputs += Inputs.of({v: self.table.view(rules.view_from(json.loads(v))) for v in views})
        if stage:
            logits, names = self.logits(stage - 1), answer_names(self.stages[stage - 1])
            both = np.vstack([logits, np.roll(logits, logits.shape[1] // 2, 1)])
            inputs += Inputs(names + tuple(f"enemy {name}" for name in names), both)
        return inputs

    def get(self, column: str) -> Numbers | None:
        """A column for rules: one of the state's, or the first stage's chance of a label."""
        if not column.startswith(STARTER):
            return self._columns.get(column)
        row = self.stages[0].labels.index(column.removeprefix(STARTER))
        return _smooth(sigmoid(self.logits(0)[row]).reshape(2, -1))

    @cached_property
    def _columns(self) -> Mapping[str, Numbers]:
        return self.duel.columns

    @property
    def table(self) -> Table:
        return Table([(self, 0), (self, 1)])


@dataclass(frozen=True, eq=False)
class EpisodeModel:
    """A label is found by the last stage's trees, by a rule, or by both."""

    labels: tuple[str, ...]
    stages: tuple[Classifier, ...]
    """Each also sees what the one before it says. A team's model begins with the starter's."""
    old_games: bool
    """Whether it has learnt from any from before Legacy of the Void, and so speaks of those."""
    rules: Mapping[str, Learnt] = field(default_factory=dict)
    rules_alone: frozenset[str] = frozenset()

    def predict(
        self, game: Game | Analysis, without: Collection[str] = ()
    ) -> dict[int, Segmentation]:
        """Each player's episodes, in game loops, by player number. Empty unless it is a duel."""
        analysis = Analysis.of(game)
        if not self.speaks_of(analysis.game):
            return {}
        found = analysis.part(_found, self, frozenset(without))
        return {p.number: own for p, own in zip(analysis.game.players, found, strict=True)}

    def likeliest(self, analysis: Analysis, label: str) -> dict[int, tuple[float, int]]:
        """By player number, the label's highest chance over `SUSTAINED` seconds, and their loop."""
        return analysis.part(_likeliest, self, label) if self.speaks_of(analysis.game) else {}

    def speaks_of(self, game: Game) -> bool:
        return is_duel(game) and (self.old_games or not is_old(game))

    def find(self, duel: Duel, without: Collection[str] = ()) -> list[Segmentation]:
        """The same, in the order of the players."""
        reading, found = Reading(duel, self.stages), ([], [])  # type: ignore[var-annotated]
        for code, label in enumerate(self.labels):
            for own, row in zip(
                found, () if label in without else self.chances(reading, label), strict=False
            ):
                exact = label in self.rules_alone
                for first, last in _runs(row > 0) if exact else _likely_runs(row):
                    span = round(first * LOOPS), min(round(last * LOOPS), duel.end), code
                    own.append((span, round(float(row[first:last].mean()), 3)))
        return [
            Segmentation(self.labels, as_spans([s for s, _ in own]), np.array([c for _, c in own]))
            for own in map(sorted, found)
        ]

    def chances(self, reading: Reading, label: str) -> Floats:
        """By player and step."""
        by_rule = None
        if learnt := self.rules.get(label):
            by_rule = rules.marks(learnt.rule, reading.table) * np.float32(learnt.precision)
            if label in self.rules_alone:
                return by_rule.reshape(2, -1)
        found = sigmoid(reading.logits(len(self.stages) - 1)[self.stages[-1].labels.index(label)])
        if by_rule is not None:
            found += RULE_SHARE * (by_rule - found)
        return found.reshape(2, -1)

    def reason(self, label: str) -> str:
        """What the model goes by, in a player's words."""
        if label not in self.rules:
            return "what the starter goes by: where units are sent and stand, and who dies where"
        said = wording.of_rule(self.rules[label].rule)
        return said if label in self.rules_alone else f"many signs, above all: {said}"

    def to_bytes(self) -> bytes:
        header, arrays = classifiers.packed(self.stages)
        own = {"labels": self.labels, "rules": self.rules, "rules_alone": sorted(self.rules_alone)}
        return archives.pack(header | own | {"old_games": self.old_games}, arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, arrays = archives.unpack(content, classifiers.FORMAT)
        stages = classifiers.unpacked(header, arrays)
        return cls(
            tuple(header.get("labels") or stages[-1].labels),
            stages,
            header["old_games"],
            {k: Learnt(rules.rule_from(r), p) for k, (r, p) in header.get("rules", {}).items()},
            frozenset(header.get("rules_alone", ())),
        )


@cache
def starter() -> EpisodeModel:
    """The model that ships with Labelr."""
    return EpisodeModel.from_bytes(STARTER_FILE.read_bytes())


def _found(analysis: Analysis, model: EpisodeModel, without: frozenset[str]) -> list[Segmentation]:
    return model.find(Analysed(analysis), without)


def _likeliest(analysis: Analysis, model: EpisodeModel, label: str) -> dict[int, tuple[float, int]]:
    chances, found = model.chances(Reading(Analysed(analysis), model.stages), label), {}
    for player, own in zip(analysis.game.players, chances, strict=True):
        means = np.convolve(own, np.ones(SUSTAINED) / SUSTAINED)[SUSTAINED - 1 :]
        found[player.number] = (
            float(means.max()),
            round(np.argmax(means >= 0.8 * means.max()) * LOOPS),
        )
    return found


def answer_names(stage: Classifier) -> tuple[str, ...]:
    return tuple(f"logit of {label}" for label in stage.labels)


def input_name(view: View) -> str:
    """Among the inputs of trees, a view goes by its JSON."""
    return json.dumps(view)


def _smooth(chances: Floats) -> Floats:
    padded = np.pad(np.atleast_2d(chances), ((0, 0), (len(_BLUR) // 2,) * 2), "edge")
    return np.array([np.convolve(row, _BLUR, "valid") for row in padded]).reshape(chances.shape)


def _runs(marks: Numbers) -> list[list[int]]:
    edges = np.flatnonzero(np.diff(marks, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())


def _likely_runs(chances: Floats) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, last in _runs(_smooth(chances) > THRESHOLD):
        if joined and first - joined[-1][1] <= LONGEST_PAUSE:
            joined[-1][1] = last
        else:
            joined.append([first, last])
    return [[first, last] for first, last in joined if last - first >= SHORTEST]
