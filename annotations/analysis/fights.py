"""Fights: where they were, the armies going in, what killed what, and how they went."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.bases import name_of
from annotations.analysis.battles import REACH_CELLS, Battle, Rows
from annotations.analysis.losses import Losses
from annotations.analysis.phrases import counted, listed, plural
from annotations.analysis.state.holdings import forms
from annotations.replays import Kind, Player
from annotations.replays.names.vocabulary import Role, column, research_loops

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

# A side is ahead if it lost at most this share of what the next side did, and this much less.
AHEAD_SHARE, AHEAD_VALUE = 0.8, 100
_LOOKS = 4
"""The times, from a fight's start to its end, at which a unit may be found at it."""
_LARGER, _WORTH_SAYING = 1.3, 400


class FightSide(TypedDict):
    player: int
    army_value: Annotated[int, "Of the units that lived at its start, and came to it."]
    army: Annotated[dict[str, int], "The same units by name, the greatest value first."]
    elsewhere: Annotated[int, "The value of the rest of the army at its start."]
    upgrades: Annotated[list[str], "Finished by its start; of levels, the highest."]
    army_lost: Annotated[int, "Without Overlords, summoned units and hallucinations."]
    workers_lost: int
    buildings_lost: int
    value_lost: Annotated[int, "The minerals plus gas of all in `lost`."]
    lost: Annotated[dict[str, int], "By name, the greatest value first."]
    killed_by: Annotated[dict[str, dict[str, int]], "For each name in `lost`, its known killers."]
    training_orders: Annotated[int, "Orders to train units, given during the fight."]
    swing: Annotated[float | None, "The win chance that it cost this player, from 0 to 1."]


class Fight(TypedDict):
    """Five losses, 700 in value or a town hall, within 30 cells and with no long pause."""

    start: float
    end: float
    x: Annotated[float, "Where most value was lost."]
    y: float
    radius: Annotated[float, "To its farthest loss."]
    place: Annotated[str, "The same in words, such as “in Blue's main base”."]
    ahead: Annotated[int | None, "The team that lost clearly least; null for an even trade."]
    text: Annotated[str, "How it went, and why."]
    players: list[FightSide]


def fights(analysis: "Analysis") -> list[Fight]:
    game, lost, found = analysis.game, analysis.losses, []
    for number, battle in enumerate(analysis.battles):
        if not (lost and battle.is_fight):
            continue
        present = _present(analysis, lost, battle)
        sides = [_side(analysis, lost, number, present, player) for player in game.players]
        spots = lost.x[battle.rows] + 1j * lost.y[battle.rows]
        ahead = team_ahead(analysis, lost, battle.rows)
        found.append(
            Fight(
                start=round(game.seconds(battle.start), 1),
                end=round(game.seconds(battle.end), 1),
                x=battle.place.real,
                y=battle.place.imag,
                radius=round(float(abs(spots - battle.place).max()), 1),
                place=analysis.bases.place(battle.place.real, battle.place.imag, battle.start),
                ahead=ahead,
                text=_text(analysis, lost, battle, sides, ahead),
                players=sides,
            )
        )
    return found


def fight_of(analysis: "Analysis") -> NDArray[np.intp]:
    found = np.full(len(analysis.losses.loop) if analysis.losses else 0, -1)
    for number, battle in enumerate(one for one in analysis.battles if one.is_fight):
        found[battle.rows] = number
    return found


def team_ahead(analysis: "Analysis", lost: Losses, rows: Rows) -> int | None:
    teams = {player.number: player.team for player in analysis.game.players}
    costs = Counter({teams[killer]: 0 for killer in lost.killer[rows].tolist() if killer in teams})
    for player, value in zip(lost.player[rows].tolist(), lost.value[rows].tolist(), strict=True):
        costs[teams[player]] += value
    if len(costs) < 2:
        return None
    (team, least), (_, next_least) = costs.most_common()[:-3:-1]
    return team if least <= min(AHEAD_SHARE * next_least, next_least - AHEAD_VALUE) else None


def _present(analysis: "Analysis", lost: Losses, battle: Battle) -> tuple[Rows, NDArray[np.bool_]]:
    """The `forms` of all armies at the start, and which of them killed, died or stood there."""
    tracker, had = analysis.game.tracker, analysis.part(forms)
    assert tracker
    rows = np.flatnonzero((had.start < battle.start) & (battle.start <= had.end))
    rows = rows[column(tracker.strings, "role")[had.name[rows]] == Role.ARMY]
    involved = np.zeros(len(tracker.units.type) + 1, np.bool_)
    involved[lost.unit[battle.rows]] = involved[
        tracker.units.killer_unit[lost.unit[battle.rows]]
    ] = True
    there = involved[had.unit[rows]]
    if analysis.positions:
        looks = np.linspace(battle.start, battle.end, _LOOKS)
        spots = analysis.positions.sample(looks, had.unit[rows]).view(np.complex64)[..., 0]
        there |= (abs(spots - battle.place) <= REACH_CELLS).any(axis=0)
    return rows, there


