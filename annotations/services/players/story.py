"""How a player wins and loses, in two or three sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from annotations.analysis.moments import KINDS
from annotations.analysis.phrases import counted, listed
from annotations.replays import clock
from annotations.services.players.career import OwnGame
from annotations.services.players.findings import AGGRESSIVE, ENOUGH, is_planned, record_of

_PLANS = {"MACRO": "macro games", **dict.fromkeys(AGGRESSIVE, "all-ins and cheeses")}
_SHORT, _LONG = 600, 900
_CLEAR_RECORD = 1.2
_CLEAR_LEAD = 75
"""The win chance, in percent, from which a player is clearly ahead."""


def story(games: Sequence[OwnGame], plans: Mapping[int, str]) -> list[str]:
    """The sentences for a player's games as one race, or none if the games are too few."""
    wins, losses = ([game for game in games if game.result == one] for one in ("win", "loss"))
    if len(wins) + len(losses) < ENOUGH:
        return []
    return [_records(games, plans), *_costliest_moment(losses, plans), *_leads(wins, losses)]


def _records(games: Sequence[OwnGame], plans: Mapping[int, str]) -> str:
    groups = defaultdict(list)
    for game in games:
        groups[_PLANS.get(plans.get(game.id, ""))].append(game)
        groups[game.matchup].append(game)
        groups[game.opening and f"{game.opening} games"].append(game)
        groups["games under 10 minutes" if game.seconds < _SHORT else None].append(game)
        groups["games of 15 minutes or more" if game.seconds >= _LONG else None].append(game)
    records = [record_of(name, "", own) for name, own in groups.items() if name]
    whole = record_of("", "", games)
    ranked = sorted(
        (one for one in records if ENOUGH <= one.decided < whole.decided), key=lambda one: one.lead
    )
    said = []
    for how, side in (("well", 1), ("badly", -1)):
        clear = [one for one in ranked[::-side] if side * one.lead >= _CLEAR_RECORD][:2]
        if where := [f"in {one.name} ({one.wins}–{one.losses})" for one in clear]:
            said.append(f"{how} {listed(where)}")
    if not said:
        return f"Stands at {whole.wins}–{whole.losses}, and no kind of game clearly differs."
    return f"Does {', but '.join(said)}."


def _costliest_moment(losses: Sequence[OwnGame], plans: Mapping[int, str]) -> Iterator[str]:
    judged = [game for game in losses if game.moments is not None and game.curve]
    unplanned = (
        [one for one in game.moments or () if not is_planned(one[0], plans.get(game.id))]
        for game in judged
    )
    worst = [moments[0] for moments in unplanned if moments]
    for kind, count in Counter(moment[0] for moment in worst).most_common(1):
        if count >= 3:
            time = clock(round(median(moment[1] for moment in worst if moment[0] == kind), -1))
            yield (
                f"In {count} of {len(judged)} losses the costliest moment was "
                f"{counted(1, KINDS[kind].one)}, typically at about {time}."
            )


def _leads(wins: Sequence[OwnGame], losses: Sequence[OwnGame]) -> Iterator[str]:
    won, lost = ([bytes(game.curve) for game in own if game.curve] for own in (wins, losses))
    thrown = sum(max(curve) >= _CLEAR_LEAD for curve in lost)
    turned = sum(min(curve) <= 100 - _CLEAR_LEAD for curve in won)
    if min(len(won), len(lost)) >= 3:
        yield (
            f"Had been clearly ahead in {thrown or 'none'} of {len(lost)} losses, and came from "
            f"clearly behind in {turned or 'none'} of {len(won)} wins."
        )
