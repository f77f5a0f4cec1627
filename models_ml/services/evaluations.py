"""The papers' experiments on a project's data: running the segmenter's, and finding any."""

from typing import cast

from annotations.models import Project
from annotations.services.errors import NotFound, Refused
from annotations.services.projects import layers, tally
from annotations.services.projects.labels import LabelSet
from models_ml.models import Evaluation
from models_ml.reports import Progress, Report, part
from models_ml.segmenter import rules
from models_ml.segmenter.examples import Example
from models_ml.services import labellers, training_data

MOST_LISTS, MOST_LISTS_QUICK = 2000, 200


def of_segmenter(project: Project, by_rules: bool, quick: bool, progress: Progress) -> Report:
    """With `by_rules`, the rules label the lists for this run alone: nothing is stored."""
    from models_ml.segmenter import experiments, paper

    layer = layers.named(project)
    labels, most = LabelSet.of(layer), MOST_LISTS_QUICK if quick else MOST_LISTS
    if by_rules:
        stored = layer.tasks.filter(tally.QUEUEABLE)
        # The order of the hashes is as good as a random one, and keeps a game's lists together.
        rows = stored.order_by("replay__sha256", "id").values_list("stored_list", "replay__sha256")
        games, chosen = dict(rows[:most]), []
    else:
        chosen = training_data.choices(layer, labels, most)
        games = {choice.list_id: choice.game for choice in chosen}
    if len(set(games.values())) < 2:
        advice = "Import more replays." if by_rules else "Submit more, or use the rules' labels."
        message = f"The experiments need labelled lists of at least two standard games. {advice}"
        raise Refused("too_little_data", message)

    learnt = training_data.examples(layer, labels, chosen, part(progress, 0, 0.03))
    examples, cases = {choice.list_id: example for choice, example in learnt.items()}, []
    for subject in training_data.subjects(list(games)):
        list_id, actions = subject.row.id, subject.actions
        example = examples.get(list_id) or Example.of(
            games[list_id], actions, rules.segment(actions)
        )
        cases.append(
            experiments.Case(cast(Example, example), paper.tokens(actions), len(actions.raw))
        )
        progress(0.03 + 0.02 * len(cases) / len(games))
    rule_names = None if by_rules else labellers.rule_names(labels)
    return experiments.run(cases, rule_names, quick, part(progress, 0.05, 1))


def evaluation_in(project: Project, evaluation_id: int) -> Evaluation:
    if found := project.evaluations.filter(id=evaluation_id).first():
        return found
    raise NotFound("not_found", "This project has no such evaluation.")
