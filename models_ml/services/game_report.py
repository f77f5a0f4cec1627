"""The report on one game, stored or uploaded, as the page and the API both give it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, TypedDict

from annotations.analysis import builds, economy, openings, pace
from annotations.analysis.fights import Fight, fights
from annotations.analysis.moments import Moment, moments
from annotations.analysis.summary import summaries
from annotations.models import Layer, Project, Replay, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import Game, Player, league_name
from annotations.segments import Labelling, Segment
from annotations.services.accounts import access
from annotations.services.annotation import gate, labellings
from annotations.services.library import derived
from annotations.services.library.lists import game_of
from annotations.services.projects import defaults, layers
from annotations.services.projects.labels import LabelSet
from annotations.services.questions import definitions
from models_ml.league.verdicts import LeagueVerdict, Verdict
from models_ml.segmenter.segmentation import Segmentation
from models_ml.services import labellers, league

WAITING = (
    "This game is waiting to be read again after an upgrade. Until then some facts are missing."
)
_Shown = tuple[str, list[Segment]]
"""A source and its spans."""


class LabelAttention(pace.LabelTime):
    colour: str


class Attention(TypedDict):
    segmenter: Annotated[str, "The source of the segments."]
    edges: pace.Edges
    labels: list[LabelAttention]


class ReportedLabel(TypedDict):
    label: str
    confidence: Annotated[float | None, "Null for people's labels."]
    colour: str


class ReportedEpisode(ReportedLabel):
    start_time: float
    end_time: float


class PlayerReport(TypedDict):
    player: int
    name: str
    race: str
    team: int
    human: bool
    result: str
    mmr: int | None
    replay_league: Annotated[str | None, "As the file has it."]
    recorded: Annotated[str | None, "The file's, or an admin's correction."]
    league: LeagueVerdict | None
    declined: Annotated[str | None, "Why there is no league."]
    apm: pace.Pace | None
    blind: Annotated[bool, "Whether `attention` is withheld, as the list is blind for you."]
    withheld: Annotated[list[str], "The layers whose labels are withheld for that reason."]
    sources: Annotated[dict[str, str], "By layer: gold, submission, or a model's name."]
    attention: Attention | None
    episodes: list[ReportedEpisode] | None
    plan: ReportedLabel | None
    opening: str | None
    build_order: Annotated[list[builds.BuildStep], "The first eight real minutes, without workers."]
    making: Annotated[list[builds.Making], "All that was made in the game, from start to end."]
    economy: economy.Economy | None
    army: economy.Army | None
    list: int | None


class GameReport(TypedDict):
    """Times are seconds on the game's own clock."""

    replay: int | None
    file: str
    sha256: str
    map: str
    version: str
    mode: str
    scripted: bool
    played_at: str | None
    seconds: float
    tracker_events: bool
    warnings: list[str]
    limits: Annotated[list[str], "What this replay cannot show, and why."]
    moments: Annotated[list[Moment], "The costliest first."]
    fights: list[Fight]
    players: list[PlayerReport]


def of_replay(user: access.Visitor, replay: Replay, labels: bool = True) -> GameReport:
    """Without `labels`, the report spoils no blind work, and no sighting is recorded."""
    game, project = game_of(replay), replay.project
    verdicts = league.judge_stored(replay, league.live(project), game)
    lists = list(replay.lists.all())
    report = _report(project, replay.file_name, game, verdicts, {row.player: row for row in lists})
    report["replay"] = replay.id
    if derived.is_waiting(replay) and derived.waiting(project):
        report["limits"].append(WAITING)
    for layer in project.layers.filter(name__in=defaults.LAYERS) if labels else ():
        found = _stored_labels(user, layer, lists)
        _add_labels(report, game, layer.name, found, _colours(project, layer.name))
    return report


def of_game(
    user: access.Visitor, project: Project | None, name: str, game: Game, labels: bool = True
) -> GameReport:
    """The game is not stored. Without a project, the rules and the starter models serve."""
    report = _report(project, name, game, league.judge_game(game, league.live(project)), {})
    for layer in defaults.LAYERS if labels else ():
        found = _predicted_labels(user, project, layer, game)
        _add_labels(report, game, layer, found, _colours(project, layer))
    return report


