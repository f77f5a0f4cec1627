"""Chooses the one answer of each list that a layer's model learns from, or is scored on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby

from django.db.models.functions import Coalesce

from annotations.models import Layer, StoredList, Submission
from annotations.models.work import BLANK, WorkKind
from annotations.segments import EPISODES, Segmentation, unpack_spans
from annotations.services.annotation import labellings
from annotations.services.projects.labels import LabelSet
from annotations.services.projects.tally import batches
from models_ml.learners import LEARNERS, AnyExample
from models_ml.reports import Progress
from models_ml.segmenter.examples import is_held_out
from models_ml.services.labellers import StoredSubject, present_names

ONE_IMPORT = timedelta(seconds=30)
CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class ChosenWork:
    submission_id: int
    list_id: int
    game: str
    basis: str
    """"gold", "blind" or "other"."""
    truth: Segmentation
    made: datetime
    lacked: frozenset[str]
    """The labels that did not yet exist for its author."""
    history_known: bool
    """False for imported work and that of release 0.1.0, where `lacked` is only inferred."""


def choices(layer: Layer, labels: LabelSet, most: int | None = None) -> list[ChosenWork]:
    """For each list of a standard game: gold, else the submission that agrees most with the rest.

    On a held-out game, blind work comes before work that began from a model's answer. Past `most`
    lists, gold and the newest work are kept.
    """
    work = layer.submissions.filter(
        kind__in=[WorkKind.SUBMISSION, WorkKind.GOLD],
        latest__in=[True],
        task__replay__standard=True,
    )
    ranked = work.order_by("-task__has_gold", "-id")
    # Twins are one game, and either file may hold a player's work.
    game = Coalesce("task__replay__twin_of__sha256", "task__replay__sha256")
    lists: dict[tuple[str, int], int] = {}
    for list_id, sha256, player in ranked.values_list(
        "task__stored_list", game, "task__stored_list__player"
    ):
        lists.setdefault((sha256, player), list_id)
    games = {list_id: sha256 for (sha256, _), list_id in lists.items()}
    names, chosen = present_names(labels), []
    for list_ids in batches(sorted(list(games)[: most or LEARNERS[layer.kind].most_lists]), 200):
        rows = work.filter(task__stored_list__in=list_ids).select_related("task").defer("comments")
        for list_id, group in groupby(rows.order_by("task", "id"), lambda r: r.task.stored_list_id):
            options = {row: _choice(row, list_id, games[list_id], names) for row in group}
            best = _best(layer, labels, options)
            if any(best.truth.labels) or layer.kind == EPISODES:
                chosen.append(best)
    for label in own_labels(labels):
        older = _before_first_use(chosen, label, layer.kind)
        chosen = [replace(c, lacked=c.lacked | {label}) if c in older else c for c in chosen]
    return chosen


def own_labels(labels: LabelSet) -> set[str]:
    """The labels that a team has added. The default ones were there for all work."""
    return {label.name for label in labels.active} - set(labels.rule_names.values())


def fingerprint(chosen: Sequence[ChosenWork], labels: LabelSet) -> str:
    """Changes whenever training would give another model."""
    meanings = sorted(present_names(labels).items())
    return hashlib.sha256(repr([[c.submission_id for c in chosen], meanings]).encode()).hexdigest()


def subjects(list_ids: Sequence[int]) -> Iterator[StoredSubject]:
    """Each list that still exists, a few in memory at a time, and a game's lists in a row."""
    for batch in batches(sorted(list_ids), 100):
        rows = StoredList.objects.filter(id__in=batch).select_related("data", "replay")
        yield from map(StoredSubject, rows.order_by("id"))


def examples(
    layer: Layer, labels: LabelSet, chosen: Sequence[ChosenWork], progress: Progress
) -> dict[ChosenWork, AnyExample]:
    """The chosen work as the layer's model reads it, without what that cannot read."""
    learner, by_list = LEARNERS[layer.kind], {choice.list_id: choice for choice in chosen}
    found = {}
    for done, subject in enumerate(subjects(list(by_list))):
        choice = by_list[subject.row.id]
        if example := learner.example(choice.game, subject, choice.truth, choice.lacked):
            found[choice] = example
        progress((done + 1) / len(by_list))
    if not all(choice.history_known for choice in found):
        inferred = learner.with_history(list(found.values()), own_labels(labels))
        found |= {c: one for c, one in zip(found, inferred, strict=True) if not c.history_known}
    return found


def _choice(row: Submission, list_id: int, game: str, names: dict[int, str]) -> ChosenWork:
    truth = Segmentation.named(unpack_spans(row.spans), names)
    newest = max(names, default=0) if row.newest_label is None else row.newest_label
    offered = {name for label_id, name in names.items() if label_id <= newest}
    lacked = frozenset(names.values()) - offered - set(truth.labels)
    blind = row.started_from == BLANK and not row.after_sighting
    basis = "gold" if row.kind == WorkKind.GOLD else "blind" if blind else "other"
    known = row.newest_label is not None
    return ChosenWork(row.id, list_id, game, basis, truth, row.created_at, lacked, known)


def _best(layer: Layer, labels: LabelSet, options: dict[Submission, ChosenWork]) -> ChosenWork:
    lacked, own = set().union(*(one.lacked for one in options.values())), own_labels(labels)

    def first(row: Submission) -> tuple[int, ...]:
        # The others cannot outvote a label that they never had.
        one = options[row]
        return len(lacked & {*one.truth.labels}), one.basis == "blind" and is_held_out(one.game)

    def ties(row: Submission) -> tuple[int, ...]:
        """Signs of a person's own judgement."""
        used, blind = own & {*options[row].truth.labels}, options[row].basis == "blind"
        return row.guide_version or 0, len(used), blind, row.corrections or 0

    return options[labellings.standing(layer, labels, list(options), first, ties)]


def _before_first_use(chosen: Sequence[ChosenWork], label: str, kind: str) -> set[ChosenWork]:
    """The work of unknown history from before the label was first used, unless that is chance.

    One file's rows are stored one after another, and may be sorted by race or by tag. Only episodes
    are never sorted so, and there alone the order within a file counts.
    """
    uses = [choice.made for choice in chosen if label in choice.truth.labels]
    if not uses:
        return set()
    start = min(uses) - (timedelta() if kind == EPISODES else ONE_IMPORT)
    earlier = [choice for choice in chosen if choice.made < start]
    rate = len(uses) / (len(chosen) - len(earlier) + 1)
    if (1 - rate) ** len(earlier) > CHANCE:
        return set()
    return {choice for choice in earlier if not choice.history_known}
