"""What the pages with a search box share: the filters beside it, and pointing at a mistake."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.analysis.search import QueryError
from annotations.analysis.search.syntax import values_of, with_value
from annotations.analysis.search.vocabulary import FIELDS, FIXED, among
from annotations.replays import LEAGUES
from annotations.services.library import library
from annotations.services.questions.search import BadQuery
from annotations.services.questions.view import ProjectView
from models_ml.reports import model_title


@dataclass(frozen=True)
class Filter:
    field: str
    title: str
    options: Sequence[str]
    chosen: str


@dataclass(frozen=True)
class Mistake:
    message: str
    before: str
    marked: str
    after: str


def filters(view: ProjectView, query: str, fields: Iterable[str]) -> list[Filter]:
    """Each shows what the query says of its field."""
    own: dict[str, Callable[[], Sequence[str]]] = {
        "map": lambda: view.maps,
        "patch": lambda: library.patches(view.project),
        "league": lambda: LEAGUES,
        "result": lambda: ("win", "loss"),
    }
    found = []
    for field in fields:
        options, chosen = list(own[field]() if field in own else FIXED[field]), ""
        with suppress(QueryError):
            chosen = ", ".join(values_of(query, field))
        if chosen and not among(options, chosen):
            options.insert(0, chosen)
        title = "opponent" if field == "vs" else field
        found.append(Filter(field, title, options, among(options, chosen) or ""))
    return found


def after_filter(request: HttpRequest) -> HttpResponse | None:
    """A filter sends `set=field:value` with the box's text. This leads to the query they make."""
    field, _, value = request.GET.get("set", "").partition(":")
    if field not in FIELDS:
        return None
    asked = request.GET.copy()
    del asked["set"]
    with suppress(QueryError):
        asked["q"] = with_value(asked.get("q", ""), field, value)
    return redirect(f"{request.path}?{asked.urlencode()}")


def pointed(mistake: BadQuery) -> Mistake:
    query, start, end = mistake.error.query, mistake.error.start, mistake.error.end
    return Mistake(mistake.message, query[:start], query[start:end] or " ", query[end:])


def counted(labels: Iterable[str]) -> str:
    """A sentence, from each layer's `Labels.words`."""
    layers = model_title("; for ".join(labels)).replace("by starter", "by the starter model")
    return f"Labels counted for {layers}." if layers else "No labels were counted."
