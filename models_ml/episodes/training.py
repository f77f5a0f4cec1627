"""Trains a model of episodes on people's, and scores one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, labels_in
from models_ml import classifiers
from models_ml.boosting import Floats, Settings
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes import rules
from models_ml.episodes.events import is_duel, is_old, step_of
from models_ml.episodes.model import EpisodeModel, Learnt, Reading, answer_names, input_name
from models_ml.episodes.quantities import STARTER, Columns, FullTable, View
from models_ml.episodes.search import search
from models_ml.episodes.series import Numbers
from models_ml.episodes.signals import describe, is_outdated
from models_ml.reports import Progress, part, quiet

AFRESH = Settings(trees=400, depth=6, rate=0.05, column_share=0.08, rows=5000, penalty=10)
ON_A_BASE = Settings(trees=100, depth=4, rate=0.06, column_share=0.1, rows=1500, penalty=20)
BASE_PENALTY = 100.0
CLOSE_RULE, GOOD_RULE, LIKE_THE_BASE = 0.92, 0.85, 0.5
"""F1 in training: of a rule that is no accident, of one that needs no trees, and of the base."""
MOST_SEARCHED = 36_000
"""Steps. A rule has too few parts to gain from more."""
MOST_VIEWS, VIEW_WEIGHT = 24, 4
"""A label's trees get so many views of the state, each so many times as often as a signal."""
STRIDE, MOST_STEPS = 2, 60_000
"""Neighbouring seconds say nearly the same, so training takes every other one, or fewer."""


@dataclass(frozen=True, eq=False)
class EpisodeExample:
    """One player's game, with all its episodes."""

    game: str
    signals: Inputs
    """Of both players, who share them."""
    columns: Mapping[str, Numbers]
    """Of the state, shared likewise."""
    side: int
    end: int
    old: bool
    truth: Segmentation
    """In game loops."""
    lacked: frozenset[str] = frozenset()
    """The labels that did not yet exist for its author. The game is no evidence against them."""

    @classmethod
    def of(
        cls, game: Game | Analysis, player: int, truth: Segmentation, lacked: Iterable[str] = ()
    ) -> Self:
        analysis = Analysis.of(game)
        game = analysis.game
        if not is_duel(game):
            raise ValueError("Episodes are learnt from 1v1 games that have tracker events.")
        side = game.players.index(game.player(player))
        facts = side, game.end_loop, is_old(game)
        return cls(
            game.sha256,
            analysis.part(describe),
            analysis.part(_columns),
            *facts,
            truth,
            frozenset(lacked),
        )

    @property
    def steps(self) -> int:
        return int(self.signals.values.shape[1]) // 2

    def guess(self, model: EpisodeModel, without: Iterable[str] = ()) -> Segmentation:
        return model.find(self, set(without))[self.side]


def _columns(analysis: Analysis) -> dict[str, Numbers]:
    return Columns(analysis).packed()


class _Side(NamedTuple):
    """One player's game, as all who labelled it see it."""

    reading: Reading
    side: int
    columns: Collection[str]
    truth: dict[str, Floats]
    """For each label that one of them had, the share of them who gave it to each step."""


def train(
    examples: Sequence[EpisodeExample],
    base: EpisodeModel | None,
    base_names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
    only: Collection[str] | None = None,
    graded: bool = False,
) -> EpisodeModel:
    """Learns each label, or `only` these, apart from the others: by a rule, or else by trees.

    With the starter as its `base`, a label that is like one of the starter's needs few games.
    `base_names` gives the examples' name for each label of the base that they have kept. Until
    they show otherwise, the model says of those what the base says. A `graded` model has trees
    beside every rule, so that it can rank what the rule does not fit.
    """
    stages = base.stages if base else ()
    kept = {
        new: old for old, new in (base_names or {}).items() if stages and old in stages[-1].labels
    }
    used = labels_in(example.truth for example in examples)
    labels = sorted(label for label in {*used, *kept} if only is None or label in only)
    if not examples or not labels:
        raise ValueError("Training needs at least one episode.")
    sides, tables = _sides(examples, labels, stages), dict[tuple[int, ...], FullTable]()
    learnt, alone, views = {}, set(), {}
    for done, label in enumerate(labels):
        if label in kept and _as_the_base(sides, label, kept[label]):
            continue
        if not (chosen := _searched(sides, label)):
            continue
        if chosen not in tables:
            tables = {chosen: _table([sides[i] for i in chosen])}
        truth = np.concatenate([sides[i].truth[label] for i in chosen]) >= 0.5
        learnt[label], views[label], enough = _explained(tables[chosen], truth)
        if enough and not graded:
            alone.add(label)
        progress(0.6 * (done + 1) / len(labels))
    del tables
    if rest := [label for label in labels if label not in alone]:
        stages += (_stage(sides, rest, kept, views, part(progress, 0.6, 1)),)
    old_games = any(example.old for example in examples) or bool(base and base.old_games)
    return EpisodeModel(
        tuple(labels),
        stages,
        old_games,
        {k: v for k, v in learnt.items() if v.rule},
        frozenset(alone),
    )


