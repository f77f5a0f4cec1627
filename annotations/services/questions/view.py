"""A project as one person may ask about it: its names, and whose labels count for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from annotations.analysis.phrases import counted
from annotations.analysis.search.vocabulary import LayerNames
from annotations.models import Annotation, Fact, LabelFacts, Layer, Project, Replay, StoredList
from annotations.models.facts import FactName
from annotations.models.work import WorkKind
from annotations.segments import TAG
from annotations.services import access, stages
from annotations.services.annotation import gate, labellings
from annotations.services.annotation.label_facts import MODEL, TEAM, LabelIndex
from annotations.services.errors import Conflict
from annotations.services.id_sets import among
from annotations.services.library import definitions, derived
from annotations.services.questions import upkeep

NOTHING = Q(pk__in=[])
Waiting = Annotated[int, "While it is above 0, a job is at work and the answer may still change."]


def has(rows: QuerySet[Any], own: str = "id", theirs: str = "stored_list") -> Q:
    """A filter of the lists that one of these rows points at, in this database's quicker form."""
    if connection.vendor == "sqlite":
        return Q(**{f"{own}__in": rows.order_by().values(theirs)})
    return Q(Exists(rows.filter(**{theirs: OuterRef(own)})))


def of_game(replays: QuerySet[Replay]) -> Q:
    return has(replays, "replay_id", "id")


