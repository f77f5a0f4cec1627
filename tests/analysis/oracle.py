"""Holds a game's report against sc2reader's tracker events and the replay's score screen.

Nothing of Labelr's reader or analysis is used here but the players' names for the game's ids.
"""

import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import reduce
from io import BytesIO
from itertools import pairwise
from operator import or_

import sc2reader
from sc2reader import readers

from annotations.replays.names import vocabulary

# The game's ids of what nobody pays for.
FREE = re.compile(
    "MULE|AdeptPhaseShift|DisruptorPhased|Changeling|Locust|Broodling|InfestorTerran|Infested|Larva"
    "|^Egg|Interceptor|CreepTumor|AutoTurret|Drone(?<!^Drone)|StasisTrap|ForceField|KD8|Nuke|XelNaga"
)
COCOON = re.compile("Cocoon|LurkerMPEgg")
WORKERS = ("SCV", "Probe", "Drone")
HALLS = ("Command Center", "Orbital Command", "Planetary Fortress", "Nexus")
HALLS += ("Hatchery", "Lair", "Hive")
MODES = ("Hellion", "Hellbat", "Gateway", "Warp Gate")
OPENING_LOOPS = 8 * 60 * 22.4


@dataclass
class Unit:
    owner: int
    seen: int
    placed: bool
    fake: bool
    forms: list
    """(loop, id) of each type that it took."""
    done: int | None = None
    died: int | None = None
    killer: int = 0
    site: tuple = ()
    spot: tuple = ()
    killed_by: "Unit | None" = None

    def name(self, loop):
        """None for what is free."""
        key = [key for at, key in self.forms if at <= loop and not COCOON.search(key)][-1:]
        known = key and not FREE.search(key[0]) and vocabulary.listed_unit(key[0])
        return known[0] if known and not self.fake else None

    def kind(self, loop):
        """The name of anything, paid for or not."""
        key = [key for at, key in self.forms if at <= loop and not COCOON.search(key)][-1:]
        known = key and vocabulary.listed_unit(key[0])
        return known[0] if known else None


@dataclass
class Record:
    frames: int
    sides: list
    results: dict
    ratings: dict
    score_screen: dict
    units: list = field(default_factory=list)
    upgrades: list = field(default_factory=list)
    stats: dict = field(default_factory=dict)
    marks_fakes: bool = False


def record(data):
    """What sc2reader finds in a file. It raises on a few odd ones."""
    replay = sc2reader.load_replay(BytesIO(data), load_level=2, engine=None)
    text = replay.archive.read_file("replay.gamemetadata.json")
    found = Record(
        frames=replay.frames,
        sides=sorted(len(team.players) for team in replay.teams),
        results={player.name: player.result for player in replay.players},
        ratings={p.name: p.init_data.get("scaled_rating") for p in replay.humans},
        score_screen=json.loads(text) if text else {},
    )
    reader = readers.TrackerEventsReader()
    born = reader.EVENT_DISPATCH[1]

    def with_ability(frame, fields, build):
        event = born(frame, fields, build)
        event.made_by = fields.get(9)
        return event

    reader.EVENT_DISPATCH = reader.EVENT_DISPATCH | {1: with_ability}
    stream = replay.archive.read_file("replay.tracker.events")
    events = reader(stream, replay) if stream else []
    # A game with a lobby inside it begins when its first workers appear.
    workers = (e for e in events if e.name == "UnitBornEvent" and e.unit_type_name in WORKERS)
    start = next((event.frame for event in workers), 0) * ("GH" in replay.map_name)
    found.frames -= start
    units = {}
    for event in events:
        loop = max(event.frame % 2**32 - start, 0)
        unit = units.get(getattr(event, "unit_id", None))
        match event.name:
            case "UnitBornEvent" | "UnitInitEvent":
                ability = getattr(event, "made_by", None) or b""
                found.marks_fakes |= bool(ability)
                placed, fake = event.name == "UnitInitEvent", ability.startswith(b"Hallucination")
                unit = Unit(event.upkeep_pid, loop, placed, fake, [(loop, event.unit_type_name)])
                unit.done, unit.site = None if placed else loop, event.location
                units[event.unit_id] = unit
            case "UnitDoneEvent" if unit:
                unit.done = loop
            case "UnitTypeChangeEvent" if unit:
                unit.forms.append((loop, event.unit_type_name))
            case "UnitDiedEvent" if unit:
                unit.died, unit.killer, unit.spot = loop, event.killer_pid or 0, event.location
                unit.killed_by = units.get(
                    (event.killing_unit_index or 0) << 18 | (event.killing_unit_recycle or 0)
                )
            case "UpgradeCompleteEvent":
                found.upgrades.append((event.pid, loop, event.upgrade_type_name))
            case "PlayerStatsEvent" if event.frame >= start:
                sample = {
                    "workers": event.workers_active_count,
                    "minerals": event.minerals_current,
                    "gas": event.vespene_current,
                    "mineral_income": event.minerals_collection_rate,
                    "gas_income": event.vespene_collection_rate,
                    "army_value": max(event.stats[11] + event.stats[14], 0),
                    "supply_used": event.food_used,
                    "supply_cap": min(event.food_made, 200),
                    "lost": event.resources_lost,
                }
                found.stats.setdefault(event.pid, {}).setdefault(loop, sample)
    found.units = [unit for unit in units.values() if unit.owner]
    return found


