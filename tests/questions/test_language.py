"""The query language, on tables small enough to check by eye."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.analysis.minutes import NUMBER
from annotations.analysis.openings import Step
from annotations.analysis.search import FIELDS, QueryError, matches
from annotations.analysis.search.completion import completions
from annotations.analysis.search.meaning import meaning, renamed
from annotations.analysis.search.syntax import of_opponents, parse, quoted, values_of, with_value
from annotations.analysis.search.vocabulary import LayerNames, folders_of

ONE, TWO = "ab12cd34" * 8, "ef56ab78" * 8
LAYERS = {
    "actions": LayerNames(False, ["TRAIN", "MOVE"]),
    "episodes": LayerNames(False, ["SCOUT", "HARASS", "DEFEND", "PUSH"]),
    "plan": LayerNames(True, ["CHEESE", "ALL-IN", "MACRO"]),
    "Team style": LayerNames(True, ["Greedy"]),
}
WHO = {"a": (ONE, 1), "b": (ONE, 2), "c": (TWO, 1), "d": (TWO, 2)}


def events(columns, *rows):
    return pd.DataFrame(
        [(*WHO[who], *rest) for who, *rest in rows], columns=["replay", "player", *columns.split()]
    )


LABELS = {
    "actions": [("a", 0, "TRAIN"), ("a", 9, "MOVE"), ("b", 0, "MOVE")],
    "episodes": [
        *[("a", 60, "SCOUT"), ("a", 200, "DEFEND")],
        *[("b", 50, "SCOUT"), ("b", 190, "HARASS"), ("b", 400, "DEFEND")],
        *[("c", 70, "DEFEND"), ("c", 90, "SCOUT"), ("c", 300, "HARASS")],
    ],
    "plan": [("a", 0, "MACRO"), ("b", 0, "ALL-IN")],
    "Team style": [("d", 0, "Greedy")],
}
TABLES = SimpleNamespace(
    layers=LAYERS,
    openings=["Hatch first", "Proxy Barracks"],
    maps=["Gresvan LE", "Gresvan", "Altitude LE", "Lost and Found LE"],
    made=[],
    labels=lambda layer: events("start_time label", *LABELS[layer]),
    games=pd.DataFrame(
        {
            "replay": [ONE, TWO],
            "file": ["cups/final.SC2Replay", "Ünë wins.SC2Replay"],
            "_folders": [folders_of("All.zip/cups/Round 1/final.SC2Replay"), folders_of("a")],
            "version": ["5.0.14.94137", "5.0.1.81009"],
            "map": ["Gresvan LE", "Altitude LE"],
            "mode": ["1v1", "computer"],
            "played_at": pd.to_datetime(["2023-01-01 00:00", None], utc=True),
            "seconds": [600.5, 200],
        }
    ),
    players=events(
        "name handle race opponent_race result league mmr apm opening era",
        ("a", "Ünë", "2-S2-1-1", "Zerg", "Protoss", "win", "Gold", 3000, 90, "Hatch first", 12),
        ("b", "Bob", "2-S2-1-2", "Protoss", "Zerg", "loss", "Bronze", 3500, 200, None, 12),
        ("c", "Ünë", "2-S2-1-1", "Zerg", "Terran", "win", "Platinum", 3501, 91, None, 8),
        ("d", "Bobbin", "", "Terran", "Zerg", "loss", None, None, None, "Proxy Barracks", 8),
    ).assign(
        human=[True, True, True, False],
        _steps=[
            (Step("Hatchery", 50), Step("Extractor", 70)),
            (Step("Gateway", 40),),
            (Step("Hatchery", 50), Step("Spawning Pool", 70)),
            (Step("Barracks", 50, proxy=True),),
        ],
        # Workers, bases, supply, army, upgrades and chance, at 1:00 and 2:00.
        _minutes=[
            np.array(rows, NUMBER).tobytes()
            for rows in (
                [[15, 1, 16, 0, 0, 50], [22, 2, 30.5, 1200, 0, 70.2]],
                [[16, 1, 17, 0, 0, 50], [21, 1, 25, 300, 1, 29.8]],
                [[14, 1, 15, 0, 0, np.nan]],
                [],
            )
        ],
    ),
    builds=events(
        "time name cancelled",
        ("b", 290, "Dark Shrine", False),
        ("b", 380, "Dark Templar", False),
        ("b", 240, "Stargate", False),
        ("b", 500, "Stargate", False),
        ("d", 50, "Barracks", True),
    ),
    moments=events("start_time kind", ("a", 100, "supply-block"), ("c", 361, "supply-block")),
)


def found(query):
    return "".join(who for who, hit in zip(WHO, matches(query, TABLES), strict=True) if hit)


@pytest.mark.parametrize(
    ("query", "expected"),
    {
        "": "abcd",
        "RACE:zerg Vs:T": "c",
        "-race:zerg": "bd",
        "matchup:zvp": "a",
        "race:terran,vs:zerg": "bd",
        "league:gold, platinum": "ac",
        "league:bronze-gold": "ab",
        "league:none": "d",
        "-league:gold": "bcd",
        "mmr:3000-3500": "ab",
        "-mmr:3000-3500": "cd",
        "mmr>3500": "c",
        "mmr:<=3000,3501-": "ac",
        "apm:91": "c",
        "length:<10:00": "cd",
        "length:5:00-10:00": "ab",
        "patch:5.0": "abcd",
        "patch:5.0.1": "cd",
        "patch:5.0.1.81009 era:8 mode:computer": "cd",
        'map:"gresvan le"': "ab",
        "map:alti": "cd",
        "map:nowhere": "",
        "after:2023-01-01": "ab",
        "before:2023": "",
        "player:üNË result:win": "ac",
        "player:bob": "b",
        "player:2-s2-1-2": "b",
        "opening:“hatch first”": "a",
        'made:"Dark Shrine"<5:00': "b",
        "made:darkshrine < 4:50": "",
        "made:Stargate<4:00": "",
        "made:Stargate<=4:00 made:Stargate>8:00": "b",
        "made:Stargate,DarkShrine<3:00": "",
        "made:Barracks": "",
        "moment:supply-block>6:00": "c",
        "episode:harass<4:00": "b",
        "episode:push": "",
        "-episode:harass": "ad",
        "plan:all-in,macro": "ab",
        '"team style":greedy': "d",
        "actions:move>0:05": "a",
        'sequence:"SCOUT > DEFEND"': "a",
        'sequence:"scout >> defend"': "ab",
        'sequence:"TRAIN>MOVE"': "a",
        'episodes:"defend > scout >> harass"': "c",
        "Dark Templar": "b",
        "bronze": "b",
        "hatch first": "a",
        "bob": "bd",
        "-bob": "ac",
        "ünë": "ac",
        "ünë bobbin": "cd",
        "ünë gresvan": "a",
        "final": "ab",
        "cups": "",
        "folder:Cups/": "ab",
        "folder:cup": "",
        "ef56ab78": "cd",
        "replay:AB": "ab",
        "% <i> é '12:30' -": "",
        "folder:all folder:cups/round1,'round 1' folder:'Cups/Round 1'": "ab",
        # As people type.
        "wins": "ac",
        "name:wins": "cd",
        "protoss loss stargates": "b",
        "protoss win stargate": "",
        "race:zerg and result:win && gold": "a",
        "race:zerg OR race:protoss": "abc",
        "race:terran or race:protoss era:8": "d",
        "dark templar or platinum": "bc",
        "(zerg gold) or (terran loss)": "ad",
        "-(zerg gold)": "bcd",
        "not dark templar": "acd",
        "-dark templar": "acd",
        "zerg vs terran": "c",
        "stargate < 4:01": "b",
        "stargate < 4:00": "",
        "dark shrine<5:00": "b",
        "stargate after 8:00": "b",
        "stargate before 0:03:59.5": "",
        "harass by 3:10": "b",
        "zerg macro": "a",
        "mmr:>3,000": "bc",
        "mmr > 3 500": "c",
        "mmr:3,000–3,500": "ab",
        "mmr:3000 - 3500": "ab",
        "mmr:3000,3501": "ac",
        "apm:90,200": "ab",
        "mmr=3500": "b",
        "mmr≥3500": "bc",
        "map:'Gresvan LE'": "ab",
        "map:‘Gresvan LE’ opening:„Hatch first“": "a",
        "map:«Gresvan LE» —race：zerg": "b",
        "ｒａｃｅ：ｚｅｒｇ，ｔｅｒｒａｎ\u3000league:gold–platinum": "ac",
        # The opponent's side, and the state.
        "vs.made:Stargate<=4:00": "a",
        "vs.made:Stargate<4:00": "",
        "-vs.made:Stargate": "bcd",
        'vs.opening:"Hatch first"': "b",
        "player:ünë vs.player:bobbin": "c",
        "vs.race:terran,protoss": "ac",
        "race:terran,vs.league:gold": "bd",
        "vs.(zerg -gold)": "d",
        "against hatch first": "b",
        'vs."team style":greedy': "c",
        "vs.mmr>3000": "ad",
        "workers@1:00<16": "ac",
        "workers@2:00<30": "ab",
        "-workers@2:00<30": "cd",
        "bases@2:00>=2": "a",
        "bases@2:00=1": "b",
        "vs.army@2:00>1,000": "b",
        "supply@2:00>30": "a",
        "chance@2:00>70": "a",
        "chance@1:00<=100%": "ab",
        "build:hatchery": "ac",
        'build:"Hatchery > Extractor"': "a",
        "build:Barracks": "",
        'vs.build:"proxy barracks"': "c",
        "human:no": "d",
    }.items(),
)
def test_what_a_query_finds(query, expected):
    assert found(query) == expected


@pytest.mark.parametrize(
    ("query", "marked", "said"),
    [
        ("result:win rase:zerg", "rase", "Did you mean race?"),
        ("race:zreg", "zreg", "Did you mean Zerg?"),
        ("made:Dark Shrine", "Dark", '"Dark Shrine"'),
        ("made:Stargate<4", "4", "such as 4:30"),
        ("made:Stargate>3:00<4:00", "<", "term of its own"),
        ('map:"Gresvan LE', '"', "never closed"),
        ("race: zerg", "race:", "missing after race:"),
        ("mmr:3500-3000", "3500-3000", "lower end first"),
        ("after:01/02/2023", "01/02/2023", "2023-01-31"),
        ("plan:cheese<3:00", "3:00", "takes no time"),
        ('sequence:"SCOUT > DEFNED"', "DEFNED", "Did you mean DEFEND?"),
        ('sequence:"SCOUT > MOVE"', '"SCOUT > MOVE"', "of one layer"),
        ("sequence:SCOUT > DEFEND", "DEFEND", "in quotes"),
        ("a " * 41, "a", "at most 40"),
        ("zerg win or protoss", "or", "parentheses"),
        ("zerg or", "or", "both sides"),
        ("zerg - win", "-", "no space after"),
        ("early dark shrine", "early", "how early"),
        ("2 barracks", "2", "not how many"),
        ("stargate at 4:00", "4:00", "Put < before"),
        ("workers<30", "workers", "workers@6:00<"),
        ("zerg not", "not", "missing after"),
        ("(zerg win", "(", "never closed"),
        ("(((((zerg)))))", "(", "at most 4"),
        ("vs vs vs zerg", "vs vs vs zerg", "opponent's opponent's"),
        ("stargte < 4:00", "stargte", "Did you mean Stargate?"),
        ("stargte before 4:00", "stargte", "Did you mean Stargate?"),
        ("stargate 4:00", "4:00", "Put < before"),
        ("stargate before 4", "4", "such as 4:30"),
        ("zerg < 4:00", "4:00", "takes no <"),
        ("race=zerg", "race=zerg", "race:VALUE"),
        ("race!=zerg", "race!=zerg", "-race:VALUE"),
        ("'race:zerg result:win'", "'race:zerg result:win'", "only around a name"),
        ("workers@6:30<30", "workers@6:30", "whole minute"),
        ("workers@6:00", "workers@6:00", "Add a limit"),
        ("workers@6:00!=30", "workers@6:00!", "Use <, > or ="),
        ("army_value@6:00>10", "army_value@6:00", "no quantity"),
        *(
            (query, "-", "minus before the whole term")
            for query in ("vs.-zerg", "race:-zerg", "terran,-zerg", "--zerg", 'made:-"Siege Tank"')
        ),
        ("wrkers@6:00<30", "wrkers@6:00", "Did you mean workers?"),
        ("chance@6:00>0.7", "0.7", "whole number"),
    ],
)
def test_a_mistake_is_pointed_at(query, marked, said):
    with pytest.raises(QueryError) as caught:
        found(query)
    error = caught.value
    assert (query[error.start : error.end], said in error.message) == (marked, True)
    assert str(error).splitlines()[-1] == "  " + " " * error.start + "^" * len(marked)


@pytest.mark.parametrize(
    ("query", "reading"),
    {
        "stim before 7:00 dts": ["made Stimpack before 7:00", "made Dark Templar"],
        "protoss win stargate": ["as Protoss", "result win", "made Stargate"],
        "-race:zerg,terran mmr:>5,000": ["not (as Zerg or as Terran)", "MMR over 5,000"],
        "vs.made:Spire<7:00 bases@5:00=1": [
            "the opponent made Spire before 7:00",
            "1 base at 5:00",
        ],
        "lost and found": ["“lost and found” in a player, map or file name"],
        "stargte": ["“stargte” in a player, map or file name (did you mean Stargate?)"],
        "map:nowhere": ["on the 0 maps with “nowhere”"],
    }.items(),
)
def test_a_query_says_how_it_was_read(query, reading):
    assert meaning(query, TABLES)[1] == reading


PIECES = [
    *(f"{field}:" for field in FIELDS),
    *" -,\"“<>=:\0()'：",
    "4:00",
    "zerg",
    "scout",
    "9",
    "é",
]
PIECES += ["vs.", " or ", " not ", "workers@", " before "]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_a_query_or_a_pointed_mistake(query):
    completions(query, TABLES, lambda _: [])
    try:
        found(query)
    except QueryError as error:
        place = error.start, error.end
    else:
        place = 0, 0
    assert 0 <= place[0] <= place[1] <= len(query)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).filter(str.strip))
def test_any_name_can_be_quoted(name):
    assert parse(f"map:{quoted(name)}")[0].choices[0].value.text == name


def test_a_filter_changes_its_own_term_alone():
    query = with_value("race:zerg -map:x bob", "map", "Gresvan LE")
    assert query == 'race:zerg -map:x bob map:"Gresvan LE"'
    assert values_of(query, "map") == ["Gresvan LE"]
    assert with_value(query, "race", "") == '-map:x bob map:"Gresvan LE"'
    assert with_value("race:zerg OR race:terran bob", "race", "Protoss") == "bob race:Protoss"
    assert with_value("race:zerg or gold", "race", "Terran") == "(race:zerg or gold) race:Terran"
    assert values_of("not race:zerg vs.race:terran", "race") == []


@pytest.mark.parametrize("query", ["", "gold", "zerg era:8", "gold or terran", "vs.(win) map:alti"])
def test_a_turned_query_finds_the_opponents(query):
    assert found(of_opponents(query)) == "".join(
        sorted(found(query).translate(str.maketrans("abcd", "badc")))
    )


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [
        ("opening", 'opening:"hatch first",Other bob', 'opening:"New name",Other bob'),
        ("opening", "-(zerg vs.opening:hatchfirst)", '-(zerg vs.opening:"New name")'),
        ("opening", "win -hatch first", 'win -opening:"New name"'),
        ("opening", 'map:"Hatch first" hatch', 'map:"Hatch first" hatch'),
        ("episodes", 'episode:harass<4:00 sequence:"PUSH >> harass"', None),
    ],
)
def test_a_query_follows_a_renaming(field, before, after):
    names = {"Hatch first": "New name", "HARASS": "RAID"}
    new = renamed(before, field, names, ["PUSH", "HARASS"])
    assert new == (after or before.replace("harass", "RAID"))


@pytest.mark.parametrize(
    ("typed", "first"),
    {
        "result:win ra": "result:win race:",
        "-made:dark": '-made:"Dark Shrine"',
        'made:"dark t': 'made:"Dark Templar"',
        "league:gold,pl": "league:gold,Platinum",
        "gresv": 'map:"Gresvan LE"',
        "player:b": "player:Bob",
        'sequence:"SCOUT > d': 'sequence:"SCOUT > DEFEND"',
        "team": '"Team style":',
        "vs.made:starg": "vs.made:Stargate",
        'zerg made:"Dark Shrine" ': 'zerg made:"Dark Shrine"<2:00',
        "plan:macro ": "plan:macro player:",
        "work": "workers@6:00<",
    }.items(),
)
def test_completion(typed, first):
    offer = completions(typed, TABLES, lambda _: ["Bob"])[0]
    assert typed[: offer.start] + offer.text == first
