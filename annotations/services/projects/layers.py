"""A project's layers: finding, adding and setting them, and telling others of a change."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annotations.analysis.search import FIELDS
from annotations.models import Annotation, Guide, Layer, Project, Replay
from annotations.models.layers import ACTIONS
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, TAG
from annotations.services import hooks
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import defaults, projects, tally
from annotations.services.validation import apply_changes, validate

MAX_LAYERS = 20
SHARED_WITH_TAGS = (
    "annotators_per_list",
    "overlap_percent",
    "blind_percent",
    "gold_checks",
    "claim_hours",
)
"""Tags are handed out with episodes, so a blind game is blind only if both say so."""
SETTINGS = (*SHARED_WITH_TAGS, "queue_order", "annotators_create_labels")
SWITCHES = ("queued", "queue_new_games")
# A layer is searched and trained under its name, and these mean something else there.
RESERVED = {*FIELDS, "segmenter", "evaluations"}


def named(project: Project, name: str = "") -> Layer:
    """By default, `actions`."""
    name = name.strip().lower() or ACTIONS
    if name.isprintable() and (layer := project.layers.filter(name=name).first()):
        return layer
    known = ", ".join(project.layers.values_list("name", flat=True))
    raise NotFound("not_found", f"This project has no layer {name[:40]!r}. It has: {known}.")


def sharing_a_page(layer: Layer) -> QuerySet[Layer]:
    """The other layers that may be annotated at once with this one, and so share its keys."""
    kinds = {TAG: (TAG, EPISODES), EPISODES: (TAG,)}.get(layer.kind, ())
    return layer.project.layers.filter(kind__in=kinds).exclude(id=layer.id)


def changed(layer: Layer, list_ids: Collection[int] | None = None) -> None:
    """Call in the transaction that changed the work on these lists or, with None, the labels."""
    Layer.objects.filter(id=layer.id).update(revision=F("revision") + 1)
    layer.refresh_from_db(fields=["revision"])
    hooks.layer_changed(layer, list_ids)


@transaction.atomic
def create_layer(*, project: Project, name: str, kind: str) -> Layer:
    """With no labels yet, so the queue hands it out only once it has some."""
    projects.lock(project)
    layer = Layer(project=project, name="-".join(name.lower().split()), kind=kind)
    validate(layer, "name", "kind")
    names = list(project.layers.values_list("name", flat=True))
    if layer.name in names:
        raise Conflict("name_taken", f"There is already a layer named {layer.name!r}.")
    if layer.name in RESERVED:
        message = f"Searches and commands need the word {layer.name!r}. Choose another name."
        raise Conflict("name_taken", message)
    if len(names) >= MAX_LAYERS:
        raise Refused("too_many_layers", f"A project may have at most {MAX_LAYERS} layers.")
    if kind == TAG:
        episodes = project.layers.filter(kind=EPISODES).order_by("-queued", "id")[0]
        for setting in SHARED_WITH_TAGS:
            setattr(layer, setting, getattr(episodes, setting))
    layer.save()
    Guide.objects.create(layer=layer, version=1, text=defaults.NEW_GUIDE)
    tally.copy_tasks(project.layers.filter(kind=kind, name__in=defaults.LAYERS).get(), layer)
    return layer


@transaction.atomic
def update_layer(
    *, layer: Layer, changes: Mapping[str, object], shown: Mapping[str, object] | None = None
) -> Layer:
    """`shown` holds the values that the person's form had; see `apply_changes`."""
    projects.lock(layer.project)
    layer.refresh_from_db()
    fields = apply_changes(layer, (*SETTINGS, *SWITCHES, "sought"), changes, shown)
    validate(layer, *fields)
    layer.save(update_fields=fields)
    if "blind_percent" in changes:  # What people only looked at is drawn again.
        begun_on = Exists(Annotation.objects.filter(tally.BEGUN, task=OuterRef("id")))
        layer.tasks.filter(~begun_on, blind__isnull=False).update(blind=None)
    if {"queue_order", "sought"} & {*fields}:
        _seek_anew(layer)
    if {"annotators_per_list", "overlap_percent"} & {*fields}:  # These say what is finished.
        begun = (Replay.State.STARTED, Replay.State.FINISHED)
        tally.restate(layer.project.replays.filter(state__in=begun))
    return layer


def _seek_anew(layer: Layer) -> None:
    layer.tasks.filter(likelihood__isnull=False).update(likelihood=None, likeliest_at=None)
    if layer.queue_order != Layer.Order.LIKELIEST:
        return
    if not layer.labels.filter(id=layer.sought_id or 0, archived=False, merged_into=None).exists():
        raise Refused("invalid", "Choose the label to find, from those in use in this layer.")
    if not layer.submissions.exclude(kind=WorkKind.MACHINE).exists():
        message = f"Nobody has submitted {layer.name} yet. Mark about three examples first."
        raise Refused("no_training_data", message)
    changed(layer)


def tags_beside(layer: Layer) -> list[Layer]:
    """For episodes, the layers of tags that are annotated on their page."""
    tags = layer.project.layers.filter(kind=TAG, labels__isnull=False).distinct()
    return list(tags) if layer.kind == EPISODES else []
