"""Stand-ins for names in an export. They are the same in every export of a project."""

import hmac

from annotations.models import Project, StoredList


def _digest(key: str, name: str) -> str:
    # Keyed, so that guessing a name does not confirm it.
    return hmac.new(bytes.fromhex(key), name.encode(), "sha256").hexdigest()[:10]


def of_annotator(project: Project, name: str) -> str:
    return f"annotator-{_digest(project.pseudonym_keys.annotators, name)}"


def of_player(project: Project, stored_list: StoredList) -> str:
    name = stored_list.handle or stored_list.name
    return f"player-{_digest(project.pseudonym_keys.players, name)}"
