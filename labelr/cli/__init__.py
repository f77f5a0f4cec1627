"""The `labelr` command: gathers the `command` of every module in `labelr.cli.commands`."""

import glob
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

import click

from annotations.services.errors import Refused
from labelr import boot
from labelr.cli import commands

boot.limit_threads()

SECTIONS = {
    "Start": ("serve",),
    "Replay files, with no import": ("review", "predict", "actions"),
    "A project's games and labels": ("import", "search", "compare", "agreement", "train", "export"),
    "Administration": ("user", "token", "backup", "restore", "worker"),
}


def as_a_shell_would(command: click.Command, arguments: list[str]) -> Iterator[str]:
    """Expands `~`, and wildcards in files' names, which Windows' shells leave to the program."""
    takes_files = any(p.nargs < 0 and isinstance(p.type, click.Path) for p in command.params)
    for argument in arguments:
        if argument.startswith(("~/", "~\\")):
            argument = os.path.expanduser(argument)  # noqa: PTH111
        # Square brackets are plain there, and common in replays' names.
        pattern = argument.replace("[", "[[]")
        wild = takes_files and ("*" in argument or "?" in argument)
        yield from (wild and sorted(glob.glob(pattern, recursive=True))) or [argument]  # noqa: PTH207


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Click's own expansion on Windows would also take `$` and `*` out of a query.
        return super().main(*arguments, **options, windows_expand_args=False)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and sys.platform == "win32":
            arguments = list(as_a_shell_would(command, arguments))
        return name, command, arguments

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = {name for names in SECTIONS.values() for name in names}
        for title, names in {**SECTIONS, "More": sorted(self.commands.keys() - listed)}.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(9), self.commands[name].get_short_help_str(80)) for name in names]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Refused as refusal:
            raise click.ClickException(refusal.message) from None
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            from annotations.services.outages import as_outage

            if outage := as_outage(error):
                raise click.ClickException(outage.message) from None
            raise


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="labelr")
def main() -> None:
    """Watch, label and search StarCraft II replays, and train models on your labels.

    Data is kept in LABELR_DATA_DIR, by default your user data folder. Each command has --help.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, these would refuse many names, and double CSV's line ends.
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    main.add_command(importlib.import_module(module.name).command)
