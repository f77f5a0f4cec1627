"""Finds what a file names in a project: its lists, labels and people, and makes those it may."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Q

from annotations.formats import fields, sheets
from annotations.formats.collecting import same_list
from annotations.formats.problems import Fault, Problems, quoted
from annotations.formats.texts import text_hash
from annotations.models import Layer, Project, Submission, Task
from annotations.records import MACHINE, SUBMISSION, TICKS, Record, in_loops
from annotations.segments import EPISODES, SEGMENTS
from annotations.services import hooks, lists
from annotations.services.accounts import accounts, members
from annotations.services.errors import Refused
from annotations.services.projects import pseudonyms
from annotations.services.projects.labels import LabelSet, create_label
from annotations.services.projects.tally import batches

MOST_NEW_ACCOUNTS = 500
Matched = tuple[Record, Task]


def match(layer: Layer, records: Sequence[Record], problems: Problems) -> list[Matched]:
    """The records that fit their tasks. Episodes now count game loops."""
    named: dict[str, dict[int, Task]] = defaultdict(dict)
    for batch in batches({record.replay for record in records}):
        tasks = layer.tasks.filter(replay__sha256__in=batch)
        for task in tasks.select_related("replay", "stored_list"):
            named[task.replay.sha256][task.stored_list.player] = task
    by_text = _by_text(layer, [record for record in records if record.text_hash])
    matched = []
    for given in records:
        with problems.at(given.where):
            task = _only(by_text[given.text_hash]) if given.text_hash else _named(given, named)
            record = _timed(given, task, problems) if layer.kind == EPISODES else given
            if any(comment["action"] >= task.length for comment in record.comments):
                raise Fault("out_of_range", "A comment lies beyond the end.")
            if layer.kind != SEGMENTS or _covers(record, task.length, problems):
                matched.append((record, task))
    return _unmask_predictions(layer, matched) if by_text else matched


def _named(record: Record, named: dict[str, dict[int, Task]]) -> Task:
    if not (players := named.get(record.replay)):
        message = f"This project has no replay with the SHA-256 {quoted(record.replay)}."
        raise Fault("unknown_replay", f"{message} Import the replay first.")
    if not (task := players.get(record.player)):
        known = ", ".join(map(str, sorted(players)))
        raise Fault("unknown_player", f"This replay has no player {record.player}; it has {known}.")
    list_hash = task.stored_list.list_hash
    # Only segments point into the list.
    if record.layer_kind == SEGMENTS and not same_list(record.list_hash, list_hash):
        message = f"The list_hash is {quoted(record.list_hash)}, but this list's is {list_hash}"
        if "e+" in record.list_hash or record.list_hash.isdecimal():
            raise Fault("list_mismatch", f"{message}. Has a spreadsheet made a number of it?")
        raise Fault("list_mismatch", f"{message}, so the offsets are of a different list.")
    return task


def _by_text(layer: Layer, records: Sequence[Record]) -> dict[str, list[Task]]:
    """The tasks with these records' texts. Only lists of the right length are read."""
    found: dict[str, list[Task]] = {record.text_hash: [] for record in records}
    for lengths in batches({record.length for record in records}):
        ids = layer.tasks.filter(length__in=lengths).values_list("id", flat=True)
        for batch in batches(list(ids), 50):
            for task in Task.objects.filter(id__in=batch).select_related("stored_list__data"):
                found.get(text_hash(lists.actions_of(task.stored_list).texts()), []).append(task)
    return found


def _only(rows: list[Task]) -> Task:
    if not rows:
        message = "No list in this project has this text. Export the lists from Labelr, and leave"
        raise Fault("unknown_list", f"{message} their text as it is.")
    if len(rows) > 1:
        message = f"{len(rows)} lists have this text, and the exported `labelr` key is gone."
        raise Fault("ambiguous_list", message)
    return rows[0]


def _covers(record: Record, length: int, problems: Problems) -> bool:
    if record.length > length:
        first = int(record.spans[:, 1].searchsorted(length, "right"))
        message = f"The end is {record.spans[first, 1]}, but this list has {length} actions."
        problems.add(record.place(first), "out_of_range", message)
    elif record.length < length and record.kind != MACHINE:
        message = f"Actions {record.length} to {length - 1} have no label from"
        message += f" {record.annotator}. An annotation covers every action."
        problems.add(record.place(len(record.spans) - 1), "gap", message)
    else:
        return True
    return False


