"""The papers' experiments on a project's data: running the segmenter's, and finding any."""

from annotations.models import Project
from annotations.services.annotation import tally
from annotations.services.errors import NotFound, Refused
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from models_ml.models import Evaluation
from models_ml.reports import Progress, Report, part
from models_ml.segmenter import rules
from models_ml.services import labellers, training_data

MOST_LISTS, MOST_LISTS_QUICK = 2000, 200


def of_segmenter(project: Project, by_rules: bool, quick: bool, progress: Progress) -> Report:
    """With `by_rules`, the rules label the lists for this run alone: nothing is stored."""
    from models_ml.segmenter import experiments

    layer = layers.named(project)
    labels, most = LabelSet.of(layer), MOST_LISTS_QUICK if quick else MOST_LISTS
    if by_rules:
        stored = layer.tasks.filter(tally.QUEUEABLE)
        # The order of the hashes is as good as a random one, and keeps a game's lists together.
        rows = stored.order_by("replay__sha256", "id").values_list("stored_list", "replay__sha256")
        games, truths = dict(rows[:most]), {}
    else:
        chosen = training_data.choices(layer, labels, most)
        games = {choice.list_id: choice.game for choice in chosen}
        truths = {choice.list_id: choice.truth for choice in chosen}
    if len(set(games.values())) < 2:
        advice = "Import more replays." if by_rules else "Submit more, or use the rules' labels."
        message = f"The experiments need labelled lists of at least two standard games. {advice}"
        raise Refused("too_little_data", message)

    cases = []
    for subject in training_data.subjects(list(games)):
        list_id, actions = subject.row.id, subject.actions
        truth = rules.segment(actions) if by_rules else truths[list_id]
        cases.append(experiments.Case.of(games[list_id], actions, truth))
        progress(0.05 * len(cases) / len(games))
    rule_names = None if by_rules else labellers.rule_names(labels)
    return experiments.run(cases, rule_names, quick, part(progress, 0.05, 1))


def evaluation_in(project: Project, evaluation_id: int) -> Evaluation:
    if found := project.evaluations.filter(id=evaluation_id).first():
        return found
    raise NotFound("not_found", "This project has no such evaluation.")
