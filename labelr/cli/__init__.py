"""The `labelr` command: gathers the `command` of every module in `labelr.cli.commands`."""

import importlib
import io
import pkgutil
import sys

import click

from annotations.services.errors import Refused
from labelr import boot
from labelr.cli import commands

boot.limit_threads()

SECTIONS = {
    "Start": ("serve",),
    "Replay files, with no import": ("predict", "actions"),
    "A project's games and labels": ("import", "search", "compare", "agreement", "train", "export"),
    "Administration": ("user", "token", "backup", "restore", "worker"),
}


class Commands(click.Group):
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
            from annotations.services.ops.outages import as_outage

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
