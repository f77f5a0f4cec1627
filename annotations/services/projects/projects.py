"""Creating, renaming and locking projects."""

from django.db import IntegrityError, transaction

from annotations.models import Guide, Label, Layer, Project
from annotations.services.errors import Conflict, NotFound
from annotations.services.projects import defaults
from annotations.services.validation import apply_changes, one_line, validate

DEFAULT = "default"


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
    _create_layers(project)
    return project


def _create_layers(project: Project) -> None:
    for name, (kind, labels, guide) in defaults.LAYERS.items():
        keys = "".join(key for _, _, key, _ in labels)
        layer = Layer.objects.create(project=project, name=name, kind=kind, used_keys=keys)
        Label.objects.bulk_create(
            Label(layer=layer, name=label, rule=label, colour=colour, key=key, description=text)
            for label, colour, key, text in labels
        )
        Guide.objects.create(layer=layer, version=1, text=guide)


@transaction.atomic
def rename_project(*, project: Project, name: str, shown: str | None = None) -> Project:
    """`shown` is the name that the person's form had; see `apply_changes`."""
    lock(project)
    renamed, wanted = Project.objects.get(id=project.id), {"name": one_line(name, "The name")}
    apply_changes(renamed, wanted, wanted, None if shown is None else {"name": shown})
    validate(renamed, "name")
    try:
        renamed.save(update_fields=["name"])
    except IntegrityError:
        raise _name_taken(renamed.name) from None
    project.name = renamed.name
    return project


def _name_taken(name: str) -> Conflict:
    return Conflict("name_taken", f"There is already a project named {name!r}.")


def lock(project: Project) -> None:
    """Makes the project's other writers wait for this transaction. Take it before any other row."""
    Project.objects.select_for_update(no_key=True).filter(id=project.id).values("id").first()
