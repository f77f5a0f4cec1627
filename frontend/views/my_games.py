"""The home of a member who is one of the project's players: their newest games and targets."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotations.services import access, notes
from annotations.services.players import own, tendencies
from annotations.services.players.career import career_of, opponents_in, verdicts_in
from annotations.services.questions.view import ProjectView
from frontend.players import lesson
from frontend.players.progress import progress_of
from frontend.requests import explained, person

SHOWN_GAMES, READ_GAMES = 15, 300


@require_http_methods(["GET", "HEAD", "POST"])
def my_games(request: HttpRequest, project_id: int) -> HttpResponse:
    """The page. A POST says which player the member is; a poll gets 204 until a game is added."""
    project, user = access.project_for(request.user, project_id), person(request)
    if request.method == "POST":
        with explained(request):
            own.answer(user=user, project=project, handle=request.POST.get("handle", ""))
        return redirect("my-games", project.id)
    handle = own.handle_of(user, project)
    row = own.list_of(project, handle)
    if "shown" in request.GET and (row is None or request.GET["shown"] == str(row.id)):
        return HttpResponse(status=204)
    if row is None:
        return redirect("library", project.id)
    view = ProjectView(project, user)
    career = career_of(view, row, race=request.GET.get("race", ""), most=READ_GAMES)
    labelled = "labels" in request.GET or tendencies.may_show_labels(career)
    measured = lesson.MeasuredGames.of(career, tendencies.plans_in(career) if labelled else {})
    progress = progress_of(career, measured, None)
    kept = lesson.kept_in(list(notes.lessons_of(row)), career.race)
    games = career.games[: -SHOWN_GAMES - 1 : -1]
    opponents, verdicts = opponents_in(games), verdicts_in(games)
    context = {
        "project": project,
        "player": row,
        "career": career,
        "level": progress.level,
        "estimated": not any(game.mmr == progress.level for game in career.main),
        "targets": lesson.targets_of(career, measured, progress.level, kept),
        "rows": [(game, opponents.get(game.id), verdicts.get(game.id)) for game in games],
        "labelled": labelled,
        "sources": view.label_sources(),
        "view": view,
        # Until a new game has its plan, each poll asks for the page again.
        "shown": "" if view.waiting else row.id,
    }
    return render(request, "players/my_games.html", context)