def _report(
    project: Project | None,
    file: str,
    game: Game,
    verdicts: Mapping[int, Verdict],
    lists: Mapping[int, StoredList],
) -> GameReport:
    rules = definitions.of(project.id) if project else openings.DEFAULTS
    named = {
        p.number: openings.name_of(rules, p.race, own.steps, own.made)
        for p, own in zip(game.players, summaries(game), strict=True)
    }
    return GameReport(
        replay=None,
        file=file,
        sha256=game.sha256,
        map=game.map_name,
        version=game.version,
        mode=game.mode,
        scripted=game.scripted,
        played_at=game.played_at.isoformat() if game.played_at else None,
        # Down, as the clock does: 388.97 s is 6:28 everywhere.
        seconds=int(game.seconds() * 10) / 10,
        tracker_events=game.tracker is not None,
        warnings=list(game.warnings),
        limits=_limits(game),
        moments=moments(game),
        fights=fights(game),
        players=[
            _player(game, p, verdicts[p.number], lists.get(p.number), named[p.number])
            for p in game.players
        ],
    )


def _player(
    game: Game, player: Player, verdict: Verdict, row: StoredList | None, opening: str | None
) -> PlayerReport:
    return PlayerReport(
        player=player.number,
        list=row.id if row else None,
        name=player.name,
        race=player.race,
        team=player.team,
        human=player.human,
        result=player.result,
        mmr=player.mmr,
        replay_league=league_name(player.league),
        recorded=league_name(row.league if row else player.league),
        league=verdict.league,
        declined=verdict.declined,
        apm=pace.pace(game, player) if len(player.actions) else None,
        blind=False,
        withheld=[],
        sources={},
        attention=None,
        episodes=None,
        plan=None,
        opening=opening,
        build_order=builds.build_order(game, player),
        making=builds.making(game, player),
        economy=economy.economy(game, player),
        army=economy.army(game, player),
    )


def _limits(game: Game) -> list[str]:
    computers = not all(player.human for player in game.players)
    if game.tracker is None:
        return [
            "This replay records no units, deaths or economy, so it has no fights or moments.",
            "The build orders are the orders that were given. Some were repeated or made nothing, "
            "so counts may be too high.",
            *["A computer gives no orders that a replay records, so it has no build."] * computers,
        ]
    limits = ["A computer has no actions or camera in a replay."] * computers
    if game.mode in ("arcade", "coop"):
        limits.append("Only the units of a standard game are counted, and no moments are found.")
    return limits


def _colours(project: Project | None, layer: str) -> dict[str, str]:
    if project is None:
        return {name: colour for name, colour, *_ in defaults.LAYERS[layer][1]}
    labels = LabelSet.of(layers.named(project, layer))
    return {label.name: label.colour for label in labels.by_id.values()}


def _stored_labels(
    user: access.Visitor, layer: Layer, lists: Sequence[StoredList]
) -> dict[int, _Shown | None]:
    """By player: gold, else a submission, else the live model's. None where they are withheld."""
    found = labellings.of_lists(layer, lists, user)
    names = LabelSet.of(layer).names

    def shown(labelling: Labelling) -> _Shown:
        named = Segmentation.named(labelling.spans, names)
        return labelling.source, replace(named, confidence=labelling.confidence).segments()

    return {
        row.player: shown(one) if (one := found[row.id]) else None
        for row in lists
        if row.id in found
    }


def _predicted_labels(
    user: access.Visitor, project: Project | None, layer: str, game: Game
) -> dict[int, _Shown | None]:
    labeller = labellers.named(project, layer)
    found = labeller.predict(game)
    hashes = {
        p.number: p.actions.list_hash for p in game.players if p.number in found and len(p.actions)
    }
    hidden = gate.show_model(user, layer, dict.fromkeys(hashes.values(), labeller.name))
    return {
        number: None if list_hash in hidden else (labeller.name, found[number].segments())
        for number, list_hash in hashes.items()
    }


def _add_labels(
    report: GameReport,
    game: Game,
    layer: str,
    found: Mapping[int, _Shown | None],
    colours: Mapping[str, str],
) -> None:
    for player, part in zip(game.players, report["players"], strict=True):
        if player.number not in found:
            continue
        if (shown := found[player.number]) is None:
            part["withheld"].append(layer)
            part["blind"] |= layer == ACTIONS
            continue
        source, spans = shown
        part["sources"][layer] = source
        if layer == ACTIONS:
            times = {one["label"]: one for one in pace.attention(game, player.actions, spans)}
            part["attention"] = Attention(
                segmenter=source,
                edges=pace.edges(game, player.actions).round(1).tolist(),
                labels=[
                    {**times[n], "colour": colour} for n, colour in colours.items() if n in times
                ],
            )
        elif layer == "episodes":
            part["episodes"] = [
                {
                    "start_time": round(game.seconds(span.start), 2),
                    "end_time": round(game.seconds(span.end), 2),
                    **_label(span, colours),
                }
                for span in spans
            ]
        elif spans:
            part["plan"] = _label(spans[0], colours)


def _label(span: Segment, colours: Mapping[str, str]) -> ReportedLabel:
    return ReportedLabel(label=span.label, confidence=span.confidence, colour=colours[span.label])
