"""The one gate for labels: who may see a model's or other people's, and the record that they did.

It keeps blind work blind. Labels go by the layer's name and the player's game, in any project and
in anyone's file of that game, so that uploading it again or uploading its twin is no way round.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations.models import (
    Annotation,
    Layer,
    ModelSighting,
    Project,
    Replay,
    Sighting,
    StoredList,
    Submission,
    Task,
)
from annotations.models.work import BLANK, UNKNOWN, WorkKind
from annotations.segments import SEGMENTS
from annotations.services import access, owed_rows
from annotations.services.errors import Conflict
from annotations.services.id_sets import among
from annotations.services.projects.tally import batches

HIDDEN = "This list is blind for you, so no model's labels are shown for it."
WOULD_VOID = "would_void_work"
State = Annotation.State
Games = Mapping[str, tuple[str, int]]
"""By a list's hash, its game's identity and its player. Twins differ in the hash alone."""


def blind_tasks(user: access.Visitor, layer_name: str) -> QuerySet[Task]:
    """The tasks, in any of the user's projects, for which they may see no model's labels.

    An annotator is kept from those that are, or may become, blind for them; an admin only from
    their own blind work that is still to do.
    """
    own = _own(user).filter(task=OuterRef("id"))
    begun, admin = own.exclude(started_from=""), Q(layer__project__in=access.admin_of(user))
    blank = own.filter(started_from=BLANK)
    to_do = blank.filter(Q(edited=True) | ~Q(state__in=(State.SUBMITTED, State.SKIPPED)))
    drawn = Q(blind=True) | Q(blind__isnull=True, blind_draw__lt=F("layer__blind_percent"))
    may_be_a_check = Q(has_gold=True, layer__gold_checks__gt=0)
    return Task.objects.filter(
        (admin & (Exists(to_do) | (drawn & Exists(own.filter(started_from="", state="assigned")))))
        | (~admin & (Exists(blank) | ((drawn | may_be_a_check) & ~Exists(begun)))),
        layer__name=layer_name,
        layer__project__in=access.projects_of(user),
    ).order_by()


def withheld(
    user: access.Visitor, layer_name: str, list_hashes: Iterable[str], games: Games | None = None
) -> set[str]:
    """Those of the lists for which this user may see no model's labels. Records nothing.

    `games` is needed for lists that may not be stored.
    """
    tasks, hidden = blind_tasks(user, layer_name), set[str]()
    for batch in batches(set(list_hashes), 400):
        own = _games_of(batch, games)
        # Not a join, for which SQLite would go through every task of the layer.
        found = tasks.filter(stored_list__in=among(_copies_of(batch, own))).values_list(
            "stored_list__list_hash", "replay__identity", "stored_list__player"
        )
        blind = {key for row in found for key in (row[0], row[1:])}
        hidden.update(one for one in batch if one in blind or own.get(one) in blind)
    return hidden


def withhold_or_record(
    user: access.Visitor, layer_name: str, sources: Mapping[str, str], games: Games | None = None
) -> set[str]:
    """Returns the hashes whose model's labels must be withheld, and records the others as seen.

    Call it before showing any. `sources` names the model for each list's hash.
    """
    hidden = withheld(user, layer_name, sources, games)
    record_models(user, {layer_name: {h: sources[h] for h in sources.keys() - hidden}}, games)
    return hidden


def record_models(
    user: access.Visitor, sources: Mapping[str, Mapping[str, str]], games: Games | None = None
) -> None:
    """Record that the user is shown models' labels, which `withheld` has allowed.

    `sources` has the model's name by layer and list's hash.
    """
    for batch in batches(sorted(set[str]().union(*sources.values()))):
        shown = {(layer, h) for layer, own in sources.items() for h in batch if h in own}
        # Looking first spares a second visit the wait for SQLite's one writer.
        seen = ModelSighting.objects.filter(
            user_id=user.pk or 0, layer__in=list(sources), list_hash__in=batch
        )
        new = sorted(shown - set(seen.values_list("layer", "list_hash")))
        keys = {h: _game_key(*game) for h, game in _games_of({h for _, h in new}, games).items()}
        owed_rows.store(
            ModelSighting(
                user_id=user.pk or 0,
                layer=layer,
                list_hash=h,
                game=keys.get(h, ""),
                source=sources[layer][h],
            )
            for layer, h in new
        )


def any_stored(list_hashes: Iterable[str], games: Games) -> bool:
    """Whether any project has one of these lists, or a twin. If not, none can be blind."""
    some = batches(set(list_hashes), 400)
    return any(_copies_of(batch, _games_of(batch, games)) for batch in some)


def at_stake(user: access.Visitor) -> QuerySet[Annotation]:
    """The user's unfinished work, which seeing others' labels would keep out of agreement."""
    seen = Sighting.objects.filter(task=OuterRef("task"), user_id=user.pk or 0)
    unfinished = Q(state__in=(State.DRAFT, State.ASSIGNED)) | Q(edited=True)
    return _own(user).filter(unfinished, ~Exists(seen))


def guarded(user: access.Visitor) -> dict[int, set[int]]:
    """For each task whose labels would void work that is `at_stake`, the tasks of that work."""
    found = defaultdict(set)
    for own, same in same_game(at_stake(user).values_list("task", flat=True)).items():
        for task_id in same:
            found[task_id].add(own)
    return found


def same_game(task_ids: Iterable[int]) -> dict[int, set[int]]:
    """For each task, itself and those of that layer's name on a copy or twin of its list."""
    fields = "id", "layer__name", "stored_list__player", "replay__identity", "replay__sha256"
    found = {}
    for batch in batches(set(task_ids), 400):
        own = list(Task.objects.filter(id__in=batch).values_list(*fields))
        # A game that waits to be read again after an upgrade has no identity yet.
        files = Q(replay__in=_files_of(row[3] for row in own))
        files |= Q(replay__in=Replay.objects.filter(sha256__in={row[4] for row in own}))
        same = defaultdict(set)
        for task_id, layer, player, *games in Task.objects.filter(files).values_list(*fields):
            for game in filter(None, games):
                same[layer, player, game].add(task_id)
        for task_id, layer, player, identity, sha256 in own:
            found[task_id] = same[layer, player, identity] | same[layer, player, sha256]
    return found


