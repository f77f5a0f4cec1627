"""What a scripted player does comes out as the right rows."""

import pytest

from annotations.replays import Event, Kind, read_replay
from tests.writer import Script, table_one


@pytest.fixture(params=[93333, 25604], ids=["modern", "2013"])
def script(request):
    return Script(build=request.param)


def first(script):
    game = read_replay(script.to_bytes())
    assert game.warnings == ()
    return game.players[0].actions


def army(player, marines, medivacs=0):
    units = [player.make(name) for name in ["Marine"] * marines + ["Medivac"] * medivacs]
    player.at(2)
    return units


def test_table_one_of_the_segmentation_paper():
    actions = read_replay(table_one()).players[0].actions
    assert list(zip(actions.seconds().astype(int).tolist(), actions.texts(), strict=True)) == [
        (0, "Select Command Center"),
        (0, "Train SCV"),
        (0, "Train SCV"),
        (0, "Train SCV"),
        (1, "Select SCV ×6"),
        (2, "Right click; target: Mineral Field"),
        (7, "Select Command Center"),
        (8, "Right click; target: Mineral Field"),
    ]


def test_time_is_what_the_clock_showed(script):
    player = script.player()
    player.at(60).select(player.base)
    (row,) = first(script).rows()
    assert (row["loop"], row["time"]) == (1344 if script.modern else 960, 60)


def test_hotkeys_show_their_units(script):
    player = script.player()
    units = army(player, 12, 2)
    player.select(*units[:12]).hotkey(1).select(*units[12:]).hotkey(1, add=True)
    player.select(player.base).recall(1).order("Stimpack")
    assert first(script).texts() == [
        "Select Marine ×12",
        "Set hotkey 1: Marine ×12",
        "Select Medivac ×2",
        "Add to hotkey 1; now Marine ×12, Medivac ×2",
        "Hotkey 1: Marine ×12, Medivac ×2",
        "Stimpack",
    ]


def test_stealing_and_deleting_groups():
    script = Script()
    player = script.player()
    player.select(player.base).update_group(1, 4).select(*player.workers).update_group(1, 5)
    player.update_group(1, 3).hotkey(1, add=True)
    assert [text for text in first(script).texts() if "hotkey" in text] == [
        "Set hotkey 1: Command Center",
        "Add to hotkey 1; now SCV ×12, Command Center",
        "Add to hotkey 1; now SCV ×12",
    ]


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_what_the_game_does_to_steal_units_is_not_the_players_action(lag):
    script = Script()
    player = script.player()
    player.select(*player.workers).hotkey(2).select(player.workers[0])
    loop = player.loop
    for step in (
        lambda: player.update_group(1, 4),
        lambda: player.recall(2),
        lambda: player.select(*player.workers[1:]),
        lambda: player.hotkey(2),
    ):
        step()
        player.loop = loop
    player.loop += lag
    player.select(player.workers[0]).right_click(player.minerals[0]).recall(2)
    assert first(script).texts(raw=True)[2:] == [
        "Select SCV",
        "Set hotkey 1: SCV",
        "Right click; target: Mineral Field",
        "Hotkey 2: SCV ×11",
    ]


@pytest.mark.parametrize("mask", ["Mask", "OneIndices", "ZeroIndices"])
def test_each_way_of_deselecting_past_32_units(script, mask):
    player = script.player()
    units = army(player, 70, 5)
    player.select(*units).order("Stop").select(units[3], *units[40:47], *units[72:], mask=mask)
    assert first(script).texts()[-1] == "Select Marine ×8, Medivac ×3"


def test_repeats_are_resolved_and_point_back(script):
    player = script.player(race="Zerg")
    larvae = [player.make("Larva") for _ in range(8)]
    player.at(2).select(*larvae).camera(40, 40).order("Zergling")
    for _ in range(7):
        player.again()
    player.order("Drone")
    actions = first(script)
    assert actions.texts() == ["Select Larva ×8", "Train Zergling ×8", "Train Drone"]
    assert [row["raw"] for row in actions.rows()] == [[0, 1], [1, 10], [10, 11]]
    assert actions.texts(raw=True)[2:10] == ["Train Zergling"] * 8
    assert actions.raw.event[3] == (Event.REPEAT if script.modern else Event.COMMAND)


def test_a_new_target_is_one_order_with_the_last_ability():
    script = Script()
    player, enemy = script.player(), script.player(race="Zerg")
    player.select(*player.workers).order("Attack", (50, 60))
    player.at(3).again((70.5, 80)).again(enemy.base)
    assert [(r["text"], r["event"], r["x"], r["y"]) for r in first(script).rows()[1:]] == [
        ("Attack", "command_point", 50, 60),
        ("Attack", "update_point", 70.5, 80),
        ("Attack; target: enemy Hatchery", "update_unit", 128, 128),
    ]


