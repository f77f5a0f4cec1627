"""The opening explorer, a build beside a group's, and a project's definitions of openings."""

from math import hypot, sqrt
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotations.analysis import openings
from annotations.analysis.openings import Definition
from annotations.analysis.search.syntax import narrowed, of_opponents, quoted, values_of, with_value
from annotations.api.questions import StepSerializer
from annotations.models import StoredList
from annotations.replays import RACES
from annotations.services import access
from annotations.services.library import definitions
from annotations.services.questions import explorer
from annotations.services.questions.results import ExampleGame
from annotations.services.questions.search import BadQuery, Search
from annotations.services.questions.view import ProjectView
from frontend.charts import Chart, Series, percent
from frontend.parameters import checked
from frontend.queries import after_filter, counted, filters, pointed
from frontend.requests import explained, person

ERAS = {6: "Before Legacy of the Void", 12: "Legacy of the Void", 8: "From patch 5.0.16"}
FILTERS = ("result", "league", "map", "patch")
ENOUGH_GAMES = 5
SPARE_ROWS = 1
"""Empty rows for new openings. They come first, or the broad built-in rules would win."""


def _context(request: HttpRequest, view: ProjectView) -> dict[str, object]:
    query = request.GET.get("q", "")
    return {
        "project": view.project,
        "view": view,
        "query": query,
        "filters": filters(view, query, FILTERS),
        "saved": view.project.searches.all(),
    }


@require_safe
def explore(request: HttpRequest, project_id: int) -> HttpResponse:
    view = ProjectView(access.project_for(request.user, project_id), person(request))
    if moved := after_filter(request):
        return moved
    context, asked = _context(request, view), checked(StepSerializer, request.GET)
    try:
        search = Search(view, query := asked.pop("q"))
        found = explorer.explore(search, **asked)
    except BadQuery as mistake:
        return render(request, "questions/openings.html", context | {"mistake": pointed(mistake)})
    eras = sorted({one.era for one in found.pairings}, key=lambda era: (era != 6, -era))
    begun = f"build:{quoted(' > '.join(found.path))}" if found.path else ""
    within = narrowed(query, f"mode:1v1 matchup:{found.matchup} era:{found.era}", begun)
    their_race = (found.matchup or " ")[-1]
    theirs = [one.name for one in definitions.of(project_id) if one.race[0] == their_race]

    def against(*terms: str) -> str:
        """The address of the same games from the other side, where the opponent did this."""
        others = of_opponents(with_value(with_value(query, "vs.opening", ""), "vs.build", ""))
        asked = {"q": narrowed(others, *(f"vs.{term}" for term in terms if term))}
        return "?" + urlencode(asked | {"matchup": (found.matchup or "")[::-1], "era": found.era})

    named = [(one, f"opening:{quoted(one.name or '')}") for one in found.openings]
    context |= {
        "reading": search.reading,
        "filters": filters(view, query, ("vs.opening", *FILTERS), opening=[*dict.fromkeys(theirs)]),
        "best": _best_answer(found, query),
        "within": within,
        "against_path": begun and against(begun),
        "found": found,
        "eras": [(era, ERAS.get(era, f"{era} starting workers")) for era in eras],
        "matchups": sorted((p.matchup, p.games) for p in found.pairings if p.era == found.era),
        "trail": [(step, found.path[: n + 1]) for n, step in enumerate(found.path)],
        "steps": [(step, [*found.path, step["name"]]) for step in found.next],
        "named": [(one, f"{within} {term}", against(term, begun)) for one, term in named],
        "examples": _with_opponents(found.examples),
        "chart": found.next and _win_rates(found, query),
    }
    return render(request, "questions/openings.html", context)


def _with_opponents(games: list[ExampleGame]) -> list[tuple[ExampleGame, str]]:
    """Each of these 1v1 games, with the opponent's name."""
    rows = StoredList.objects.filter(replay__in=[game.replay_id for game in games])
    sides = list(rows.values_list("replay", "id", "name"))
    return [
        (game, name)
        for game in games
        for replay, list_id, name in sides
        if replay == game.replay_id and list_id != game.list_id
    ]


