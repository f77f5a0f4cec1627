"""What the models say of a replay, a stored replay or an action list, as the public JSON."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired, Self, TypedDict

from annotations.analysis.chance import WinChance
from annotations.analysis.game import Analysis
from annotations.models import Project, Replay
from annotations.models.layers import ACTIONS
from annotations.replays import ActionList, Entry, ReplayError, read_replay
from annotations.services import access, lists
from annotations.services.annotation import gate
from annotations.services.errors import NotFound
from annotations.services.projects import projects
from models_ml.league.verdicts import LeagueVerdict, Verdict
from models_ml.models import ModelKind, ModelVersion
from models_ml.services import labellers, league, versions
from models_ml.services.labellers import InGame, Labeller

PARTS = ("segments", "episodes", "league")
"""Plans come with the episodes."""
MODEL_OPTIONS = ("segmenter", "episode_model", "plan_model", "league_model")
_GATED = {"segments": (ACTIONS, "segmenter"), "episodes": ("episodes", "episode_model")}
_GATED["plan"] = ("plan", "plan_model")


class PredictedSegment(TypedDict):
    start: Annotated[int, "Its first action in the clean list, from 0."]
    end: Annotated[int, "One past its last action."]
    start_time: Annotated[float, "Seconds on the game's clock."]
    end_time: Annotated[float, "The time of its last action."]
    label: str
    confidence: Annotated[float, "A CRF's probability that it is exactly right; a rule's rank."]


class PredictedEpisode(TypedDict):
    start_time: float
    end_time: float
    label: str
    confidence: Annotated[float, "The mean probability of the label over its seconds."]


class PredictedPlan(TypedDict):
    label: str
    confidence: float


class PredictedPlayer(TypedDict):
    """Segments, episodes and plan are null where they are unknown, or blind for you."""

    player: int
    name: str
    race: str
    list_hash: str
    win_chance: NotRequired[WinChance | None]
    segmenter: NotRequired[str]
    segments: NotRequired[list[PredictedSegment] | None]
    episode_model: NotRequired[str]
    episodes: NotRequired[list[PredictedEpisode] | None]
    plan_model: NotRequired[str]
    plan: NotRequired[PredictedPlan | None]
    league: NotRequired[LeagueVerdict | None]


class Prediction(TypedDict):
    file: str | None
    sha256: str | None
    version: str | None
    warnings: list[str]
    verdict: NotRequired[Annotated[str | None, "When the game turned, and why."]]
    players: list[PredictedPlayer]
    identity: NotRequired[Annotated[str, "Equal for two people's files of one game."]]
    replay_id: NotRequired[int]


class Failure(TypedDict):
    code: str
    message: str


class Unread(TypedDict):
    file: str | None
    error: Failure
    replay_id: NotRequired[int]


Outcome = Prediction | Unread


def project_for(user: access.Visitor, name: str = "") -> Project | None:
    """Whose models judge an upload: the named project's, else `default`'s if the user is in it."""
    if name:
        return access.project_named(user, name)
    return access.projects_of(user).filter(name=projects.DEFAULT).first()


@contextmanager
def unless_deleted(row: Project | Replay | None) -> Iterator[None]:
    """A deletion takes rows away between the block's queries. Whatever comes of that is void."""
    try:
        yield
    finally:
        if row and not type(row).objects.filter(id=row.id).exists():
            what = row._meta.verbose_name
            raise NotFound("not_found", f"That {what} was deleted meanwhile.") from None