def _side(
    analysis: "Analysis",
    lost: Losses,
    number: int,
    present: tuple[Rows, NDArray[np.bool_]],
    player: Player,
) -> FightSide:
    tracker, had, battle = analysis.game.tracker, analysis.part(forms), analysis.battles[number]
    assert tracker
    names, (alive, there) = tracker.strings, present
    price, mine = (
        analysis.values,
        had.owner[alive] == player.number,
    )
    army = had.name[alive[mine & there]]
    own = battle.rows[lost.player[battle.rows] == player.number]
    roles, raw = lost.role[own].tolist(), player.actions.raw
    during = raw.kind[slice(*raw.loop.searchsorted([battle.start, battle.end + 1]))]
    swings = analysis.swings.get(player.number)

    def by_name(units: NDArray[np.uint16]) -> dict[str, int]:
        counts = Counter(units.tolist())
        return {
            names[n]: counts[n] for n in sorted(counts, key=lambda n: (-counts[n] * price[n], n))
        }

    return FightSide(
        player=player.number,
        army_value=int(price[army].sum()),
        army=by_name(army),
        elsewhere=int(price[had.name[alive[mine & ~there]]].sum()),
        upgrades=_upgrades(analysis, player.number, battle.start),
        army_lost=roles.count(Role.ARMY),
        workers_lost=roles.count(Role.WORKER),
        buildings_lost=int(np.count_nonzero(lost.building[own])),
        value_lost=int(lost.value[own].sum()),
        lost=by_name(lost.name[own]),
        killed_by=killers(names, lost, own),
        training_orders=int(np.count_nonzero(during == Kind.TRAIN)),
        swing=None if swings is None else round(max(0.0, -float(swings[number].sum())), 3),
    )


def _upgrades(analysis: "Analysis", player: int, loop: int) -> list[str]:
    assert analysis.game.tracker
    names, done, known = (
        analysis.game.tracker.strings,
        analysis.game.tracker.upgrades,
        research_loops(),
    )
    own = done.name[(done.player == player) & (done.loop > 0) & (done.loop <= loop)].tolist()
    return list(
        {names[n].partition(" Level ")[0]: names[n] for n in own if names[n] in known}.values()
    )


def killers(names: tuple[str, ...], lost: Losses, rows: Rows) -> dict[str, dict[str, int]]:
    """By the name of what was lost, how many each kind of enemy killed, the most first."""
    pairs = Counter(zip(lost.name[rows].tolist(), lost.killer_name[rows].tolist(), strict=True))
    found: dict[str, dict[str, int]] = {}
    for (name, killer), count in pairs.most_common():
        if killer:
            found.setdefault(names[name], {})[names[killer]] = count
    return found


def chief_losses(names: tuple[str, ...], lost: Losses, rows: Rows) -> str:
    """The two greatest, as in "38 Marines (30 to Lurkers)", and any town halls or many workers."""
    counts, values = np.bincount(lost.name[rows]), np.bincount(lost.name[rows], lost.value[rows])
    role, killed_by, parts = column(names, "role"), killers(names, lost, rows), []
    for rank, name in enumerate(
        np.argsort(-values, kind="stable")[: np.count_nonzero(counts)].tolist()
    ):
        count, chief = int(counts[name]), rank < 2 and values[name] >= values.max() / 3
        if chief or role[name] == Role.TOWN_HALL or (role[name] == Role.WORKER and count >= 5):
            killer, kills = next(iter(killed_by.get(names[name], {}).items()), ("", 0))
            whom = "enemy " * (killer == names[name]) + plural(killer)
            by = f" ({f'{kills} ' * (kills < count)}to {whom})"
            parts.append(counted(count, names[name]) + (by if chief and 2 * kills > count else ""))
    return listed(parts)


def _text(
    analysis: "Analysis", lost: Losses, battle: Battle, sides: list[FightSide], ahead: int | None
) -> str:
    """Of the player who lost most on each side, the side that fared worse first."""
    game = analysis.game
    assert game.tracker
    names = game.tracker.strings

    def team(side: FightSide) -> int:
        return game.player(side["player"]).team

    def losses_of(side: FightSide) -> str:
        own = battle.rows[lost.player[battle.rows] == side["player"]]
        return f"{name_of(game.player(side['player']))} lost {chief_losses(names, lost, own)}"

    worst, *rest = sorted(sides, key=lambda side: (team(side) == ahead, -side["value_lost"]))
    theirs = [side for side in rest if team(side) != team(worst)]
    text = "; ".join(losses_of(side) for side in [worst, *theirs[:1]] if side["lost"])
    if ahead is None:
        return f"Even in value: {text}." if theirs and theirs[0]["lost"] else f"{text}."

    army = sum(side["army_value"] for side in sides if team(side) == team(worst))
    enemy, reasons = sum(side["army_value"] for side in theirs), []
    if enemy >= max(_LARGER * army, army + _WORTH_SAYING):
        reasons.append(f"an army of {army:,} against {enemy:,}" if army else "no army there")
    if worst["elsewhere"] >= max(army / 2, _WORTH_SAYING):
        reasons.append(f"units worth {worst['elsewhere']:,} elsewhere")
    levels, other = _levels(worst), _levels(max(theirs, key=lambda side: side["army_value"]))
    if worst["army_lost"] and other >= levels + 2:
        reasons.append(f"{levels} attack and armor upgrades against {other}")
    why = f" {name_of(game.player(worst['player']))} had {listed(reasons)}." * bool(reasons)
    return f"{text}.{why}"


def _levels(side: FightSide) -> int:
    return sum(int(name[-1]) for name in side["upgrades"] if " Level " in name)
