import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.replays import ActionList, Kind, Side, UnitClass, read_replay
from annotations.segments import check_bounds
from annotations.services.projects import defaults
from models_ml.segmenter import rules
from tests.segmenter.games import triples
from tests.writer import Script, table_one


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


def segmented(script):
    actions = read_replay(script.to_bytes()).player(1).actions
    texts = actions.texts()
    return [(s.label, *texts[s.start : s.end]) for s in rules.segment(actions).segments()]


def made(player, **numbers):
    units = [player.make(name) for name, number in numbers.items() for _ in range(number)]
    player.at(2)
    return units


@pytest.mark.parametrize(
    ("unit", "first", "second"),
    [
        ("Queen", "Creep Tumor", "Spawn Larva"),
        ("OrbitalCommand", "Scanner Sweep", "Extra Supplies"),
        ("HighTemplar", "Psionic Storm", "Feedback"),
    ],
)
def test_each_ability_is_a_purpose_of_its_own(unit, first, second):
    script = Script()
    player = script.player()
    player.select(*made(player, **{unit: 1})).order(first, (5, 5)).at(9).again((9, 9))
    player.order(second, player.base)
    assert [(label, len(rows)) for label, *rows in segmented(script)] == [
        ("USE ABILITY", 3),
        ("USE ABILITY", 1),
    ]


def test_training_several_kinds_is_one_purpose_also_across_tab():
    script = Script()
    player = script.player()
    player.select(*made(player, Barracks=2, Factory=1)).order("Marine").tab(1).order("Hellion")
    assert segmented(script) == [
        ("TRAIN", "Select Barracks ×2, Factory", "Train Marine", "Train Hellion")
    ]


@pytest.mark.parametrize(
    ("units", "at_enemy", "label"),
    [
        ({"Egg": 27, "Overseer": 1, "Roach": 1}, False, "RALLY POINT"),
        ({"Egg": 27, "Overseer": 1, "Roach": 1}, True, "ATTACK"),
        ({"Egg": 2, "BanelingCocoon": 2, "Zergling": 3}, False, "RALLY POINT"),
        ({"Egg": 7, "Zergling": 32}, False, "MOVE"),
        ({"Egg": 1, "Larva": 3}, False, "RALLY POINT"),
        ({"Egg": 3}, True, "RALLY POINT"),
        ({"Barracks": 5, "Marine": 1}, False, "RALLY POINT"),
        ({"BarracksFlying": 2, "Barracks": 1}, False, "MOVE"),
        ({"Nexus": 1, "Probe": 1}, False, "MOVE"),
    ],
)
def test_the_more_numerous_decide_a_right_click(units, at_enemy, label):
    script = Script()
    player, enemy = script.player(), script.player()
    player.select(*made(player, **units)).right_click(enemy.base if at_enemy else (9, 9))
    assert [found for found, *_ in segmented(script)] == [label]


def test_the_hotkey_that_is_already_selected_is_no_new_selection():
    script = Script()
    player = script.player()
    marines = made(player, Marine=6)
    player.select(*marines[:3]).hotkey(1).select(*marines[3:]).hotkey(2)
    player.recall(1).order("Attack", (5, 5)).lose(marines[0])
    player.recall(1).order("Attack", (6, 6)).recall(2).order("Attack", (7, 7))
    player.recall(2).right_click((8, 8))
    assert segmented(script)[2:] == [
        ("ATTACK", "Hotkey 1: Marine ×3", "Attack", "Hotkey 1: Marine ×2", "Attack"),
        ("ATTACK", "Hotkey 2: Marine ×3", "Attack"),
        ("MOVE", "Hotkey 2: Marine ×3", "Right click"),
    ]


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
