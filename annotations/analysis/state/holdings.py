"""The state's topics of what a player has: economy, forces, production, upgrades and losses."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from annotations.analysis import economy
from annotations.analysis.bases import FOR_EVER
from annotations.analysis.losses import data_build
from annotations.analysis.state.topics import Columns, Numbers, Times, Topic, family
from annotations.replays import Kind
from annotations.replays.names.vocabulary import Role, column, research_loops

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

_ROLES = {
    "workers": (Role.WORKER, "workers"),
    "army_units": (Role.ARMY, "army units"),
    "supply_sources": (Role.SUPPLY, "Depots, Pylons or Overlords"),
    "town_halls": (Role.TOWN_HALL, "town halls"),
    "gas_buildings": (Role.GAS, "gas buildings"),
    "production_buildings": (Role.PRODUCTION, "production buildings"),
    "tech_buildings": (Role.TECH, "tech buildings"),
    "defences": (Role.DEFENCE, "static defences"),
    "add_ons": (Role.ADD_ON, "add-ons"),
}
_ROLE_WORDS = {name: words for name, (_, words) in _ROLES.items()} | {"buildings": "buildings"}
_SAMPLED = {
    "minerals": "minerals in the bank",
    "gas": "gas in the bank",
    "bank": "minerals and gas in the bank",
    "mineral_income": "mineral income",
    "gas_income": "gas income",
    "income": "income",
    "supply_used": "supply",
    "supply_cap": "supply limit",
    "supply_free": "free supply",
    "supply_blocked": "being supply blocked",
    "economy_value": "value of workers, bases and supply",
    "technology_value": "value of other buildings and upgrades",
    "army_in_progress": "value of the army in production",
    "economy_in_progress": "value of the economy in production",
    "technology_in_progress": "value of buildings and upgrades in production",
}


def _economy(analysis: "Analysis", times: Times) -> Columns:
    """As the game last sampled it, which is up to 160 loops ago."""
    found: Columns = {}
    for number, stats in analysis.samples.items():
        last = (stats.loop.searchsorted(times.loops, "right") - 1).clip(0)
        for name, values in economy.quantities(stats).items():
            if name in _SAMPLED:
                rows = found.setdefault(name, np.zeros(times.shape, values.dtype))
                rows[times.row(number)] = values[last]
    return found


def _by_role(names: tuple[str, ...], sums: Numbers, title: str) -> Columns:
    """From sums as (names, players, times). `title` has a {} for the role."""
    role, building = (column(names, fact)[: len(sums)] for fact in ("role", "building"))
    chosen = {name: role == wanted for name, (wanted, _) in _ROLES.items()}
    chosen["buildings"] = building & (role >= Role.WORKER)
    return {title.format(n): sums[rows].sum(axis=0, dtype=np.int32) for n, rows in chosen.items()}


@dataclass(frozen=True, eq=False)
class Forms:
    """What the players' finished units were, from when until when. Hallucinations are left out."""

    unit: Numbers
    """Row of `Tracker.units`."""
    owner: Numbers
    name: Numbers
    start: Numbers
    end: Numbers


def forms(analysis: "Analysis") -> Forms:
    """One in a cocoon is still what went in, but an egg is no larva."""
    tracker = analysis.game.tracker
    assert tracker
    units, morphs, role = tracker.units, tracker.morphs, column(tracker.strings, "role")
    real = (role[units.type] > Role.NEUTRAL) & (units.done >= 0) & ~analysis.hallucinated
    larva = role[units.type[morphs.unit]] == Role.LARVA
    changes = real[morphs.unit] & ((role[morphs.type] != Role.EGG) | larva)
    unit = np.concatenate([np.flatnonzero(real), morphs.unit[changes]])
    order = np.argsort(unit, kind="stable")
    unit = unit[order]
    name = np.concatenate([units.type[real], morphs.type[changes]])[order]
    start = np.concatenate([units.done[real], morphs.loop[changes]])[order]
    died = np.where(units.died[unit] >= 0, units.died[unit], FOR_EVER)
    end = np.minimum(np.where(np.diff(unit, append=-1) == 0, np.roll(start, -1), died), died)
    kept = start < end
    return Forms(unit[kept], units.owner[unit[kept]], name[kept], start[kept], end[kept])


def _forces(analysis: "Analysis", times: Times) -> Columns:
    game, tracker, had = analysis.game, analysis.game.tracker, analysis.part(forms)
    assert tracker
    names, units = tracker.strings, tracker.units
    alive = times.during(had.owner, had.start, had.end, name=had.name)

    building = column(names, "building") & column(names, "is_loss")
    sites = np.flatnonzero(building[units.type] & (units.done != units.begun))
    ends = np.where(units.done[sites] >= 0, units.done[sites], units.died[sites])
    rising = units.owner[sites], units.begun[sites], np.where(ends >= 0, ends, FOR_EVER)
    if "Drone" in names[: len(alive)]:
        # The tracker keeps a Drone until the building that it turns into is finished.
        morphed = (column(names, "made_from") == "Drone")[units.type[sites]]
        drones = alive[names.index("Drone")]
        drones[:] = (drones - times.during(*rising, morphed)[0]).clip(0)

    build, army = data_build(game), column(names, "role") == Role.ARMY
    value = analysis.values * army

    def total(weights: Numbers) -> Numbers:
        rows = np.flatnonzero(weights[: len(alive)])
        return np.asarray(np.einsum("n,npt->pt", weights[rows], alive[rows]), np.float32)

    armed = np.maximum(total(value), 1)
    return {
        **_by_role(names, alive, "{}"),
        "bases": np.array([analysis.bases.mining(p.number, times.loops) for p in game.players]),
        "unfinished_buildings": times.during(*rising)[0],
        "army_value": total(value).astype(np.int32),
        "army_supply": total(column(names, "supply", build) * army),
        "army_kinds": (alive[army[: len(alive)]] > 0).sum(axis=0, dtype=np.int32),
        "air_share": total(value * column(names, "flying")) / armed,
        "gas_share": total(column(names, "gas", build) * army) / armed,
        "army_range": total(value * column(names, "range", build)) / armed,
        **family("has:", names, alive),
    }


