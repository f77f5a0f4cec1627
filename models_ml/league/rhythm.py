"""The rhythm of a player's segments: what they attend to, for how long, and how often they return.

The segments are the rules', which are the same in every project and need no training.
"""

import numpy as np

from annotations.replays import ActionList
from models_ml.league.measuring import MINUTE, SECOND, Measures, entropy, gaps, quantiles, ratio
from models_ml.segmenter import rules

_NAMES = [label.lower().replace(" ", "_") for label in rules.LABELS]
_AT_HOME = np.isin(rules.LABELS, ["TRAIN", "BUILD", "UPGRADE", "RESEARCH", "MINE", "RALLY POINT"])
_TRAIN = rules.LABELS.index("TRAIN")


def rhythm(actions: ActionList, end: int) -> Measures:
    reading = rules.read(actions)
    label, start = reading.label[reading.opens], actions.clean.loop[reading.opens]
    seconds = (np.append(start[1:], end) - start) / SECOND if len(start) else np.empty(0)
    counts = np.bincount(label, minlength=len(_NAMES))
    attention = np.bincount(label, seconds, len(_NAMES))
    at_home, minutes = _AT_HOME[label], end / MINUTE
    found = {}
    for name, count, spent in zip(_NAMES, counts.tolist(), attention.tolist(), strict=True):
        found[f"{name}_segment_rate"] = ratio(count, minutes)
        found[f"{name}_segment_seconds"] = ratio(spent, count)
        found[f"{name}_attention"] = ratio(spent, end / SECOND)
    return found | {
        "segment_rate": ratio(len(label), minutes),
        "label_switch_rate": ratio((label[1:] != label[:-1]).sum(), minutes),
        "home_switch_rate": ratio((at_home[1:] != at_home[:-1]).sum(), minutes),
        "attention_entropy": entropy(attention),
        **quantiles("segment_seconds", seconds, (10, 30, 50, 70, 90)),
        **quantiles("home_gap", gaps(start[at_home]), (50, 90)),
        **quantiles("train_round_gap", gaps(start[label == _TRAIN]), (50, 90)),
    }