def _explained(table: FullTable, truth: NDArray[np.bool_]) -> tuple[Learnt, list[View], bool]:
    """A label's rule, the views that its trees should see, and whether it can do without trees."""

    def f1(rule: rules.Rule) -> float:
        return _f1(rules.marks(rule, table), truth)

    rule, views = search(table, truth)
    own = [condition.view for clause in rule for condition in clause.conditions]
    known = [q for q in table.quantities if q.column.startswith(STARTER) and q.whose == "own"]
    like = max((rules.of_one(View(q), 0.3) for q in known), key=f1, default=())
    # What is like a label of the starter's is a matter of judgement, which rules fit by chance.
    vague = f1(like) >= LIKE_THE_BASE - 0.1 and f1(rule) < CLOSE_RULE
    borrowed = any(view.quantity.column.startswith(STARTER) for view in own)
    enough = f1(rule) >= GOOD_RULE and not vague and not borrowed
    if vague and f1(rule) < f1(like) + 0.25:
        rule, own, views = like, [], []
    marked = rules.marks(rule, table)
    precision = round(float((truth[marked].sum() + 1) / (marked.sum() + 2)), 3)
    return Learnt(rule, precision), list(dict.fromkeys(own + views))[:MOST_VIEWS], enough


def train_starter(examples: Sequence[EpisodeExample]) -> EpisodeModel:
    """Trees on the signals alone, which keeps predictions quick. It speaks of old games too."""
    labels = labels_in(example.truth for example in examples)
    return EpisodeModel(
        labels, (_stage(_sides(examples, labels, ()), labels, {}, {}, quiet),), True
    )


def _sides(
    examples: Sequence[EpisodeExample], labels: Sequence[str], stages: Sequence[Classifier]
) -> list[_Side]:
    by_side, readings, sides = defaultdict(list), dict[str, Reading](), []
    for example in examples:
        by_side[example.game, example.side].append(example)
    for (game, side), own in by_side.items():
        knew = np.array([[[label not in e.lacked] for label in labels] for e in own])
        marks = np.array([_marks(e.truth, labels, own[0].steps) for e in own])
        shares = (marks * knew).sum(axis=0, dtype=np.float32) / knew.sum(axis=0).clip(1)
        truth = {label: shares[i] for i, label in enumerate(labels) if knew[:, i].any()}
        reading = readings.setdefault(game, Reading(own[0], stages))
        sides.append(_Side(reading, side, own[0].columns.keys(), truth))
    return sides


def _as_the_base(sides: Sequence[_Side], label: str, old: str) -> bool:
    """Whether the team uses a label of the base more or less as the base does, or hardly at all."""
    truth, guess = [np.zeros(0, np.bool_)], [np.zeros(0, np.bool_)]
    for reading, side, _, own in sides:
        if label in own:
            logits = reading.logits(len(reading.stages) - 1)[reading.stages[-1].labels.index(old)]
            truth.append(own[label] >= 0.5)
            guess.append(np.hsplit(logits, 2)[side] > -1)
    users = sum(bool(marks.any()) for marks in truth)
    return users < 3 or _f1(np.concatenate(guess), np.concatenate(truth)) >= LIKE_THE_BASE


