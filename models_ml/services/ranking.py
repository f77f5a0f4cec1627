"""Scores how unsure a layer's model is of untouched lists, for the least-sure-first queue."""

import random

import numpy as np
from django.db import transaction

from annotations.models import Layer, Task
from annotations.services.projects import projects
from models_ml.reports import Progress, quiet
from models_ml.services import labellers, training_data

KEPT, DRAWN = 100, 200
"""Each round scores the least sure lists of the last one again, and draws others at random."""
# So that a list of three segments does not top the queue on one unsure span.
_SURE_SPANS = 20


def rank(*, layer: Layer, progress: Progress = quiet) -> int:
    """Returns the number of lists that were scored."""
    tasks = layer.tasks
    untouched = tasks.filter(queued__in=[True], taken=0, has_gold=False)
    task_of = dict(untouched.order_by("-uncertainty").values_list("stored_list", "id"))
    ids = list(task_of)
    chosen = ids[:KEPT] + random.sample(ids[KEPT:], min(DRAWN, len(ids[KEPT:])))
    labeller, scored = labellers.named(layer.project, layer.name), []
    for done, subject in enumerate(training_data.subjects(chosen)):
        if found := labeller.label(subject):
            errors = 1 - np.asarray(found.confidence)
            uncertainty = float(errors.sum() / (len(errors) + _SURE_SPANS))
            scored.append(Task(id=task_of[subject.row.id], uncertainty=uncertainty))
        progress((done + 1) / len(chosen))
    with transaction.atomic():
        projects.lock(layer.project)
        # An older model's uncertainties cannot be compared with these.
        tasks.filter(queued__in=[True], taken=0, uncertainty__gt=0).update(uncertainty=0)
        Task.objects.bulk_update(scored, ["uncertainty"], batch_size=100)
    return len(scored)
