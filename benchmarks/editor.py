"""The editor's targets, in Chromium against `labelr serve`: python -m benchmarks.editor"""

import click

from benchmarks import editor_episodes, editor_presses, editor_speed
from benchmarks.editor_site import bench

PARTS = {
    "speed": editor_speed.report,
    "presses": editor_presses.report,
    "episodes": editor_episodes.report,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rounds", default=7, show_default=True, help="Timings, or lists or games to mend.")
def main(parts, rounds):
    with bench() as running:
        for part in parts or PARTS:
            PARTS[part](running, rounds)


if __name__ == "__main__":
    main()
