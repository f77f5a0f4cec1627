"""Chooses the one sequence of each list that a segmenter learns from, or is scored on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from annotations.models import ListData, Project, Submission
from annotations.models.work import BLANK, WorkKind
from annotations.replays import ActionList
from annotations.segments import unpack_spans
from annotations.services.annotation.tally import batches
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from models_ml.segmenter.examples import is_held_out
from models_ml.segmenter.segmentation import Segmentation
from models_ml.services.segmenters import present_names

MOST_LISTS = 4000
"""Bounds a training's time and memory. Gold comes first, then the newest work."""


@dataclass(frozen=True, eq=False)
class Choice:
    submission_id: int
    list_id: int
    game: str
    basis: str
    """"gold", "blind" or "other"."""
    truth: Segmentation


def choices(project: Project, labels: LabelSet, most: int = MOST_LISTS) -> list[Choice]:
    """For each list of a standard game: gold, else the submission that agrees most with the rest.

    On a held-out game, blind work comes before work that began from a model's answer.
    """
    work = Submission.objects.filter(
        layer=layers.named(project),
        kind__in=[WorkKind.SUBMISSION, WorkKind.GOLD],
        latest__in=[True],
        task__replay__standard=True,
        task__replay__twin_of=None,
    )
    ranked = work.order_by("-task__has_gold", "-id")
    games = dict(ranked.values_list("task__stored_list", "task__replay__sha256"))
    names = present_names(labels)
    chosen = []
    for list_ids in batches(sorted(list(games)[:most]), 200):
        rows = work.filter(task__stored_list__in=list_ids).select_related("task").defer("comments")
        rows = rows.order_by("task", "id")
        for list_id, group in groupby(rows, key=lambda row: row.task.stored_list_id):
            options = [(row, _segmentation(row, names)) for row in group]
            row, truth = _best(options, prefer_blind=is_held_out(games[list_id]))
            if any(truth.labels):
                chosen.append(Choice(row.id, list_id, games[list_id], _basis(row), truth))
    return chosen


def fingerprint(chosen: Sequence[Choice], labels: LabelSet) -> str:
    """Changes whenever training would give another model."""
    meanings = sorted(present_names(labels).items())
    return hashlib.sha256(repr([[c.submission_id for c in chosen], meanings]).encode()).hexdigest()


def action_lists(list_ids: Sequence[int]) -> Iterator[tuple[int, ActionList]]:
    """Each list that still exists, with its id, a few in memory at a time."""
    for batch in batches(list_ids, 100):
        for row in ListData.objects.filter(pk__in=batch).order_by("pk"):
            yield row.pk, ActionList.from_bytes(row.content)


def _basis(row: Submission) -> str:
    if row.kind == WorkKind.GOLD:
        return "gold"
    return "blind" if row.started_from == BLANK and not row.after_sighting else "other"


def _segmentation(row: Submission, names: dict[int, str]) -> Segmentation:
    spans = unpack_spans(row.spans).copy()
    label_ids, spans[:, 2] = np.unique(spans[:, 2], return_inverse=True)
    return Segmentation(tuple([names.get(label, "") for label in label_ids.tolist()]), spans)


def _best(
    options: list[tuple[Submission, Segmentation]], prefer_blind: bool
) -> tuple[Submission, Segmentation]:
    index = {label: i for i, label in enumerate({n for _, one in options for n in one.labels})}
    # Two people agree on an action when they give it one label, and both or neither open there.
    tags = np.array([one.per_action(index) * 2 + one.opens() for _, one in options])

    def merit(i: int) -> tuple[object, ...]:
        row = options[i][0]
        blind = _basis(row) == "blind"
        agreement = int((tags == tags[i]).sum())
        # Two people always tie. Then own judgement counts: the newer guide, blind, most mended.
        ties = row.guide_version or 0, blind, row.corrections or 0, row.id
        return row.kind == WorkKind.GOLD, prefer_blind and blind, agreement, *ties

    return options[max(range(len(options)), key=merit)]
