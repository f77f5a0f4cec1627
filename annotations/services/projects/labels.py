"""A project's label set: reading it through merges, and changing it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

import numpy as np
from django.db import transaction

from annotations.models import Label, Project
from annotations.segments import Segment, Spans
from annotations.services import hooks
from annotations.services.accounts import access
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import defaults, projects
from annotations.services.validation import one_line, validate

MAX_LABELS = 100
# The other letters are the editor's own shortcuts, and punctuation moves between keyboards.
KEYS = "1234567890abehilpqtvwxy"
EDITABLE = ("name", "colour", "key", "description", "archived")


class LabelSet:
    """A project's labels at one moment."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.by_id = {label.id: label for label in labels}
        self._by_name = {label.name.casefold(): label for label in self.by_id.values()}
        self.active = [
            label for label in self.by_id.values() if not (label.archived or label.merged_into_id)
        ]
        """Those that are offered for new work."""

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(Label.objects.filter(project=project))

    def resolve(self, label_id: int) -> Label:
        """The label that this id stands for now. Raises KeyError for another project's."""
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

    def segments(self, spans: Spans) -> list[Segment]:
        return [Segment(start, end, self.names[label]) for start, end, label in spans.tolist()]

    @property
    def rule_names(self) -> dict[str, str]:
        """The present name of each of the rules' ten labels."""
        labels = self.by_id.values()
        return {label.rule: self.resolve(label.id).name for label in labels if label.rule}

    def check_known(self, spans: Spans) -> None:
        if unknown := set(np.unique(spans[:, 2]).tolist()) - self.by_id.keys():
            raise Refused("unknown_label", f"This project has no label with id {min(unknown)}.")


def label_in(project: Project, label_id: int) -> Label:
    if label := project.labels.filter(id=label_id).first():
        return label
    raise NotFound("not_found", "This project has no such label.")


def require_may_create(user: access.Visitor, project: Project) -> None:
    if not project.annotators_create_labels:
        access.require_admin(user, project)


@transaction.atomic
def create_label(
    *, project: Project, name: str, colour: str = "", key: str | None = None, description: str = ""
) -> Label:
    """Without a colour or a key, it gets the next free one."""
    projects.lock(project)
    used = list(project.labels.values_list("key", flat=True))
    count = len(used)
    if key is None:
        key = next((free for free in KEYS if free not in used), "")
    if count >= MAX_LABELS:
        raise Refused("too_many_labels", f"A project may have at most {MAX_LABELS} labels.")
    spare = defaults.SPARE_COLOURS[(count - len(defaults.LABELS)) % len(defaults.SPARE_COLOURS)]
    return _save(
        Label(project=project, name=name, colour=colour or spare, key=key, description=description)
    )


@transaction.atomic
def update_label(*, label: Label, changes: Mapping[str, object]) -> Label:
    projects.lock(label.project)
    label.refresh_from_db()
    for field in changes.keys() & EDITABLE:
        setattr(label, field, changes[field])
    return _save(label)


@transaction.atomic
def merge_label(*, label: Label, into: Label | None) -> Label:
    """Count all work with `label` as `into`. No work is rewritten, so `None` undoes the merge."""
    projects.lock(label.project)
    labels = LabelSet.of(label.project)
    if into is not None and (into.id == label.id or into not in labels.active):
        raise Refused("invalid", "Merge a label into another one that is in use in this project.")
    label = labels.by_id[label.id]
    label.merged_into = into
    _save(label)
    for hook in hooks.on_submit:
        hook(label.project)
    return label


def _save(label: Label) -> Label:
    label.name = one_line(label.name, "The name")
    label.key = "" if label.archived or label.merged_into_id else label.key.strip().lower()
    validate(label, "name", "colour", "key", "description")
    if label.key and label.key not in KEYS:
        message = f"The editor needs that key. Take a digit, or one of {' '.join(KEYS[10:])}."
        raise Refused("key_reserved", message)
    others = list(label.project.labels.exclude(id=label.id))
    for other in others:
        if other.name.casefold() == label.name.casefold():
            raise Conflict("name_taken", f"There is already a label named {other.name!r}.")
        if label.key and other.key == label.key:
            raise Conflict("key_taken", f"The key {label.key!r} belongs to {other.name}.")
    if not LabelSet([*others, label]).active:
        raise Refused("last_label", "A project needs at least one label in use.")
    label.save()
    return label
