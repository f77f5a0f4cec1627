"""The admins' agreement report, and the places behind each of its cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from annotations.agreement import Filters, Focus, Place, documents
from annotations.agreement.units import NOTHING
from annotations.api.agreement import FiltersSerializer, FocusSerializer, filters_of, focus_of
from annotations.models import Layer
from annotations.replays import ActionList, Kind, describe
from annotations.segments import EPISODES, SEGMENTS
from annotations.services import access, lists
from annotations.services.annotation import agreement
from annotations.services.projects.labels import LabelSet
from frontend import agreement_figures
from frontend.agreement_figures import address, filter_query
from frontend.parameters import checked
from frontend.requests import layer_in, opens_first_layer

LISTS_A_PAGE, FIRST_PLACES, PLACES_A_PAGE, FIRST_ACTIONS = 6, 5, 50, 3


def _chosen(
    request: HttpRequest, project_id: int
) -> tuple[agreement.Work, Filters, dict[str, Any]]:
    """The layer's work and the filters in the address, and what every template needs of them."""
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    work = agreement.Work(layer)
    filters = work.as_shown(filters_of(checked(FiltersSerializer, request.GET)))
    context = {
        "project": project,
        "layer": layer,
        "filters": filters,
        "filtered": filters != Filters(hide_names=filters.hide_names),
        "query": filter_query(layer, filters),
        "here": address("agreement", layer, filters),
        "places": address("agreement-places", layer, filters),
    }
    return work, filters, context


@opens_first_layer
def report_page(request: HttpRequest, project_id: int) -> HttpResponse:
    work, filters, context = _chosen(request, project_id)
    layer, report = work.layer, work.report(filters)
    section = report.by_basis.get(request.GET.get("basis", ""), report.headline)
    rows = documents.worst_first(section) if section else []
    page = Paginator(rows + report.lone_lists, 15).get_page(request.GET.get("page"))
    stored = layer.project.lists.select_related("replay").in_bulk([row.list_id for row in page])
    context |= {
        "annotators": work.annotators(filters.hide_names),
        "guides": work.guide_versions(),
        "report": report,
        "caveats": documents.caveats(report),
        "unit": report.unit,
        "shown": section,
        "figures": section and agreement_figures.Figures(context["places"], section, layer),
        "page": page,
        "rows": [(row, stored[row.list_id]) for row in page if row.list_id in stored],
    }
    return render(request, "agreement/report.html", context)


def guides_part(request: HttpRequest, project_id: int) -> HttpResponse:
    """Loaded after the report, as it takes a report for each version."""
    work, filters, _ = _chosen(request, project_id)
    layer, rounds = work.layer, work.rounds(filters)
    here = address("agreement", layer, replace(filters, guide_version=None))
    context = {"rounds": rounds, "chart": rounds and agreement_figures.by_guide(rounds, here)}
    return render(request, "agreement/_guides.html", context | {"here": here, "layer": layer})


def _selected(actions: ActionList, offset: int) -> str:
    """Who got the order. A select or a hotkey names its units itself."""
    if actions.clean.kind[offset] in (Kind.SELECT, Kind.HOTKEY_ASSIGN):
        return ""
    return describe(actions.selections[actions.clean.selection[offset]])


def _in_dispute(place: Place, focus: Focus) -> list[str]:
    """The labels that only some people gave to this stretch; of those in focus, if any is."""
    given = [set(labels.split(" + ")) for labels in place.labels.values()]
    differing = {label for own in given for other in given for label in own - other} - {NOTHING}
    return sorted(differing.intersection(focus.labels) or differing)


def _shown(
    layer: Layer,
    found: agreement.Disagreement,
    places: list[Place],
    focus: Focus,
    colours: dict[str, str],
) -> dict[str, Any]:
    stored, rows = found.task.stored_list, list[dict[str, Any]]()
    page = f"{reverse('adjudicate', args=[stored.id])}?"
    for place in places:
        held = [
            ([(one, colours.get(one)) for one in given.split(" + ")], who in place.cuts)
            if layer.kind == EPISODES
            else ([(given, colours.get(given))], who in place.cuts)
            for who, given in place.labels.items()
        ]
        at = {SEGMENTS: f"at={place.start}&", EPISODES: f"t={place.start}&"}.get(layer.kind, "")
        link = f"{page}{at}layer={layer.name}"
        if layer.kind == EPISODES:
            link += f"&{urlencode({'label': _in_dispute(place, focus)}, doseq=True)}"
        rows.append({"link": link, "labels": held, "seconds": place.start, "end": place.end})
    if layer.kind == SEGMENTS:
        actions = lists.actions_of(stored)
        texts, seconds = actions.texts(), actions.seconds()
        for row, place in zip(rows, places, strict=True):
            row |= {
                "seconds": seconds[place.start],
                "selected": _selected(actions, place.start),
                "before": texts[place.start - 1] if place.start else "",
                "texts": texts[place.start : place.end][:FIRST_ACTIONS],
                "more": max(0, place.end - place.start - FIRST_ACTIONS),
            }
    people = list(found.places[0].labels)
    return {"task": found.task, "count": len(found.places), "people": people, "rows": rows}


def _first_places(layer: Layer, places: Sequence[Place]) -> list[Place]:
    """Of episodes the longest, as most differences are a second or two at an edge."""
    if layer.kind == EPISODES:
        places = sorted(places, key=lambda place: place.start - place.end)
    return list(places[:FIRST_PLACES])


def places_page(request: HttpRequest, project_id: int) -> HttpResponse:
    work, filters, context = _chosen(request, project_id)
    layer, query = work.layer, checked(FocusSerializer, request.GET)
    focus, list_id = focus_of(query), query.get("list_id")
    found: Any = agreement.Differences(work, request.user, filters, focus, list_id)
    if list_id and (only := next(iter(found[:1]), None)):
        page = Paginator(only.places, PLACES_A_PAGE).get_page(request.GET.get("page"))
        parts = [(only, list(page))]
    else:
        page = Paginator(found, LISTS_A_PAGE).get_page(request.GET.get("page"))
        parts = [(one, _first_places(layer, one.places)) for one in page]
    colours = {label.name: label.colour for label in LabelSet.of(layer).by_id.values()}
    shown = [_shown(layer, one, places, focus, colours) for one, places in parts if places]
    context["unknown_labels"] = [name for name in focus.labels if name not in {*colours, NOTHING}]
    context |= {"focus": focus, "list_id": list_id, "found": found, "page": page, "lists": shown}
    return render(request, "agreement/places.html", context)