@pytest.mark.parametrize(
    ("unit", "selected", "order", "places", "queued", "texts"),
    [
        ("Larva", 2, "Drone", None, False, ["Train Drone (3 presses for 2 Larvae)"]),
        ("Zergling", 1, "Baneling", None, False, ["Train Baneling (3 presses for 1 Zergling)"]),
        ("Barracks", 1, "Marine", None, False, ["Train Marine ×3"]),
        (
            "SpawningPool",
            1,
            "Metabolic Boost",
            None,
            False,
            ["Research Metabolic Boost (3 presses)"],
        ),
        ("Hatchery", 1, "Lair", None, False, ["Upgrade to Lair (3 presses)"]),
        ("Hatchery", 3, "Lair", None, False, ["Upgrade to Lair ×3"]),
        ("WarpGate", 3, "Zealot", (5, 6, 7), True, ["Train Zealot ×3"]),
        ("Marine", 1, "Hold Position", None, False, ["Hold Position ×3"]),
        ("Queen", 1, "Creep Tumor", (5, 6, 7), True, ["Creep Tumor ×3 (queued)"]),
        ("Marine", 1, "Attack", (5, 6, 7), False, ["Attack ×3"]),
        ("Marine", 1, "Attack", (5, 6, 7), True, ["Attack (queued)"] * 3),
        ("Probe", 1, "Pylon", (5, 5, 7), False, ["Build Pylon ×2", "Build Pylon"]),
    ],
)
def test_a_burst_of_one_order_is_one_row(script, unit, selected, order, places, queued, texts):
    player = script.player()
    units = [player.make(unit) for _ in range(selected)]
    targets = [(x, 5) for x in places] if places else [None] * 3
    player.at(2).select(*units).order(order, targets[0], queued).again(targets[1]).again(targets[2])
    actions = first(script)
    assert actions.texts()[1:] == texts
    assert actions.clean.count[1:].sum() == 3


def test_an_order_that_is_repeated_later_keeps_its_own_time(script):
    player = script.player()
    player.select(player.base).order("SCV").again().at(12).again()
    assert [(int(row["time"]), row["text"]) for row in first(script).rows()[1:]] == [
        (0, "Train SCV ×2"),
        (12, "Train SCV"),
    ]


def test_a_held_hotkey_assignment_is_one_row(script):
    player = script.player()
    player.select(*player.workers[:2]).hotkey(4).hotkey(4).hotkey(4).hotkey(5)
    assert [(row["text"], row["count"], row["raw"]) for row in first(script).rows()[1:]] == [
        ("Set hotkey 4: SCV ×2", 2, [1, 4]),
        ("Set hotkey 5: SCV ×2", 2, [4, 5]),
    ]


def test_tab_is_in_the_raw_list_only(script):
    player = script.player()
    player.select(*army(player, 2, 1)).hotkey(1).select(player.base).recall(1).tab(1).order("Stop")
    actions = first(script)
    assert actions.texts()[2:] == ["Hotkey 1: Marine ×2, Medivac", "Stop"]
    assert len(actions.raw) == 6


def test_a_select_says_whose_units_it_picks(script):
    player, ally, enemy = script.player(), script.player(team=1), script.player(race="Zerg")
    for unit in (player.base, ally.base, enemy.workers[0], player.minerals[0]):
        player.select(unit)
    player.take(enemy.workers[0])
    player.select(enemy.workers[0])
    assert [(row["text"], row["side"]) for row in first(script).rows(raw=True)] == [
        ("Select Command Center", "own"),
        ("Select ally Command Center", "ally"),
        ("Select enemy Drone", "enemy"),
        ("Select neutral Mineral Field", "neutral"),
        ("Select Drone", "own"),
    ]


@pytest.mark.parametrize(("own", "selects"), [(True, []), (False, ["Select Marine ×3"])])
def test_boarding_a_transport_is_not_the_players_select(script, own, selects):
    player, enemy = script.player(), script.player()
    medivac, marines = (player if own else enemy).make("Medivac"), army(player, 4)
    player.select(*marines).right_click(medivac).select(*marines[1:]).select(medivac)
    assert first(script).texts(raw=True)[2:-1] == selects


