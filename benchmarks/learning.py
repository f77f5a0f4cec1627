"""How well a team's own labels are learnt from a few games. All labels here are rule-labelled.

python -m benchmarks.learning episodes [--draws 3] [--games development]
python -m benchmarks.learning rare
python -m benchmarks.learning tags
python -m benchmarks.learning segments

The kinds of episode are in `tests/episodes/kinds.py`.
"""

import time
from dataclasses import replace
from itertools import islice
from statistics import fmean
from types import SimpleNamespace

import click
import numpy as np

from annotations.analysis import openings
from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from annotations.replays.names.vocabulary import Role, facts_of
from benchmarks.segmenter import DEVELOPMENT
from benchmarks.teams import late_labels
from models_ml import episodes
from models_ml.episodes.events import is_duel, is_old
from models_ml.episodes.training import EpisodeTally, train
from models_ml.learners import LEARNERS
from models_ml.reports import Table
from models_ml.segmenter import rules
from models_ml.segmenter import training as segment_training
from models_ml.segmenter.examples import Example
from models_ml.segmenter.scores import Tally
from models_ml.tags import training as tag_training
from tests.episodes.kinds import HELD_OUT, KINDS, LOOPS, RARE, marked
from tests.episodes.labelled import tag_example
from tests.real import FOLDER


def duels(count, games="report"):
    """Modern games of over four minutes, in the order of their hashes."""
    paths = [path for name in ("amateur", "ladder-modern") for path in (FOLDER / name).iterdir()]
    paths = [p for p in paths if (p.name[0] in DEVELOPMENT) == (games == "development")]
    read = map(read_replay, sorted(paths, key=lambda path: path.name))
    fit = (g for g in read if g.standard and is_duel(g) and not is_old(g) and g.end_loop > 5400)
    return map(Analysis, islice(fit, count))


def as_people_would(example, random):
    """With a tenth of the episodes missed, and each edge off by up to 3 s."""
    spans = example.truth.spans[random.random(len(example.truth.spans)) >= 0.1]
    spans[:, :2] += (random.uniform(-3, 3, (len(spans), 2)) * LOOPS).astype(np.int32)
    spans[:, :2] = spans[:, :2].clip(0, example.end)
    return replace(example, truth=replace(example.truth, spans=spans[spans[:, 0] < spans[:, 1]]))


def flat(pairs):
    return [example for pair in pairs for example in pair]


@click.group()
def main():
    """All figures are on games that the model was not trained on."""


@main.command("episodes")
@click.option("--draws", default=3, show_default=True)
@click.option("--games", type=click.Choice(["report", "development"]), default="report")
def of_episodes(draws, games):
    """F1 over seconds on 50 games. A draw counts for a kind if it has an episode of it."""
    kinds = {
        name: kind for name, kind in KINDS.items() if games == "report" or name not in HELD_OUT
    }
    pairs = [marked(analysis, kinds) for analysis in duels(50 + 10 * draws, games)]
    settings = {"ten games": (10, False), "three games": (3, False), "ten, noisy": (10, True)}
    scores, seconds, reasons = {(k, s): [] for k in kinds for s in settings}, [], {}
    for title, (size, noisy) in settings.items():
        for draw in range(draws):
            known, random = flat(pairs[50 + 10 * draw :][:size]), np.random.default_rng(draw)
            known = [as_people_would(example, random) if noisy else example for example in known]
            started = time.process_time()
            model = train(known, episodes.starter())
            seconds += [time.process_time() - started] * (size == 10)
            found = [zip(pair, model.find(pair[0]), strict=True) for pair in pairs[:50]]
            tally = EpisodeTally.of(flat(found))
            for label in model.labels:
                scores[label, title].append(tally.label_f1(label) or 0)
                reasons.setdefault(label, model.reason(label))
    means = {k: [fmean(scores[k, s]) if scores[k, s] else None for s in settings] for k in kinds}
    rows = [[f"{k}{' (held out)' * (k in HELD_OUT)}", *own] for k, own in means.items()]
    groups = {
        "tuned on": kinds.keys() - HELD_OUT,
        "held out": kinds.keys() & HELD_OUT,
        "all": kinds,
    }
    for title, group in groups.items():
        own = [[means[k][i] for k in group if means[k][i] is not None] for i in range(3)]
        rows += (
            [[f"mean, {title}", *map(fmean, own)], [f"least, {title}", *map(min, own)]]
            if group
            else []
        )
    click.echo("\n".join(f"{label}: {reason}" for label, reason in reasons.items()))
    click.echo(Table("", "\nF1 over seconds", ["kind", *settings], rows).as_text())
    click.echo(f"Training {len(kinds)} labels on ten games: {fmean(seconds):.1f} s of CPU")


