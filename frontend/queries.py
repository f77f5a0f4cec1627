"""What the pages with a search box share: the filters beside it, and pointing at a mistake."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join

from annotations.analysis.minutes import QUANTITIES
from annotations.analysis.moments import KINDS
from annotations.analysis.search import FIELDS, QueryError
from annotations.analysis.search.completion import TIMES
from annotations.analysis.search.syntax import quoted, values_of, with_value
from annotations.analysis.search.vocabulary import find_name
from annotations.services.questions import library
from annotations.services.questions.search import BadQuery
from annotations.services.questions.view import ProjectView
from models_ml.reports import model_title

_LABELS_OF = {"plan": "Plans", "episodes": "Episodes", "actions": "Action labels"}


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


def filters(
    view: ProjectView, query: str, keys: Iterable[str], **options: Sequence[str]
) -> list[Filter]:
    """A filter for each key, such as "race" or "vs.opening", set to what the query says of it.

    `options` replaces what a field offers.
    """
    found = []
    for key in keys:
        field = key.removeprefix("vs.")
        offered, chosen = list(options.get(field) or _offered(view, field)), ""
        with suppress(QueryError):
            chosen = ", ".join(values_of(query, key))
        if chosen and not find_name(offered, chosen):
            offered.insert(0, chosen)
        title = {"vs": "opponent", "vs.player": "opponent by name"}.get(key, key)
        title = title.replace("vs.", "opponent’s ")
        found.append(Filter(key, title, offered, find_name(offered, chosen) or ""))
    return found


def _offered(view: ProjectView, field: str) -> Sequence[str]:
    if field == "patch":
        return library.patches(view.project)
    return ("win", "loss") if field == "result" else FIELDS[field].names(view)


def conditions(view: ProjectView, box: str = "q") -> dict[str, object]:
    """The choices under "Add a condition", for the search box of this name."""
    titles = {"opening": "opened", "plan": "had the plan", "episode": "had the episode"}
    titles |= {"moment": "had the moment", "made": "made"}
    events = [
        (
            title,
            field in ("episode", "moment", "made"),
            _options(field, tuple(names)),
        )
        for field, title in titles.items()
        if (names := FIELDS[field].names(view))
    ]
    quantities = {"army": "in army value", "chance": "% win chance"}
    return {
        "box": box,
        "events": events,
        "times": TIMES,
        "quantities": [(name, quantities.get(name, name)) for name in QUANTITIES],
        "minutes": range(1, 21),
    }


@lru_cache(maxsize=32)
def _options(field: str, names: tuple[str, ...]) -> str:
    """A field's `<option>` elements. A template would be slow over hundreds of units."""
    words = {name: kind.one for name, kind in KINDS.items() if field == "moment"}
    rows = ((f"{field}:{quoted(name)}", words.get(name, name)) for name in names)
    return format_html_join("", '<option value="{}">{}</option>', rows)


def after_filter(request: HttpRequest) -> HttpResponse | None:
    """A filter sends `set=field:value` with the box's text. This leads to the query they make."""
    field, _, value = request.GET.get("set", "").partition(":")
    if field.removeprefix("vs.") not in FIELDS:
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
    """Whose labels were counted: a sentence from each layer's `Labels.words`."""
    return " ".join(map(_whose, labels)) or "No labels were counted."


def _whose(words: str) -> str:
    layer, _, whose = (
        model_title(words).replace("by starter", "by the starter model").partition(": ")
    )
    subject = _LABELS_OF.get(layer, f"Labels of {layer}")
    if whose[:1].isdigit() or whose == "none":
        return f"{subject}: {whose.replace(' by ', ' estimated by ')}."
    whose = whose.replace("adjudicated, else submitted", "your team’s")
    whose = whose.replace(", else ", " where there are any, and otherwise ")
    return f"{subject} are {whose.replace('by ', 'Labelr’s estimates, by ', 1)}."
