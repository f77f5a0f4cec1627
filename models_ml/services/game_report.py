"""The report on one game, stored or uploaded, as the page and the API both give it."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from annotations.analysis import builds, economy, pace
from annotations.analysis.fights import Fight, fights
from annotations.analysis.moments import Moment, moments
from annotations.models import Project, Replay, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import Game, Player, league_name
from annotations.services.accounts import access
from annotations.services.annotation import gate
from annotations.services.library.lists import game_of
from annotations.services.projects import defaults, layers
from annotations.services.projects.labels import LabelSet
from models_ml.league.verdicts import Verdict
from models_ml.services import league, segmenters
from models_ml.services.segmenters import Segmenter


class LabelAttention(pace.LabelTime):
    colour: str


class Attention(TypedDict):
    segmenter: str
    edges: pace.Edges
    labels: list[LabelAttention]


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
    league: dict[str, Any] | None
    declined: Annotated[str | None, "Why there is no league."]
    apm: pace.Pace | None
    blind: Annotated[bool, "Whether labels are withheld, as this player's game is blind for you."]
    attention: Attention | None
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
    moments: Annotated[list[Moment], "The dearest first."]
    fights: list[Fight]
    players: list[PlayerReport]


def of_replay(user: access.Visitor, replay: Replay, labels: bool = True) -> GameReport:
    """Without `labels`, the report spoils no blind work, and no sighting is recorded."""
    game = game_of(replay)
    verdicts = league.judge_stored(replay, league.live(replay.project), game)
    lists = {row.player: row for row in replay.lists.all()}
    report = _report(replay.id, replay.file_name, game, verdicts, lists)
    return _labelled(report, user, replay.project, game) if labels else report


def of_game(
    user: access.Visitor, project: Project | None, name: str, game: Game, labels: bool = True
) -> GameReport:
    """The game is not stored. Without a project, the rules and the starter models serve."""
    report = _report(None, name, game, league.judge_game(game, league.live(project)), {})
    return _labelled(report, user, project, game) if labels else report


def _report(
    replay: int | None,
    file: str,
    game: Game,
    verdicts: Mapping[int, Verdict],
    lists: Mapping[int, StoredList],
) -> GameReport:
    return GameReport(
        replay=replay,
        file=file,
        sha256=game.sha256,
        map=game.map_name,
        version=game.version,
        mode=game.mode,
        scripted=game.scripted,
        played_at=game.played_at.isoformat() if game.played_at else None,
        seconds=round(game.seconds(), 1),
        tracker_events=game.tracker is not None,
        warnings=list(game.warnings),
        limits=_limits(game),
        moments=moments(game),
        fights=fights(game),
        players=[_player(game, p, verdicts[p.number], lists.get(p.number)) for p in game.players],
    )


def _player(game: Game, player: Player, verdict: Verdict, row: StoredList | None) -> PlayerReport:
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
        attention=None,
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


def _labelled(
    report: GameReport, user: access.Visitor, project: Project | None, game: Game
) -> GameReport:
    segmenter = segmenters.named(project) if project else segmenters.DEFAULT
    hashes = [player.actions.list_hash for player in game.players if len(player.actions)]
    hidden = gate.show_model(user, ACTIONS, dict.fromkeys(hashes, segmenter.name))
    colours = (
        {label.name: label.colour for label in LabelSet.of(layers.named(project)).by_id.values()}
        if project
        else {name: colour for name, colour, *_ in defaults.LABELS}
    )
    for player, part in zip(game.players, report["players"], strict=True):
        part["blind"] = player.actions.list_hash in hidden
        if len(player.actions) and not part["blind"]:
            part["attention"] = _attention(game, player, segmenter, colours)
    return report


def _attention(
    game: Game, player: Player, segmenter: Segmenter, colours: Mapping[str, str]
) -> Attention:
    segments = segmenter.segment(player.actions).segments()
    by_name = {label["label"]: label for label in pace.attention(game, player.actions, segments)}
    return Attention(
        segmenter=segmenter.name,
        edges=pace.edges(game, player.actions).round(1).tolist(),
        labels=[{**by_name[name], "colour": colours[name]} for name in colours if name in by_name],
    )
