"""Stand-ins for names in an export. They are the same in every export of a project."""

from django.utils.crypto import salted_hmac

from annotations.models import Project, StoredList


def _pseudonym(project: Project, role: str, name: str) -> str:
    # Keyed with the site's secret, so that guessing a name does not confirm it.
    digest = salted_hmac(f"labelr.{role}.{project.id}", name, algorithm="sha256")
    return f"{role}-{digest.hexdigest()[:10]}"


def of_annotator(project: Project, name: str) -> str:
    return _pseudonym(project, "annotator", name)


def of_player(project: Project, stored_list: StoredList) -> str:
    return _pseudonym(project, "player", stored_list.handle or stored_list.name)
