"""Scores untouched lists for the queue: how unsure the model is, or how likely a sought label."""

import random

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from annotations.models import Layer, Task
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet
from models_ml.learners import LEARNERS
from models_ml.reports import Progress, part, quiet
from models_ml.services import labellers, training_data

KEPT, DRAWN = 100, 200
"""Each round scores the best lists of the last one again, and draws others at random."""
SEARCHED = 1000
"""How many lists a round searches for a sought label, the unscored first. Most games lack it."""
# So that a list of three segments does not top the queue on one unsure span.
_SURE_SPANS = 20


def rank(*, layer: Layer, progress: Progress = quiet) -> int:
    """Score a round of the layer's untouched lists. Returns how many were scored."""
    layer.refresh_from_db()
    untouched = layer.tasks.filter(queued__in=[True], taken=0, has_gold=False)
    if layer.queue_order == Layer.Order.LIKELIEST and layer.sought_id:
        return _by_likelihood(layer, layer.sought_id, untouched, progress)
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
        layer.tasks.filter(queued__in=[True], taken=0, uncertainty__gt=0).update(uncertainty=0)
        Task.objects.bulk_update(scored, ["uncertainty"], batch_size=100)
    return len(scored)


def _by_likelihood(
    layer: Layer, sought_id: int, untouched: QuerySet[Task], progress: Progress
) -> int:
    """Score lists for a sought label, by a model of its own: few examples give no live version."""
    labels, learner = LabelSet.of(layer), LEARNERS[layer.kind]
    label, chosen = labels.names[sought_id], training_data.choices(layer, labels)
    examples = list(training_data.examples(layer, labels, chosen, part(progress, 0, 0.2)).values())
    names = labellers.rule_names(labels)
    if label not in names.values() and not any(label in e.truth.segment_counts() for e in examples):
        return 0
    model = learner.seeker(examples, names, label) if examples else learner.built_in()
    known_as = label if examples else next(old for old, new in names.items() if new == label)

    rows = untouched.values_list("stored_list", "id")
    best = list(rows.filter(likelihood__isnull=False).order_by("-likelihood")[:KEPT])
    # The order of the hashes is as good as a random one, and keeps a game's lists together.
    others = rows.order_by(F("likelihood").desc(nulls_first=True), "replay__sha256")[:SEARCHED]
    task_of, scored = dict([*best, *others]), []
    for done, subject in enumerate(training_data.subjects(list(task_of))):
        chance, place = learner.likeliest(model, subject, known_as)
        scored.append(Task(id=task_of[subject.row.id], likelihood=chance, likeliest_at=place))
        progress(0.3 + 0.7 * (done + 1) / len(task_of))
    with transaction.atomic():
        projects.lock(layer.project)
        same = Layer.objects.filter(id=layer.id, sought=sought_id, queue_order=layer.queue_order)
        if not same.exists():
            return 0
        untouched.bulk_update(scored, ["likelihood", "likeliest_at"], batch_size=100)
    return len(scored)
