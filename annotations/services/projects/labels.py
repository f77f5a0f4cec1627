"""A layer's label set: reading it through merges, and changing it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

from django.db import transaction

from annotations.models import Label, Layer, Project, SavedSearch
from annotations.segments import TAG, Spans
from annotations.services import access, stages
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import defaults, layers, projects
from annotations.services.validation import apply_changes, one_line, validate

MAX_LABELS = 100
# The other letters are the editor's own shortcuts, and punctuation moves between keyboards.
KEYS = "1234567890abehilpqtvwxy"
EDITABLE = ("name", "colour", "key", "description", "archived")


class LabelSet:
    """A layer's labels at one moment."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.by_id = {label.id: label for label in labels}
        self._by_name = {label.name.casefold(): label for label in self.by_id.values()}
        self.active = [
            label for label in self.by_id.values() if not (label.archived or label.merged_into_id)
        ]
        """Those that are offered for new work."""

    @classmethod
    def of(cls, layer: Layer) -> Self:
        return cls(Label.objects.filter(layer=layer))

    def resolve(self, label_id: int) -> Label:
        """The label that this id stands for now. Raises KeyError for another layer's."""
        label = self.by_id[label_id]
        return self.resolve(label.merged_into_id) if label.merged_into_id else label

    def find(self, name: str) -> Label | None:
        """The label of this name, in any letter case, or the one that it was merged into."""
        label = self._by_name.get(" ".join(name.split()).casefold())
        return label and self.resolve(label.id)

    def resolve_spans(self, spans: Spans) -> Spans:
        merged = [label.id for label in self.by_id.values() if label.merged_into_id]
        resolved = spans.copy() if merged else spans
        for label_id in merged:
            resolved[spans[:, 2] == label_id, 2] = self.resolve(label_id).id
        return resolved

    @cached_property
    def names(self) -> dict[int, str]:
        """The name that each id stands for now."""
        return {label_id: self.resolve(label_id).name for label_id in self.by_id}

    def added_after(self, newest: int | None) -> frozenset[str]:
        """The labels that somebody lacked who knew only the ids up to this one."""
        known = {name for pk, name in self.names.items() if newest is None or pk <= newest}
        return frozenset(self.names.values()) - known

    @property
    def colours(self) -> dict[str, str]:
        """By name, for the labels that are merged into no other."""
        return {one.name: one.colour for one in self.by_id.values() if not one.merged_into_id}

    @cached_property
    def in_use(self) -> dict[int, int]:
        """The id that each id stands for now, unless that label is archived."""
        resolved = {label_id: self.resolve(label_id) for label_id in self.by_id}
        return {label_id: label.id for label_id, label in resolved.items() if not label.archived}

    @property
    def rule_names(self) -> dict[str, str]:
        """The present name of each of the built-in model's labels."""
        labels = self.by_id.values()
        return {label.rule: self.resolve(label.id).name for label in labels if label.rule}


def label_in(project: Project, label_id: int) -> Label:
    if label := Label.objects.filter(layer__project=project, id=label_id).first():
        return label
    raise NotFound("not_found", "This project has no such label.")


def require_may_create(user: access.Visitor, layer: Layer) -> None:
    if not layer.annotators_create_labels:
        access.require_admin(user, layer.project)


@transaction.atomic
def create_label(
    *, layer: Layer, name: str, colour: str = "", key: str | None = None, description: str = ""
) -> Label:
    """Without a colour it gets the next spare one, and without a key one that was never used."""
    projects.lock(layer.project)
    layer.refresh_from_db(fields=["used_keys"])
    colours = list(layer.labels.values_list("colour", flat=True))
    if len(colours) >= MAX_LABELS:
        raise Refused("too_many_labels", f"A layer may have at most {MAX_LABELS} labels.")
    if key is None:
        used = "".join(one.used_keys for one in (layer, *layers.sharing_a_page(layer)))
        key = next((free for free in KEYS if free not in used), "")
    colour = colour or min(defaults.SPARE_COLOURS, key=colours.count)
    label = _save(Label(layer=layer, name=name, colour=colour, key=key, description=description))
    _announce(label, f"{label.name} is new{f', on key {label.key}' if label.key else ''}.")
    return label