@main.command()
@click.option("--count", default=300, show_default=True, help="Games.")
def rare(count):
    """Games are read in order until three have the kind; ten of those without it are kept."""
    analyses, rows = list(duels(count)), []
    pairs = [marked(analysis, RARE) for analysis in analyses]
    for label in RARE:
        has = np.array([any(label in e.truth.segment_counts() for e in pair) for pair in pairs])
        if has.sum() < 5 or has.mean() >= 0.1:
            rows.append([label, float(has.mean()), None, None, None])
            continue
        known = [*np.flatnonzero(has)[:3], *np.flatnonzero(~has)[:10]]
        model = LEARNERS["episodes"].seeker(flat(pairs[i] for i in known), {}, label)
        rest = np.delete(np.arange(len(pairs)), known)
        chances = [max(model.likeliest(analyses[i], label).values())[0] for i in rest]
        found = int(has[rest[np.argsort(chances)[::-1][:10]]].sum())
        by_chance = 10 * float(has[rest].mean())
        rows.append([label, float(has.mean()), found, by_chance, found / by_chance])
    columns = ["kind", "share of games", "in the next ten", "in ten at random", "ratio"]
    click.echo(Table("", f"From three examples, in {len(pairs)} games", columns, rows).as_text())


def conventions(race, summary):
    """A player's tag under each of four teams' conventions."""
    main = [s for s in summary.steps if facts_of(s.name).role not in (Role.GAS, Role.DEFENCE)]
    hall = min((s.time for s in main if facts_of(s.name).role == Role.TOWN_HALL), default=999)
    before = sum(s.time < hall for s in main)
    return {
        "a new project's openings": openings.name_of(
            openings.DEFAULTS, race, summary.steps, summary.made
        )
        or "Other",
        "the first two buildings": " ".join(step.name for step in main[:2]) or "None",
        "buildings before the natural": f"{race} {min(before, 3)}",
        "the natural's time": "fast" if hall < 100 else "late" if hall < 200 else "none",
    }


@main.command()
def tags():
    """Five draws of ten games. No model can give a tag that its examples lack."""
    players = [
        (analysis, player, conventions(player.race, summary))
        for analysis in duels(150)
        for player, summary in zip(analysis.game.players, analysis.summaries, strict=True)
    ]
    rows = []
    for title in players[0][2]:
        examples = [tag_example(a, player.number, own[title]) for a, player, own in players]
        scores = []
        for first in range(0, 100, 20):
            model, unseen = tag_training.train(examples[first : first + 20]), examples[100:]
            right = tag_training.score((e, e.guess(model)) for e in unseen).accuracy
            scores.append((right, fmean(e.truth.labels[0] in model.labels for e in unseen)))
        count = len({example.truth.labels for example in examples})
        rows.append([title, count, *np.mean(scores, axis=0).tolist()])
    columns = ["convention", "tags", "right", "have a tag of the ten games"]
    click.echo(Table("", "Tags, from ten games", columns, rows, formats=[".1%"]).as_text())


@main.command()
def segments():
    """Twelve lists from before a label, and then four or ten that use it. Three draws."""
    lists = [
        (
            Example.of(
                a.game.sha256,
                p.actions,
                rules.segment(p.actions),
                (),
                SimpleNamespace(analysis=a, number=p.number),
            ),
            late_labels(a.game, p),
        )
        for a in duels(70)
        for p in a.game.players
    ]
    rows = []
    for label in lists[0][1]:
        old = [replace(example, lacked=frozenset([label])) for example, _ in lists[:12]]
        new = [replace(example, truth=truths[label]) for example, truths in lists[12:]]
        users, unseen = [e for e in new[:-40] if label in e.truth.labels], new[-40:]
        rows.append([label])
        for size in (4, 10):
            models = [segment_training.fit(old + users[at : at + size]) for at in (0, 10, 20)]
            tallies = [Tally.of((e.truth, e.guess(model)) for e in unseen) for model in models]
            rows[-1].append(fmean(tally.label_f1(label) or 0 for tally in tallies))
    rows.append(["mean", *np.mean([row[1:] for row in rows], axis=0).tolist()])
    click.echo(Table("", "F1 of a late label", ["label", "4 lists", "10 lists"], rows).as_text())


if __name__ == "__main__":
    main()
