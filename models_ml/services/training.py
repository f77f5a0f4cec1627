"""Trains a layer's model on people's work, and decides whether it should go live."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotations.models import Layer
from annotations.segments import EPISODES, SEGMENTS, labels_in
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet
from models_ml.learners import LEARNERS, AnyExample, Learner, Scorecard
from models_ml.models import NO_MODEL, ModelVersion
from models_ml.reports import Cell, Progress, Table, counted, part
from models_ml.segmenter.examples import is_held_out
from models_ml.services import labellers, training_data
from models_ml.services.labellers import Labeller
from models_ml.services.training_data import ChosenWork
from models_ml.services.versions import Candidate

FEWEST_TRUSTED = 3
"""With this many gold or blind lists among the held-out ones, those alone decide."""
YOUNG = 20
"""A label that older work lacks is young until so many lists have it."""
NOISE, NOISE_SHARE = 0.005, 0.1
"""How many more errors may be put down to chance where a model has learnt a young label."""
_ARTICLES = {"rules": "the rules", "starter": "the starter"}

Examples = dict[ChosenWork, AnyExample]


@dataclass(frozen=True)
class Comparison:
    new: Scorecard
    rival: Scorecard
    rival_name: str
    where: str


def train(layer: Layer, live: ModelVersion | None, progress: Progress) -> Candidate:
    labels, learner = LabelSet.of(layer), LEARNERS[layer.kind]
    chosen = training_data.choices(layer, labels)
    examples = _examples(layer, labels, chosen, part(progress, 0, 0.2))
    young = _young(examples)
    held_out = _held_out(learner, list(examples), {c.game for cs in young.values() for c in cs})
    used = [choice for choice in examples if choice not in held_out]
    known, names = [examples[choice] for choice in used], labellers.rule_names(labels)
    built_in = Labeller.of(layer, labels, None)
    if held_out:
        model = learner.train(known, names, part(progress, 0.2, 0.95), None)
        # A version from the early days, when all lists were trained on, may know some of them.
        seen = set(live.data["held_out_games_used"]) if live else set()
        fair = [choice for choice in examples if choice in held_out and choice.game not in seen]
        rival = Labeller.of(layer, labels, live) if fair else built_in
        tested, where = _test_set(fair or list(held_out), layer.item)
        guesses = [(examples[choice], examples[choice].guess(model)) for choice in tested]
    else:
        guesses, splits = [], learner.folds(known)
        for done, (taught, unseen) in enumerate(splits):
            if names or labels_in(example.truth for example in taught):
                trial = learner.trial_model(taught, names)
                guesses += [(example, example.guess(trial)) for example in unseen]
            progress(0.2 + 0.6 * (done + 1) / len(splits))
        model = learner.train(known, names, part(progress, 0.8, 1), guesses)
        rival, where = built_in, "by cross-validation"
    trials = [(example, guess, rival.guess(example)) for example, guess in guesses]
    active = [label.name for label in labels.active]
    comparison = Comparison(
        learner.score(trials, active),
        learner.score([] if rival.name == NO_MODEL else [(a, c, b) for a, b, c in trials], active),
        rival.name,
        where,
    )

    games = {choice.game for choice in used}
    learnt_until = live.data.get("newest_submission", 0) if live else 0
    news = [name for name, cs in young.items() if max(c.submission_id for c in cs) > learnt_until]
    no_worse, verdict = _verdict(learner, comparison, news, first=not live and len(games) == 1)
    if live and rival is built_in and rival.name != NO_MODEL:
        why = "has trained on those games" if held_out else "can be compared only on held-out games"
        verdict += f" It was not compared with {live.name}, which {why}."
    data = {
        "lists": len(used),
        "games": len(games),
        "held_out_lists": len(held_out),
        "held_out_games_used": sorted(filter(is_held_out, games)),
        "by_basis": Counter(choice.basis for choice in used),
        "fingerprint": training_data.fingerprint(chosen, labels),
        "newest_submission": max(choice.submission_id for choice in used),
        "labels": {label.name: label.id for label in labels.active if label.name in model.labels},
    }
    if layer.kind == SEGMENTS:
        data["actions"] = sum(choice.truth.length for choice in used)
    return Candidate(
        content=model.to_bytes(),
        summary=f"{counted(len(used), layer.item)} of {counted(len(games), 'game')}",
        data=data,
        scores=comparison.new.scores,
        rival=rival.name,
        rival_scores=comparison.rival.scores,
        tables=_tables(learner, comparison, used),
        no_worse=no_worse,
        verdict=verdict,
    )


def _examples(
    layer: Layer, labels: LabelSet, chosen: list[ChosenWork], progress: Progress
) -> Examples:
    learner, by_list = LEARNERS[layer.kind], {choice.list_id: choice for choice in chosen}
    examples: Examples = {}
    for done, subject in enumerate(training_data.subjects(list(by_list))):
        choice = by_list[subject.row.id]
        if example := learner.example(choice.game, subject, choice.truth, choice.lacked):
            examples[choice] = example
        progress((done + 1) / len(by_list))
    if not examples:
        what = "list of a standard game" if layer.kind == SEGMENTS else "standard 1v1 game"
        message = f"No {what} has been submitted yet. Submit or import one first."
        raise Refused("no_training_data", message)
    if layer.kind == EPISODES and not labels_in(choice.truth for choice in examples):
        raise Refused("no_training_data", "No submission has an episode yet. Submit one first.")
    if not all(choice.history_known for choice in examples):
        inferred = learner.with_history(list(examples.values()), training_data.own_labels(labels))
        examples |= {
            c: one for c, one in zip(examples, inferred, strict=True) if not c.history_known
        }
    return examples


def _young(examples: Examples) -> dict[str, list[ChosenWork]]:
    """The young labels, each with the work that uses it."""
    late = sorted(set().union(*(example.lacked for example in examples.values())))
    users = {label: [c for c in examples if label in c.truth.labels] for label in late}
    return {label: chosen for label, chosen in users.items() if 0 < len(chosen) < YOUNG}


def _held_out(learner: Learner, chosen: Sequence[ChosenWork], needed: set[str]) -> set[ChosenWork]:
    """The lists of the fixed fifth of the games; none while the project cannot spare them."""
    held_out = {c for c in chosen if is_held_out(c.game) and c.game not in needed}
    enough = len({choice.game for choice in held_out}) >= 2 and len(held_out) <= len(chosen) / 2
    return held_out if enough and len(chosen) >= learner.fewest_to_spare else set()


def _test_set(held_out: list[ChosenWork], item: str) -> tuple[list[ChosenWork], str]:
    """Work that began from a model's answer favours that model, so other work is preferred."""
    trusted = [choice for choice in held_out if choice.basis != "other"]
    if len(trusted) >= FEWEST_TRUSTED:
        return trusted, f"on {len(trusted):,} held-out adjudicated or blind {item}s"
    return held_out, f"on {counted(len(held_out), f'held-out {item}')}"