@dataclass(frozen=True)
class Predictor:
    """With `only`, the keys of the other parts are left out."""

    segmenter: Labeller
    episodes: Labeller
    plan: Labeller
    league_version: ModelVersion | None
    only: str = ""

    @classmethod
    def of(
        cls,
        project: Project | None,
        only: str = "",
        segmenter: str = "",
        league_model: str = "",
        episode_model: str = "",
        plan_model: str = "",
    ) -> Self:
        """The project's live models, or those that are named. With no project, the built-in."""
        names = {ACTIONS: segmenter, "episodes": episode_model, "plan": plan_model}
        actions, episodes, plan = labellers.each_named(project, names)
        league_version = versions.named(project, ModelKind.LEAGUE, league_model)
        return cls(actions, episodes, plan, league_version, only)

    @property
    def options(self) -> dict[str, str]:
        """With these, `of` gives the same models whatever has gone live since."""
        names = [labeller.name for labeller in (self.segmenter, self.episodes, self.plan)]
        names.append(versions.name_of(self.league_version, ModelKind.LEAGUE))
        return {"only": self.only} | dict(zip(MODEL_OPTIONS, names, strict=True))

    def of_entry(self, entry: Entry) -> Outcome:
        try:
            return self.of_game(Analysis(read_replay(entry.read())), entry.name)
        except ReplayError as error:
            return Unread(file=entry.name, error=Failure(code=error.code, message=error.message))

    def of_stored(self, replay: Replay) -> Prediction:
        with unless_deleted(replay):
            analysis, version = lists.analysis_of(replay), self.league_version
            verdicts = (
                league.judge_stored(replay, version, analysis.game) if self._wants("league") else {}
            )
            return self.of_game(analysis, replay.file_name, verdicts) | {"replay_id": replay.id}

    def verdicts(self, analysis: Analysis) -> Mapping[int, Verdict]:
        return league.judge_game(analysis, self.league_version) if self._wants("league") else {}

    def of_game(
        self, analysis: Analysis, file: str, verdicts: Mapping[int, Verdict] | None = None
    ) -> Prediction:
        """The prediction for a game. A caller that has the league's `verdicts` passes them."""
        verdicts = self.verdicts(analysis) if verdicts is None else verdicts
        game = analysis.game
        warnings = list(game.warnings)
        players = [self._player(p.number, p.name, p.actions, analysis) for p in game.players]
        for player in players:
            if verdict := verdicts.get(player["player"]):
                player["league"] = verdict.league
                if verdict.declined:
                    warnings.append(f"No league for player {player['player']}. {verdict.declined}")
        found = Prediction(
            file=file,
            sha256=game.sha256,
            identity=game.identity,
            version=game.version,
            warnings=warnings,
            players=players,
        )
        return found if self.only else found | {"verdict": analysis.verdict}

    def of_lists(self, given: Sequence[tuple[int, str, ActionList]]) -> Prediction:
        """For (player number, name, clean list) triples."""
        players, warnings = [self._player(*one, None) for one in given], []
        if self._wants("league"):
            players = [player | {"league": None} for player in players]
            warnings = ["A league needs the replay: a clean list lacks the camera and the economy."]
        found = Prediction(file=None, sha256=None, version=None, warnings=warnings, players=players)
        return found if self.only else found | {"verdict": None}

    def _wants(self, part: str) -> bool:
        return self.only in ("", part)

    def _player(
        self, number: int, name: str, actions: ActionList, analysis: Analysis | None
    ) -> PredictedPlayer:
        player = PredictedPlayer(
            player=number, name=name, race=actions.race, list_hash=actions.list_hash
        )
        if not self.only:
            chance = analysis and analysis.chance
            player["win_chance"] = chance.curve(number) if chance else None
        subject = InGame(analysis, number) if analysis else None
        if self._wants("segments"):
            player |= {
                "segmenter": self.segmenter.name,
                "segments": self._segments(actions, subject),
            }
        if self._wants("episodes"):
            player["episode_model"] = self.episodes.name
            player["episodes"] = self._episodes(subject) if subject else None
            player["plan_model"] = self.plan.name
            player["plan"] = self._plan(subject) if subject else None
        return player

    def _segments(self, actions: ActionList, subject: InGame | None) -> list[PredictedSegment]:
        found, times = self.segmenter.segment(actions, subject), actions.seconds()
        assert found.confidence is not None
        rounded = times.round(2).tolist()
        rows = zip(found.spans.tolist(), found.confidence.tolist(), strict=True)
        return [
            {
                "start": start,
                "end": end,
                "start_time": rounded[start],
                "end_time": rounded[end - 1],
                "label": found.labels[label],
                "confidence": confidence,
            }
            for (start, end, label), confidence in rows
            if found.labels[label]
        ]

    def _episodes(self, subject: InGame) -> list[PredictedEpisode] | None:
        if (found := self.episodes.label(subject)) is None:
            return None
        return [
            {
                "start_time": round(subject.analysis.game.seconds(one.start), 1),
                "end_time": round(subject.analysis.game.seconds(one.end), 1),
                "label": one.label,
                "confidence": one.confidence or 0,
            }
            for one in found.segments()
        ]

    def _plan(self, subject: InGame) -> PredictedPlan | None:
        found = self.plan.label(subject)
        for tag in found.segments() if found else ():
            return {"label": tag.label, "confidence": tag.confidence or 0}
        return None


def withhold_blind(user: access.Visitor, predictions: Sequence[Prediction]) -> None:
    """Take out the labels of the lists and layers that are blind for this user, and say so.

    Whatever the user submits for the others no longer counts as blind.
    """
    players: list[tuple[Prediction, Any]] = [
        (one, p) for one in predictions for p in one["players"]
    ]
    games = {
        p["list_hash"]: (one["identity"], p["player"]) for one, p in players if "identity" in one
    }
    stored, seen = gate.any_stored((p["list_hash"] for _, p in players), games), {}
    for key, (layer, model) in _GATED.items():
        # That a player has no episode is an answer too.
        shown = [
            (one, p) for one, p in players if p.get(key) or (p.get(key) == [] and layer != ACTIONS)
        ]
        sources = {p["list_hash"]: p[model] for _, p in shown}
        sources = {p["list_hash"]: p[model] for _, p in shown}
        hidden = gate.withheld(user, layer, sources, games) if stored else set()
        seen[layer] = {h: source for h, source in sources.items() if h not in hidden}
        for prediction, player in shown:
            if player["list_hash"] in hidden:
                player[key] = None
                part = "" if layer == ACTIONS else f", {layer}"
                prediction["warnings"].append(f"Player {player['player']}{part}: {gate.HIDDEN}")
    gate.record_models(user, seen, games)
