"""Searches that a project's members keep under a name."""

from django.contrib.auth.models import User

from annotations.models import Project, SavedSearch
from annotations.services import access
from annotations.services.errors import Conflict, Forbidden, NotFound, Refused
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from annotations.services.validation import one_line, validate

MOST = 200


def save(*, project: Project, user: User, name: str, query: str) -> SavedSearch:
    row = SavedSearch(project=project, name=one_line(name, "The name"), query=query.strip())
    validate(row, "name", "query")
    Search(ProjectView(project, user), row.query)
    if project.searches.count() >= MOST:
        raise Refused("invalid", f"A project keeps at most {MOST} searches. Delete one first.")
    stored, _ = project.searches.get_or_create(
        name=row.name, defaults={"query": row.query, "author": user}
    )
    if stored.query != row.query:
        raise Conflict("name_taken", f"Another search is saved as {row.name!r}. Choose a new name.")
    return stored


def delete(*, project: Project, user: User, search_id: int) -> None:
    if not (row := project.searches.filter(id=search_id).first()):
        raise NotFound("not_found", "This project has no such saved search.")
    if row.author_id != user.id and not access.is_admin(user, project):
        raise Forbidden("admins_only", "Only its author or an admin may delete a search.")
    row.delete()
