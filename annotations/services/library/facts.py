"""The stage that fills the tables of facts from a game."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotations.analysis import measures, minutes, openings, pace, summary
from annotations.analysis.compare import person_of
from annotations.analysis.game import Analysis
from annotations.models import Fact, FactName, LabelFacts, PlayerFacts, PlayerMeasures, StoredList
from annotations.models.facts import PlayerState
from annotations.services.library import definitions
from annotations.services.library.columns import storable
from annotations.services.stages import SaveWithLists, Stage

STEPS = np.dtype(
    [
        ("names", "<u4", openings.STEPS),  # Ids of `FactName`s, and 0 for no step.
        ("times", "<f4", openings.STEPS),
        ("won", "<f4"),
        ("person", "<u8"),
    ]
)
STEP = "step:"
CURVE_POINTS = 32


def forget(lists: Sequence[StoredList]) -> None:
    """Deletes these lists' facts and indexed labels, which a new reading may change too."""
    for table in (Fact, PlayerFacts, PlayerState, PlayerMeasures, LabelFacts):
        table.objects.filter(stored_list__in=lists).delete()


def _prepare(analysis: Analysis) -> SaveWithLists:
    game, summaries = analysis.game, analysis.summaries
    states = [minutes.of_player(analysis, player.number) for player in game.players]
    bulk = [_measures(analysis, one) for one in summaries]

    def save(lists: Sequence[StoredList]) -> None:
        if not lists:
            return
        project_id, begun = lists[0].project_id, dict[tuple[int, str], list[float]]()
        if any(t.objects.filter(stored_list__in=lists).exists() for t in (PlayerFacts, LabelFacts)):
            forget(lists)
        steps = {step: storable(STEP + step.words, 80) for one in summaries for step in one.steps}
        ids, book = FactName.ensure(project_id, steps.values()), definitions.of(project_id)
        short = []
        for row, one, long in zip(lists, summaries, bulk, strict=True):
            short.append(_facts(analysis, row, one, [ids[steps[step]] for step in one.steps], book))
            begun |= {(row.id, name): times for name, times in _begun(one).items()}
            long.stored_list = row
        Fact.store(project_id, begun)
        PlayerFacts.objects.bulk_create(short)
        PlayerMeasures.objects.bulk_create(bulk)
        PlayerState.objects.bulk_create(
            PlayerState(stored_list=row, project_id=project_id, minutes=state)
            for row, state in zip(lists, states, strict=True)
        )

    return save


def _facts(
    analysis: Analysis,
    row: StoredList,
    one: summary.Summary,
    step_ids: list[int],
    book: tuple[openings.Definition, ...],
) -> PlayerFacts:
    record, actions = np.zeros((), STEPS), analysis.game.player(row.player).actions
    record["names"][: len(step_ids)] = step_ids
    record["times"][: len(step_ids)] = [step.time for step in one.steps]
    record["won"] = {"win": 1, "loss": 0}.get(row.result, np.nan)
    person = person_of(row.handle, row.name) or f"list {row.id}"
    record["person"] = int.from_bytes(hashlib.sha256(person.encode()).digest()[:8])
    duel = analysis.game.mode == "1v1" and row.race and row.opponent_race
    return PlayerFacts(
        stored_list=row,
        project_id=row.project_id,
        matchup=f"{row.race[0]}v{row.opponent_race[0]}" if duel else "",
        era=one.era,
        apm=pace.rates(actions)[0] if row.apm is None and len(actions) else row.apm,
        opening=openings.name_of(book, row.race, one.steps, one.made) or "",
        named_by=definitions.mark(book),
        steps=record.tobytes(),
    )


def _measures(analysis: Analysis, one: summary.Summary) -> PlayerMeasures:
    curve = b""
    if chance := analysis.chance:
        times = np.linspace(0, chance.time[-1], CURVE_POINTS)
        percent = 100 * np.interp(times, chance.time, chance.of(one.player))
        curve = percent.round().astype(np.uint8).tobytes()
    return PlayerMeasures(
        verdict=storable(analysis.verdict or "", 1000),
        curve=curve,
        measures=one.measures.tobytes(),
        moments=[[m["kind"], m["start"], m["end"], m["cost"], m["swing"]] for m in one.moments],
        build=definitions.pack_build(one.steps, one.made),
    )


def _begun(one: summary.Summary) -> dict[str, list[float]]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    for made in one.made:
        times[storable(f"made:{made.name}", 80)] += made.times
    for moment in one.moments:
        times[f"moment:{moment['kind']}"].append(moment["start"])
    return times


# The measures and quantities are stored by their places, so another list is another version.
_PLACES = zlib.crc32(repr([measures.MEASURES, [*minutes.QUANTITIES]]).encode())
STAGE = Stage("facts", f"{summary.VERSION}.{_PLACES:08x}", _prepare)
