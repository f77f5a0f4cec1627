"""Trains a segmenter on a project's submissions, and decides whether it should go live."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotations.models import Project
from annotations.services.errors import Refused
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from models_ml.models import ModelVersion
from models_ml.reports import Cell, Progress, Table, counted, part
from models_ml.segmenter import attributes, training
from models_ml.segmenter.examples import Example, is_held_out
from models_ml.segmenter.scores import Tally
from models_ml.services import segmenters, training_data
from models_ml.services.segmenters import Segmenter
from models_ml.services.training_data import Choice
from models_ml.services.versions import Candidate

FEWEST_TO_SPARE = 20
"""With fewer lists, all are trained on."""
FEWEST_TRUSTED = 3
"""With this many gold or blind lists among the held-out ones, those alone decide."""


@dataclass(frozen=True)
class Comparison:
    new: Tally
    rival: Tally
    rival_name: str
    where: str


def train(project: Project, live: ModelVersion | None, progress: Progress) -> Candidate:
    labels = LabelSet.of(layers.named(project))
    by_list = {choice.list_id: choice for choice in training_data.choices(project, labels)}
    examples: dict[Choice, Example] = {}
    for list_id, actions in training_data.action_lists(list(by_list)):
        choice = by_list[list_id]
        examples[choice] = Example.of(choice.game, actions, choice.truth)
        progress(0.2 * len(examples) / len(by_list))
    if not examples:
        message = "No list of a standard game has been submitted yet. Submit or import one first."
        raise Refused("no_training_data", message)

    rule_names, rules = segmenters.rule_names(labels), Segmenter.of(labels, None)
    held_out = _held_out(list(examples))
    used = [choice for choice in examples if choice not in held_out]
    known = [examples[choice] for choice in used]
    if held_out:
        model = training.train(known, rule_names, part(progress, 0.2, 0.95))
        # A version from the early days, when all lists were trained on, may know some of them.
        seen = set(live.data["held_out_games_used"]) if live else set()
        fair = [choice for choice in examples if choice in held_out and choice.game not in seen]
        rival = Segmenter.of(labels, live) if fair else rules
        judges, where = _judges(fair or list(held_out))
        trials: training.Trials = [(examples[c], model.tag(examples[c].attributes)) for c in judges]
    else:
        trials = training.cross_validate(known, rule_names, part(progress, 0.2, 0.8))
        model = training.train(known, rule_names, part(progress, 0.8, 1), trials)
        rival, where = rules, "by cross-validation"
    comparison = Comparison(
        Tally.of((example.truth, guess) for example, guess in trials),
        Tally.of((example.truth, rival.guess(example)) for example, _ in trials),
        rival.name,
        where,
    )

    games = {choice.game for choice in used}
    no_worse, verdict = _verdict(comparison, first=live is None and len(games) == 1)
    if live and rival is rules:
        why = "has trained on those games" if held_out else "can be compared only on held-out games"
        verdict += f" The rules stand in for {live.name}, which {why}."
    data = {
        "lists": len(used),
        "games": len(games),
        "actions": sum(len(example.attributes) for example in known),
        "held_out_lists": len(held_out),
        "held_out_games_used": sorted(filter(is_held_out, games)),
        "by_basis": Counter(choice.basis for choice in used),
        "fingerprint": training_data.fingerprint(list(examples), labels),
        "labels": {label.name: label.id for label in labels.active if label.name in model.labels},
        "features": {"version": attributes.VERSION, "attributes": len(attributes.COLUMNS)},
    }
    return Candidate(
        content=model.to_bytes(),
        summary=f"{counted(len(used), 'list')} of {counted(len(games), 'game')}",
        data=data,
        scores=_scores(comparison.new),
        rival=rival.name,
        rival_scores=_scores(comparison.rival),
        tables=_tables(comparison, used),
        no_worse=no_worse,
        verdict=verdict,
    )


def _held_out(chosen: Sequence[Choice]) -> set[Choice]:
    """The lists of the fixed fifth of the games; none while the project cannot spare them."""
    held_out = {choice for choice in chosen if is_held_out(choice.game)}
    enough = len({choice.game for choice in held_out}) >= 2 and len(held_out) <= len(chosen) / 2
    return held_out if enough and len(chosen) >= FEWEST_TO_SPARE else set()


def _judges(held_out: list[Choice]) -> tuple[list[Choice], str]:
    """Work that began from a model's answer favours that model, so other work is preferred."""
    trusted = [choice for choice in held_out if choice.basis != "other"]
    if len(trusted) >= FEWEST_TRUSTED:
        return trusted, f"on {len(trusted):,} held-out gold or blind lists"
    return held_out, f"on {counted(len(held_out), 'held-out list')}"


def _scores(tally: Tally) -> dict[str, float | None]:
    return {"Accuracy": tally.accuracy, "Segment F1": tally.segment_f1}


def _verdict(comparison: Comparison, first: bool) -> tuple[bool, str]:
    new, old = (
        ((tally.accuracy or 0) + (tally.segment_f1 or 0)) / 2
        for tally in (comparison.new, comparison.rival)
    )
    if first and (new < old or not comparison.new.actions):
        return True, "A project's first game always gives a live model."
    word = "Better than" if new > old else "As good as" if new == old else "Worse than"
    rival = "the rules" if comparison.rival_name == "rules" else comparison.rival_name
    figures = f"the mean of accuracy and segment F1 is {new:.2%} against {old:.2%}"
    return new >= old, f"{word} {rival} {comparison.where}: {figures}."


def _tables(comparison: Comparison, used: Sequence[Choice]) -> list[Table]:
    new, where = comparison.new, comparison.where
    trained = Counter[str]()
    for choice in used:
        trained += choice.truth.segment_counts()
    names = sorted({*trained, *(name for pair in new.actions for name in pair)} - {""})
    matrix: list[list[Cell]] = [[a, *(new.actions[a, b] for b in names)] for a in names]
    by_label: list[list[Cell]] = [
        [name, trained[name], new.label_f1(name), comparison.rival.label_f1(name)] for name in names
    ]
    bases = Counter(choice.basis for choice in used)
    kinds = {"gold": "Gold", "blind": "Blind submissions", "other": "Other submissions"}
    return [
        Table(
            "confusion",
            "Confusion matrix",
            ["Submitted label", *names],
            matrix,
            f"Actions, {where}.",
            chart="matrix",
        ),
        Table(
            "labels",
            "F1 per label",
            ["Label", "Segments trained on", "F1", f"F1 of {comparison.rival_name}"],
            by_label,
        ),
        Table("data", "Training data", ["Work", "Lists"], [[kinds[k], bases[k]] for k in kinds]),
        Table(
            "submissions",
            "Submissions trained on",
            ["Submission", "List", "Replay", "Work"],
            [[str(c.submission_id), str(c.list_id), c.game[:12], c.basis] for c in used],
        ),
    ]