class Labels:
    """One layer's labels: people's where the person may see them, else the live model's.

    An admin sees the team's, and an annotator only their own. A list whose labels are withheld
    counts as having none.
    """

    def __init__(self, layer: Layer, view: "ProjectView") -> None:
        self.layer, self.user, self.admin = layer, view.user, view.admin
        if not view.user:
            upkeep.for_a_command(layer, view.progress)
        self.people = LabelIndex(layer, self.user if self.user and not self.admin else TEAM)
        self.model = LabelIndex(layer, MODEL)
        self.set = self.model.labels = self.people.labels
        self.missing = max(self.people.missing, self.model.missing)
        self.behind = max(self.people.behind, self.model.behind)
        if self.behind:
            stages.remind(layer.project)

    @cached_property
    def _at_stake(self) -> list[int]:
        if not (self.user and self.admin):
            return []
        guarded = self.layer.tasks.filter(id__in=among(gate.guarded(self.user)))
        return list(guarded.values_list("stored_list", flat=True))

    @cached_property
    def _blind(self) -> list[int]:
        if not self.user:
            return []
        tasks = gate.blind_tasks(self.user, self.layer.name)
        if not access.projects_of(self.user).exclude(id__in=access.admin_of(self.user)).exists():
            # Only work of their own blinds an admin, so the other tasks need no look.
            tasks = tasks.filter(id__in=Annotation.objects.filter(author=self.user).values("task"))
        # Those of other projects and of twins stand for the same players' games here.
        twinned = self.layer.project.replays.filter(twin_of__isnull=False).values("twin_of")
        elsewhere = tasks.filter(
            ~Q(layer=self.layer) | Q(replay__twin_of__isnull=False) | Q(replay__in=twinned)
        )
        alike = set[int]().union(*gate.same_game(elsewhere.values_list("id", flat=True)).values())
        here = (tasks.filter(layer=self.layer), self.layer.tasks.filter(id__in=among(alike)))
        return [pk for some in here for pk in some.values_list("stored_list", flat=True)]

    @cached_property
    def lacked(self) -> dict[str, list[int]]:
        """By a label's name, the lists whose people's labels count, and are older than it."""
        work = self.layer.submissions.filter(latest__in=[True]).exclude(kind=WorkKind.MACHINE)
        if self.people.author:
            work = work.filter(author=self.people.author, kind=WorkKind.SUBMISSION)
        newest = work.order_by().values_list("task__stored_list").annotate(last=Max("newest_label"))
        found, added_after = defaultdict(list), cache(self.set.added_after)
        for list_id, last in newest.filter(last__lt=max(self.set.by_id, default=0)):
            for label in added_after(last):
                found[label].append(list_id)
        return dict(found)

    def indexes(self) -> list[tuple[LabelIndex, Q]]:
        """People's index and the model's, each with a filter of the lists on which it counts."""

        def but(ids: list[int]) -> Q:
            return ~Q(id__in=among(ids)) if ids else Q()

        if not self.people.rows.exists():
            return [(self.model, but(self._blind))]
        unlabelled = ~has(self.people.rows)
        return [(self.people, but(self._at_stake)), (self.model, unlabelled & but(self._blind))]

    def values(self, list_ids: Sequence[int], *fields: str) -> dict[int, tuple[Any, ...]]:
        """By list, `whose` and these fields of the `LabelFacts` that count."""
        found: dict[int, tuple[Any, ...]] = {}
        taken: set[int] = set()
        for index, hidden in ((self.people, self._at_stake), (self.model, self._blind)):
            if not index.rows.exists():
                continue
            rows: QuerySet[LabelFacts] = index.rows.filter(stored_list__in=among(list_ids))
            left_out = taken.union(hidden)
            for row in rows.exclude(source="").values_list("stored_list", "whose", *fields):
                taken.add(row[0])
                if row[0] not in left_out:
                    found[row[0]] = row[1:]
        return found

    def firsts(self, list_ids: Sequence[int]) -> dict[int, dict[str, float]]:
        """By each list whose labels count, when each of them first began. A tag begins at 0."""
        whose = {list_id: row[0] for list_id, row in self.values(list_ids).items()}
        pairs = product(set(whose.values()), self.set.names.items())
        texts = {f"{source}:{label}": (source, name) for source, (label, name) in pairs}
        ids = FactName.ids(self.layer.project_id, texts)
        names = {key: texts[text] for text, key in ids.items()}
        found: dict[int, dict[str, float]] = {list_id: {} for list_id in whose}
        rows = Fact.objects.filter(name__in=names, stored_list__in=among(whose))
        for list_id, key, first in rows.values_list("stored_list", "name", "first"):
            if names[key][0] == whose[list_id]:
                found[list_id][names[key][1]] = first
        return found

    def record_sightings(self, list_ids: Sequence[int]) -> None:
        """Records that the user sees these lists' labels. Call it before a page names them."""
        if not self.user:
            return
        found = self.values(list_ids, "source", "stored_list__list_hash")
        models = {key: source for whose, source, key in found.values() if whose == MODEL}
        gate.withhold_or_record(self.user, self.layer.name, models)
        if teams := [list_id for list_id, row in found.items() if row[0] == TEAM]:
            labellings.withhold_or_record(self.layer, self.user, teams)

    def words(self, sources: Counter[str] | None = None) -> str:
        """Whose labels were counted: by the rule, or with `sources` in numbers."""
        names = {"gold": "adjudicated", "submission": "submitted" if self.admin else "your own"}
        if sources is not None:
            counts = [f"{n:,} {names.get(key, f'by {key}')}" for key, n in sources.most_common()]
            return f"{self.layer.name}: {', '.join(counts) or 'none'}"
        order = list(names.values()) if self.admin else [names["submission"]]
        order = order if self.people.rows.exists() or not self.model.model else []
        order += [f"by {re.sub('@[0-9]+/', ' and ', self.model.model)}"] if self.model.model else []
        earlier = [f"{count:,} still by {name}" for name, count in self.model.earlier().items()]
        return f"{self.layer.name}: {', else '.join(order)}" + "".join(f" ({e})" for e in earlier)


