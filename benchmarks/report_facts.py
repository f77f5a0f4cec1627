"""Every fact in the game report, held against sc2reader's tracker events and the score screen.

python -m benchmarks.report_facts FOLDER [--games N] [--cache FOLDER]
"""

import hashlib
import os
import pickle
from collections import Counter
from pathlib import Path

import click
import django
import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game, ReplayError, read_replay
from tests.analysis import oracle


def truth_of(data: bytes, cache: Path | None) -> oracle.Record:
    kept = cache and cache / hashlib.sha256(data).hexdigest()
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    truth = oracle.record(data)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(truth))
    return truth


def value_errors(game: Game, truth: oracle.Record) -> list[float]:
    """Against the game's own total, which leaves out what a player destroyed of their own."""
    lost, errors = Analysis(game).losses, []
    for player, stats in truth.stats.items() if lost and game.standard else ():
        loop = max((at for at in stats if at <= game.end_loop), default=0)
        if loop and stats[loop]["lost"] >= 2000:
            own = (lost.player == player) & (lost.killer != player) & (lost.loop < loop)
            errors.append(abs(lost.value[own].sum() / stats[loop]["lost"] - 1))
    return errors


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--games", type=int, help="This many, evenly spread; by default, all.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keeps sc2reader's side.")
def main(folder: Path, games: int | None, cache: Path | None) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelr.settings")
    django.setup()
    from django.contrib.auth.models import AnonymousUser

    from models_ml.services import game_report

    paths = sorted(folder.rglob("*.SC2Replay"))
    checked, wrong, left_out, errors = Counter(), Counter(), Counter(), []
    for path in paths[:: max(1, len(paths) // (games or len(paths)))][:games]:
        data = path.read_bytes()
        try:
            game = read_replay(data)
        except ReplayError:
            left_out["Labelr"] += 1
            continue
        report = game_report.of_game(AnonymousUser(), None, path.name, Analysis(game), labels=False)
        try:
            truth = truth_of(data, cache)
        except Exception:
            left_out["sc2reader"] += 1
            continue
        check = oracle.Check(report, truth, game.loops_per_second, game.end_loop)
        checked += check.checked + Counter(games=1)
        wrong += Counter(kind for kind, *_ in check.wrong) + Counter(games=bool(check.wrong))
        errors += value_errors(game, truth)
        for fault in check.wrong[:3]:
            click.echo(f"{path.relative_to(folder)}: {fault}", err=True)
    print("| fact | checked | wrong |\n| --- | --- | --- |")
    for kind, count in sorted(checked.items()):
        print(f"| {kind} | {count:,} | {wrong[kind]} |")
    median, most = np.percentile(errors, [50, 95])
    print(f"\nValue lost, off the game's own total: median {median:.1%}, 95% within {most:.1%}.")
    print("Not read by:", dict(left_out))


if __name__ == "__main__":
    main()
