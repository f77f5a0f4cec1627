"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

_F = TypeVar("_F", bound=Callable[..., Any])

excel = click.option(
    "--excel", is_flag=True, help="Write CSV for Excel: with a byte-order mark, and 007 as text."
)


def project(about: str = "The project's name.") -> Callable[[_F], _F]:
    return click.option(
        "--project", default="default", show_default=True, metavar="NAME", help=about
    )


def layer(about: str) -> Callable[[_F], _F]:
    return click.option("--layer", default="actions", show_default=True, metavar="NAME", help=about)


def form(*choices: str, about: str | None = None) -> Callable[[_F], _F]:
    """`--format`. The first choice is the default."""
    kind = click.Choice(choices)
    return click.option(
        "--format", "form", type=kind, default=choices[0], show_default=True, help=about
    )


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def with_excel(form: str, excel: bool) -> str:
    """The format to write: `--excel` means CSV, and contradicts any other."""
    if not excel or form.endswith("csv"):
        return form
    if is_given("form"):
        raise click.UsageError("--excel needs a format that is CSV.")
    return "csv"
