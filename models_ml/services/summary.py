"""A prediction as text that a player can read in a terminal."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from textwrap import wrap
from typing import Any

from annotations.analysis import builds, pace
from annotations.analysis.bases import name_of
from annotations.analysis.fights import Fight
from annotations.analysis.game import Analysis
from annotations.replays import Player, clock
from annotations.segments import Segment
from models_ml.benchmarks import gaps
from models_ml.league.history import PlayerHistory, shown_warnings
from models_ml.league.verdicts import Verdict
from models_ml.reports import model_title

_WIDTH = 100
_TIMELINE_STEPS = 60
_BUILD_STEPS = 14
_MOMENTS = 3
_RESULTS = {"win": "won", "loss": "lost", "tie": "tied"}


def text(
    analysis: Analysis,
    prediction: Mapping[str, Any],
    verdicts: Mapping[int, Verdict],
    attention: bool = False,
) -> str:
    """A game's text, from its `prediction` as the API gives it. `attention` charts the segments."""
    game, fights = analysis.game, analysis.fights
    facts = [game.map_name, game.mode, clock(game.seconds()), f"version {game.version}"]
    lines = [f"{prediction['file']}: {', '.join(filter(None, facts))}"]
    lines += [f"Warning: {warning}" for warning in game.warnings]
    if analysis.verdict:
        lines += ["", *wrap(analysis.verdict, _WIDTH)]
    lines += _moments(analysis)
    if fights:
        times = [f"{clock(fight['start'])}-{clock(fight['end'])}" for fight in fights]
        lines += ["", *_field("Fights", times, "")]
    for predicted in prediction["players"]:
        player = game.player(predicted["player"])
        about = [player.race, _RESULTS.get(player.result), None if player.human else "computer"]
        if player.left is not None and player.left < game.end_loop:
            about.append(f"left at {clock(game.seconds(player.left))}")
        lines += ["", f"{player.number}. {player.name} ({', '.join(filter(None, about))})"]
        verdict = verdicts[player.number]
        if verdict.league:
            lines += _league(verdict.league, player.mmr)
        else:
            lines += _field("League", [f"none. {verdict.declined}"])
        if len(player.actions):
            for place, gap in enumerate(gaps.of_player(analysis, player, verdict)["gaps"]):
                lines += _paragraph("" if place else "  Benchmarks", gap["text"])
            lines += _play(analysis, player, predicted, attention)
    return _printable(lines)


def _moments(analysis: Analysis) -> Iterator[str]:
    """The lines on each player's greatest moments, the losers' first."""
    for player in sorted(analysis.game.players, key=lambda player: player.result == "win"):
        own = [moment for moment in analysis.moments if moment["player"] == player.number]
        if own:
            measure = (
                "their cost in resources" if own[0]["swing"] is None else "the win chance lost"
            )
            yield from ("", f"{name_of(player)}'s moments, with {measure}")
        for moment in own[:_MOMENTS]:
            size = f"{moment['cost']:,}" if moment["swing"] is None else f"-{moment['swing']:.0%}"
            yield from _paragraph(f"{clock(moment['start']):>6}{size:>7}", moment["text"])


def combined_text(history: PlayerHistory) -> str:
    """A player's level from several games, as `league.combine_games` gives it, and each game."""
    count, league = history["games_combined"], history["league"]
    lines = [f"{history['player']}, from {count} game{'' if count == 1 else 's'}"]
    lines += [f"Warning: {warning}" for warning in shown_warnings(history)]
    if league:
        lines += _league(league)
    if trend := history["trend"]:
        halves = f"the newer half of {trend['games']} games against the older"
        lines += _field(
            "Trend", [f"{trend['direction']}: {trend['change']:+.1f} leagues, {halves}"]
        )
    lines.append("")
    for game in history["games"]:
        own = game["league"]
        found = f"{own['name']} ({_range(own)})" if own else game["declined"]
        day = (game["played_at"] or "undated")[:10]
        aside = " [not combined]" if own and not game["combined"] else ""
        facts = [game["map"], game["race"], _RESULTS.get(game["result"]), clock(game["seconds"])]
        lines.append(f"  {day:<12}{', '.join(filter(None, facts))}: {found}{aside}")
    return _printable(lines)