def ask_first(user: access.Visitor, task_ids: Iterable[int]) -> None:
    """Refuse to show others' labels for tasks where the user has work at stake.

    The person may then agree, by `give_up`, and try again.
    """
    stakes = guarded(user)
    if stakes and (voided := sorted({own for one in task_ids for own in stakes.get(one, ())})):
        raise Conflict(
            WOULD_VOID,
            f"This shows other people's labels for {len(voided)} of the lists that you have still "
            "to submit. Your work on those would no longer count as blind, nor in agreement. "
            "Submit it first, or give that up.",
            {"tasks": voided},
        )


def record_sightings(user: access.Visitor, task_ids: Iterable[int]) -> None:
    """Records that an admin is about to see others' labels. It may refuse, as `ask_first` does."""
    task_ids = set(task_ids)
    ask_first(user, task_ids)
    _record(user, task_ids)


def give_up(user: access.Visitor, task_ids: Iterable[int]) -> int:
    """The user agrees that their unfinished work on these tasks stays out of agreement."""
    stakes = at_stake(user).values_list("task", flat=True) if access.admin_of(user) else ()
    agreed = set(stakes).intersection(task_ids)
    _record(user, agreed)
    return len(agreed)


def is_blind(annotation: Annotation) -> bool:
    """Whether it would count as blind if it were submitted now."""
    if annotation.started_from != BLANK or annotation.kind != WorkKind.SUBMISSION:
        return False
    trial = Submission(task=annotation.task, author_id=annotation.author_id, started_from=BLANK)
    mark_influenced(annotation.layer, [trial])
    return trial.started_from == BLANK and not trial.after_sighting


def empty_start(user: access.Visitor, task: Task) -> str:
    """An empty copy's `started_from`: blank, unless the user had a pre-label in any project."""
    same = _own(user).filter(task__in=same_game([task.id])[task.id])
    prelabelled = same.exclude(started_from__in=["", BLANK, UNKNOWN])
    return prelabelled.values_list("started_from", flat=True).first() or BLANK


