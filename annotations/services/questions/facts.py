"""Fills the tables of facts from a game, at import and when derived data is rebuilt."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np
from django.db import connection

from annotations.analysis import openings, pace
from annotations.analysis.game import Analysis
from annotations.analysis.summary import Summary
from annotations.models import Fact, FactName, LabelFacts, PlayerFacts, PlayerMeasures, StoredList
from annotations.replays import Game
from annotations.services import hooks
from annotations.services.annotation.tally import batches
from annotations.services.library.columns import storable
from annotations.services.questions import definitions

STEPS = np.dtype(
    [
        ("names", "<u4", openings.STEPS),  # Ids of `FactName`s, and 0 for no step.
        ("times", "<f4", openings.STEPS),
        ("won", "<f4"),
        ("person", "<u8"),
    ]
)
STEP = "step:"


class Begun(NamedTuple):
    """A `Fact` whose name is still text."""

    list_id: int
    name: str
    first: float
    last: float

    @classmethod
    def of(cls, list_id: int, name: str, times: Sequence[float]) -> Self:
        return cls(list_id, storable(name, 80), min(times), max(times))


def name_ids(project_id: int, texts: Collection[str]) -> dict[str, int]:
    """Of those that the project has."""
    found = FactName.objects.filter(project=project_id, text__in=texts)
    return dict(found.values_list("text", "id"))


def store(project_id: int, facts: Sequence[Begun], more: Collection[str] = ()) -> dict[str, int]:
    """Needs the project's lock. Returns the ids of the facts' names, and of `more`."""
    texts = {*more, *(fact.name for fact in facts)}
    ids = name_ids(project_id, texts)
    new = (FactName(project_id=project_id, text=text) for text in sorted(texts - ids.keys()))
    ids |= {row.text: row.id for row in FactName.objects.bulk_create(new)}
    # Plain SQL, because making a hundred model objects would add a fifth to an import.
    with connection.cursor() as cursor:
        for batch in batches(facts, 200):
            cursor.execute(
                f'INSERT INTO {Fact._meta.db_table} (stored_list_id, name_id, "first", "last") '
                f"VALUES {', '.join(['(%s, %s, %s, %s)'] * len(batch))}",
                [v for one in batch for v in (one.list_id, ids[one.name], one.first, one.last)],
            )
    return ids


def on_import(analysis: Analysis) -> hooks.SaveWithLists:
    game, found = analysis.game, analysis.summaries

    def save(lists: Sequence[StoredList]) -> None:
        if not lists:
            return
        if PlayerFacts.objects.filter(stored_list=lists[0]).exists():
            # Labels go too: a better reading may change their times, and a model's answer.
            for table in (Fact, PlayerFacts, PlayerMeasures, LabelFacts):
                table.objects.filter(stored_list__in=lists).delete()
        _save(game, list(zip(lists, found, strict=True)))

    return save


def _save(game: Game, pairs: list[tuple[StoredList, Summary]]) -> None:
    project_id = pairs[0][0].project_id
    steps = {step: storable(STEP + step.words, 80) for _, one in pairs for step in one.steps}
    ids = store(project_id, [fact for pair in pairs for fact in _begun(*pair)], steps.values())
    book, short, bulk = definitions.of(project_id), [], []
    for row, summary in pairs:
        record, count = np.zeros((), STEPS), len(summary.steps)
        record["names"][:count] = [ids[steps[step]] for step in summary.steps]
        record["times"][:count] = [step.time for step in summary.steps]
        record["won"] = {"win": 1, "loss": 0}.get(row.result, np.nan)
        person = hashlib.sha256((row.handle or f"name {row.name}").encode())
        record["person"] = int.from_bytes(person.digest()[:8])
        actions = game.player(row.player).actions
        duel = game.mode == "1v1" and row.race and row.opponent_race
        short.append(
            PlayerFacts(
                stored_list=row,
                project_id=project_id,
                matchup=f"{row.race[0]}v{row.opponent_race[0]}" if duel else "",
                era=summary.era,
                apm=pace.rates(actions)[0] if row.apm is None and len(actions) else row.apm,
                opening=openings.name_of(book, row.race, summary.steps, summary.made) or "",
                named_by=definitions.mark(book),
                steps=record.tobytes(),
            )
        )
        bulk.append(
            PlayerMeasures(
                stored_list=row,
                measures=summary.measures.tobytes(),
                moments=[[m["kind"], m["start"], m["end"], m["cost"]] for m in summary.moments],
                build=definitions.pack_build(summary.steps, summary.made),
            )
        )
    PlayerFacts.objects.bulk_create(short)
    PlayerMeasures.objects.bulk_create(bulk)


def _begun(row: StoredList, summary: Summary) -> list[Begun]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    for made in summary.made:
        times[f"made:{made.name}"] += made.times
    for moment in summary.moments:
        times[f"moment:{moment['kind']}"].append(moment["start"])
    return [Begun.of(row.id, name, them) for name, them in times.items()]
