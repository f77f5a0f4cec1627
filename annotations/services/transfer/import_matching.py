"""Finds the stored list that each record of a file is about, and checks that it fits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from annotations.formats.problems import Fault, Problems, quoted
from annotations.formats.texts import text_hash
from annotations.models import Layer, Project, StoredList, Task
from annotations.records import MACHINE, SUBMISSION, Record
from annotations.services import hooks
from annotations.services.annotation.tally import batches
from annotations.services.library import lists
from annotations.services.projects.labels import LabelSet

Matched = tuple[Record, Task]


def match(layer: Layer, records: Sequence[Record], problems: Problems) -> list[Matched]:
    project = layer.project
    named: dict[str, dict[int, StoredList]] = defaultdict(dict)
    for batch in batches({record.replay for record in records}):
        for row in project.lists.filter(replay__sha256__in=batch).select_related("replay"):
            named[row.replay.sha256][row.player] = row
    by_text = _by_text(project, [record for record in records if record.text_hash])
    matched = []
    for record in records:
        with problems.at(record.where):
            row = _only(by_text[record.text_hash]) if record.text_hash else _named(record, named)
            if _fits(record, row, problems):
                matched.append((record, row))
    tasks: dict[int, Task] = {}
    for ids in batches({row.id for _, row in matched}):
        found = layer.tasks.filter(stored_list__in=ids).select_related("stored_list")
        tasks |= {task.stored_list_id: task for task in found}
    paired = [(record, tasks[row.id]) for record, row in matched]
    return _unmask_predictions(layer, paired) if by_text else paired


def _named(record: Record, named: dict[str, dict[int, StoredList]]) -> StoredList:
    if not (players := named.get(record.replay)):
        message = f"This project has no replay with the SHA-256 {quoted(record.replay)}."
        raise Fault("unknown_replay", f"{message} Import the replay first.")
    if not (row := players.get(record.player)):
        known = ", ".join(map(str, sorted(players)))
        raise Fault("unknown_player", f"This replay has no player {record.player}; it has {known}.")
    if record.list_hash not in ("", row.list_hash):
        message = f"The list_hash is {quoted(record.list_hash)}, but this list's is {row.list_hash}"
        if "e+" in record.list_hash or record.list_hash.isdecimal():
            raise Fault("list_mismatch", f"{message}. Has a spreadsheet made a number of it?")
        raise Fault("list_mismatch", f"{message}, so the offsets are of a different list.")
    return row


def _by_text(project: Project, records: Sequence[Record]) -> dict[str, list[StoredList]]:
    """The lists with these records' texts. Only lists of the right length are read."""
    found: dict[str, list[StoredList]] = {record.text_hash: [] for record in records}
    for lengths in batches({record.length for record in records}):
        ids = project.lists.filter(length__in=lengths).values_list("id", flat=True)
        for batch in batches(list(ids), 50):
            for row in StoredList.objects.filter(id__in=batch).select_related("data"):
                found.get(text_hash(lists.actions_of(row).texts()), []).append(row)
    return found


def _only(rows: list[StoredList]) -> StoredList:
    if not rows:
        message = "No list in this project has this text. Export the lists from Labelr, and leave"
        raise Fault("unknown_list", f"{message} their text as it is.")
    if len(rows) > 1:
        message = f"{len(rows)} lists have this text, and the exported `labelr` key is gone."
        raise Fault("ambiguous_list", message)
    return rows[0]


def _fits(record: Record, row: StoredList, problems: Problems) -> bool:
    if record.length > row.length:
        first = int(record.spans[:, 1].searchsorted(row.length, "right"))
        message = f"The end is {record.spans[first, 1]}, but this list has {row.length} actions."
        problems.add(record.place(first), "out_of_range", message)
    elif record.length < row.length and record.kind != MACHINE:
        message = f"Actions {record.length} to {row.length - 1} have no label from"
        message += f" {record.annotator}. An annotation covers every action."
        problems.add(record.place(len(record.spans) - 1), "gap", message)
    elif any(comment["action"] >= row.length for comment in record.comments):
        problems.add(record.where, "out_of_range", "A comment is on an action beyond the list.")
    else:
        return True
    return False


def _unmask_predictions(layer: Layer, matched: list[Matched]) -> list[Matched]:
    """Where a tool has lost our note, labels that are just the pre-labeller's are still its own."""
    predict, result = hooks.prelabeller(layer), []
    names = LabelSet.of(layer).names
    for record, row in matched:
        if (
            record.text_hash
            and record.kind == SUBMISSION
            and (proposal := predict(row.stored_list))
        ):
            predicted = [(a, b, names[label].casefold()) for a, b, label in proposal.spans.tolist()]
            if predicted == [(a, b, name.casefold()) for a, b, name, _ in record.rows()]:
                source = proposal.source
                record = replace(record, kind=MACHINE, annotator=source, started_from=source)
        result.append((record, row))
    return result