def mark_influenced(layer: Layer, submissions: Sequence[Submission]) -> None:
    """Note on unsaved work whose labels its author had seen: other people's, or a model's."""
    work = [row for row in submissions if row.kind == WorkKind.SUBMISSION]
    same, authors = same_game(row.task_id for row in work), {row.author_id for row in work}
    sightings = Sighting.objects.filter(task__in=set().union(*same.values()), user__in=authors)
    seen = set(sightings.values_list("task", "user"))
    for row in work:
        row.after_sighting |= any((task_id, row.author_id) in seen for task_id in same[row.task_id])

    maybe_blind = [row for row in work if row.started_from in (BLANK, UNKNOWN)]
    hashes = {row.task.stored_list.list_hash for row in maybe_blind}
    games = {h: _game_key(*game) for h, game in _games_of(hashes).items()}
    of_models = ModelSighting.objects.filter(
        Q(list_hash__in=hashes) | Q(game__in=games.values()), layer=layer.name, user__in=authors
    )
    shown = defaultdict(list)
    for one in of_models.order_by("id"):
        for key in (one.list_hash, one.game):
            shown[one.user_id, key].append(one)
    for row in maybe_blind:
        author, list_hash = row.author_id or 0, row.task.stored_list.list_hash
        for one in shown[author, list_hash] + shown[author, games.get(list_hash, list_hash)]:
            if one.created_at <= row.created_at:
                row.started_from = one.source
                break


def blindness_warning(layer: Layer) -> str:
    """In words, how much of the layer's blind share cannot be blind, for everyone or for some."""
    drawn = layer.tasks.filter(queued=True, has_gold=False, blind_draw__lt=layer.blind_percent)
    fields = "id", "stored_list__list_hash", "replay__identity", "stored_list__player"
    still = drawn.exclude(blind=False)
    tasks = {
        key: row[0] for row in still.values_list(*fields) for key in (row[1], _game_key(*row[2:]))
    }
    people = User.objects.filter(Q(memberships__project=layer.project) | Q(is_superuser=True))
    seen = set(Sighting.objects.filter(task__in=still).values_list("user__username", "task"))
    of_models = ModelSighting.objects.filter(layer=layer.name, user__in=people)
    for name, *keys in of_models.values_list("user__username", "list_hash", "game"):
        seen.update((name, tasks[key]) for key in keys if key in tasks)
    done = layer.submissions.filter(kind=WorkKind.SUBMISSION).values_list(
        "author__username", "task"
    )
    counts = Counter(name for name, _ in sorted(seen - set(done)))
    parts = [f"{count:,} for {name}, who has seen labels" for name, count in counts.items()]
    if begun := drawn.filter(blind=False).count():
        parts.insert(0, f"{begun:,} for anyone, as work began from pre-labels")
    items = "lists" if layer.kind == SEGMENTS else "players' games"
    told = f"Of the {drawn.count():,} {items} that are drawn blind in {layer.name}, some can no"
    return f"{told} longer be blind: {'; '.join(parts)}." if parts else ""


def _games_of(list_hashes: Iterable[str], given: Games | None = None) -> Games:
    hashes, given = set(list_hashes), given or {}
    known = {h: given[h] for h in hashes & given.keys()}
    if len(known) == len(hashes):
        return known
    stored = StoredList.objects.filter(list_hash__in=hashes - given.keys()).order_by()
    rows = stored.exclude(replay__identity="").values_list(
        "list_hash", "replay__identity", "player"
    )
    return {row[0]: row[1:] for row in rows} | known


def _copies_of(list_hashes: Sequence[str], games: Games) -> list[int]:
    """The ids of the stored lists with these hashes, and of all lists of these games' files."""
    files = _files_of(identity for identity, _ in games.values())
    lists = StoredList.objects.order_by().values_list("id", flat=True)
    # With OR in place of the union, PostgreSQL would use neither index.
    return list(lists.filter(list_hash__in=list_hashes).union(lists.filter(replay__in=files)))


def _game_key(identity: str, player: int) -> str:
    return f"{identity}/{player}"


def _files_of(identities: Iterable[str]) -> QuerySet[Replay]:
    # Naming every project lets the database use its index.
    wanted = set(identities) - {""}
    return Replay.objects.filter(project__in=Project.objects.all(), identity__in=wanted).order_by()


def _own(user: access.Visitor) -> QuerySet[Annotation]:
    return Annotation.objects.filter(author_id=user.pk or 0, kind=WorkKind.SUBMISSION)


def _record(user: access.Visitor, task_ids: set[int]) -> None:
    own = Sighting.objects.filter(user_id=user.pk or 0)
    for batch in batches(task_ids):
        new = set(batch) - set(own.filter(task__in=batch).values_list("task", flat=True))
        owed_rows.store(Sighting(user_id=user.pk or 0, task_id=task_id) for task_id in new)