def _timed(record: Record, task: Task, problems: Problems) -> Record:
    """An end may have been rounded up to the next second after the game's."""
    spans, seconds = in_loops(record.spans, task.replay.loops_per_second), task.replay.seconds
    spans[:, 1] = np.minimum(spans[:, 1], task.length)
    late = record.spans[:, 1] > (seconds + 1) * TICKS
    for i in np.flatnonzero(late | (spans[:, 0] >= spans[:, 1])).tolist():
        start, end = map(fields.seconds, record.spans[i, :2].tolist())
        message = f"The episode from {start} to {end} s is shorter than a game loop, or outside"
        message += f" this game of {seconds:.1f} s. Times are those of the in-game clock."
        problems.add(record.place(i), "out_of_range", message)
    return replace(record, spans=spans)


def _unmask_predictions(layer: Layer, matched: list[Matched]) -> list[Matched]:
    """Where a tool has lost our note, labels that are just the pre-labeller's are still its own."""
    predict, result = hooks.prelabeller(layer), []
    for record, row in matched:
        if (
            record.text_hash
            and record.kind == SUBMISSION
            and (proposal := predict(row.stored_list))
        ):
            predicted = [(s.start, s.end, s.label.casefold()) for s in proposal.segments()]
            if predicted == [(a, b, name.casefold()) for a, b, name, _ in record.rows()]:
                source = proposal.source
                record = replace(record, kind=MACHINE, annotator=source, started_from=source)
        result.append((record, row))
    return result


class FileLabels:
    """`ids` has the project's id for each of the file's labels: 0 for one that it lacks."""

    def __init__(
        self, layer: Layer, records: Sequence[Record], problems: Problems, may_create: bool
    ) -> None:
        self._layer, self._problems, self._names = layer, problems, records[0].names
        self.stored = LabelSet.of(layer)
        found = map(self.stored.find, self._names.values())
        self.ids = np.array([label.id if label else 0 for label in found], np.int32)
        self._first_uses: dict[int, str] = {}
        for record in records:
            used = record.spans[:, 2]
            for segment in np.flatnonzero(self.ids[used] == 0).tolist():
                if (number := int(used[segment])) not in self._first_uses:
                    self._first_uses[number] = record.place(segment)
        for number, where in () if may_create else self._first_uses.items():
            message = f"The layer {layer.name} has no label {quoted(self._names[number])}. Fix it,"
            message += " or add it with --create-labels, create_labels or by ticking Create labels."
            problems.add(where, "unknown_label", message)

    def create(self) -> list[str]:
        for number, where in self._first_uses.items():
            try:
                self.ids[number] = create_label(layer=self._layer, name=self._names[number]).id
            except Refused as refused:
                self._problems.add(where, refused.code, refused.message)
        return [self._names[number] for number in self._first_uses]


class Authors:
    """`users` has the account, perhaps not yet saved, for each annotator as written."""

    def __init__(self, project: Project, records: Sequence[Record], problems: Problems) -> None:
        self._project, self.users, self._new = project, dict[str, User](), list[User]()
        known = {user.username.casefold(): user for user in User.objects.all()}
        # Otherwise an export with hidden names would come back as a second, agreeing person.
        work = Submission.objects.filter(layer__project=project)
        team = Q(id__in=work.values("author")) | Q(id__in=project.memberships.values("user"))
        people = {user.username: user for user in User.objects.filter(team)}
        known |= {pseudonyms.of_annotator(project, name): user for name, user in people.items()}
        spellings = {wrong: name for name in people for wrong in sheets.garbled(name)}
        firsts = {one.annotator: one for one in reversed(records) if one.kind != MACHINE}
        for written, record in firsts.items():
            name = User.normalize_username(written.replace(" ", "_"))
            with problems.at(record.where):
                numbers = (one for one in people if sheets.same_number(one, name))
                if name not in people and (meant := spellings.get(written) or next(numbers, None)):
                    message = f"{quoted(written)} is what a spreadsheet makes of {quoted(meant)},"
                    message += " who would count twice. Correct the name, and export with --excel."
                    raise Fault("second_name", message)
                if name.casefold() not in known:
                    known[name.casefold()] = self._unsaved(name)
                self.users[written] = known[name.casefold()]

    def _unsaved(self, name: str) -> User:
        if len(self._new) == MOST_NEW_ACCOUNTS:
            raise Fault("too_large", f"A file may bring at most {MOST_NEW_ACCOUNTS} new people.")
        try:
            accounts.check_new_name(name)
        except Refused:
            message = f"The annotator {quoted(name)} cannot be an account's name."
            raise Fault("invalid", f"{message} Use letters, digits and @ . + - _ only.") from None
        self._new.append(user := User(username=name))
        user.set_unusable_password()
        return user

    def create(self) -> list[str]:
        """An account from outside the project is credited, but only a new one becomes a member."""
        for user in self._new:
            members.join(project=self._project, user=accounts.save_new(user))
        return sorted(user.username for user in self._new)