def _searched(sides: Sequence[_Side], label: str) -> tuple[int, ...]:
    """The sides on which to search for a rule: the newest, and half of them with the label."""
    known = [i for i, side in enumerate(sides) if label in side.truth][::-1]
    using = [i for i in known if sides[i].truth[label].max() >= 0.5]
    others = [i for i in known if i not in using]
    mixed = [i for pair in zip_longest(using, others) for i in pair if i is not None]
    steps = np.cumsum([len(sides[i].truth[label]) for i in mixed])
    return tuple(sorted(mixed[: np.searchsorted(steps, MOST_SEARCHED) + 1])) if using else ()


def _table(sides: Sequence[_Side]) -> FullTable:
    stages, columns = sides[0].reading.stages, {name for side in sides for name in side.columns}
    columns |= {STARTER + label for stage in stages[:1] for label in stage.labels}
    return FullTable([(side.reading, side.side) for side in sides], columns)


def _stage(
    sides: Sequence[_Side],
    labels: Sequence[str],
    kept: Mapping[str, str],
    views: Mapping[str, Sequence[View]],
    progress: Progress,
) -> Classifier:
    """Trees on the signals, the base's answer, and the views that have to do with each label."""
    stages = sides[0].reading.stages
    named = {label: [input_name(view) for view in views.get(label, ())] for label in labels}
    extra = list(dict.fromkeys(name for names in named.values() for name in names))
    lengths = [side.reading.duel.signals.values.shape[1] // 2 for side in sides]
    stride = max(STRIDE, -(-sum(lengths) // MOST_STEPS))
    values, truth, weight = [], [], []
    for (reading, side, _, own), steps in zip(sides, lengths, strict=True):
        inputs, none = reading.inputs(len(stages), extra), np.zeros(steps, np.float32)
        values.append(np.hsplit(inputs.values, 2)[side][:, ::stride].copy())
        truth.append([own.get(label, none)[::stride] for label in labels])
        weight.append([none[::stride] + (label in own) for label in labels])
    shared = [n for n in inputs.names if n not in extra and not is_outdated(n, inputs.names)]
    known = stages[-1].labels if stages else ()
    ones = np.eye(len(known) + 1, dtype=np.float32)
    return classifiers.fit(
        labels,
        Inputs(inputs.names, np.hstack(values)),
        np.hstack(truth, dtype=np.float32),
        np.hstack(weight, dtype=np.float32),
        answer_names(stages[-1]) if stages else (),
        {label: ones[known.index(old)] for label, old in kept.items()},
        BASE_PENALTY,
        ON_A_BASE if stages else AFRESH,
        progress,
        {label: shared + VIEW_WEIGHT * names for label, names in named.items()},
    )


def _f1(guess: NDArray[np.bool_], truth: NDArray[np.bool_]) -> float:
    return float(2 * (guess & truth).sum() / max(guess.sum() + truth.sum(), 1))


def _marks(episodes: Segmentation, labels: Sequence[str], steps: int) -> NDArray[np.bool_]:
    """By label and step."""
    marks = np.zeros((len(labels), steps), np.bool_)
    codes = episodes.codes({label: i for i, label in enumerate(labels)})
    for (start, end), code in zip(step_of(episodes.spans[:, :2]), codes, strict=True):
        if code >= 0:
            marks[code, start:end] = True
    return marks


@dataclass
class EpisodeTally:
    """Seconds, by label. The time in which there is no episode counts for nothing."""

    true: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, trials: Iterable[tuple[EpisodeExample, Segmentation]]) -> Self:
        tally = cls()
        for example, guess in trials:
            labels = [n for n in labels_in([example.truth, guess]) if n not in example.lacked]
            truth, marks = (_marks(one, labels, example.steps) for one in (example.truth, guess))
            for counts, rows in (
                (tally.true, truth),
                (tally.guessed, marks),
                (tally.right, truth & marks),
            ):
                counts.update(dict(zip(labels, rows.sum(axis=1).tolist(), strict=True)))
        return tally

    def label_f1(self, label: str) -> float | None:
        mentions = self.true[label] + self.guessed[label]
        return 2 * self.right[label] / mentions if mentions else None

    @property
    def mean_f1(self) -> float | None:
        """Over the labels that people used."""
        scores = [self.label_f1(label) or 0 for label in +self.true]
        return sum(scores) / len(scores) if scores else None