class Check:
    """`wrong` lists what the report misstates, and `checked` counts the facts by kind."""

    def __init__(self, report, truth, loops_per_second, end_loop):
        self.report, self.truth, self.rate, self.end = report, truth, loops_per_second, end_loop
        self.wrong, self.checked = [], Counter()
        self.facts()
        if not report["tracker_events"] or report["mode"] in ("arcade", "coop"):
            return
        for player in report["players"]:
            self.player = player["player"]
            self.units = [unit for unit in truth.units if unit.owner == self.player]
            self.stats = truth.stats.get(self.player, {})
            # Older files do not say what is hallucinated, so they can only bound the counts.
            self.exact = truth.marks_fakes or all(u.forms[0][1] != "Sentry" for u in self.units)
            self.deaths = list(self.lost())
            self.fights()
            self.build(player)
            self.economy(player)
            for moment in report["moments"]:
                if moment["player"] == self.player:
                    self.moment(moment, player)
            self.missed(player)
        self.verdict()

    def that(self, kind, holds, *details):
        self.checked[kind] += 1
        if not holds:
            self.wrong.append((kind, *details))

    def time(self, loop):
        return round(loop / self.rate, 1)

    def facts(self):
        report, truth = self.report, self.truth
        seconds = report["seconds"]
        # A file that an observer leaves running records a length far past the game's.
        idle = truth.frames - seconds * self.rate > 2000
        self.that("length", idle or abs(seconds - truth.frames / self.rate) < 0.1, seconds)
        if report["mode"] in ("1v1", "team", "ffa"):
            mode = "1v1" if truth.sides == [1, 1] else "team" if max(truth.sides) > 1 else "ffa"
            crowd = sum(truth.sides) != len(report["players"])
            self.that("mode", crowd or report["mode"] == mode, report["mode"], truth.sides)
        scores = {row["PlayerID"]: row for row in truth.score_screen.get("Players", [])}
        for player in report["players"]:
            score, number = scores.get(player["player"], {}), player["player"]
            recorded = score.get("Result") if scores else truth.results.get(player["name"])
            if recorded in ("Win", "Loss", "Tie") and len(truth.results) == len(report["players"]):
                self.that("result", player["result"] == recorded.lower(), number, recorded)
            if player["apm"] and score.get("APM"):
                self.that("APM", player["apm"]["game"] == round(score["APM"]), number, score)
            if score.get("MMR", 0) >= 1000:
                # The lobby's figure can differ from the score screen's by one game's points.
                stated = score["MMR"], truth.ratings.get(player["name"].split(" & ")[0])
                self.that(
                    "MMR", player["mmr"] in filter(None, stated), number, player["mmr"], score
                )

    def lost(self):
        for unit in self.units:
            if unit.killer and unit.died <= self.end and (name := unit.name(unit.died)):
                salvaged = name in ("Bunker", "Sensor Tower")
                if unit.killer != unit.owner or (unit.done is not None and not salvaged):
                    yield self.time(unit.died), name, unit

    def alive(self, loop):
        """The finished army by name."""
        names = Counter(
            unit.name(loop)
            for unit in self.units
            if unit.done is not None and unit.done <= loop < (unit.died or math.inf)
        )
        moving = {n for n in names if n and vocabulary.classes_by_name()[n].name == "ARMY"}
        return Counter({n: names[n] for n in moving - {"Overlord", "Dropperlord"}})

    def fights(self):
        fights, claimed = self.report["fights"], Counter()

        def within(fight, time, unit, slack):
            # Before patch 2.1, sc2reader and the game's own tables round a place differently.
            near = math.dist(unit.spot, (fight["x"], fight["y"])) <= fight["radius"] + slack
            return near and fight["start"] <= time <= fight["end"]

        for fight in fights:
            start, end = fight["start"], fight["end"]
            side = next(side for side in fight["players"] if side["player"] == self.player)
            ours, there = (
                Counter(side["lost"]),
                [d for d in self.deaths if within(fight, d[0], d[2], 4)],
            )
            claimed += ours
            most = Counter(name for _, name, _ in there)
            others = [
                one
                for one in fights
                if one is not fight and one["start"] <= end and start <= one["end"]
            ]
            least = Counter(
                name
                for time, name, unit in there
                if start < time < end
                and math.dist(unit.spot, (fight["x"], fight["y"])) < min(fight["radius"], 10) - 4
                and not others
            )
            holds = ours <= most and (least <= ours or not self.exact) and fight["radius"] <= 30
            self.that("losses", holds, self.player, start, ours - most, least - ours)
            workers = sum(ours[name] for name in WORKERS)
            floating = ours["Overlord"] + ours["Dropperlord"]
            counted = side["army_lost"] + side["buildings_lost"] + workers + floating
            self.that("losses", (side["workers_lost"], counted) == (workers, ours.total()), start)
            self.that("fight times", start <= end <= self.time(self.end), start, end)

            kills = Counter(
                (name, u.killed_by and u.killed_by.kind(u.died)) for _, name, u in there
            )
            said = Counter(
                {(n, k): c for n, by in side["killed_by"].items() for k, c in by.items()}
            )
            self.that("killers", said <= kills, self.player, start, said - kills)
            # A time is given to a tenth of a second.
            loops = range(round((start - 0.1) * self.rate) - 1, round((start + 0.1) * self.rate))
            had = reduce(or_, map(self.alive, loops))
            self.that("army going in", Counter(side["army"]) <= had, self.player, start)
            done = self.research(loops[-1])
            known = self.research(loops[0])
            highest = {name.partition(" Level ")[0] for name in side["upgrades"]}
            holds = set(side["upgrades"]) <= done.keys()
            holds &= {name.partition(" Level ")[0] for name in known} <= highest
            self.that("upgrades", holds, self.player, start, side["upgrades"])
        halls = Counter(name for _, name, _ in self.deaths if name in HALLS)
        self.that("town halls in fights", halls <= claimed, self.player, halls - claimed)

    def research(self, until):
        """The loop at which each upgrade was finished."""
        research = {
            vocabulary.upgrade(key): loop
            for player, loop, key in reversed(self.truth.upgrades)
            if player == self.player and 0 < loop <= until
        }
        return {name: research[name] for name in research.keys() & vocabulary.research_loops()}

    def made(self):
        """(name, the loop at which the tracker first saw it, whether that was its start)."""
        for unit in self.units:
            if unit.seen and (name := unit.name(unit.seen)):
                yield name, unit.seen, unit.placed
            names = [(unit.name(loop), loop) for loop, _ in unit.forms]
            for (was, _), (name, loop) in pairwise(names):
                if name and name != was and name not in MODES:
                    yield name, loop, False
        yield from ((name, loop, False) for name, loop in self.research(math.inf).items())

    def build(self, player):
        made = [row for row in self.made() if row[1] <= self.end]
        ours, theirs = Counter(), Counter(name for name, *_ in made)
        for entry in player["making"]:
            ours[entry["name"]] += entry["count"]
        holds = ours == theirs if self.exact else ours <= theirs
        self.that("things made", holds, self.player, ours - theirs, theirs - ours)

        steps, seen = Counter(), defaultdict(list)
        for name, loop, placed in sorted(made):
            seen[name].append((self.time(loop), placed))
        for step in player["build_order"]:
            name, time = step["name"], step["time"]
            steps[name] += step["count"]
            # No build time is over 250 game seconds.
            near = [
                at == time if placed else time < at <= time + 11 + 250 * 16 / self.rate
                for at, placed in seen[name]
            ]
            self.that("build order", any(near) and steps[name] <= theirs[name], self.player, step)
            before = [s["supply_used"] for at, s in self.stats.items() if self.time(at) < time]
            upto = [s["supply_used"] for at, s in self.stats.items() if self.time(at) <= time]
            supplies = {math.ceil(s) for s in before[-1:] + upto[-1:]}
            self.that("supply", not supplies or step["supply"] in supplies, self.player, step)
        early = Counter(n for n, loop, _ in made if loop <= OPENING_LOOPS and n not in WORKERS)
        self.that("build order", early <= steps or not self.exact, self.player, early - steps)

    def economy(self, player):
        ours = player["economy"] or {"time": []}
        theirs = {loop: sample for loop, sample in self.stats.items() if loop <= self.end}
        self.that("economy", ours["time"] == [self.time(loop) for loop in theirs], self.player)
        for key in ours.keys() - {"time"}:
            # sc2reader raises a negative figure to 0.
            values = [max(value, 0) for value in ours[key]]
            self.that("economy", values == [s[key] for s in theirs.values()], self.player, key)
        for place, loop in list(enumerate(theirs))[5::20]:
            alive = self.alive(loop)
            army = Counter(
                {name: counts[place] for name, counts in player["army"]["units"].items()}
            )
            holds = army == alive if self.exact else army <= alive
            self.that("army", holds, self.player, loop, army - alive, alive - army)

    def moment(self, moment, player):
        kind, start, end, text = (moment[key] for key in ("kind", "start", "end", "text"))
        during = [s for loop, s in self.stats.items() if start <= self.time(loop) <= end]
        banks = [s["minerals"] + s["gas"] for s in during]
        seconds = (end - start) * self.rate / 22.4
        finished = [n for n, loop, placed in self.made() if start < self.time(loop) < end]
        fighting = [f for f in self.report["fights"] if f["start"] <= end and start <= f["end"]]
        dead = Counter(name for at, name, _ in self.deaths if start <= at <= end + 0.1)
        dead["worker"] = sum(dead[name] for name in WORKERS)
        figures = [int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", self.unnamed(text))]
        match kind:
            case "supply-block":
                holds = seconds >= 14 and figures[0] in [s["supply_cap"] for s in during]
                holds &= all(math.ceil(s["supply_used"]) >= s["supply_cap"] < 200 for s in during)
            case "no-workers":
                holds = seconds >= 59.9 and not (self.exact and set(finished) & set(WORKERS))
                holds &= all(s["workers"] < 60 and s["supply_used"] < 190 for s in during)
                holds &= figures[-1] == during[0]["workers"]
            case "unspent-bank":
                holds = seconds >= 59.9 and min(banks) > 1000 and sum(figures[-2:]) == max(banks)
                holds &= all(s["supply_used"] < 190 for s in during)
            case "workers-lost" | "buildings-lost" | "lost-fight":
                holds = self.were_lost(text, dead) and dead.total() > 0
                holds &= bool(fighting) or not re.search(r" fights? ", self.unnamed(text))
                spots = [u.spot for at, _, u in self.deaths if start <= at <= end + 0.1]
                holds &= any(math.dist(spot, (moment["x"], moment["y"])) <= 34 for spot in spots)
            case (
                "behind-in-workers"
                | "behind-in-income"
                | "behind-in-army"
                | "behind-in-upgrades"
                | "behind-in-bases"
            ):
                holds = self.gap_holds(moment)
            case "idle-production":
                classes = vocabulary.classes_by_name()
                trained = [n for n in finished if n in classes and classes[n].name in _MOVING]
                holds = bool(fighting) and seconds >= 14.9 and figures[-1] == max(banks)
                holds &= not (self.exact and trained)
        self.that(kind, holds, moment)
        if curve := player["win_chance"]:
            first, last = (curve["chance"][curve["time"].index(time)] for time in (start, end))
            self.that("swing", 0 < moment["swing"] <= first - last + 0.002, moment, first, last)

    def unnamed(self, text):
        for player in sorted(self.report["players"], key=lambda one: -len(one["name"])):
            text = text.replace(f"{player['name'] or 'player ' + str(player['player'])}’s", "")
        return text

    def were_lost(self, text, dead):
        """Whether as many died of each thing that the text counts."""
        text = re.sub(
            r"\(.*?\)|[\d,]+ resources (against [\d,]+|for nothing)|\d+ fights",
            "",
            self.unnamed(text),
        )
        said = re.findall(r"\b(\d+|an?) (worker|[A-Z][\w-]*(?: [A-Z][\w-]*)*)", text)
        return all(
            sum(n for name, n in dead.items() if words.startswith(name[:-2]))
            >= (int(count) if count.isdigit() else 1)
            for count, words in said
        )

    def gap_holds(self, moment):
        """The figures at its end. The game samples its workers before that loop's deaths."""
        ours, theirs = (
            int(n.replace(",", ""))
            for n in re.findall(r"([\d,]*\d) against ([\d,]*\d)", moment["text"])[0]
        )
        loop = next(at for at in self.stats if self.time(at) == moment["end"])
        sample = self.stats[loop]
        halls = [
            u for u in self.units if u.done is not None and u.done <= loop < (u.died or math.inf)
        ]
        army = sum(vocabulary.facts_of(name).value * n for name, n in self.alive(loop).items())
        holds = {
            "workers": abs(ours - sample["workers"]) <= 2,
            "income": ours == sample["mineral_income"] + sample["gas_income"],
            # The table has today's prices, and the game's own sample those of its patch.
            "army": any(abs(ours - one) <= 0.15 * one for one in (army, sample["army_value"]))
            or (ours < army and not self.exact),
            "upgrades": ours == len(self.research(loop)),
            "bases": ours <= sum(unit.name(loop) in HALLS for unit in halls),
        }
        return holds[moment["kind"].removeprefix("behind-in-")] and ours < theirs

    def missed(self, player):
        """A minute in which a loser went from level to far behind in supply, losing far more."""
        other = [stats for number, stats in self.truth.stats.items() if number != self.player]
        if not player["win_chance"] or player["result"] != "loss" or len(other) != 1:
            return
        loops = [loop for loop in self.stats if loop in other[0] and loop <= self.end]
        own = [m for m in self.report["moments"] if m["player"] == self.player]
        for first, last in zip(loops, loops[8:], strict=False):
            (had, has), (their, theirs) = ((s[first], s[last]) for s in (self.stats, other[0]))
            level = had["supply_used"] >= max(their["supply_used"], 30)
            lost, killed = has["lost"] - had["lost"], theirs["lost"] - their["lost"]
            open_game = player["win_chance"]["chance"][loops.index(first)] >= 0.2
            if (
                level
                and open_game
                and has["supply_used"] <= 0.7 * theirs["supply_used"]
                and lost > 2 * killed
            ):
                found = any(
                    m["start"] < self.time(last) and m["end"] > self.time(first) for m in own
                )
                self.that("no moment missed", found, self.player, self.time(first))

    def verdict(self):
        """Its times lie in the game, and one who "left while ahead" lost."""
        if text := self.report["verdict"]:
            players = self.report["players"]
            for player in players:
                text = text.replace(player["name"], player["result"]) if player["name"] else text
            times = [60 * int(m) + int(s) for m, s in re.findall(r"(\d+):(\d\d)", text)]
            holds = bool(times) and max(times) % 3600 <= self.report["seconds"]
            self.that("verdict", holds and not re.search(r"\bwin (left|lost|was \d)", text), text)
            if gap := re.search(r"By (\d+:\d\d) loss was (\d+) workers behind(.*)", text):
                stated = [
                    gap.groups()[:2],
                    *((t, 0) for t in re.findall(r"level at ([\d:]+)", gap[3])),
                ]
                stated += [(t, n) for n, t in re.findall(r"(\d+)(?: behind)? by ([\d:]+)", gap[3])]
                for time, behind in stated:
                    found = self.workers_behind(time)
                    holds = found <= 3 if behind == 0 else abs(found - int(behind)) <= 3
                    self.that("verdict's workers", holds, text, found)
            if cheese := re.match(r"(win|loss) (proxied|rushed|opened) ([^.,]+)", text):
                (number,) = (one["player"] for one in players if one["result"] == cheese[1])
                self.that("verdict's cheese", self.cheesed(number, *cheese.groups()[1:]), text)

    def cheesed(self, number, how, what):
        own = [unit for unit in self.truth.units if unit.owner == number]
        home = next(unit.site for unit in own if unit.name(0) in HALLS)
        early = [unit for unit in own if unit.placed and self.time(unit.seen) <= 201]
        if how == "opened":
            return any(u.kind(u.seen) == "Spawning Pool" and self.time(u.seen) < 25 for u in early)
        if how == "rushed":
            lost = [u for u in self.truth.units if u.died and self.time(u.died) < 120 and u.killer]
            return bool(lost) and math.dist(lost[0].spot, home) > 30
        far = [unit.kind(unit.seen) or "?" for unit in early if math.dist(unit.site, home) > 30]
        return all(
            sum(name.startswith(one[:-1]) for one in far) >= int(count.strip("an") or 1)
            for count, name in (part.split(" ", 1) for part in what.split(" and "))
        )

    def workers_behind(self, time):
        """The loser's, by the game's own sample, which leaves out workers inside gas buildings."""
        loser, winner = sorted(self.report["players"], key=lambda one: one["result"])
        own, other = (self.truth.stats[one["player"]] for one in (loser, winner))
        seconds = sum(int(part) * 60**n for n, part in enumerate(reversed(time.split(":"))))
        loop = min(own.keys() & other.keys(), key=lambda at: abs(self.time(at) - seconds))
        return other[loop]["workers"] - own[loop]["workers"]


_MOVING = ("ARMY", "WORKER")