def _making(analysis: "Analysis", times: Times) -> Columns:
    made = analysis.production
    research = np.isin(made.names, list(research_loops()))[made.name]
    research &= (made.kind == Kind.RESEARCH) | ~column(made.names, "building")[made.name]
    under_way = (
        made.player,
        made.begun,
        np.where(made.done < analysis.game.end_loop, made.done, FOR_EVER),
    )
    making = times.during(*under_way, ~research, made.name)
    # A Hatchery that turns into a Lair is no new town hall.
    new = ~research & (made.kind != Kind.UPGRADE)
    finished = times.so_far(made.player, under_way[2], new & ~made.cancelled, made.name)
    return {
        **_by_role(made.names, times.during(*under_way, new, made.name), "making_{}"),
        **_by_role(made.names, times.so_far(made.player, made.begun, new, made.name), "{}_begun"),
        **_by_role(made.names, finished, "{}_finished"),
        "making_levels": times.during(*under_way, research & (made.kind == Kind.UPGRADE))[0],
        "making_upgrades": times.during(*under_way, research)[0],
        "upgrades_begun": times.so_far(made.player, made.begun, research)[0],
        "morphing_buildings": times.during(*under_way, ~research & ~new)[0],
        **family("begun:", made.names, times.so_far(made.player, made.begun, name=made.name)),
        **family("making:", made.names, making),
        **family("researching:", made.names, times.during(*under_way, research, made.name)),
    }


def _upgrades(analysis: "Analysis", times: Times) -> Columns:
    tracker = analysis.game.tracker
    assert tracker
    names, done = tracker.strings, tracker.upgrades
    known = research_loops()
    real = np.array([name in known for name in names])[done.name] & (done.loop > 0)
    # The game reports a few of them twice.
    has = times.so_far(done.player, done.loop, real, done.name).clip(max=1)

    def levels(*parts: str) -> Numbers:
        rows = [" Level " in name and any(map(name.__contains__, parts)) for name in names]
        return np.asarray(has[np.array(rows[: len(has)])].sum(axis=0), np.int32)

    return {
        "upgrades": has.sum(axis=0, dtype=np.int32),
        "attack_upgrades": levels("Weapons", "Attacks"),
        "armor_upgrades": levels("Armor", "Plating", "Carapace", "Shields"),
        **family("upgrade:", names, has),
    }


def _losses(analysis: "Analysis", times: Times) -> Columns:
    lost, tracker = analysis.losses, analysis.game.tracker
    assert lost and tracker
    counts = times.so_far(lost.player, lost.loop, name=lost.name)
    by_enemy, army = lost.killer != lost.player, lost.role == Role.ARMY
    kills = times.so_far(lost.killer, lost.loop, by_enemy, lost.name)
    return {
        **_by_role(tracker.strings, counts, "{}_lost"),
        **_by_role(tracker.strings, kills, "{}_killed"),
        "value_lost": times.so_far(lost.player, lost.loop, lost.value)[0],
        "value_killed": times.so_far(lost.killer, lost.loop, lost.value * by_enemy)[0],
        "army_value_lost": times.so_far(lost.player, lost.loop, lost.value * army)[0],
        "army_value_killed": times.so_far(lost.killer, lost.loop, lost.value * army * by_enemy)[0],
        **family("lost:", tracker.strings, counts),
    }


def _role_words(title: str, words: str) -> dict[str, str]:
    return {title.format(name): words.format(said) for name, said in _ROLE_WORDS.items()}


TOPICS = (
    Topic("economy", _economy, _SAMPLED),
    Topic(
        "forces",
        _forces,
        {
            **_ROLE_WORDS,
            "bases": "mining bases",
            "unfinished_buildings": "buildings under construction",
            "army_value": "army value",
            "army_supply": "army supply",
            "army_kinds": "kinds of army unit",
            "air_share": "share of the army that flies",
            "gas_share": "share of the army's value that is gas",
            "army_range": "mean weapon range of the army",
            "has:": "{} count",
        },
    ),
    Topic(
        "production",
        _making,
        {
            **_role_words("making_{}", "{} in production"),
            **_role_words("{}_begun", "{} begun"),
            **_role_words("{}_finished", "{} finished"),
            "making_levels": "attack or armor upgrades being researched",
            "making_upgrades": "upgrades being researched",
            "upgrades_begun": "upgrades begun",
            "morphing_buildings": "buildings turning into better ones",
            "begun:": "{} begun",
            "making:": "{} in production",
            "researching:": "{} being researched",
        },
        looks_ahead=True,
        tracked=False,
    ),
    Topic(
        "upgrades",
        _upgrades,
        {
            "upgrades": "finished upgrades",
            "attack_upgrades": "attack upgrades",
            "armor_upgrades": "armor upgrades",
            "upgrade:": "having {}",
        },
    ),
    Topic(
        "losses",
        _losses,
        {
            **_role_words("{}_lost", "{} lost"),
            **_role_words("{}_killed", "{} killed"),
            "value_lost": "value lost",
            "value_killed": "value killed",
            "army_value_lost": "army value lost",
            "army_value_killed": "army value killed",
            "lost:": "{} losses",
        },
    ),
)
