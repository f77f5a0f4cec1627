"""A layer's model, ready to use: built in or a version, under the labels' present names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import Max

from annotations.analysis.game import Analysis, LayerLabels
from annotations.models import Label, Layer, Project, StoredList
from annotations.replays import ActionList
from annotations.segments import EPISODES, Segmentation, unpack_spans
from annotations.services import access, lists
from annotations.services.annotation import gate
from annotations.services.hooks import PreLabeller
from annotations.services.projects import defaults, layers
from annotations.services.projects.labels import LabelSet
from models_ml.learners import LEARNERS, AnyExample, Learner, Model, Subject
from models_ml.models import NO_MODEL, ModelVersion, built_in_name, kind_of
from models_ml.services import versions


@dataclass(frozen=True)
class InGame:
    analysis: Analysis
    number: int

    @property
    def actions(self) -> ActionList:
        return self.analysis.game.player(self.number).actions


@dataclass(frozen=True)
class StoredSubject:
    row: StoredList

    @property
    def number(self) -> int:
        return self.row.player

    @property
    def actions(self) -> ActionList:
        return lists.actions_of(self.row)

    @property
    def analysis(self) -> Analysis:
        return lists.analysis_of(self.row.replay)


@dataclass(frozen=True)
class Labeller:
    """A trained model does without an archived label. The rules leave its segments unlabelled."""

    name: str
    learner: Learner
    version: ModelVersion | None
    names: Mapping[str, str]
    """The present name of each of the model's labels that is still in use."""

    @classmethod
    def of(cls, layer: Layer, labels: LabelSet, version: ModelVersion | None) -> Self:
        name, learner = versions.name_of(version, kind_of(layer.name)), LEARNERS[layer.kind]
        if version is None:
            return cls(name, learner, None, rule_names(labels))
        present, trained = present_names(labels), version.data["labels"].items()
        names = {old: present[label_id] for old, label_id in trained if label_id in present}
        return cls(name, learner, version, names)

    @cached_property
    def model(self) -> Model:
        if self.version is None:
            return self.learner.built_in()
        return versions.load(self.version, self.learner.load)

    def label(self, subject: Subject) -> Segmentation | None:
        """A player's labels, under their present names.

        None without a model, if all its labels are archived, or for a game that it cannot read.
        """
        if not self.names:
            return None
        found = self.learner.label(self.model, subject, self._archived)
        return found and replace(found.renamed(self.names).united(), source=self.name)

    def predict(self, analysis: Analysis) -> dict[int, Segmentation]:
        """The labels by player number, for each player that the model can label."""
        found = {p.number: self.label(InGame(analysis, p.number)) for p in analysis.game.players}
        return {number: own for number, own in found.items() if own}

    def segment(self, actions: ActionList, player: Subject | None = None) -> Segmentation:
        """An action list's segments. Unlike `label`, it also works without the list's game."""
        found: Segmentation = self.model.segment(actions, self._archived, player)
        return found.renamed(self.names)

    def guess(self, example: AnyExample) -> Segmentation:
        return example.guess(self.model, self._archived).renamed(self.names)

    @property
    def _archived(self) -> set[str]:
        return set(self.model.labels) - self.names.keys()


def present_names(labels: LabelSet) -> dict[int, str]:
    """What each label id is called now, through merges. Archived labels are left out."""
    return {label_id: labels.names[label_id] for label_id in labels.in_use}


def rule_names(labels: LabelSet) -> dict[str, str]:
    active = {label.name for label in labels.active}
    return {rule: name for rule, name in labels.rule_names.items() if name in active}


def named(project: Project | None, layer_name: str, name: str = "") -> Labeller:
    """A layer's model of this name, by default the live one. Without a project, the built-in."""
    return each_named(project, {layer_name: name})[0]


