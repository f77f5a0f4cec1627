"""Compares two groups of a project's players' games."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Annotated

import numpy as np

from annotations.analysis import compare as statistics
from annotations.analysis import measures
from annotations.analysis.compare import Comparison, Difference
from annotations.analysis.search.conditions import AllOf, Condition, Not
from annotations.models import StoredList
from annotations.services.errors import Refused
from annotations.services.id_sets import among
from annotations.services.questions.results import ExampleGame, examples
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView, Waiting

MOST_GAMES = 100_000
_FEW_GAMES = 50
_FIELDS = {
    "id": "id",
    "replay": "replay",
    "name": "name",
    "handle": "handle",
    "race": "race",
    "opponent_race": "opponent_race",
    "result": "result",
    "era": "player_facts__era",
    "opening": "player_facts__opening",
    "loops": "replay__loops",
    "rate": "replay__loops_per_second",
    "measures": "player_measures__measures",
}
COLUMNS = (
    *("measure", "topic", "unit", "a", "b", "effect", "low", "high", "p", "significant"),
    *("players_a", "players_b", "source"),
)


class ComparedGroups(Comparison):
    games: Annotated[list[ExampleGame], "What the `row` of each example points at."]
    labels: Annotated[list[str], "For each layer, whose labels were counted in how many games."]
    waiting: Waiting


Listed = Callable[[list[Difference]], list[Difference]]


def of_searches(
    a: Search, b: Search, hold_apm: bool = False, listed: Listed = list
) -> ComparedGroups:
    """Compares what two searches find. An empty second query stands for all other games."""
    first, second = (set(one.lists().values_list("id", flat=True)) for one in (a, b))
    asked = a.condition, b.condition
    if not b.query.strip():
        second, asked = second - first, (a.condition, Not(a.condition))
    result = of_lists(a.view, first, second, hold_apm, listed, asked)
    for search in (a, b):  # An example's group tells what its query asks about.
        search.record_sightings([game.list_id for game in result["games"]])
    return result


def of_lists(
    view: ProjectView,
    a: Collection[int],
    b: Collection[int],
    hold_apm: bool = False,
    listed: Listed = list,
    asked: tuple[Condition, Condition] = (AllOf(()), AllOf(())),
) -> ComparedGroups:
    """Compares two groups of lists on every measure and layer, without computer players.

    Only the rows that `listed` picks keep their examples, since each example is a sighting.
    """
    from pandas import DataFrame

    if len(wanted := {*a, *b}) > MOST_GAMES:
        message = f"Compare at most {MOST_GAMES:,} players' games at a time. Narrow the searches."
        raise Refused("too_large", message)
    lists = StoredList.objects.filter(id__in=among(sorted(wanted)), human=True).order_by()
    rows = view.current(lists).filter(player_measures__isnull=False).values_list(*_FIELDS.values())
    players = DataFrame(sorted(rows), columns=list(_FIELDS))
    players["seconds"] = players["loops"] / players["rate"]
    ids = players["id"].tolist()
    blocks = [
        measures.game_block(players["measures"].tolist()),
        measures.opening_block(players["opening"].tolist(), players["race"].tolist()),
    ]
    counted = []
    for name in view.all_layers:
        labels = view.labels(name)
        found = labels.values(ids, "source", "bulk__measures")
        sources, blobs = ([found[i][n] if i in found else None for i in ids] for n in (1, 2))
        lacked = {label: np.isin(ids, older) for label, older in labels.lacked.items()}
        blocks.append(
            measures.label_block(name, labels.layer.kind, labels.set.names, blobs, sources, lacked)
        )
        counted.append(labels.words(Counter(filter(None, sources))))
    masks = [np.isin(ids, list(group)) for group in (a, b)]
    try:
        result = statistics.compare(players, blocks, masks[0], masks[1], hold_apm, asked)
    except statistics.CompareError as error:
        view.require_complete()
        raise Refused("empty_group", str(error)) from None

    kept = set(map(id, listed(result["rows"])))
    for row in result["rows"]:
        row["examples"] = row["examples"] if id(row) in kept else []
    shown = [example for row in result["rows"] for example in row["examples"]]
    games = examples(dict.fromkeys(ids[example["row"]] for example in shown))
    places = {list_id: place for place, list_id in enumerate(games)}
    for example in shown:
        example["row"] = places[ids[example["row"]]]
    # A small group's means give its labels away as surely as an example does.
    small = [list_id for group in (a, b) if len(group) <= _FEW_GAMES for list_id in group]
    order = list(games)
    for name, labels in view.used.items():
        of_layer = (e for row in result["rows"] if row["topic"] == name for e in row["examples"])
        labels.record_sightings(list({*small, *(order[example["row"]] for example in of_layer)}))
    return ComparedGroups(
        **result, games=list(games.values()), labels=counted, waiting=view.waiting
    )


def table(result: ComparedGroups) -> Iterator[Sequence[object]]:
    yield COLUMNS
    for row in result["rows"]:
        values = dict(row)
        yield [values[column] for column in COLUMNS]