def _best_answer(found: explorer.Exploration, query: str) -> str:
    """What has beaten the opponent's opening, if the search names one."""
    theirs = " or ".join(values_of(query, "vs.opening") or values_of(query, "vs.build"))
    if not theirs or not found.games or values_of(query, "result"):
        return ""
    rated = [one for one in found.openings if one.win_rate is not None]
    tried = [one for one in rated if one.name and one.games >= ENOUGH_GAMES]
    if not tried:
        return (
            f"Too few games to say what beats {theirs}: "
            f"each named opening was tried against it fewer than {ENOUGH_GAMES} times."
        )
    # By the interval's lower end, so that a lucky few do not lead.
    best = max(tried, key=lambda one: (one.low, one.games))
    record = f"has won {best.win_rate:.0%} of {best.games:,} games against {theirs}"
    if not (rest := [one for one in rated if one is not best]):
        return f"{best.name} {record}. Nothing else has been tried."
    games = sum(one.games for one in rest)
    usual = sum(one.games * (one.win_rate or 0) for one in rest) / games
    rate, half = best.win_rate or 0, (best.win_rate or 0) - (best.low or 0)
    # The other openings' rate is unsure too, by at most this.
    clear = rate - usual > hypot(half, 1 / sqrt(games))
    doubt = "" if clear else " The difference may be chance."
    return f"{best.name} {record}, and other openings {usual:.0%} of {games:,}.{doubt}"


def _win_rates(found: explorer.Exploration, query: str) -> Chart:
    steps = found.next[:8]
    ends = [(step["low"], step["high"]) for step in steps]
    rates = Series(
        "Win rate",
        [step["win_rate"] for step in steps],
        intervals=[None if low is None or high is None else (low, high) for low, high in ends],
    )
    games = f"{found.matchup} with {found.era} starting workers, {query.strip() or 'all games'}."
    return Chart(
        "dots",
        "Win rate by the next building",
        [f"{step['name']} ({step['games']:,})" for step in steps],
        [rates],
        y_title="With its 95% interval",
        y_range=(0, 1),
        y_format=percent,
        height=120,
        notes=[
            f"{games} After: {' > '.join(found.path) or 'the start'}.",
            counted(found.labels),
        ],
    )


@require_safe
def build(request: HttpRequest, list_id: int) -> HttpResponse:
    row = access.list_for(request.user, list_id)
    view = ProjectView(row.project, person(request))
    if moved := after_filter(request):
        return moved
    context = _context(request, view) | {"list": row}
    with explained(request):
        try:
            group = Search(view, request.GET.get("q", ""))
            beside = explorer.beside(row, group)
        except BadQuery as mistake:
            context["mistake"] = pointed(mistake)
        else:
            others = narrowed(group.query, f"-replay:{row.replay.sha256[:12]}")
            context |= {"beside": beside, "reading": group.reading, "others": others}
            context["steps"] = [(step, _gap(step)) for step in beside.steps]
    return render(request, "questions/build.html", context)


def _gap(step: openings.BesideMedian) -> tuple[str, bool]:
    """A building's gap to the median, in words, and whether it is outside the middle half."""
    time, median = step["time"], step["median"]
    if time is None or median is None:
        return ("not in the first twelve" if time is None else ""), time is None
    gap = round(time - median)
    words = f"{abs(gap)} s {'later' if gap > 0 else 'earlier'}" if gap else "the same"
    return words, not (step["early"] or 0) <= time <= (step["late"] or 0)


def edit(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=request.method == "POST")
    rows = list(stored := definitions.of(project.id))
    mark = definitions.mark(stored)
    if request.method == "POST":
        mark, sent = request.POST.get("mark", ""), request.POST
        cells = zip(*(sent.getlist(key) for key in ("place", "name", "race", "rule")), strict=False)
        ordered = sorted(
            cells, key=lambda row: (row[2], float(row[0]) if row[0].isdecimal() else 0)
        )
        rows = [
            Definition(name, race, " ".join(rule.split()))
            for _, name, race, rule in ordered
            if name.strip() or rule.strip()
        ]
        with explained(request):
            new = openings.DEFAULTS if "reset" in sent else rows
            definitions.replace(project=project, new=new, based_on=mark)
            messages.success(request, "Saved. All games are named by these.")
            return redirect("opening-definitions", project.id)
    admin = access.is_admin(request.user, project)
    races = [
        (race, [None] * (SPARE_ROWS if admin else 0) + [one for one in rows if one.race == race])
        for race in RACES
    ]
    context = {"project": project, "admin": admin, "races": races, "mark": mark}
    return render(request, "questions/definitions.html", context)
