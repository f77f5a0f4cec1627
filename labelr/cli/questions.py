"""What `labelr search` and `labelr compare` share."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from labelr import boot

if TYPE_CHECKING:
    from annotations.services.questions.search import Search

# So that a query may begin with a negated term.
SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def searches(project: str, *queries: str) -> list["Search"]:
    """On facts that are up to date: what a worker would do first is done here."""
    boot.start()
    from tqdm import tqdm

    from annotations.services.library import derived
    from annotations.services.projects import projects
    from annotations.services.questions.search import BadQuery, Search
    from annotations.services.questions.view import ProjectView

    bar = tqdm(total=1, desc="Bringing facts up to date", delay=1, disable=None, leave=False,
               bar_format="{l_bar}{bar}")  # fmt: skip
    click.get_current_context().call_on_close(bar.close)

    def progress(share: float) -> None:
        bar.update(share - bar.n)

    view = ProjectView(projects.named(project), None, progress)
    derived.rebuild(view.project, progress)
    saved = dict(view.project.searches.values_list("name", "query"))
    texts = [saved.get(query[1:], query) if query.startswith("@") else query for query in queries]
    if unknown := next((text for text in texts if text.startswith(("@", "--"))), None):
        what = "saved search" if unknown[0] == "@" else "option"
        raise click.UsageError(f"There is no {what} {unknown}.")
    try:
        return [Search(view, text) for text in texts]
    except BadQuery as mistake:
        raise click.ClickException(str(mistake.error)) from None


def echo_csv(rows: Iterable[Sequence[object]], excel: bool) -> None:
    from annotations.formats.sheets import csv_lines

    for line in csv_lines(rows, excel):
        click.echo(line, nl=False)


def echo_columns(rows: Sequence[Sequence[str]]) -> None:
    """Names come from files, so what a terminal would obey is left out."""
    rows = [["".join(filter(str.isprintable, cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
