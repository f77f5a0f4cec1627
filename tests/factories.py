"""Makes the people, replays and work that tests need."""

from functools import cache

from annotations.models import Submission
from annotations.segments import as_spans, pack_spans, unpack_spans
from annotations.services.accounts import accounts, members
from annotations.services.annotation import copies, drafts
from annotations.services.annotation.patches import Patch
from annotations.services.library import ingest
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from tests.writer import scripted_game

PASSWORD = "correct horse battery"


def member(project, name, role="annotator"):
    user = accounts.create_user(name=name, password=PASSWORD)
    members.join(project=project, user=user, role=role)
    return user


@cache
def game_bytes(seed=0, minutes=3, **options):
    return scripted_game(seed=seed, minutes=minutes, **options)


def stored_replay(project, seed=0, **options):
    """A scripted game, imported. The options are those of `scripted_game`."""
    data = game_bytes(seed, **options)
    return ingest.store_replay(project=project, name=f"game-{seed}.SC2Replay", data=data).replay


def actions_layer(project):
    return layers.named(project)


def configure(project, layer="", **changes):
    return layers.update_layer(layer=layers.named(project, layer), changes=changes)


def task_of(stored_list, layer=""):
    return copies.task_of(layers.named(stored_list.project, layer), stored_list)


def opened(stored_list, user, layer=""):
    return drafts.open_annotation(task=task_of(stored_list, layer), user=user)


def finish(annotation, spans=None):
    """Submit (start, end, label) spans from a working copy; by default, all as the first label."""
    if spans is None:
        spans = [(0, annotation.task.length, annotation.layer.labels.first().id)]
    rows = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return drafts.submit(annotation=annotation, version=annotation.version, patch=Patch(rows))


def named_spans(row):
    """(start, end, present label name) of a submission or a working copy."""
    names = LabelSet.of(row.layer).names
    return [(start, end, names[label]) for start, end, label in unpack_spans(row.spans).tolist()]


def submitted(
    stored_list, author, segments=None, kind="submission", started_from="blank", layer="", **more
):
    """Store (start, end, label name) spans as the author's work; by default, all MOVE."""
    task = task_of(stored_list, layer)
    labels = LabelSet.of(task.layer)
    segments = [(0, task.length, "MOVE")] if segments is None else segments
    spans = sorted((start, end, labels.find(name).id) for start, end, name in segments)
    submission = Submission(
        task=task,
        author=author,
        kind=kind,
        spans=pack_spans(as_spans(spans)),
        started_from=started_from,
        **{"guide_version": 1, **more},
    )
    drafts.receive(task.layer, [submission])
    return submission
