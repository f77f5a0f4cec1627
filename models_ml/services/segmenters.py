"""A project's segmenter, ready to use: the rules or a version, under the labels' present names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from annotations.models import Layer, Project, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import ActionList
from annotations.services.hooks import PreLabeller, Proposal
from annotations.services.library import lists
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from models_ml.models import ModelKind, ModelVersion
from models_ml.segmenter import rules
from models_ml.segmenter.examples import Example
from models_ml.segmenter.segmentation import Segmentation
from models_ml.services import versions

if TYPE_CHECKING:
    from models_ml.segmenter.crf import Crf


@dataclass(frozen=True)
class Segmenter:
    """A CRF does without an archived label. The rules leave its segments unlabelled."""

    name: str
    model: "Crf | None"
    names: Mapping[str, str]
    """The present name of each of the model's labels that is still in use."""

    @classmethod
    def of(cls, labels: LabelSet, version: ModelVersion | None) -> Self:
        if version is None:
            return cls("rules", None, rule_names(labels))
        from models_ml.segmenter.crf import Crf

        present = present_names(labels)
        trained = version.data["labels"].items()
        names = {name: present[label_id] for name, label_id in trained if label_id in present}
        return cls(version.name, versions.load(version, Crf.from_bytes), names)

    def segment(self, actions: ActionList) -> Segmentation:
        if self.model is None:
            return rules.segment(actions).renamed(self.names)
        archived = set(self.model.labels) - self.names.keys()
        return self.model.segment(actions, archived).renamed(self.names)

    def guess(self, example: Example) -> Segmentation:
        """The same, for a list whose attributes are at hand."""
        if self.model is None:
            return example.by_rules().renamed(self.names)
        archived = set(self.model.labels) - self.names.keys()
        return self.model.tag(example.attributes, archived).renamed(self.names)


DEFAULT = Segmenter("rules", None, rules.OWN_NAMES)
"""For a replay that belongs to no project."""


def present_names(labels: LabelSet) -> dict[int, str]:
    """What each label id is called now, through merges. Archived labels are left out."""
    return {label_id: labels.names[label_id] for label_id in labels.in_use}


def rule_names(labels: LabelSet) -> dict[str, str]:
    active = {label.name for label in labels.active}
    return {rule: name for rule, name in labels.rule_names.items() if name in active}


def named(project: Project, name: str = "") -> Segmenter:
    """By default, the live one."""
    # The version first: a label that it knows then exists.
    version = versions.named(project, ModelKind.SEGMENTER, name)
    return Segmenter.of(LabelSet.of(layers.named(project)), version)


def prelabeller(layer: Layer) -> PreLabeller:
    if layer.name != ACTIONS:
        return lambda _: None
    return _proposing(named(layer.project), LabelSet.of(layer))


def by_rules(layer: Layer) -> PreLabeller:
    if layer.name != ACTIONS:
        return lambda _: None
    labels = LabelSet.of(layer)
    return _proposing(Segmenter.of(labels, None), labels)


def _proposing(segmenter: Segmenter, labels: LabelSet) -> PreLabeller:
    ids = {label.name: label.id for label in labels.active}

    def propose(stored_list: StoredList) -> Proposal:
        found = segmenter.segment(lists.actions_of(stored_list))
        spans = np.column_stack((found.spans[:, :2], found.codes(ids)))
        known = spans[:, 2] >= 0
        return Proposal(segmenter.name, spans[known], np.asarray(found.confidence)[known])

    return propose