def test_the_noise_rules(script):
    player = script.player()
    player.select(player.base).camera(9, 9).select(*player.workers[:2])
    player.right_click((1, 1)).camera(8, 8).right_click((2, 2))
    player.right_click((3, 3), queued=True).right_click((4, 4), queued=True).camera(7, 7)
    actions = first(script)
    assert [(r["text"], r["x"], r["raw"]) for r in actions.rows()] == [
        ("Select SCV ×2", None, [0, 3]),
        ("Right click", 2, [3, 6]),
        ("Right click (queued)", 3, [6, 7]),
        ("Right click (queued)", 4, [7, 8]),
    ]
    assert len(actions.raw) == 9


@pytest.mark.parametrize("tracker", [True, False])
def test_a_death_is_not_the_players_action(tracker):
    script = Script(tracker=tracker)
    player = script.player()
    units = army(player, 5)
    player.select(*units).hotkey(1).lose(units[2])
    player.right_click((5, 5)).select(player.base).recall(1)
    actions = first(script)
    assert actions.texts(raw=True)[2:] == [
        "Right click",
        "Select Command Center",
        "Hotkey 1: Marine ×4",
    ]
    assert actions.rows()[2]["selection"] == {"Marine": 4}


def test_targets_have_their_side_and_their_type_at_that_moment(script):
    player, ally, enemy = script.player(), script.player(team=1), script.player(race="Zerg")
    player.select(*player.workers)
    for target in (player.base, ally.base, enemy.base, player.geyser):
        player.right_click(target, queued=True)
    enemy.at(5).morph(enemy.base, "Lair")
    player.at(6).right_click(enemy.base, queued=True)
    assert [(r["target"], r["target_class"], r["side"]) for r in first(script).rows()[1:]] == [
        ("Command Center", "town_hall", "own"),
        ("Command Center", "town_hall", "ally"),
        ("Hatchery", "town_hall", "enemy"),
        ("Vespene Geyser", "geyser", "neutral"),
        ("Lair", "town_hall", "enemy"),
    ]


@pytest.mark.parametrize("build", [93333, 99999], ids=["by its link", "by its place"])
def test_targets_in_fog_are_told_apart(build):
    script = Script(build=build)
    player, enemy = script.player(), script.player(race="Protoss")
    player.select(player.workers[0])
    for target in (enemy.minerals[0], enemy.base, enemy.geyser):
        player.right_click(target, queued=True, fog=True)
    targets = [row["target"] for row in first(script).rows()[1:]]
    assert targets == ["Mineral Field", "Nexus", "Vespene Geyser"]


def test_a_lifted_building_keeps_its_name_but_is_not_landed(script):
    player = script.player()
    player.select(player.base).order("Lift Off").morph(player.base, "CommandCenterFlying")
    player.right_click((9, 9))
    _, lift, click = first(script).rows()
    assert (lift["kind"], lift["selection_class"]) == ("move", "town_hall")
    assert (click["selection"], click["selection_class"]) == (
        {"Command Center": 1},
        "flying_building",
    )


@pytest.mark.parametrize(
    ("unit", "order", "target", "kind", "text"),
    [
        ("Factory", "Siege Tank", None, Kind.TRAIN, "Train Siege Tank"),
        ("Zergling", "Baneling", None, Kind.TRAIN, "Train Baneling"),
        ("WarpGate", "Stalker", (5, 5), Kind.TRAIN, "Train Stalker"),
        ("Barracks", "Reactor", None, Kind.BUILD, "Build Reactor"),
        ("Hatchery", "Lair", None, Kind.UPGRADE, "Upgrade to Lair"),
        ("WarpGate", "Transform to Gateway", None, Kind.ABILITY, "Transform to Gateway"),
        ("Forge", "Shields Level 2", None, Kind.UPGRADE, "Upgrade Shields Level 2"),
        ("TwilightCouncil", "Blink", None, Kind.RESEARCH, "Research Blink"),
        ("Stalker", "Blink", (5, 5), Kind.ABILITY, "Blink"),
        ("Queen", "Creep Tumor", (5, 5), Kind.ABILITY, "Creep Tumor"),
        ("Probe", "Return Cargo", None, Kind.ABILITY, "Return Cargo"),
        ("Marine", "Hold Position", None, Kind.MOVE, "Hold Position"),
        ("Barracks", "Set Rally Point", (5, 5), Kind.RALLY, "Set Rally Point"),
    ],
)
def test_kinds_follow_the_label_table(script, unit, order, target, kind, text):
    player = script.player()
    made = player.make(unit)
    player.at(2).select(made).order(order, target)
    actions = first(script)
    assert (actions.clean.kind[1], actions.texts()[1]) == (kind, text)


def test_switching_autocast_is_not_the_order_itself(script):
    player = script.player()
    player.select(player.workers[0]).order("Repair", autocast=True)
    assert first(script).texts()[1] == "Autocast Repair"
