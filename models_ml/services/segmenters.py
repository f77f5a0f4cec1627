"""A project's segmenter, ready to use: the rules or a version, under the labels' present names."""

from annotations.models import Project
from annotations.services.hooks import PreLabeller, Proposal
from models_ml.segmenter import rules


def prelabeller(project: Project) -> PreLabeller:
    from annotations.services.labels import LabelSet

    names = LabelSet.of(project).rule_names
    return lambda actions: Proposal("rules", rules.segment(actions).renamed(names).segments())