@transaction.atomic
def update_label(
    *, label: Label, changes: Mapping[str, object], shown: Mapping[str, object] | None = None
) -> Label:
    """`shown` holds the values that the person's form had; see `apply_changes`."""
    projects.lock(label.layer.project)
    label.refresh_from_db()
    before = {field: getattr(label, field) for field in EDITABLE}
    apply_changes(label, EDITABLE, changes, shown)
    _save(label)
    if label.name != before["name"]:
        _rename_in_searches(label.layer, before["name"], label.name)
    if label.archived != before["archived"]:
        stages.queue(label.layer.project)
    news = {
        "name": f"{before['name']} is now called {label.name}.",
        "archived": f"{label.name} is {'archived' if label.archived else 'in use again'}.",
        "key": f"{label.name} is now on key {label.key}." if label.key else "",
        "description": f"{label.name} has a new description.",
        "colour": "",
    }
    if told := [text for field, text in news.items() if getattr(label, field) != before[field]]:
        _announce(label, *filter(None, told))
    return label


@transaction.atomic
def merge_label(*, label: Label, into: Label | None) -> Label:
    """Count all work with `label` as `into`. No work is rewritten, so `None` undoes the merge."""
    projects.lock(label.layer.project)
    labels = LabelSet.of(label.layer)
    if into is not None and (into.id == label.id or into not in labels.active):
        raise Refused("invalid", "Merge a label into another one that is in use in its layer.")
    label = labels.by_id[label.id]
    if label.merged_into != into:
        label.merged_into = into
        state = f"now counts as {into.name}" if into else "is a label of its own again"
        _announce(_save(label), f"{label.name} {state}.")
        if into:
            _rename_in_searches(label.layer, label.name, into.name)
        stages.queue(label.layer.project)
    return label


def _rename_in_searches(layer: Layer, old: str, new: str) -> None:
    steps = [] if layer.kind == TAG else [old, *layer.labels.values_list("name", flat=True)]
    SavedSearch.follow_renaming(layer.project, layer.name, {old: new}, steps)


def _announce(label: Label, *texts: str) -> None:
    for text in texts:
        label.layer.label_changes.create(text=text)
    layers.changed(label.layer)


def keys_for(layer: Layer) -> list[str]:
    """The keys that no other layer on this layer's page holds."""
    held = {label.key for label in Label.objects.filter(layer__in=layers.sharing_a_page(layer))}
    return [key for key in KEYS if key not in held]


def _save(label: Label) -> Label:
    label.name = one_line(label.name, "The name")
    label.key = label.key.strip().lower()
    if label.archived or label.merged_into_id:
        label.key, label.last_key = "", label.key or label.last_key
    elif label.last_key:
        near = Label.objects.filter(layer__in=[label.layer, *layers.sharing_a_page(label.layer)])
        free = "" if near.filter(key=label.last_key).exists() else label.last_key
        label.key, label.last_key = label.key or free, ""
    validate(label, "name", "colour", "key", "description")
    if label.key and label.key not in KEYS:
        message = f"The editor needs that key. Take one of {' '.join(keys_for(label.layer))}."
        raise Refused("key_reserved", message)
    others = list(label.layer.labels.exclude(id=label.id))
    for other in others:
        if other.name.casefold() == label.name.casefold():
            raise Conflict("name_taken", f"There is already a label named {other.name!r}.")
        if label.key and other.key == label.key:
            raise Conflict("key_taken", f"The key {label.key!r} belongs to {other.name}.")
    beside = Label.objects.filter(layer__in=layers.sharing_a_page(label.layer), key=label.key)
    if label.key and (rival := beside.first()):
        owner = f"{rival.name} of {rival.layer.name}, which is annotated on the same page"
        raise Conflict("key_taken", f"The key {label.key!r} belongs to {owner}.")
    if not LabelSet([*others, label]).active:
        raise Refused("last_label", "A layer needs at least one label in use.")
    label.save()
    if label.key not in label.layer.used_keys:
        label.layer.used_keys += label.key
        label.layer.save(update_fields=["used_keys"])
    return label
