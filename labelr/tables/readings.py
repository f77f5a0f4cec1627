"""A project's games with their labels and leagues, as the tables take them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from annotations.analysis import openings
from annotations.analysis.game import Analysis, LayerLabels
from annotations.analysis.tables import LabelledGame, LayerInfo, Skill
from annotations.models import Project, Replay, StoredList
from annotations.replays import Game, Player
from annotations.segments import labels_in
from annotations.services.annotation import labellings
from annotations.services.errors import Conflict
from annotations.services.library import definitions, derived
from annotations.services.lists import actions_of
from annotations.services.projects import pseudonyms
from annotations.services.projects.labels import LabelSet
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from models_ml.benchmarks import gaps
from models_ml.services import league

_BATCH = 25


class Readings:
    """The project's games at this moment, or those in which `search` finds a player.

    Twins count once. No labels are withheld: this is for whoever may read the database. Games that
    an upgrade left outdated are rebuilt first.
    """

    def __init__(self, project: Project, hide_names: bool = False, search: str = "") -> None:
        self.project, self.hide_names = project, hide_names
        derived.rebuild(project)
        self.failed = list(derived.failed(project).values_list("file_name", flat=True))
        replays = project.replays.filter(twin_of=None).exclude(id__in=derived.failed(project))
        if search.strip():
            view = ProjectView(project, None)
            replays = replays.filter(id__in=Search(view, search).lists().values("replay"))
            if view.waiting:
                warnings.warn(view.notes()[0], stacklevel=2)
        self._ids = dict(replays.values_list("sha256", "id"))
        self.replays = list(self._ids)
        self.definitions: Sequence[openings.Definition] = definitions.of(project.id)
        self._layers = {layer: LabelSet.of(layer).names for layer in project.layers.all()}
        self.layers: Mapping[str, LayerInfo] = {
            layer.name: LayerInfo(layer.kind, tuple(dict.fromkeys(names.values())))
            for layer, names in self._layers.items()
        }

    def game(self, sha256: str) -> Game | None:
        """None if it was deleted."""
        return next(map(self._game, self._stored([self._ids[sha256]])), None)

    def _stored(self, ids: list[int]) -> list[Replay]:
        stored = Replay.objects.filter(id__in=ids)
        return list(stored.select_related("data").prefetch_related("lists__data"))

    def batches(self, labelled: bool) -> Iterator[list[LabelledGame]]:
        ids = list(self._ids.values())
        version = league.live(self.project) if labelled else None
        for start in range(0, len(ids), _BATCH):
            replays = self._stored(ids[start : start + _BATCH])
            lists = [row for replay in replays for row in replay.lists.all()]
            labels = labellings.of_games(self._layers if labelled else (), lists, None)
            batch = []
            for replay in replays:
                game = self._game(replay)
                verdicts = league.judge_stored(replay, version, game) if labelled else {}
                batch.append(
                    LabelledGame(
                        Analysis(game).with_labels(self._known(labels[replay.id])),
                        f"{replay.sha256[:16]}.SC2Replay" if self.hide_names else replay.file_name,
                        self.layers,
                        {number: Skill.of(verdict.league) for number, verdict in verdicts.items()},
                        self.definitions,
                        replay.folders,
                        gaps.rows,
                    )
                )
            yield batch

    def _game(self, replay: Replay) -> Game:
        """With an admin's corrections, and the project's one name for the map."""
        rows = {row.player: row for row in replay.lists.all()}
        game = Game.from_bytes(replay.data.content, {n: actions_of(row) for n, row in rows.items()})
        players = tuple(self._player(player, rows[player.number]) for player in game.players)
        return replace(game, players=players, map_name=replay.map_name)

    def _player(self, player: Player, row: StoredList) -> Player:
        if self.hide_names:
            player = replace(player, name=pseudonyms.of_player(self.project, row), handle="")
        return replace(player, league=row.league)

    def _known(self, labels: Mapping[str, LayerLabels]) -> Mapping[str, LayerLabels]:
        """Refuses a label that was added since the start: all batches must have the same ones."""
        for name, layer in labels.items():
            used = labels_in(filter(None, layer.players.values()))
            if not set(used) <= set(self.layers[name].names):
                message = f"The layer {name} got a new label meanwhile. Start again."
                raise Conflict("changed_meanwhile", message)
        return labels