class ProjectView:
    """A project's games, names and labels, as one user may search them.

    It only reads, and says what jobs have yet to do. Without a user, as for a command, nothing is
    withheld, and that work is done first.
    """

    def __init__(
        self,
        project: Project,
        user: User | None,
        progress: Callable[[float], object] = lambda _: None,
    ) -> None:
        self.project, self.user, self.progress = project, user, progress
        self.used: dict[str, Labels] = {}
        """The layers that have been asked about."""
        self.sought: set[tuple[str, str]] = set()
        """The layer and name of each label that has been searched for."""
        if not user:
            derived.rebuild(project, progress)
            definitions.Naming(project).catch_up(progress)

    @cached_property
    def admin(self) -> bool:
        return self.user is None or access.is_admin(self.user, self.project)

    @cached_property
    def all_layers(self) -> dict[str, Layer]:
        return {layer.name: layer for layer in self.project.layers.prefetch_related("labels")}

    def labels(self, layer: str) -> Labels:
        if layer not in self.used:
            self.used[layer] = Labels(self.all_layers[layer], self)
        return self.used[layer]

    def label_sources(self) -> list[str]:
        """Whose labels were counted, for each layer that has been asked about."""
        return [labels.words() for labels in self.used.values()]

    @cached_property
    def rebuilding(self) -> derived.Rebuild | None:
        return derived.waiting(self.project)

    @cached_property
    def _unnamed(self) -> int:
        if count := definitions.Naming(self.project).behind():
            stages.remind(self.project)
        return count

    @cached_property
    def _failed(self) -> dict[int, str]:
        return dict(derived.failed(self.project).values_list("id", "file_name"))

    @property
    def missing(self) -> int:
        """About how many games lack facts, or the labels that were asked about, for now."""
        rebuild = self.rebuilding.left if self.rebuilding else 0
        return max(rebuild, self._unnamed, *(labels.missing for labels in self.used.values()))

    @property
    def waiting(self) -> int:
        """`missing`, with the games whose labels are still an earlier model's."""
        return max([self.missing, *(labels.behind for labels in self.used.values())])

    def notes(self) -> list[str]:
        """What the answers so far lack, in words."""
        notes = []
        if self.missing:
            notes.append(f"This answer is not complete: {self._still_missing}.")
        elif self.waiting:
            notes.append(
                f"A new model is labelling the games. {self.waiting:,} players' games count with "
                "the labels of an earlier one until it gets to them."
            )
        for layer, label in sorted(self.sought):
            if older := self.labels(layer).lacked.get(label):
                games = f"{len(older):,} of the players' games"
                notes.append(f"{games} were labelled before {label} existed, and cannot have it.")
        if names := list(self._failed.values()):
            listed = ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
            notes.append(f"Left out, because Labelr could not analyse them: {listed}.")
        return notes

    @property
    def _still_missing(self) -> str:
        return f"Labelr is still making {counted(self.missing, 'game')} searchable"

    def require_complete(self) -> None:
        """Refuses while any game is `missing`. Call it before acting on all that a search finds."""
        if self.missing:
            raise Conflict("not_indexed", f"{self._still_missing}. Try again in a while.")

    def current(self, lists: QuerySet[StoredList]) -> QuerySet[StoredList]:
        """These lists, less those that await a rebuild: their facts may have an older shape."""
        return lists.filter(~of_game(derived.outdated(self.project))) if self.rebuilding else lists

    def lists(self) -> QuerySet[StoredList]:
        """Every player's game that could be analysed, with twins counted once."""
        twins = Replay.objects.filter(twin_of__gt=0)
        lists = StoredList.objects.filter(~of_game(twins), project=self.project).order_by()
        return lists.exclude(replay__in=among(self._failed)) if self._failed else lists

    # The query language's `Vocabulary`.

    @cached_property
    def layers(self) -> Mapping[str, LayerNames]:
        return {
            name: LayerNames(
                layer.kind == TAG,
                [one.name for one in layer.labels.all() if not one.merged_into_id],
            )
            for name, layer in self.all_layers.items()
        }

    @cached_property
    def maps(self) -> list[str]:
        names = self.project.replays.order_by("map_name").values_list("map_name", flat=True)
        return list(filter(None, names.distinct()))

    @cached_property
    def openings(self) -> list[str]:
        return list(dict.fromkeys(one.name for one in definitions.of(self.project.id)))

    @cached_property
    def made(self) -> list[str]:
        texts = self.project.fact_names.filter(text__startswith="made:").values_list("text")
        return [text.removeprefix("made:") for (text,) in texts]

    def players(self, start: str) -> list[str]:
        """Some of the players' names that begin with `start`."""
        folded = start.casefold()
        # A range, which an index serves as it does not serve LIKE.
        lists = self.project.lists.filter(folded_name__gte=folded).order_by("folded_name")
        names = lists.values_list("folded_name", flat=True).distinct()[:12]
        fitting = lists.filter(folded_name__in=[n for n in names if n and n.startswith(folded)])
        return list(
            dict.fromkeys(name for _, name in fitting.values_list("folded_name", "name").distinct())
        )
