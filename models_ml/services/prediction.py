"""Segments and league for a replay, a stored replay or an action list, as the public JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from annotations.models import Project, Replay
from annotations.models.layers import ACTIONS
from annotations.replays import ActionList, Entry, Game, ReplayError, read_replay
from annotations.services.accounts import access
from annotations.services.annotation import gate
from annotations.services.library import lists
from models_ml.league.verdicts import Verdict
from models_ml.models import ModelKind, ModelVersion
from models_ml.services import league, segmenters, versions
from models_ml.services.segmenters import Segmenter

Prediction = dict[str, Any]
PARTS = ("segments", "league")


@dataclass(frozen=True)
class Predictor:
    """With `only`, the keys of the other part are left out."""

    segmenter: Segmenter
    league_version: ModelVersion | None
    only: str = ""

    @classmethod
    def of(
        cls, project: Project | None, only: str = "", segmenter: str = "", league_model: str = ""
    ) -> Self:
        """The project's live models, or those that are named. With no project, the built-in."""
        league_version = versions.named(project, ModelKind.LEAGUE, league_model)
        if project is None or only == "league":
            versions.named(project, ModelKind.SEGMENTER, segmenter)  # A wrong name is still wrong.
            return cls(segmenters.DEFAULT, league_version, only)
        return cls(segmenters.named(project, segmenter), league_version, only)

    @property
    def league_model(self) -> str:
        return versions.name_of(self.league_version, ModelKind.LEAGUE)

    def of_entry(self, entry: Entry) -> Prediction:
        """A file that cannot be read gives `{"file", "error"}`."""
        try:
            return self.of_game(read_replay(entry.read()), entry.name)
        except ReplayError as error:
            return failure(entry.name, error.code, error.message)

    def of_stored(self, replay: Replay) -> Prediction:
        game, version = lists.game_of(replay), self.league_version
        verdicts = {} if self.only == "segments" else league.judge_stored(replay, version, game)
        return self.of_game(game, replay.file_name, verdicts) | {"replay_id": replay.id}

    def verdicts(self, game: Game) -> Mapping[int, Verdict]:
        return {} if self.only == "segments" else league.judge_game(game, self.league_version)

    def of_game(
        self, game: Game, file: str, verdicts: Mapping[int, Verdict] | None = None
    ) -> Prediction:
        """A caller that has the `verdicts` already passes them."""
        verdicts = self.verdicts(game) if verdicts is None else verdicts
        warnings = list(game.warnings)
        players = [self._player(p.number, p.name, p.actions) for p in game.players]
        for player in players:
            if verdict := verdicts.get(player["player"]):
                player["league"] = verdict.league
                if verdict.declined:
                    warnings.append(f"No league for player {player['player']}. {verdict.declined}")
        facts = {"file": file, "sha256": game.sha256, "version": game.version}
        return facts | {"warnings": warnings, "players": players}

    def of_lists(self, given: Sequence[tuple[int, str, ActionList]]) -> Prediction:
        """For (player number, name, clean list) triples."""
        players, warnings = [self._player(*one) for one in given], []
        if self.only != "segments":
            players = [player | {"league": None} for player in players]
            warnings = ["A league needs the replay: a clean list lacks the camera and the economy."]
        facts = dict.fromkeys(("file", "sha256", "version"))
        return facts | {"warnings": warnings, "players": players}

    def _player(self, number: int, name: str, actions: ActionList) -> dict[str, Any]:
        player = {"player": number, "name": name, "race": actions.race}
        player["list_hash"] = actions.list_hash
        if self.only != "league":
            player |= {"segmenter": self.segmenter.name, "segments": self._segments(actions)}
        return player

    def _segments(self, actions: ActionList) -> list[dict[str, Any]]:
        found, times = self.segmenter.segment(actions), actions.seconds().round(2).tolist()
        assert found.confidence is not None
        rows = zip(found.spans.tolist(), found.confidence.tolist(), strict=True)
        return [
            {
                "start": start,
                "end": end,
                "start_time": times[start],
                "end_time": times[end - 1],
                "label": found.labels[label],
                "confidence": confidence,
            }
            for (start, end, label), confidence in rows
            if found.labels[label]
        ]


def failure(file: str | None, code: str, message: str) -> Prediction:
    return {"file": file, "error": {"code": code, "message": message}}


def withhold_blind(user: access.Visitor, predictions: Sequence[Prediction]) -> None:
    """Take out the segments of lists that are blind for this user, and say so.

    Whatever the user submits for the other lists no longer counts as blind.
    """
    shown = [(one, p) for one in predictions for p in one.get("players", ()) if p.get("segments")]
    hidden = gate.show_model(user, ACTIONS, {p["list_hash"]: p["segmenter"] for _, p in shown})
    for prediction, player in shown:
        if player["list_hash"] in hidden:
            player["segments"] = None
            prediction["warnings"].append(f"Player {player['player']}: {gate.HIDDEN}")
