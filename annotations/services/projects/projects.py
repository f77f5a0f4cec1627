"""Creating, changing and deleting projects, and the versions of their guides."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotations.models import Guide, Label, Project, Replay
from annotations.services.annotation import tally
from annotations.services.errors import Conflict, NotFound
from annotations.services.projects import defaults
from annotations.services.validation import one_line, validate

DEFAULT = "default"
SETTINGS = (
    "name",
    "annotators_per_list",
    "overlap_percent",
    "blind_percent",
    "gold_checks",
    "claim_hours",
    "queue_order",
    "annotators_create_labels",
)


def named(name: str = DEFAULT, create: bool = False) -> Project:
    """The project that a command means. `default` comes into being when it is first named."""
    if project := Project.objects.filter(name=name).first():
        return project
    if not create and name != DEFAULT:
        known = ", ".join(Project.objects.values_list("name", flat=True)) or DEFAULT
        raise NotFound("not_found", f"There is no project named {name!r}. There are: {known}.")
    try:
        return create_project(name=name)
    except Conflict:
        return Project.objects.get(name=one_line(name, "The name"))


@transaction.atomic
def create_project(*, name: str) -> Project:
    name = one_line(name, "The name")
    validate(Project(name=name), "name")
    project, created = Project.objects.get_or_create(name=name)
    if not created:
        raise _name_taken(name)
    Label.objects.bulk_create(
        Label(project=project, name=label, rule=label, colour=colour, key=key, description=text)
        for label, colour, key, text in defaults.LABELS
    )
    Guide.objects.create(project=project, version=1, text=defaults.GUIDE)
    return project


@transaction.atomic
def update_project(*, project: Project, changes: Mapping[str, object]) -> Project:
    fields = [field for field in SETTINGS if field in changes]
    for field in fields:
        setattr(project, field, changes[field])
    project.name = one_line(project.name, "The name")
    validate(project, *fields)
    try:
        project.save(update_fields=fields)
    except IntegrityError:
        raise _name_taken(project.name) from None
    # The settings say how many submissions finish a list.
    tally.restate(project.replays.filter(state__in=(Replay.State.STARTED, Replay.State.FINISHED)))
    return project


def _name_taken(name: str) -> Conflict:
    return Conflict("name_taken", f"There is already a project named {name!r}.")


def lock(project: Project) -> None:
    """Make others who change this project's queue, labels or guide wait for this transaction."""
    Project.objects.select_for_update(no_key=True).filter(id=project.id).values("id").first()


def current_guide(project: Project) -> Guide:
    return project.guides.latest("version")


def outdated_guide(project: Project, user: User) -> int | None:
    """The version that the user's last submission followed, if there is a newer one."""
    own = user.submissions.filter(project=project, guide_version__isnull=False).order_by("-id")
    followed = own.values_list("guide_version", flat=True).first()
    return followed if followed and followed < current_guide(project).version else None


def guide_changes(old: Guide, new: Guide) -> list[tuple[bool, str]]:
    """The lines that differ, each with whether it was added rather than removed."""
    before, after = (dict.fromkeys(filter(None, one.text.splitlines())) for one in (old, new))
    removed = [(False, line) for line in before if line not in after]
    return removed + [(True, line) for line in after if line not in before]


@transaction.atomic
def publish_guide(*, project: Project, text: str, based_on: int | None = None) -> Guide:
    """Add a version, unless the text is unchanged. `based_on` guards against a rival edit."""
    lock(project)
    current = current_guide(project)
    text = "\n".join(text.splitlines()).strip()
    if text == current.text.strip():
        return current
    if based_on not in (None, current.version):
        message = f"Someone has published version {current.version} since you began. Read it first."
        raise Conflict("stale_version", message)
    guide = Guide(project=project, version=current.version + 1, text=text)
    validate(guide, "text")
    guide.save()
    return guide
