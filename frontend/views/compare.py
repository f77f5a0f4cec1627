"""The page that compares two groups of games."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotations.analysis.compare import Difference
from annotations.analysis.measures import THEN
from annotations.analysis.search.syntax import narrowed
from annotations.services import access
from annotations.services.questions import comparison
from annotations.services.questions.search import BadQuery, Search
from annotations.services.questions.view import ProjectView
from frontend import comparisons
from frontend.queries import pointed
from frontend.requests import explained, person

FIRST_ROWS = 40
STARTS = [
    ("Wins against losses", "result:win", "result:loss"),
    ("Master against Gold", "league:master", "league:gold"),
    ("ZvT wins against losses", "matchup:ZvT result:win", "matchup:ZvT result:loss"),
    ("Before and after 2020", "before:2020", "after:2020"),
]


@require_safe
def compare(request: HttpRequest, project_id: int) -> HttpResponse:
    view = ProjectView(access.project_for(request.user, project_id), person(request))
    a, b = request.GET.get("a", ""), request.GET.get("b", "")
    context = {
        "project": view.project,
        "view": view,
        "a": a,
        "b": b,
        "hold_apm": bool(request.GET.get("hold_apm")),
        "saved": view.project.searches.all(),
        "starts": STARTS,
    }
    with explained(request):
        try:
            if a.strip() or b.strip():
                searches = Search(view, a), Search(view, b)
                context["readings"] = [search.reading for search in searches]
                result = comparison.of_searches(
                    *searches, bool(context["hold_apm"]), partial(_listed, request)
                )
                context |= _shown(request, result, comparisons.group_names(a, b))
                context["links"] = _links(view, a, b)
        except BadQuery as mistake:
            context["mistake"] = pointed(mistake)
    return render(request, "questions/compare.html", context)


def _links(view: ProjectView, a: str, b: str) -> list[str]:
    """Searches for just the games that were compared, which no computer played."""
    people = "human:yes" * view.project.lists.filter(human=False).exists()
    second = narrowed(b, people) if b.strip() else f"-({a}) {people}".strip()
    return [narrowed(a, people) or "human:yes", second]


def _listed(request: HttpRequest, rows: list[Difference]) -> list[Difference]:
    """The significant rows first. Of the rest, label sequences come last: there are hundreds, and
    their chance effects would bury the plain measures."""
    rows = [row for row in rows if request.GET.get("topic", "") in ("", row["topic"])]
    rows.sort(key=lambda row: 0 if row["significant"] else 1 + (THEN in row["measure"]))
    return rows if request.GET.get("all") else rows[:FIRST_ROWS]


def _shown(
    request: HttpRequest, result: comparison.ComparedGroups, names: tuple[str, str]
) -> dict[str, object]:
    topic, rows = request.GET.get("topic", ""), _listed(request, result["rows"])
    found = [row for row in result["rows"] if row["significant"]]
    topics = dict.fromkeys(sorted(row["topic"] for row in result["rows"]))
    return {
        "result": result,
        "names": names,
        "findings": len(found),
        "topic": topic,
        "topics": [(name, sum(row["topic"] == name for row in found)) for name in topics],
        "rows": [comparisons.shown(result, row) for row in rows],
        "more": sum(topic in ("", row["topic"]) for row in result["rows"]) - len(rows),
        "chart": rows and comparisons.figure(result, rows, names),
    }
