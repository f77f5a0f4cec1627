"""The project's labels and accounts for the names in a file, and the making of those it lacks."""

from collections.abc import Sequence

import numpy as np
from django.contrib.auth.models import User

from annotations.formats.problems import Fault, Problems, quoted
from annotations.models import Layer, Project, Submission
from annotations.records import MACHINE, Record
from annotations.services.accounts import accounts, members, pseudonyms
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet, create_label

MOST_NEW_ACCOUNTS = 500


class Labels:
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
            message = f"This project has no label {quoted(self._names[number])}. Mend it, or add it"
            message += " with --create-labels, create_labels or by ticking Create labels."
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
        for user in User.objects.filter(id__in=work.values("author")):
            known[pseudonyms.of_annotator(project, user.username)] = user
        firsts = {one.annotator: one for one in reversed(records) if one.kind != MACHINE}
        for written, record in firsts.items():
            name = User.normalize_username(written.replace(" ", "_"))
            with problems.at(record.where):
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