def _printable(lines: list[str]) -> str:
    """Names come from files, and may hold a terminal's escape codes."""
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _field(title: str, parts: list[str], indent: str = "  ") -> list[str]:
    """Parts joined by commas, on as many lines as they need. No part is broken."""
    lines = [f"{indent}{title}".ljust(14) + parts[0]]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) + 3 > _WIDTH:
            lines[-1] += ","
            lines.append(" " * 14 + part)
        else:
            lines[-1] += f", {part}"
    return lines


def _paragraph(title: str, sentences: str) -> list[str]:
    return wrap(sentences, _WIDTH, initial_indent=title.ljust(14), subsequent_indent=" " * 14)


def _range(league: Mapping[str, Any]) -> str:
    return " to ".join(dict.fromkeys(league["range"]))


def _league(league: Mapping[str, Any], recorded_mmr: int | None = None) -> Iterator[str]:
    ratings = [f"{recorded_mmr:,} on record"] if recorded_mmr else []
    if mmr := league["mmr"]:
        low, high = mmr["range"]
        ratings.append(f"{mmr['estimate']:,} estimated (90% range: {low:,} to {high:,})")
    if ratings:
        yield from _field("MMR", ratings)
    yield from _field("League", [f"{league['name']} (90% range: {_range(league)})"])
    chances = league["probabilities"].items()
    yield from _field("", [f"{name} {chance:.0%}" for name, chance in chances if chance >= 0.005])
    if league["recorded"]:
        yield from _field("On record", [league["recorded"]])
    if league["gap"]:
        yield from _field("", [league["gap"]])


def _play(
    analysis: Analysis, player: Player, predicted: Mapping[str, Any], attention: bool
) -> Iterator[str]:
    game, actions = analysis.game, player.actions
    yield from _field("APM", [f"{pace.rates(actions)[0] if player.apm is None else player.apm}"])
    if found := predicted["segments"]:
        folded = "" if attention else " (--attention charts them)"
        by = model_title(predicted["segmenter"])
        yield from _field("Segments", [f"{len(found):,} by {by}{folded}"])
    if found and attention:
        segments = [Segment(one["start"], one["end"], one["label"]) for one in found]
        shares = pace.attention(game, actions, segments)
        yield from _timeline(pace.edges(game, actions).tolist(), shares, analysis.fights)
    if plan := predicted["plan"]:
        yield from _field("Plan", [f"{plan['label']} ({plan['confidence']:.0%} sure)"])
    if episodes := predicted["episodes"]:
        spans = [f"{clock(e['start_time'])}-{clock(e['end_time'])} {e['label']}" for e in episodes]
        yield from _field("Episodes", spans)
    if steps := [_step(step) for step in builds.build_order(analysis, player)]:
        rest = [f"and {len(steps) - _BUILD_STEPS} more"] if steps[_BUILD_STEPS:] else []
        yield from _field("Build order", steps[:_BUILD_STEPS] + rest)


def _step(step: Mapping[str, Any]) -> str:
    count = f" x{step['count']}" if step["count"] > 1 else ""
    return f"{clock(step['time'])} {step['name']}{count}{' (cancelled)' * step['cancelled']}"


def _timeline(
    edges: list[float], attention: list[pace.LabelTime], fights: list[Fight]
) -> Iterator[str]:
    """A row for each label, darker where it took more of the player's attention."""
    wide = max(1, _TIMELINE_STEPS // (len(edges) - 1))

    def row(name: str, share: str, marks: list[str]) -> str:
        return f"{name[:14]:<14}{share:>4} |{''.join(mark * wide for mark in marks)}|"

    labels = sorted(attention, key=lambda label: -label["share"])
    for place, label in enumerate(labels):
        marks = [
            " .:+#"[sum(s > low for low in (0, 0.1, 0.25, 0.5))] for s in label["share_by_step"]
        ]
        line = row(label["label"], f"{label['share']:.0%}", marks)
        yield from _field("" if place else "Attention", [line])
    if fights:
        steps = pairwise(edges)
        during = [
            any(f["start"] < end and f["end"] >= start for f in fights) for start, end in steps
        ]
        yield from _field("", [row("fights", "", [" x"[fought] for fought in during])])
    yield " " * 33 + "0:00 " + clock(edges[-1]).rjust(wide * (len(edges) - 1) - 3)
