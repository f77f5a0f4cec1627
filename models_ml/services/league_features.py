"""League features and the benchmarks' `Plays` in the database: stored, read and exported."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from django.db.models import Q

from annotations.analysis.game import Analysis
from annotations.models import Fact, Label, Project, Replay, StoredList
from annotations.replays import league_name
from annotations.services.annotation.label_facts import MODEL
from annotations.services.lists import analysis_of
from annotations.services.projects.tally import batches
from annotations.services.stages import SaveWithLists
from annotations.services.transfer import export_tables
from models_ml.benchmarks import plays
from models_ml.league import paper_features as paper
from models_ml.league.dataset import Dataset, RatedPlayer
from models_ml.league.features import VERSION, PlayerFeatures, measure
from models_ml.models import LeagueFeatures


def on_import(analysis: Analysis) -> SaveWithLists:
    contents = _contents(analysis)
    played = {p.number: analysis.part(plays.measure, p) for p in analysis.game.players}

    def save(lists: Iterable[StoredList]) -> None:
        LeagueFeatures.objects.bulk_create(
            [
                LeagueFeatures(
                    stored_list=row,
                    project_id=row.project_id,
                    version=VERSION,
                    content=contents[row.player],
                    play=played[row.player],
                )
                for row in lists
            ],
            update_conflicts=True,
            unique_fields=["stored_list"],
            update_fields=["version", "content", "play"],
        )

    return save


def _contents(analysis: Analysis) -> dict[int, bytes]:
    game, features = analysis.game, analysis.part(measure)
    return {player.number: features[i : i + 1].to_bytes() for i, player in enumerate(game.players)}


def contents_of(lists: Sequence[StoredList]) -> list[bytes | memoryview]:
    """Each list's features. Those that await rebuilding are measured anew, and not stored."""
    stored: dict[int, bytes | memoryview] = {}
    for batch in batches([row.id for row in lists]):
        current = LeagueFeatures.objects.filter(stored_list_id__in=batch, version=VERSION)
        stored.update(current.values_list("stored_list_id", "content"))
    return [stored.get(row.id) or _contents(analysis_of(row.replay))[row.player] for row in lists]


def stored_plans(replay: Replay) -> dict[int, str]:
    """The live model's plan for each player number, once it is indexed. It skips the gate."""
    labels = Label.objects.filter(layer__project=replay.project_id, layer__name="plan")
    names = {f"{MODEL}:{pk}": name for pk, name in labels.values_list("id", "name")}
    found = Fact.objects.filter(stored_list__in=replay.lists.all(), name__text__in=names)
    return {n: names[text] for n, text in found.values_list("stored_list__player", "name__text")}


def dataset(project: Project) -> Dataset:
    """The human players of the project's standard 1v1 games, with any corrected leagues."""
    lists = project.lists.filter(
        # An admin who takes a league away keeps that player out of training.
        Q(league__isnull=False) | Q(replay_league=None, mmr__isnull=False),
        league_features__version=VERSION,
        human=True,
        replay__mode="1v1",
        replay__standard=True,
        replay__twin_of=None,
    )
    rows = lists.values_list(
        "replay__sha256", "player", "handle", "league", "mmr", "league_features__content"
    )
    return Dataset.of(RatedPlayer(*row) for row in rows.iterator(2000))


def export_table() -> export_tables.ListColumns:
    """The paper's features: a row for each human player and window."""

    def rows(lists: Sequence[StoredList]) -> Iterator[tuple[StoredList, Iterable[object]]]:
        humans = [row for row in lists if row.human]
        rates = (
            PlayerFeatures.from_bytes(b"".join(contents_of(humans))).paper[:, :, :-1].astype(float)
        )
        tables = np.where(np.isnan(rates), np.array(None), rates.round(6)).tolist()
        for row, table in zip(humans, tables, strict=True):
            facts = league_name(row.league), row.replay.mode, row.replay.version
            for window, values in zip(paper.WINDOWS, table, strict=True):
                yield row, [*facts, window, *values, row.race]

    return export_tables.ListColumns(["league", "mode", "version", "window", *paper.NAMES], rows)
