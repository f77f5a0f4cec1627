"""Trains a layer's model on people's work, and decides whether it should go live."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotations.models import Layer
from annotations.segments import EPISODES, SEGMENTS, Segmentation, as_spans, labels_in
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet
from models_ml.learners import LEARNERS, AnyExample, Learner, Scorecard
from models_ml.models import NO_MODEL, ModelVersion
from models_ml.reports import Cell, Progress, Table, counted, part, quiet
from models_ml.segmenter.examples import is_held_out
from models_ml.services import labellers, standing, training_data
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
        # A version from the early days, when all lists were trained on, may know some of them.
        seen = set(live.data["held_out_games_used"]) if live else set()
        fair = [choice for choice in examples if choice in held_out and choice.game not in seen]
        rival = Labeller.of(layer, labels, live) if fair else built_in
        tested, where = _test_set(fair or list(held_out), layer.item)
        splits = [(known, [examples[choice] for choice in tested])]
        model = learner.train(known, names, part(progress, 0.2, 0.75), None)
        guesses = [(example, example.guess(model)) for example in splits[0][1]]
    else:
        guesses, splits = [], learner.folds(known)
        for done, split in enumerate(splits):
            guesses += standing.guessed(learner, names, split)
            progress(0.2 + 0.4 * (done + 1) / len(splits))
        model = learner.train(known, names, part(progress, 0.6, 0.75), guesses)
        rival, where = built_in, "by cross-validation"
    theirs = [rival.guess(example) for example, _ in guesses]
    active = [label.name for label in labels.active]

    def compared(guesses: Sequence[tuple[AnyExample, Segmentation]]) -> Comparison:
        trials = [(*pair, other) for pair, other in zip(guesses, theirs, strict=True)]
        swapped = [] if rival.name == NO_MODEL else [(a, c, b) for a, b, c in trials]
        return Comparison(
            learner.score(trials, active), learner.score(swapped, active), rival.name, where
        )

    comparison, defaults, kept = compared(guesses), set(names.values()), set[str]()
    ignored = bool(defaults) and defaults.isdisjoint(labels_in(one.truth for one in examples))
    worse = rival is built_in and _lose_to_the_starter(comparison, defaults)
    if layer.kind == EPISODES and (ignored or worse):
        # A label of the team's own would carry them live. So they stay the starter's.
        kept = defaults
        model = learner.train([_lacking(one, kept) for one in known], names, quiet, None)
        pairs = zip(guesses, theirs, strict=True)
        comparison = compared([(e, _mixed(own, other, defaults)) for (e, own), other in pairs])
    untested = [label for label in young if label in active] if held_out else []
    scores = comparison.new.label_f1
    standings = standing.assess(
        learner, names, known, splits, scores, untested, part(progress, 0.75, 1)
    )
    hopeless = {n for n, own in standings.items() if layer.kind == EPISODES and own.hopeless}
    proposed = set(model.labels) - (hopeless - defaults)

    games = {choice.game for choice in used}
    learnt_until = live.data.get("newest_submission", 0) if live else 0
    learnt = [name for name, cs in young.items() if max(c.submission_id for c in cs) > learnt_until]
    learnt = [name for name in learnt if name in standings and standings[name].found]
    no_worse, verdict = _verdict(learner, comparison, learnt, first=not live and len(games) == 1)
    if live and rival is built_in and rival.name != NO_MODEL:
        why = "has trained on those games" if held_out else "can be compared only on held-out games"
        verdict += f" It was not compared with {live.name}, which {why}."
    data = {
        "lists": len(used),
        "games": len(games),
        "unreadable_games": len({c.game for c in chosen} - {c.game for c in examples}),
        "held_out_lists": len(held_out),
        "held_out_games_used": sorted(filter(is_held_out, games)),
        "by_basis": Counter(choice.basis for choice in used),
        "fingerprint": training_data.fingerprint(chosen, labels),
        "newest_submission": max(choice.submission_id for choice in used),
        "labels": {one.name: one.id for one in labels.active if one.name in proposed},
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
        tables=[
            *_tables(learner, comparison, used),
            standing.table(standings, model, proposed, kept),
        ],
        no_worse=no_worse,
        verdict=verdict,
    )


def _examples(
    layer: Layer, labels: LabelSet, chosen: list[ChosenWork], progress: Progress
) -> Examples:
    examples = training_data.examples(layer, labels, chosen, progress)
    if not examples:
        duel = "standard 1v1 game with tracker events"
        what = "list of a standard game" if layer.kind == SEGMENTS else duel
        message = f"No {what} has been submitted yet. Submit or import one first."
        raise Refused("no_training_data", message)
    if layer.kind == EPISODES and not labels_in(choice.truth for choice in examples):
        raise Refused("no_training_data", "No submission has an episode yet. Submit one first.")
    return examples


def _lose_to_the_starter(comparison: Comparison, defaults: Collection[str]) -> bool:
    """Whether the default labels do worse than the rival's, while another label does better."""
    new, rival = comparison.new.label_f1, comparison.rival.label_f1
    gains = {label: (new[label] or 0) - (rival[label] or 0) for label in new}
    lost = sum(gain for label, gain in gains.items() if label in defaults) < 0
    return lost and any(gain > 0 for label, gain in gains.items() if label not in defaults)


def _lacking(example: Any, labels: set[str]) -> Any:
    return replace(example, lacked=example.lacked | labels)


def _mixed(own: Segmentation, other: Segmentation, labels: Collection[str]) -> Segmentation:
    """One guess's episodes, but another's of these labels."""
    kept = [one for one in own.segments() if one.label not in labels]
    kept += [one for one in other.segments() if one.label in labels]
    names = tuple(sorted({one.label for one in kept}))
    return Segmentation(
        names, as_spans(sorted((e.start, e.end, names.index(e.label)) for e in kept))
    )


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
    learner: Learner, comparison: Comparison, learnt: Sequence[str], first: bool
) -> tuple[bool, str]:
    """Whether a new model may go live, and why, in a sentence.

    `learnt` are the young labels that it finds, and that have a use newer than the live model.
    """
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
    figures = f"{comparison.where}: {learner.criterion} is {new:.4f} against {old:.4f}."
    if learnt and new < old <= new + NOISE + NOISE_SHARE * (1 - old):
        return (
            True,
            f"It has learnt {', '.join(learnt)}, and is nearly as good as {rival} {figures}",
        )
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
