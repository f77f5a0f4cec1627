"""Members' notes on games, coaches' notes on players, and who may read others' free text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain
from math import isfinite
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.models import Annotation, Label, Layer, Project, Replay, StoredList, Submission
from annotations.models.notes import Lesson, Note
from annotations.replays import clock
from annotations.services import access
from annotations.services.annotation import gate
from annotations.services.errors import Forbidden, Refused, TooLarge
from annotations.services.projects import projects
from annotations.services.validation import validate

MOST = 500
"""On one game, or on one player."""
Row = TypeVar("Row", Note, Lesson)


def notes_of(replay: Replay) -> QuerySet[Note]:
    return replay.notes.select_related("author")


def shown_to(user: access.Visitor, replay: Replay) -> tuple[list[Note], int]:
    """The notes on a game that this person may read, and how many are kept from them."""
    notes = list(notes_of(replay))
    others = [(replay.id, note.text) for note in notes if note.author_id != user.pk]
    if _withhold_or_record(user, replay.project_id, others):
        return [note for note in notes if note.author_id == user.pk], len(others)
    return notes, 0


def hide_comments(
    user: access.Visitor, project: Project, work: Iterable[Annotation | Submission]
) -> set[int]:
    """Empties, unsaved, the comments and reasons that this person may not read. Returns whose."""
    others = {row: _remarks(row) for row in work if row.author_id != user.pk and _remarks(row)}
    texts = [(row.task.replay_id, text) for row, own in others.items() for text in own]
    blind = _withhold_or_record(user, project.id, texts)
    hidden = [row for row in others if row.task.replay_id in blind]
    for row in hidden:
        row.comments = []
        if isinstance(row, Annotation):
            row.skip_reason = ""
    return {row.id for row in hidden}


def _remarks(row: Annotation | Submission) -> list[str]:
    reason = [row.skip_reason] if isinstance(row, Annotation) and row.skip_reason else []
    return reason + [comment["text"] for comment in row.comments]


def _withhold_or_record(
    user: access.Visitor, project_id: int, texts: Sequence[tuple[int, str]]
) -> set[int]:
    """Given others' texts with their replays' ids, the replays on which this person may read none.

    A text may give labels away. So it is withheld where the game is blind for the user in any
    layer, and one that names a label counts as a sighting of that label's layer.
    """
    if not texts:
        return set()
    lists = StoredList.objects.filter(replay__in={pk for pk, _ in texts}, length__gt=0)
    hashes = defaultdict(list)
    for pk, list_hash in lists.values_list("replay", "list_hash"):
        hashes[pk].append(list_hash)
    layers = Layer.objects.filter(project__in=access.projects_of(user))
    blind = set[str]()
    for name in set(layers.values_list("name", flat=True)):
        blind |= gate.withheld(user, name, chain(*hashes.values()))
    hidden = {pk for pk, own in hashes.items() if blind.intersection(own)}
    shown = [(pk, text.casefold()) for pk, text in texts if pk not in hidden]
    labels = Label.objects.filter(layer__project=project_id)
    seen = defaultdict[str, dict[str, str]](dict)
    for layer, label in labels.values_list("layer__name", "name"):
        named = re.compile(rf"(?<!\w){re.escape(label.casefold())}")
        seen[layer] |= {h: "note" for pk, text in shown if named.search(text) for h in hashes[pk]}
    gate.record_models(user, seen)
    return hidden


def lessons_of(player: StoredList) -> QuerySet[Lesson]:
    """Of the player who played this list, the newest first."""
    return Lesson.objects.filter(**_whose(player)).select_related("author")


@transaction.atomic
def add_note(*, replay: Replay, author: User, time: float, text: str) -> Note:
    """`time` is in seconds on the game's clock. The same note sent twice is stored once."""
    if not (isfinite(time) and 0 <= time <= replay.seconds + 1):
        raise Refused("invalid", f"The time must be from 0:00 to {clock(replay.seconds)}.")
    loop = min(round(time * replay.loops_per_second), replay.loops)
    projects.lock(replay.project)
    note = Note(replay=replay, author=author, loop=loop, text=_tidy(text))
    return _stored_once(note, notes_of(replay), Q(loop=loop))


@transaction.atomic
def add_lesson(
    *,
    player: StoredList,
    author: User,
    day: date,
    text: str,
    race: str = "",
    targets: Sequence[list[object]] = (),
) -> Lesson:
    """Stores a coach's note, and the player's targets as `race`. New targets need no text."""
    projects.lock(player.project)
    latest = lessons_of(player).filter(race=race).order_by("id").last()
    changed = list(targets) != (latest.targets if latest else [])
    if latest and targets and not (changed or text.strip()):
        return latest
    lesson = Lesson(**_whose(player), author=author, day=day, race=race, targets=list(targets))
    lesson.text = "" if changed and not text.strip() else _tidy(text)
    return _stored_once(lesson, lessons_of(player), None if changed else Q(day=day, race=race))


def delete_note(*, replay: Replay, user: User, note_id: int) -> None:
    _delete(replay.notes.filter(id=note_id), user, replay.project)


def delete_lesson(*, player: StoredList, user: User, lesson_id: int) -> None:
    _delete(lessons_of(player).filter(id=lesson_id), user, player.project)


def _whose(player: StoredList) -> dict[str, object]:
    """By the handle, a lesson outlives the game from which it was written."""
    alone = None if player.handle else player
    return {"project": player.project, "handle": player.handle, "stored_list": alone}


def _tidy(text: str) -> str:
    if not text.strip():
        raise Refused("invalid", "Write the note first.")
    return text.strip().replace("\r\n", "\n")


def _stored_once(row: Row, others: QuerySet[Row], repeated: Q | None) -> Row:
    """Saves the row, unless one of the `repeated` others has its author and text."""
    validate(row, "text")
    if repeated and (same := others.filter(repeated, author=row.author, text=row.text).first()):
        return same
    if others.count() >= MOST:
        raise TooLarge("too_large", f"There are {MOST} notes here already. Delete some first.")
    row.save()
    return row


def _delete(rows: QuerySet[Note] | QuerySet[Lesson], user: User, project: Project) -> None:
    """One that is gone already is no error: the click may have been a double one."""
    if rows.exclude(author=user).exists() and not access.is_admin(user, project):
        raise Forbidden("not_yours", "Only its author or an admin may delete a note.")
    rows.delete()
