import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.replays import ActionList, Kind, Side, UnitClass, read_replay
from annotations.segments import check_bounds
from annotations.services import defaults
from models_ml.segmenter import rules
from tests.segmenter.games import triples
from tests.writer import table_one


def listed(*rows):
    return ActionList.from_rows([{"time": i, **row} for i, row in enumerate(rows)])


def test_table_one_of_the_paper():
    actions = read_replay(table_one()).player(1).actions
    assert triples(rules.segment(actions)) == [
        (0, 4, "TRAIN"),
        (4, 6, "MINE"),
        (6, 8, "RALLY POINT"),
    ]


def test_the_rules_name_the_default_labels():
    assert set(rules.LABELS) == {label for label, *_ in defaults.LABELS}


@pytest.mark.parametrize(
    ("kind", "name", "label"),
    [
        ("train", "Marine", "TRAIN"),
        ("build", "Reactor", "BUILD"),
        ("upgrade", "Lair", "UPGRADE"),
        ("research", "Blink", "RESEARCH"),
        ("ability", "Chrono Boost", "USE ABILITY"),
        ("ability", "Gather", "MINE"),
        ("ability", "Return Cargo", "MINE"),
        ("hotkey_assign", "Marine", "HOTKEY ASSIGN"),
        ("attack", "Attack", "ATTACK"),
        ("rally", "Set Rally Point", "RALLY POINT"),
        ("move", "Lift Off", "MOVE"),
    ],
)
def test_a_select_takes_the_label_of_its_order(kind, name, label):
    actions = listed({"kind": "select"}, {"kind": kind, "name": name})
    assert triples(rules.segment(actions)) == [(0, 2, label)]


@pytest.mark.parametrize(
    ("selected", "units", "target", "side", "label", "confidence"),
    [
        ("worker", "SCV", "mineral", "neutral", "MINE", 0.95),
        ("worker", "Probe", "gas", "own", "MINE", 0.95),
        ("worker", "Probe", "gas", "enemy", "ATTACK", 0.9),
        ("worker", "SCV", "town_hall", "own", "MOVE", 0.6),
        ("army", "Marine", "mineral", "neutral", "MOVE", 0.9),
        ("army", "Marine SCV", "mineral", "neutral", "MINE", 0.7),
        ("army", "Marine", "army", "enemy", "ATTACK", 0.9),
        ("army", "Marine", "army", "ally", "MOVE", 0.9),
        ("town_hall", "Nexus", "mineral", "neutral", "RALLY POINT", 0.95),
        ("egg", "Egg", None, None, "RALLY POINT", 0.95),
        ("building", "Barracks", "worker", "enemy", "RALLY POINT", 0.95),
        ("building", "Bunker", "worker", "enemy", "ATTACK", 0.9),
        ("flying_building", "Barracks", None, None, "MOVE", 0.9),
        ("unknown", "", "mineral", "neutral", "MINE", 0.5),
        ("unknown", "", None, None, "MOVE", 0.5),
    ],
)
def test_a_right_click(selected, units, target, side, label, confidence):
    click = {"kind": "right_click", "selection_class": selected, "target_class": target}
    click |= {"side": side, "selection": dict.fromkeys(units.split(), 1)}
    [segment] = rules.segment(listed(click)).segments()
    assert (segment.label, segment.confidence) == (label, confidence)


def test_a_new_selection_or_purpose_opens_a_segment_and_a_last_select_does_not():
    kinds = ["select", "train", "train", "select", "train", "rally", "select"]
    found = rules.segment(listed(*({"kind": kind} for kind in kinds)))
    assert triples(found) == [(0, 3, "TRAIN"), (3, 5, "TRAIN"), (5, 7, "RALLY POINT")]


def names(vocabulary):
    return st.sampled_from([member.name.lower() for member in vocabulary])


ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "kind": names(Kind),
            "selection_class": names(UnitClass),
            "target_class": names(UnitClass),
            "side": names(Side),
        }
    ),
    max_size=12,
)


@given(ROWS)
def test_any_list_is_covered(rows):
    segments = rules.segment(listed(*rows)).segments()
    check_bounds([(s.start, s.end) for s in segments], len(rows), complete=True)
    assert all(0 < s.confidence < 1 for s in segments)
