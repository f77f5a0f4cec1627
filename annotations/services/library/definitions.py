"""A project's definitions of openings, and naming its games by them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import lru_cache

import orjson
from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.analysis import openings
from annotations.analysis.openings import Definition, Made, Step
from annotations.models import OpeningBook, PlayerFacts, Project, SavedSearch
from annotations.replays import RACES
from annotations.services import stages
from annotations.services.errors import Conflict, Refused
from annotations.services.projects import projects
from annotations.services.projects.tally import batches
from annotations.services.validation import one_line

MOST, LONGEST_NAME = 200, 60
_NAMED_AT_ONCE = 3000


def of(project_id: int) -> tuple[Definition, ...]:
    book = OpeningBook.objects.filter(project=project_id).first()
    return tuple(Definition(*row) for row in book.definitions) if book else openings.DEFAULTS


@lru_cache(maxsize=16)
def mark(definitions: tuple[Definition, ...]) -> str:
    return f"{zlib.crc32(repr(definitions).encode()):08x}"


@transaction.atomic
def replace(*, project: Project, new: Sequence[Definition], based_on: str | None) -> None:
    """Sets the project's openings. `based_on` is the `mark` of those that the person edited."""
    checked = tuple(_checked(one) for one in new)
    if len(checked) > MOST:
        raise Refused("invalid", f"A project may define at most {MOST} openings.")
    spellings: dict[str, str] = {}
    for one in checked:
        if (other := spellings.setdefault(one.name.casefold(), one.name)) != one.name:
            raise Refused("invalid", f"Spell “{one.name}” and “{other}” alike, or rename one.")
    projects.lock(project)
    now = of(project.id)
    if based_on not in (None, mark(now)) and checked != now:
        message = "Someone has changed the openings since you began. Reload to see theirs."
        raise Conflict("stale_version", message)
    OpeningBook.objects.filter(project=project).delete()
    if checked != openings.DEFAULTS:
        OpeningBook.objects.create(project=project, definitions=list(map(astuple, checked)))
    SavedSearch.follow_renaming(project, "opening", _new_names(now, checked))
    if (naming := Naming(project)).behind() > _NAMED_AT_ONCE:
        stages.queue(project)
    else:
        naming.catch_up()


def _new_names(old: Sequence[Definition], new: Sequence[Definition]) -> dict[str, str]:
    """The new name for each that is gone: the definition's with its rule, or else in its place."""
    gone = {one.name for one in old} - {one.name for one in new}
    by_rule = {(one.race, one.rule): one.name for one in new}
    names = {o.name: by_rule[key] for o in old if (key := (o.race, o.rule)) in by_rule}
    known = {*names.values(), *(one.name for one in old)}
    for race in RACES:
        before, after = ([one.name for one in book if one.race == race] for book in (old, new))
        pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
        names = {name: other for name, other in pairs if other not in known} | names
    return {name: other for name, other in names.items() if name in gone}


def _checked(one: Definition) -> Definition:
    name, rule = one_line(one.name, "A name"), one_line(one.rule, "A rule")
    if not 0 < len(name) <= LONGEST_NAME:
        message = f"The opening “{rule[:60]}” needs a name of up to {LONGEST_NAME} characters."
        raise Refused("invalid", message)
    if one.race not in RACES:
        raise Refused("invalid", f"{name}: The race must be one of {', '.join(RACES)}.")
    try:
        openings.parse(rule, one.race)
    except openings.OpeningError as error:
        raise Refused("invalid", f"{name}: {error}") from None
    return Definition(name, one.race, rule)


def pack_build(steps: Sequence[Step], made: Sequence[Made]) -> bytes:
    """Packs what is needed to name a game's opening again."""
    return zlib.compress(orjson.dumps([steps, made], default=tuple), 1)


def unpack_build(content: bytes | memoryview) -> tuple[list[Step], list[Made]]:
    steps, made = orjson.loads(zlib.decompress(content))
    return [Step(*step) for step in steps], [Made(*one) for one in made]


class Naming:
    """Names the openings of the games that other definitions than the present ones have named."""

    def __init__(self, project: Project) -> None:
        self.project, self.definitions = project, of(project.id)

    def _stale(self) -> QuerySet[PlayerFacts]:
        own, now = Q(project=self.project), mark(self.definitions)
        return PlayerFacts.objects.filter(own & Q(named_by__lt=now) | own & Q(named_by__gt=now))

    def behind(self) -> int:
        return self._stale().count()

    def catch_up(self, progress: Callable[[float], object] = lambda _: None) -> int:
        ids = sorted(self._stale().values_list("pk", flat=True))
        for number, batch in enumerate(batches(ids, 500)):
            progress(number * 500 / len(ids))
            with transaction.atomic():
                projects.lock(self.project)
                self._name(batch, of(self.project.id))
        return len(ids)

    def _name(self, list_ids: list[int], definitions: tuple[Definition, ...]) -> None:
        named: dict[str, list[int]] = {}
        rows = PlayerFacts.objects.filter(pk__in=list_ids)
        fields = ("pk", "stored_list__race", "stored_list__player_measures__build")
        for list_id, race, build in rows.values_list(*fields):
            name = openings.name_of(definitions, race, *unpack_build(build))
            named.setdefault(name or "", []).append(list_id)
        for name, same in named.items():
            PlayerFacts.objects.filter(pk__in=same).update(opening=name, named_by=mark(definitions))
