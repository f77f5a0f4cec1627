"""Our CRF against the paper's features, on the conventions of simulated teams.

python -m benchmarks.segmenter quality [--games development] [--team NAME]
python -m benchmarks.segmenter speed
"""

import time
from collections import namedtuple
from itertools import islice
from statistics import fmean

import click
import numpy as np
import psutil

from annotations.replays import ReplayError, read_replay
from benchmarks.teams import TEAMS
from models_ml.reports import Table
from models_ml.segmenter import paper, rules, training
from models_ml.segmenter.attributes import describe
from models_ml.segmenter.examples import Example
from models_ml.segmenter.scores import Tally, exact_segments
from tests.real import FOLDER
from tests.segmenter.noise import mislabel

DEVELOPMENT = "01234"
"""The segmenter was tuned on the games whose SHA-256 begins with one of these, and on no others."""
FEW, MANY, TESTED, DRAWS = 10, 200, 500, 5
Listed = namedtuple("Listed", "game attributes tokens truths")


def real_lists(games="report"):
    """(game, list) pairs of standard games, in the order of their hashes, so all eras are mixed."""
    paths = [path for path in FOLDER.glob("*/*.SC2Replay") if path.parent.name != "versions"]
    for path in sorted(paths, key=lambda path: path.name):
        if (path.name[0] in DEVELOPMENT) != (games == "development"):
            continue
        try:
            game = read_replay(path.read_bytes())
        except ReplayError:
            continue
        lists = [player.actions for player in game.players if len(player.actions) >= 5]
        if game.standard and len(lists) == 2:
            yield from ((game.sha256, actions) for actions in lists)


def ours(lists, truths):
    pairs = zip(lists, truths, strict=True)
    return training.train([Example(one.game, one.attributes, truth) for one, truth in pairs])


def reviewed(truths, guesses):
    """The share of the wrong segments that lie in the least sure tenth; None without any."""
    wrong = ~np.concatenate(
        [exact_segments(*pair)[0] for pair in zip(truths, guesses, strict=True)]
    )
    order = np.argsort(np.concatenate([guess.confidence for guess in guesses]), kind="stable")
    return float(wrong[order[: len(order) // 10]].sum() / wrong.sum()) if wrong.any() else None


def calibration_error(truths, guesses):
    """The mean gap between confidence and the share that is right, over ten equal groups."""
    right = np.concatenate([exact_segments(*pair)[0] for pair in zip(truths, guesses, strict=True)])
    confidence = np.concatenate([guess.confidence for guess in guesses])
    groups = np.array_split(np.argsort(confidence, kind="stable"), 10)
    return fmean(abs(right[group].mean() - confidence[group].mean()) for group in groups)


def team_row(team, noisy, known, unseen):
    taught, truths = ([one.truths[team] for one in part] for part in (known, unseen))
    taught, given = (mislabel(taught, 0), mislabel(truths, 1)) if noisy else (taught, truths)

    def tally(guesses):
        return Tally.of(zip(truths, guesses, strict=True))

    def guessed(start, size):
        model = ours(known[start : start + size], taught[start : start + size])
        return [model.tag(one.attributes) for one in unseen]

    theirs = paper.train_crf([(one.tokens, t) for one, t in zip(known, taught, strict=True)])
    baseline = tally([theirs.tag(one.tokens) for one in unseen])
    few, many = [guessed(draw * FEW, FEW) for draw in range(DRAWS)], guessed(0, MANY)
    found = [share for guesses in few if (share := reviewed(truths, guesses)) is not None]
    accuracies, best = [tally(guesses).accuracy for guesses in few], tally(many)
    return [
        team + ", 5% label noise" * noisy,
        *(baseline.accuracy, fmean(accuracies), min(accuracies), best.accuracy),
        (1 - best.accuracy) / (1 - baseline.accuracy),
        *(baseline.segment_f1, best.segment_f1),
        *(fmean(found) if found else None, reviewed(truths, many)),
        fmean(calibration_error(given, guesses) for guesses in few),
        calibration_error(given, many),
    ]


@click.group()
def main():
    """All figures are on games that the model was not trained on."""


@main.command()
@click.option("--games", type=click.Choice(["report", "development"]), default="report")
@click.option("--team", "teams", type=click.Choice(list(TEAMS)), multiple=True, default=list(TEAMS))
def quality(games, teams):
    """Accuracy, segment F1, errors found by review, and calibration."""
    conventions = {team: TEAMS[team] for team in teams} | {"default": rules.segment}
    lists = [
        Listed(game, describe(a), paper.tokens(a), {k: f(a) for k, f in conventions.items()})
        for game, a in islice(real_lists(games), MANY + TESTED)
    ]
    known, unseen = lists[:MANY], lists[MANY:]
    scores = []
    for one in known[:40:2]:
        model = ours([one], [one.truths["default"]])
        scores.append(
            Tally.of((u.truths["default"], model.tag(u.attributes)) for u in unseen[:100])
        )
    click.echo(
        f"One list of the default guide, worst of {len(scores)} (the rules score 1 by definition): "
        f"accuracy {min(t.accuracy for t in scores):.6f}, "
        f"segment F1 {min(t.segment_f1 for t in scores):.6f}"
    )
    columns = [
        "Team", "Paper 200", "Ours 10", "(worst)", "Ours 200", "Errors", "F1 paper", "F1 ours",
        "Review 10", "Review 200", "ECE 10", "ECE 200",
    ]  # fmt: skip
    rows = []
    for team in teams:
        for noisy in (False, True):
            rows.append(team_row(team, noisy, known, unseen))
            click.echo(f"{rows[-1][0]} done", err=True)
    formats = [*[".2%"] * 3, ".3%", ".3f", ".3f", ".4f", ".0%", ".0%", ".3f"]
    click.echo(Table("", f"On {len(unseen)} lists", columns, rows, formats=formats).as_text())


@main.command()
@click.option("--team", type=click.Choice(list(TEAMS)), default="fighters")
def speed(team):
    """CPU time of training, from action lists to a model, and memory. With 5% label noise."""
    games, attributes, truths, tokens, describing = [], [], [], [], []
    for game, actions in islice(real_lists(), 10 * MANY):
        started = time.process_time()
        attributes.append(describe(actions))
        describing.append(time.process_time() - started)
        games.append(game)
        truths.append(TEAMS[team](actions))
        tokens.append(paper.tokens(actions))
    truths = mislabel(truths, 0)
    examples = list(map(Example, games, attributes, truths))
    training.train(examples[:4])  # Loads the compiled code, as the baseline's is loaded.

    def seconds(count):
        started = time.process_time()
        training.train(examples[:count])
        return time.process_time() - started + sum(describing[:count])

    small, large = fmean([seconds(MANY), seconds(MANY)]), seconds(len(examples))
    peak = peak_megabytes()
    import sklearn_crfsuite  # noqa: F401

    started = time.process_time()
    paper.fit_crfsuite(list(zip(tokens[:MANY], truths, strict=False)), iterations=None)
    baseline = time.process_time() - started
    click.echo(
        f"{MANY} lists, the paper's features on sklearn-crfsuite's defaults: {baseline:.1f} s"
    )
    click.echo(f"{MANY} lists, ours: {small:.1f} s, {small / baseline:.3f} of that (target 0.25)")
    click.echo(f"{len(examples):,} lists: {large:.1f} s, {large / small:.1f} times (target 12)")
    click.echo(f"Peak memory of the whole process: {peak:,.0f} MB (target 2,000)")


def peak_megabytes():
    if psutil.WINDOWS:
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if psutil.MACOS else 1e3)


if __name__ == "__main__":
    main()
