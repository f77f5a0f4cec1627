"""The CPU time of a whole prediction with a trained CRF, against `sc2reader.load_replay` alone.

python -m benchmarks.predict [--count 300]
"""

import json
import os
import time
from statistics import median

import click

from annotations.formats.sheets import csv_lines
from annotations.replays import read_replay
from benchmarks.importing import load
from benchmarks.installations import installation, real_games
from benchmarks.teams import fighters

TRAINED_ON = 50
COLD_RUNS = 5


def train(site, paths):
    """On a simulated team's work, imported as any other annotations are."""
    rows = [("replay", "player", "annotator", "start", "end", "label")]
    for game in (read_replay(path.read_bytes()) for path in paths):
        for player in game.players:
            segments = fighters(player.actions).segments()
            rows += [
                (game.sha256, player.number, "team", s.start, s.end, s.label) for s in segments
            ]
    work = site.folder / "work.csv"
    work.write_text("".join(csv_lines(rows)), newline="")
    site.run("import", *paths, work, "--create-labels", "--workers", 1)
    site.run("train", "segmenter")


def command_seconds(site, *arguments):
    """CPU and wall time of a whole `labelr` process, start-up included, and what it printed."""
    before, started = os.times(), time.perf_counter()
    printed = site.run(*arguments).stdout
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), time.perf_counter() - started, printed


def api_seconds(site, paths):
    """The CPU time of a server that has answered once before."""
    server = site.serve("--no-worker")

    def post(path):
        answer = site.api.post("/api/v1/predict/", files={"replay": (path.name, path.read_bytes())})
        answer.raise_for_status()

    post(paths[0])
    before = sum(server.cpu_times()[:2])
    for path in paths:
        post(path)
    return sum(server.cpu_times()[:2]) - before


@click.command()
@click.option("--count", default=300, show_default=True, help="Replays to predict.")
def main(count):
    games = [path for path in real_games() if path.parent.name != "versions"]
    paths = games[TRAINED_ON : TRAINED_ON + count]
    with installation() as site:
        train(site, games[:TRAINED_ON])
        site.run("predict", paths[0])  # The first run after an install compiles, once.
        load(paths[0])
        started = time.process_time()
        for path in paths:
            load(path)
        baseline = time.process_time() - started

        as_json, _, printed = command_seconds(site, "predict", *paths, "--format", "json")
        players = [p for line in printed.splitlines() for p in json.loads(line)["players"]]
        if {player["segmenter"] for player in players} != {"crf:1"}:
            raise click.ClickException("The CRF was not live, so this measured something else.")
        timings = {
            "sc2reader.load_replay": baseline,
            "labelr predict --format json": as_json,
            "labelr predict": command_seconds(site, "predict", *paths)[0],
            "POST /api/v1/predict/": api_seconds(site, paths),
        }
        cold = [command_seconds(site, "predict", path)[:2] for path in paths[:COLD_RUNS]]
    leagues = sum(player["league"] is not None for player in players)
    click.echo(f"{len(paths)} replays, {len(players)} players, {leagues} leagues. Target: 0.5")
    for name, seconds in timings.items():
        click.echo(f"{name:<30}{seconds / len(paths) * 1000:7.1f} ms{seconds / baseline:7.2f}")
    cpu, wall = map(median, zip(*cold, strict=True))
    click.echo(f"One cold labelr predict: {cpu:.2f} s of CPU, {wall:.2f} s in all. Target: 2 s")


if __name__ == "__main__":
    main()
