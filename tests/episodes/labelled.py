"""The real games whose model-made labels train and score the starters for episodes and plans."""

import csv
from collections import defaultdict
from functools import cache

from annotations.replays import read_replay
from annotations.segments import Segment, Segmentation, as_spans
from models_ml import episodes
from models_ml.episodes import training
from models_ml.episodes.training import EpisodeExample
from models_ml.tags.training import TagExample
from tests.real import FOLDER, ROOT

GIVEN, OURS = FOLDER.parent / "episodes", ROOT / "benchmarks" / "labels"


@cache
def game(sha256):
    return read_replay(next(FOLDER.glob(f"*/{sha256[:16]}.SC2Replay")))


def rows(path):
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            yield (row["replay"], int(row["player"]), row["annotator"]), row


def episode_examples(folder):
    spans = defaultdict(list)
    for key, row in rows(folder / "episodes.csv"):
        rate = game(key[0]).loops_per_second
        start, end = (round(float(row[name]) * rate) for name in ("start_time", "end_time"))
        spans[key].append((start, end, episodes.LABELS.index(row["label"])))
    return [
        EpisodeExample.of(
            game(key[0]), key[1], Segmentation(episodes.LABELS, as_spans(sorted(spans[key])))
        )
        for key, _ in rows(folder / "plans.csv")
    ]


def tag_example(played, player, label):
    return TagExample.of(played, player, Segmentation.of([Segment(0, 1, label)]))


def plan_examples(games, folders=(GIVEN, OURS)):
    return [
        tag_example(game(sha256), player, row["label"])
        for folder in folders
        for (sha256, player, _), row in rows(folder / "plans.csv")
        if sha256 in games
    ]


episode_starter = training.train_starter


def games_of(examples):
    return sorted({example.game for example in examples})