def _verdict(
    learner: Learner, comparison: Comparison, news: Sequence[str], first: bool
) -> tuple[bool, str]:
    """`news` are the young labels of which the live model has not seen every use."""
    new, old = comparison.new.criterion, comparison.rival.criterion
    if comparison.rival_name == NO_MODEL:
        return True, "This layer has no built-in model to compare it with."
    if (new is None or old is None) and comparison.rival_name == "starter":
        return False, "There is too little work to compare it with the starter. Label more games."
    if new is None or old is None or (first and new < old):
        why = "A project's first game always gives" if first else "With nothing to score, it is"
        return True, f"{why} a live model."
    word = "Better than" if new > old else "As good as" if new == old else "Worse than"
    rival = _ARTICLES.get(comparison.rival_name, comparison.rival_name)
    figures = f"{comparison.where}: {learner.criterion} is {new:.2%} against {old:.2%}."
    if news and new < old <= new + NOISE + NOISE_SHARE * (1 - old):
        return True, f"It has learnt {', '.join(news)}, and is nearly as good as {rival} {figures}"
    return new >= old, f"{word} {rival} {figures}"


def _tables(learner: Learner, comparison: Comparison, used: Sequence[ChosenWork]) -> list[Table]:
    new, rival, cells = comparison.new, comparison.rival, comparison.new.confusion
    trained = Counter[str]()
    for choice in used:
        trained += choice.truth.segment_counts()
    names = sorted({*trained, *(n for n, f1 in new.label_f1.items() if f1 is not None)} - {""})
    tables = []
    if cells is not None:
        matrix: list[list[Cell]] = [[a, *(cells[a, b] for b in names)] for a in names]
        note = f"{'Actions' if learner.noun == 'segment' else 'Lists'}, {comparison.where}."
        heads = ["Submitted label", *names]
        tables.append(Table("confusion", "Confusion matrix", heads, matrix, note, chart="matrix"))
    used_title = f"{learner.noun.title()}s trained on"
    columns = ["Label", used_title, "F1", f"F1 of {comparison.rival_name}"]
    by_label = [(name, trained[name], new.label_f1[name], rival.label_f1[name]) for name in names]
    bases = Counter(choice.basis for choice in used)
    kinds = {"gold": "Adjudicated", "blind": "Blind submissions", "other": "Other submissions"}
    return [
        *tables,
        Table("labels", "F1 per label", columns, by_label),
        Table("data", "Training data", ["Work", "Lists"], [[kinds[k], bases[k]] for k in kinds]),
        Table(
            "submissions",
            "Submissions trained on",
            ["Submission", "List", "Replay", "Work"],
            [[str(c.submission_id), str(c.list_id), c.game[:12], c.basis] for c in used],
        ),
    ]
