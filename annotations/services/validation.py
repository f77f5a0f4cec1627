"""Runs a row's own validation, and turns what it finds into a refusal."""

import unicodedata
from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db.models import Model

from annotations.services.errors import Conflict, Refused


def validate(row: Model, *fields: str) -> None:
    """Check these fields of the row against their limits."""
    try:
        row.clean_fields(exclude={field.name for field in row._meta.fields} - set(fields))
        for name in fields:
            if "\0" in str(getattr(row, name)):  # PostgreSQL cannot store it.
                raise ValidationError({name: "Null characters are not allowed."})
    except ValidationError as error:
        problems = (f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
        raise Refused("invalid", " ".join(problems), error.message_dict) from None


def apply_changes(
    row: Model,
    fields: Iterable[str],
    changes: Mapping[str, object],
    shown: Mapping[str, object] | None = None,
) -> list[str]:
    """Set those of the `fields` that `changes` has, and return the ones that now differ.

    `shown` holds what a form showed. A value that the person left as it was shown undoes nobody's
    later change, and one that both changed is refused.
    """
    changed = []
    for field in (field for field in fields if field in changes):
        now, wanted = getattr(row, field), changes[field]
        was = (shown or {}).get(field, now)
        if wanted in (was, now):
            continue
        if now != was:
            what = field.replace("_", " ")
            message = f"Someone has changed the {what} to “{now}” since you opened this page."
            raise Conflict("stale_version", f"{message} Nothing was saved.")
        setattr(row, field, wanted)
        changed.append(field)
    return changed


def one_line(text: str, what: str) -> str:
    """The text with its spaces tidied. Control characters would break exports."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text.isprintable():
        raise Refused("invalid", f"{what} holds a character that cannot be printed.")
    return text
