"""Finding replays: the search, filters and sort orders that the library page and the API share."""

import operator
import re
from collections import Counter
from functools import reduce
from typing import Any

import django_filters as filters
from django.db.models import F, OrderBy, Prefetch, Q, QuerySet

from annotations.models import Annotation, Project, Replay, StoredList, Submission
from annotations.models.layers import ACTIONS
from annotations.models.work import WorkKind
from annotations.replays import LEAGUES
from annotations.services import access
from annotations.services.questions.search import BadQuery, Reason, Search
from annotations.services.questions.view import ProjectView

SORTS = {
    "added": "id",
    "played": "played_at",
    "map": "map_name",
    "matchup": "matchup",
    "league": "league",
    "length": "loops",
    "version": "build",
}


class ReplayFilter(filters.FilterSet):  # type: ignore[misc]
    """Needs a `request`, because an annotator's `state` is that of their own work."""

    q = filters.CharFilter(
        method="search",
        help_text="A search that finds one of the players: names, a SHA-256, or terms such as "
        "`race:zerg made:Spire<6:00`.",
    )
    project = filters.CharFilter(method="in_project", help_text="A project's name or id.")
    sha256 = filters.CharFilter()
    matchup = filters.CharFilter(help_text="Such as PvZ or 2v2.")
    league = filters.ChoiceFilter(
        method="in_league",
        choices=[(name, name) for name in LEAGUES],
        help_text="Of the best player.",
    )
    version = filters.CharFilter(method="of_version", help_text="Such as 5.0 or 5.0.14.")
    map = filters.CharFilter("map_name")
    state = filters.ChoiceFilter(method="in_state", choices=Replay.State.choices)
    sort = filters.ChoiceFilter(
        method="sorted_by", choices=[(sign + name,) * 2 for name in SORTS for sign in ("", "-")]
    )

    def __init__(self, *args: Any, view: ProjectView | None = None, **options: Any) -> None:
        """`view` is of the only project that the replays are in."""
        super().__init__(*args, **options)
        self.view = view
        self.searches: list[Search] = []

    def search(self, replays: QuerySet[Replay], _: str, query: str) -> QuerySet[Replay]:
        """In each project, as labels and openings differ. It is a mistake only if it is in all."""
        user, named = self.request.user, self.form.cleaned_data.get("project")
        wanted = [access.project_named(user, named)] if named else access.projects_of(user)
        mistakes = []
        for view in [self.view] if self.view else [ProjectView(one, user) for one in wanted]:
            try:
                self.searches.append(Search(view, query))
            except BadQuery as mistake:
                mistakes.append(mistake)
        if mistakes and not self.searches:
            raise mistakes[0]
        found = (Q(id__in=search.lists().values("replay")) for search in self.searches)
        return replays.filter(reduce(operator.or_, found, Q(id__in=[])))

    def found(self) -> "tuple[list[int] | QuerySet[Replay, int], int | None]":
        """For paging through one project: the replays' ids, by default last added first.

        With a search, also the number of players' games that it finds in them.
        """
        ids = self.qs.values_list("id", flat=True)
        if not self.searches:
            return ids, None
        # As lists, since counting and then paging would run the search twice.
        games = Counter(self.searches[0].lists().values_list("replay", flat=True))
        if others := {
            k: value for k, value in self.form.cleaned_data.items() if value and k != "q"
        }:
            narrowed = ReplayFilter(others, self.queryset, request=self.request, view=self.view)
            kept = [pk for pk in narrowed.qs.values_list("id", flat=True) if pk in games]
            return kept, sum(games[pk] for pk in kept)
        return sorted(games, reverse=True), games.total()

    def reasons(self, replays: list[Replay]) -> dict[int, list[Reason]]:
        """By each list of these replays that `q` found, why. Call it before showing them."""
        found: dict[int, list[Reason]] = {}
        for search in self.searches:
            own = [replay for replay in replays if replay.project_id == search.view.project.id]
            found |= search.found(row.id for replay in own for row in replay.lists.all()).reasons()
        return found

    def in_project(self, replays: QuerySet[Replay], _: str, name: str) -> QuerySet[Replay]:
        return replays.filter(project=access.project_named(self.request.user, name))

    def in_league(self, replays: QuerySet[Replay], _: str, name: str) -> QuerySet[Replay]:
        return replays.filter(league=LEAGUES.index(name) + 1)

    def of_version(self, replays: QuerySet[Replay], _: str, version: str) -> QuerySet[Replay]:
        return replays.filter(Q(version=version) | Q(version__startswith=f"{version}."))

    def in_state(self, replays: QuerySet[Replay], _: str, state: str) -> QuerySet[Replay]:
        """By the team's work for an admin. An annotator's goes by their own, to hide the gold."""
        user = self.request.user
        own = Q(author=user, kind=WorkKind.SUBMISSION)
        idle = (Annotation.State.OPENED, Annotation.State.SUBMITTED)
        unfinished = Annotation.objects.filter(own).exclude(state__in=idle)
        # Not the submitted copies: imported work has none until it is opened.
        finished = Submission.objects.filter(own).exclude(task__in=unfinished.values("task"))
        started, ended = (Q(id__in=rows.values("task__replay")) for rows in (unfinished, finished))
        theirs = {
            Replay.State.NEW.value: ~(started | ended),
            Replay.State.STARTED.value: started,
            Replay.State.FINISHED.value: ended,
        }.get(state, Q(id__in=[]))
        run = Q(project__in=list(access.projects_of(user, admin=True)))
        return replays.filter((run & Q(state=state)) | (~run & theirs))

    def sorted_by(self, replays: QuerySet[Replay], _: str, sort: str) -> QuerySet[Replay]:
        field, falling = SORTS[sort.lstrip("-")], sort.startswith("-")
        # One direction throughout, so that an index can give the order.
        gaps_last = field in ("played_at", "league") or None
        order = OrderBy(F(field), descending=falling, nulls_last=gaps_last)
        return replays.order_by(order, "-id" if falling else "id")


def with_work(lists: QuerySet[StoredList], layer_name: str = ACTIONS) -> QuerySet[StoredList]:
    """Each list with the `submitted` and `has_gold` of its task in this layer."""
    found: QuerySet[StoredList] = lists.filter(tasks__layer__name=layer_name).annotate(
        submitted=F("tasks__submitted"), has_gold=F("tasks__has_gold")
    )
    return found


def fetch(ids: list[int]) -> list[Replay]:
    """These replays in this order, with their lists. Paging over ids spares sorting whole rows."""
    lists = Prefetch("lists", with_work(StoredList.objects.all()))
    found = Replay.objects.select_related("project").prefetch_related(lists).in_bulk(ids)
    return [found[replay_id] for replay_id in ids if replay_id in found]


def patches(project: Project) -> list[str]:
    """Newest first."""
    builds = project.replays.order_by("build").values_list("build", "version").distinct()
    found = {version.rsplit(".", 1)[0] for _, version in builds}
    return sorted(found, key=lambda patch: [-int(n) for n in re.findall(r"\d+", patch)])
