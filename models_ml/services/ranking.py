"""Scores how unsure the live segmenter is of untouched lists, for the least-sure-first queue."""

import random

import numpy as np
from django.db import transaction

from annotations.models import Project, Task
from annotations.services.projects import layers, projects
from models_ml.reports import Progress, quiet
from models_ml.services import segmenters, training_data

KEPT, DRAWN = 100, 200
"""Each round scores the least sure lists of the last one again, and draws others at random."""
# So that a list of three segments does not top the queue on one doubt.
_SURE_SEGMENTS = 20


def rank(*, project: Project, progress: Progress = quiet) -> int:
    """Returns the number of lists that were scored."""
    tasks = layers.named(project).tasks
    untouched = tasks.filter(queued__in=[True], taken=0, has_gold=False)
    task_of = dict(untouched.order_by("-uncertainty").values_list("stored_list", "id"))
    ids = list(task_of)
    chosen = ids[:KEPT] + random.sample(ids[KEPT:], min(DRAWN, len(ids[KEPT:])))
    segmenter, scored = segmenters.named(project), []
    for list_id, actions in training_data.action_lists(chosen):
        doubts = 1 - np.asarray(segmenter.segment(actions).confidence)
        uncertainty = float(doubts.sum() / (len(doubts) + _SURE_SEGMENTS))
        scored.append(Task(id=task_of[list_id], uncertainty=uncertainty))
        progress(len(scored) / len(chosen))
    with transaction.atomic():
        projects.lock(project)
        # An older model's doubts cannot be compared with these.
        tasks.filter(queued__in=[True], taken=0, uncertainty__gt=0).update(uncertainty=0)
        Task.objects.bulk_update(scored, ["uncertainty"], batch_size=100)
    return len(scored)
