"""What `labelr search` and `labelr compare` share."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import click

from labelr import boot

if TYPE_CHECKING:
    from annotations.services.questions.search import Search

# So that a query may begin with a negated term.
SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def check_arguments(arguments: Sequence[str]) -> None:
    """With those settings, Click takes -h and a mistyped option for a query."""
    context = click.get_current_context()
    if "-h" in arguments:
        click.echo(context.get_help())
        context.exit()
    if unknown := next((one for one in arguments if one.startswith("--")), None):
        raise click.UsageError(f"There is no option {unknown}.")


def searches(project: str, *queries: str) -> list["Search"]:
    """Updates the search index first, which a worker would otherwise do."""
    boot.start()
    from tqdm import tqdm

    from annotations.services.projects import projects
    from annotations.services.questions.search import BadQuery, Search
    from annotations.services.questions.view import ProjectView

    bar = tqdm(total=1, desc="Updating the search index", delay=1, disable=None, leave=False,
               bar_format="{l_bar}{bar}")  # fmt: skip
    click.get_current_context().call_on_close(bar.close)

    def progress(share: float) -> None:
        bar.update(share - bar.n)

    view = ProjectView(projects.named(project), None, progress)
    saved = dict(view.project.searches.values_list("name", "query"))
    texts = [saved.get(query[1:], query) if query.startswith("@") else query for query in queries]
    if unknown := next((text for text in texts if text.startswith("@")), None):
        raise click.UsageError(f"There is no saved search {unknown}.")
    try:
        return [Search(view, text) for text in texts]
    except BadQuery as mistake:
        raise click.ClickException(str(mistake.error)) from None


def echo_csv(rows: Iterable[Sequence[object]], excel: bool) -> None:
    from annotations.formats.sheets import csv_lines

    for line in csv_lines(rows, excel):
        click.echo(line, nl=False)


def echo_columns(rows: Sequence[Sequence[str]]) -> None:
    """Names come from files, so control characters are left out."""
    rows = [["".join(filter(str.isprintable, cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        click.echo("  ".join(cells).rstrip())


def _width(text: str) -> int:
    """A Korean or Chinese character takes two columns."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)
