"""The admins' agreement report, and the places behind each of its cells."""

from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from annotations.agreement import Filters, Place, documents
from annotations.api.agreement import FiltersSerializer, FocusSerializer, filters_of, focus_of
from annotations.replays import ActionList, Kind, describe
from annotations.services.accounts import access
from annotations.services.annotation import agreement
from annotations.services.annotation.differences import Differences, ListDifferences
from annotations.services.library import lists
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from frontend import agreement_figures
from frontend.agreement_figures import filter_query
from frontend.parameters import checked

LISTS_A_PAGE, FIRST_PLACES, PLACES_A_PAGE, FIRST_ACTIONS = 6, 5, 50, 3


def _report_page(project_id: int, filters: Filters) -> str:
    """The report's address with these filters, ready for another parameter."""
    query = filter_query(filters)
    return f"{reverse('agreement', args=[project_id])}?{query}{'&' if query else ''}"


def report_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    filters = filters_of(checked(FiltersSerializer, request.GET))
    report = agreement.report(layers.named(project), filters)
    section = report.by_basis.get(request.GET.get("basis", ""), report.headline)
    rows = documents.worst_first(section.lists) if section else []
    page = Paginator(rows + report.lone_lists, 15).get_page(request.GET.get("page"))
    stored = project.lists.select_related("replay").in_bulk([row.list_id for row in page])
    context = {
        "project": project,
        "filters": filters,
        "query": filter_query(filters),
        "here": _report_page(project.id, filters),
        "annotators": agreement.annotators(layers.named(project)),
        "guides": agreement.guide_versions(layers.named(project)),
        "report": report,
        "section": section,
        "figures": section and agreement_figures.Figures(project.id, filters, section),
        "page": page,
        "rows": [(row, stored[row.list_id]) for row in page if row.list_id in stored],
    }
    return render(request, "agreement/report.html", context)


def guides_part(request: HttpRequest, project_id: int) -> HttpResponse:
    """Loaded after the report, as it takes a report for each version."""
    project = access.project_for(request.user, project_id, admin=True)
    filters = replace(filters_of(checked(FiltersSerializer, request.GET)), guide_version=None)
    rounds, here = (
        agreement.rounds(layers.named(project), filters),
        _report_page(project.id, filters),
    )
    chart = rounds and agreement_figures.by_guide(rounds, here)
    return render(
        request, "agreement/_guides.html", {"rounds": rounds, "chart": chart, "here": here}
    )


def _selected(actions: ActionList, offset: int) -> str:
    """Who got the order. A select or a hotkey names its units itself."""
    if actions.clean.kind[offset] in (Kind.SELECT, Kind.HOTKEY_ASSIGN):
        return ""
    return describe(actions.selections[actions.clean.selection[offset]])


def _shown(found: ListDifferences, places: list[Place], colours: dict[str, str]) -> dict[str, Any]:
    actions = lists.actions_of(found.stored_list)
    texts, seconds = actions.texts(), actions.seconds()
    rows = [
        {
            "start": place.start,
            "seconds": seconds[place.start],
            "selected": _selected(actions, place.start),
            "before": texts[place.start - 1] if place.start else "",
            "texts": texts[place.start : place.end][:FIRST_ACTIONS],
            "more": max(0, place.end - place.start - FIRST_ACTIONS),
            "labels": [
                (label, colours[label], who in place.cuts) for who, label in place.labels.items()
            ],
        }
        for place in places
    ]
    people = list(found.places[0].labels)
    return {"list": found.stored_list, "count": len(found.places), "people": people, "rows": rows}


def places_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    query = checked(FocusSerializer, request.GET)
    filters, focus, list_id = filters_of(query), focus_of(query), query.get("list_id")
    found: Any = Differences(layers.named(project), request.user, filters, focus, list_id)
    colours = {
        label.name: label.colour for label in LabelSet.of(layers.named(project)).by_id.values()
    }
    if list_id and (only := next(iter(found[:1]), None)):
        page = Paginator(only.places, PLACES_A_PAGE).get_page(request.GET.get("page"))
        shown = [_shown(only, list(page), colours)]
    else:
        page = Paginator(found, LISTS_A_PAGE).get_page(request.GET.get("page"))
        shown = [_shown(one, one.places[:FIRST_PLACES], colours) for one in page]
    context = {
        "project": project,
        "report_page": _report_page(project.id, filters),
        "filters": filters,
        "focus": focus,
        "list_id": list_id,
        "found": found,
        "page": page,
        "lists": shown,
    }
    return render(request, "agreement/places.html", context)


urlpatterns = [
    path("projects/<int:project_id>/agreement/", report_page, name="agreement"),
    path("projects/<int:project_id>/agreement/guides/", guides_part, name="agreement-guides"),
    path("projects/<int:project_id>/agreement/places/", places_page, name="agreement-places"),
]
