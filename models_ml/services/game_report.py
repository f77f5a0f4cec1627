"""The report on one game, stored or uploaded, as the page and the API both give it."""

from collections.abc import Mapping
from typing import Annotated, TypedDict

from annotations.analysis import builds, economy, openings, pace
from annotations.analysis.chance import WinChance
from annotations.analysis.fights import Fight
from annotations.analysis.game import Analysis, LayerLabels
from annotations.analysis.moments import Moment
from annotations.models import Project, Replay, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import Game, Player, league_name
from annotations.segments import Segment
from annotations.services import access
from annotations.services.annotation import gate, labellings
from annotations.services.library import definitions, derived
from annotations.services.lists import analysis_of
from annotations.services.projects import defaults
from models_ml.benchmarks import gaps
from models_ml.league.verdicts import LeagueVerdict, Verdict
from models_ml.services import labellers, league, league_features

WAITING = (
    "This game is waiting to be read again after an upgrade. Until then some facts are missing."
)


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
    benchmarks: gaps.PlayerBenchmarks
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
    win_chance: WinChance | None
    causes: Annotated[
        dict[str, list[float]] | None,
        "What economy, army, tech and position have added to an even chance, at its times.",
    ]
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
    verdict: Annotated[str | None, "When the game turned, and why. Null without a win chance."]
    moments: Annotated[
        list[Moment], "The greatest swing first; without a win chance, the costliest."
    ]
    fights: list[Fight]
    players: list[PlayerReport]


def of_replay(user: access.Visitor, replay: Replay, labels: bool = True) -> GameReport:
    """A stored game's report. Without `labels` it spoils no blind work, and records no sighting."""
    analysis, project = analysis_of(replay), replay.project
    verdicts = league.judge_stored(replay, league.live(project), analysis.game)
    lists = list(replay.lists.all())
    if labels:
        found = labellings.of_games(project.layers.filter(name__in=defaults.LAYERS), lists, user)
        analysis = analysis.with_labels(found[replay.id])
    rows = {row.player: row for row in lists}
    plans = league_features.stored_plans(replay) | _blind_plans(user, analysis.game)
    report = _report(project, replay.file_name, analysis, verdicts, rows, plans)
    report["replay"] = replay.id
    if derived.is_waiting(replay) and derived.waiting(project):
        report["limits"].append(WAITING)
    return report


def of_game(
    user: access.Visitor,
    project: Project | None,
    name: str,
    analysis: Analysis,
    labels: bool = True,
) -> GameReport:
    """The report on a game that is not stored. Without a project, the built-in models serve."""
    if labels:
        analysis = labellers.with_predictions(user, project, analysis, defaults.LAYERS)
    verdicts = league.judge_game(analysis, league.live(project))
    return _report(project, name, analysis, verdicts, {}, _blind_plans(user, analysis.game))


def _blind_plans(user: access.Visitor, game: Game) -> dict[int, str]:
    """`WITHHELD` for each player whose plan is blind for the user: benchmarks would reveal it."""
    games = {p.actions.list_hash: (game.identity, p.number) for p in game.players}
    hidden = gate.withheld(user, "plan", games, games) if user.is_authenticated else ()
    return {games[key][1]: gaps.WITHHELD for key in hidden}


def _report(
    project: Project | None,
    file: str,
    analysis: Analysis,
    verdicts: Mapping[int, Verdict],
    lists: Mapping[int, StoredList],
    plans: Mapping[int, str],
) -> GameReport:
    game = analysis.game
    rules = definitions.of(project.id) if project else openings.DEFAULTS
    named = {
        p.number: openings.name_of(rules, p.race, own.steps, own.made)
        for p, own in zip(game.players, analysis.summaries, strict=True)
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
        verdict=analysis.verdict,
        moments=analysis.moments,
        fights=analysis.fights,
        players=[
            _player(analysis, p, verdicts[p.number], lists.get(p.number), named[p.number], plans)
            for p in game.players
        ],
    )


def _player(
    analysis: Analysis,
    player: Player,
    verdict: Verdict,
    row: StoredList | None,
    opening: str | None,
    plans: Mapping[int, str],
) -> PlayerReport:
    part = PlayerReport(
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
        benchmarks=gaps.of_player(analysis, player, verdict, plans.get(player.number, "")),
        apm=pace.pace(analysis.game, player) if len(player.actions) else None,
        blind=False,
        withheld=[],
        sources={},
        attention=None,
        episodes=None,
        plan=None,
        opening=opening,
        build_order=builds.build_order(analysis, player),
        making=builds.making(analysis, player),
        win_chance=None,
        causes=None,
        economy=economy.economy(analysis, player),
        army=economy.army(analysis, player),
    )
    if chance := analysis.chance:
        part["win_chance"], causes = chance.curve(player.number), chance.causes(player.number)
        part["causes"] = {cause: added.round(3).tolist() for cause, added in causes.items()}
    for name, layer in analysis.labels.items():
        if player.number in layer.players:
            _add_labels(part, analysis, name, layer)
    return part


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


def _add_labels(part: PlayerReport, analysis: Analysis, name: str, layer: LayerLabels) -> None:
    game, player, colours = analysis.game, analysis.game.player(part["player"]), layer.colours
    if (found := layer.players[player.number]) is None:
        part["withheld"].append(name)
        part["blind"] |= name == ACTIONS
        return
    part["sources"][name], spans = found.source, found.segments()
    if name == ACTIONS:
        times = {one["label"]: one for one in pace.attention(game, player.actions, spans)}
        part["attention"] = Attention(
            segmenter=found.source,
            edges=pace.edges(game, player.actions).round(1).tolist(),
            labels=[{**times[n], "colour": colour} for n, colour in colours.items() if n in times],
        )
    elif name == "episodes":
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
