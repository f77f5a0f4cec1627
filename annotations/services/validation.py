"""Runs a row's own validation, and turns what it finds into a refusal."""

import unicodedata

from django.core.exceptions import ValidationError
from django.db.models import Model

from annotations.services.errors import Refused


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


def one_line(text: str, what: str) -> str:
    """The text with its spaces tidied. Control characters would break exports."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text.isprintable():
        raise Refused("invalid", f"{what} holds a character that cannot be printed.")
    return text
