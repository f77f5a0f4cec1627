"""The report on one game, stored or uploaded, as the page and the API both give it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, Any

from annotations.models import Project, Replay, StoredList
from annotations.replays import (
    ActionList,
    Game,
    Player,
    ReplayError,
    find_in_upload,
    league_name,
    read_replay,
)
from annotations.services import access, blindness, defaults, hooks
from annotations.services.errors import Refused, TooLarge
from annotations.services.labels import LabelSet
from annotations.services.lists import game_of
from models_ml.league import replaying
from models_ml.league.verdicts import Verdict
from models_ml.models import ModelVersion
from models_ml.segmenter import rules
from models_ml.services import league, versions

MAX_UPLOADED_GAMES = 20


def of_replay(user: access.Visitor, replay: Replay) -> dict[str, Any]:
    game = game_of(replay)
    verdicts = league.judge_stored(replay, live_league(replay.project), game)
    lists = {row.player: row for row in replay.lists.all()}
    report = _report(user, replay.project, game, verdicts, lists)
    return {"replay": replay.id, "file": replay.file_name} | report


def of_game(user: access.Visitor, project: Project | None, name: str, game: Game) -> dict[str, Any]:
    """Nothing is stored. Without a project, the rules and the starter model serve."""
    verdicts = league.judge_game(game, live_league(project))
    return {"replay": None, "file": name} | _report(user, project, game, verdicts, {})


def live_league(project: Project | None) -> ModelVersion | None:
    return versions.live(project, league.KIND) if project else None


class Uploads:
    """Yields the names and games of uploaded replays and zips, one at a time.

    A file that cannot be read is noted in `warnings`, and refused only if no other can be.
    """

    def __init__(self, files: Iterable[IO[bytes]]) -> None:
        self.files = files
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, Game]]:
        entries = (entry for file in self.files for entry in find_in_upload(file, file.name))
        refusals: list[Refused] = []
        any_read = False
        for entry in islice(entries, MAX_UPLOADED_GAMES):
            try:
                game = read_replay(entry.read())
            except ReplayError as error:
                refusal = TooLarge if error.code == "too_large" else Refused
                refusals.append(refusal(error.code, f"{entry.name}: {error.message}"))
                self.warnings.append(f"{entry.name} is left out. {error.message}")
            else:
                any_read = True
                yield entry.name, game
        if next(entries, None):
            raise TooLarge(
                "too_large",
                f"Send at most {MAX_UPLOADED_GAMES} replays at a time. "
                "For more, add them to a project and open the player's page.",
            )
        if refusals and not any_read:
            raise refusals[0]

    def noted_in(self, answer: dict[str, Any]) -> dict[str, Any]:
        return answer | {"warnings": [*self.warnings, *answer["warnings"]]}


def _report(
    user: access.Visitor,
    project: Project | None,
    game: Game,
    verdicts: Mapping[int, Verdict],
    lists: Mapping[int, StoredList],
) -> dict[str, Any]:
    hidden = blindness.hidden_hashes(user, [player.actions.list_hash for player in game.players])
    propose = hooks.prelabeller(project) if project else _by_rules
    colours = (
        {label.name: label.colour for label in LabelSet.of(project).by_id.values()}
        if project
        else {name: colour for name, colour, *_ in defaults.LABELS}
    )
    players = []
    for player in game.players:
        row, verdict = lists.get(player.number), verdicts[player.number]
        recorded = row.league if row else player.league
        acted = len(player.actions) > 0
        blind = acted and player.actions.list_hash in hidden
        players.append(
            {
                "player": player.number,
                "list": row and row.id,
                "name": player.name,
                "race": player.race,
                "team": player.team,
                "human": player.human,
                "result": player.result,
                "replay_league": league_name(player.league),
                "recorded": league_name(recorded),
                "league": verdict.league,
                "declined": verdict.declined,
                "apm": replaying.pace(game, player.actions) if acted else None,
                "blind": blind,
                "attention": _attention(game, player, propose, colours)
                if acted and not blind
                else None,
                "build_order": replaying.build_order(game, player),
            }
        )
    return {
        "sha256": game.sha256,
        "map": game.map_name,
        "version": game.version,
        "mode": game.mode,
        "scripted": game.scripted,
        "played_at": game.played_at and game.played_at.isoformat(),
        "seconds": round(game.seconds(), 1),
        "tracker_events": game.tracker is not None,
        "warnings": list(game.warnings),
        "fights": replaying.fights(game),
        "players": players,
    }


def _by_rules(actions: ActionList) -> hooks.Proposal:
    return hooks.Proposal("rules", rules.segment(actions).segments())


def _attention(
    game: Game, player: Player, propose: hooks.PreLabeller, colours: Mapping[str, str]
) -> dict[str, Any]:
    proposal = propose(player.actions)
    found = replaying.attention(game, player.actions, proposal.segments)
    by_name = {label["label"]: label for label in found["labels"]}
    labels = [by_name[name] | {"colour": colours[name]} for name in colours if name in by_name]
    return {"segmenter": proposal.source, "edges": found["edges"], "labels": labels}
