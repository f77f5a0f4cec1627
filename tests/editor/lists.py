"""Stored lists whose every action and pre-label is known, and a short way to write segments."""

from annotations.models import Annotation, ListData, PreLabel
from annotations.replays import ActionList
from annotations.services.annotation.patches import Marked
from annotations.services.projects.labels import LabelSet
from tests import factories
from tests.factories import actions_layer

BASE, WORKERS, ARMY = {"Command Center": 1}, {"SCV": 6}, {"Marine": 12, "Medivac": 2}
# Ten actions, a second apart, in four segments.
ROUND = [
    {"kind": "select", "name": "Command Center", "selection": BASE},
    {"kind": "train", "name": "SCV", "selection": BASE},
    {"kind": "train", "name": "SCV", "selection": BASE},
    {"kind": "select", "name": "SCV", "selection": WORKERS},
    {"kind": "right_click", "target": "Mineral Field", "selection": WORKERS, "x": 30, "y": 40},
    {"kind": "select", "name": "Marine", "selection": ARMY},
    {"kind": "right_click", "selection": ARMY, "x": 60, "y": 60},
    {"kind": "right_click", "selection": ARMY, "x": 80, "y": 70, "queued": True},
    {"kind": "select", "name": "Marine", "selection": ARMY},
    {"kind": "attack", "name": "Attack", "selection": ARMY, "x": 110, "y": 120},
]
SEGMENTS = [(0, 3, "TRAIN"), (3, 5, "MINE"), (5, 8, "MOVE"), (8, 10, "ATTACK")]
# The pre-label's confidence, by a segment's start, where it is not 0.9.
DOUBTS = {155: 0.3, 43: 0.5, 208: 0.6}


def in_rounds(rounds=30):
    return [(at + a, at + b, name) for at in range(0, 10 * rounds, 10) for a, b, name in SEGMENTS]


def replace_actions(stored_list, actions):
    ListData.objects.filter(stored_list=stored_list).update(content=actions.to_bytes())
    stored_list.length, stored_list.list_hash = len(actions), actions.list_hash
    stored_list.save()
    stored_list.tasks.filter(layer__kind="segments").update(length=len(actions))


def freeze_prelabel(stored_list, segments):
    """From (start, end, label name, confidence)."""
    labels = LabelSet.of(actions_layer(stored_list.project))
    spans = [(start, end, labels.find(name).id) for start, end, name, _ in segments]
    prelabel = PreLabel(task=factories.task_of(stored_list), source="rules")
    Marked.of(spans, False, [sure for *_, sure in segments]).write(prelabel)
    prelabel.save()


def known_list(project, rounds=30):
    stored_list = factories.stored_replay(project).lists.first()
    rows = [row | {"loop": 16 * i} for i, row in enumerate(ROUND * rounds)]
    replace_actions(stored_list, ActionList.from_rows(rows, "Terran", 16))
    freeze_prelabel(stored_list, [(*s, DOUBTS.get(s[0], 0.9)) for s in in_rounds(rounds)])
    return stored_list


def outline(annotation, start=0, end=10):
    """The stored segments that begin in a range: "0-3 TRAIN!, 3-5 MINE", with ! if confirmed."""
    stored = Annotation.objects.get(id=annotation.id)
    labels = LabelSet.of(stored.layer)
    return ", ".join(
        f"{row['start']}-{row['end']} {labels.resolve(row['label']).name}{'!' * row['confirmed']}"
        for row in Marked.read(stored).as_json()
        if start <= row["start"] < end
    )