def each_named(project: Project | None, names: Mapping[str, str]) -> list[Labeller]:
    """The same for several layers, from each one's name to its model's, in few queries."""
    # The versions first: a label that one knows then exists.
    chosen = versions.each_named(project, {kind_of(layer): name for layer, name in names.items()})
    if not project:
        return [_built_in(layer) for layer in names]
    labels, found = defaultdict(list), []
    rows = Label.objects.filter(layer__project=project, layer__name__in=list(names))
    for label in rows.select_related("layer"):
        labels[label.layer.name].append(label)
    for name, version in zip(names, chosen, strict=True):
        layer = labels[name][0].layer if labels[name] else layers.named(project, name)
        found.append(Labeller.of(layer, LabelSet(labels[name]), version))
    return found


def _built_in(layer_name: str) -> Labeller:
    kind, labels, _ = defaults.LAYERS[layer_name]
    own = {label: label for label, *_ in labels}
    return Labeller(built_in_name(kind_of(layer_name)), LEARNERS[kind], None, own)


def with_predictions(
    user: access.Visitor,
    project: Project | None,
    analysis: Analysis,
    only: Iterable[str] | None = None,
) -> Analysis:
    """An unstored game's analysis, with the live models' labels that pass the gate."""
    known = {
        name: (kind, {label: colour for label, colour, *_ in labels})
        for name, (kind, labels, _) in defaults.LAYERS.items()
    }
    if project:
        known = {
            one.name: (one.kind, LabelSet.of(one).colours) for one in project.layers.order_by("id")
        }
    found = {}
    for layer in known if only is None else only:
        labeller = named(project, layer)
        predicted = labeller.predict(analysis)
        shown = [p for p in analysis.game.players if p.number in predicted and len(p.actions)]
        games = {p.actions.list_hash: (analysis.game.identity, p.number) for p in shown}
        hidden = gate.withhold_or_record(user, layer, dict.fromkeys(games, labeller.name), games)
        players = {
            p.number: None if p.actions.list_hash in hidden else predicted[p.number] for p in shown
        }
        found[layer] = LayerLabels(*known[layer], players)
    return analysis.with_labels(found)


def prelabeller(layer: Layer) -> PreLabeller:
    """The chosen imported predictions for the lists that have them, and else the live model."""
    slot = versions.state(layer.project, kind_of(layer.name))
    labels = LabelSet.of(layer)
    by_model = _proposing(Labeller.of(layer, labels, slot.version), labels)
    if not slot.imported:
        return by_model
    names = present_names(labels)
    imported = versions.predictions(layer).filter(started_from=slot.imported)

    def propose(row: StoredList) -> Segmentation | None:
        packed = imported.filter(task__stored_list=row).values_list("spans", flat=True).last()
        if packed is None:
            return by_model(row)
        found = Segmentation.named(unpack_spans(packed), names).united()
        proposal = _proposal(slot.imported, found, labels)
        # Its labels may all be archived. That a game has no episodes is an answer, though.
        return proposal if len(proposal.spans) or layer.kind == EPISODES else by_model(row)

    return propose


def built_in(layer: Layer) -> PreLabeller:
    labels = LabelSet.of(layer)
    return _proposing(Labeller.of(layer, labels, None), labels)


def live_name(layer: Layer) -> str:
    slot = versions.state(layer.project, kind_of(layer.name))
    if slot.imported:
        newest = versions.predictions(layer).aggregate(newest=Max("id"))["newest"]
        return f"{slot.name}@{newest}/{slot.imported}"
    return "" if slot.name == NO_MODEL else slot.name


def _proposing(labeller: Labeller, labels: LabelSet) -> PreLabeller:
    def propose(row: StoredList) -> Segmentation | None:
        found = labeller.label(StoredSubject(row))
        return _proposal(labeller.name, found, labels) if found else None

    return propose


def _proposal(source: str, found: Segmentation, labels: LabelSet) -> Segmentation:
    codes = found.codes({label.name: label.id for label in labels.active})
    spans = np.column_stack((found.spans[:, :2], codes))
    order = np.lexsort(spans.T[::-1])
    order = order[codes[order] >= 0]
    confidence = None if found.confidence is None else found.confidence[order]
    return Segmentation.named(spans[order], labels.names, source, confidence)
