"""The versions of a layer's guide, and what has changed since a person last submitted."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotations.models import Guide, Layer
from annotations.services import markdown
from annotations.services.errors import Conflict
from annotations.services.projects import projects
from annotations.services.validation import validate

MOST_NEWS = 12


@dataclass(frozen=True)
class News:
    followed: int | None
    """The version that the person last followed, if there is a newer one."""
    labels: list[str]


def current(layer: Layer) -> Guide:
    return layer.guides.latest("version")


def current_version(layer: Layer) -> int:
    return layer.guides.values_list("version", flat=True).latest("version")


def news(layer: Layer, user: User) -> News | None:
    own = user.submissions.filter(layer=layer, guide_version__isnull=False).order_by("-id")
    last = own.values_list("guide_version", "created_at").first()
    if last is None:
        return None
    followed = last[0] if (last[0] or 0) < current_version(layer) else None
    since = layer.label_changes.filter(created_at__gt=last[1]).order_by("-id")
    texts = list(since.values_list("text", flat=True)[:MOST_NEWS])[::-1]
    return News(followed, texts) if followed or texts else None


def changes(old: Guide, new: Guide) -> list[tuple[bool, str]]:
    """The lines that differ, each with whether it was added rather than removed."""
    before, after = (dict.fromkeys(filter(None, one.text.splitlines())) for one in (old, new))
    removed = [(False, line) for line in before if line not in after]
    return removed + [(True, line) for line in after if line not in before]


@transaction.atomic
def publish(*, layer: Layer, text: str, based_on: int | None = None) -> Guide:
    """Add a version, unless the text is unchanged. `based_on` guards against a rival edit."""
    projects.lock(layer.project)
    newest = current(layer)
    text = "\n".join(text.splitlines()).strip()
    if text == newest.text.strip():
        return newest
    if based_on not in (None, newest.version):
        message = f"Someone has published version {newest.version} since you began. Read it first."
        raise Conflict("stale_version", message)
    guide = Guide(layer=layer, version=newest.version + 1, text=text)
    validate(guide, "text")
    markdown.checked(text)
    guide.save()
    return guide
