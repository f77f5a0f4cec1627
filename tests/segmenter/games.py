"""Lists and conventions that the segmenter's tests share."""

from functools import cache

import numpy as np

from annotations.replays import read_replay
from annotations.segments import Segmentation, spans_from
from annotations.services import lists
from models_ml.segmenter import rules
from models_ml.segmenter.examples import Example
from tests import factories


@cache
def game(seed):
    return read_replay(factories.game_bytes(seed))


def examples(seeds, convention=rules.segment):
    return [
        Example.of(game(seed).sha256, player.actions, convention(player.actions))
        for seed in seeds
        for player in game(seed).players
    ]


def with_workers(actions):
    """The default guide, but training a worker is WORKER."""
    reading = rules.read(actions)
    worker = np.isin(
        np.array(actions.strings)[actions.clean.name[reading.order]], list(rules.WORKERS)
    )
    label = np.where(worker & (reading.rule == rules.Rule.TRAIN), len(rules.LABELS), reading.label)
    opens = reading.opens | (np.diff(label, prepend=-1) != 0)
    return Segmentation((*rules.LABELS, "WORKER"), spans_from(opens, label))


def triples(segmentation):
    return [(s.start, s.end, s.label) for s in segmentation.segments()]


def submit(stored_list, author, convention=with_workers, **more):
    segments = triples(convention(lists.actions_of(stored_list)))
    return factories.submitted(stored_list, author, segments, **more)
