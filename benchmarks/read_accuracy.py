"""How right the action lists are, by game version, beside stock sc2reader.

    python -m benchmarks.read_accuracy FOLDER [--stock] [--as-new-patch] [--details]

The pack is chosen on each game's first half, and the second half is scored.
"""

from collections import Counter, defaultdict
from pathlib import Path

import click

from annotations.replays import (
    ActionList,
    Game,
    Kind,
    ReplayError,
    read_replay,
    reading,
)
from annotations.replays.names.choosing import choose
from annotations.replays.names.packs import known_packs
from benchmarks.read_stock import score_stock
from tests.replays.accuracy import score

# (title, numerator, denominator)
COLUMNS = (
    ("made, ordered", "matched", "kinds"),
    ("unknown", "unknown", "orders"),
    ("dead selected", "stale", "tracked orders"),
    ("no caster", "miscast", "spells"),
    ("made nothing", "fruitless", "making"),
    ("noise", "noise", "raw"),
)


def _orders(actions: ActionList) -> list[str]:
    """The name of each order that has an ability; empty if it is unknown."""
    return [actions.strings[name] for name in actions.raw.name[actions.raw.kind >= Kind.TRAIN]]


def as_new_patch(data: bytes, game: Game) -> Counter[str]:
    """Read a game with only the packs from before its abilities were numbered as they are."""
    own = reading.decode(data, known_packs()).packs[0]
    older = tuple(p for p in known_packs() if p.last < game.build and p.abilities != own.abilities)
    recording = reading.decode(data, older or known_packs()[:1])
    evidence = recording.evidence()
    blind = reading.name(recording, evidence, choose(evidence, recording.packs, recording.known))
    counts = Counter({"games": 1, "warned": bool(blind.warnings)})
    for ours, theirs in zip(game.players, blind.players, strict=True):
        for right, name in zip(_orders(ours.actions), _orders(theirs.actions), strict=True):
            if right:
                counts.update(orders=1, unknown=not name, misnamed=name not in ("", right))
    counts["misnamed with no warning"] = counts["misnamed"] * (not blind.warnings)
    return counts


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / counts[whole]:.2%}" if counts[whole] else "–"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--stock", is_flag=True, help="Score stock sc2reader too, which takes minutes.")
@click.option("--as-new-patch", "blind", is_flag=True, help="Also read with older packs alone.")
@click.option("--details", is_flag=True, help="List what was missed.")
def main(folder: Path, stock: bool, blind: bool, details: bool) -> None:
    ours, theirs = (defaultdict[tuple[int, ...], Counter[str]](Counter) for _ in range(2))
    notes, others, unseen = Counter[str](), Counter[str](), Counter[str]()
    for path in sorted(folder.rglob("*.SC2Replay")):
        data = path.read_bytes()
        try:
            game, counts = score(data, found := Counter[str]())
        except ReplayError as error:
            others[error.code] += 1
            continue
        if game.mode in ("arcade", "coop"):
            others[game.mode] += 1
            continue
        notes.update(found)
        others.update(warning.partition(":")[0] for warning in read_replay(data).warnings)
        baseline = score_stock(data, game) if stock else Counter()
        for version in (tuple(map(int, game.version.split(".")[:2])), (99,)):
            ours[version].update(counts)
            theirs[version].update(baseline)
        if blind and game.build > 38996:
            unseen.update(as_new_patch(data, game))

    print("| version | games |", " | ".join(title for title, _, _ in COLUMNS), "|")
    print("| --- " * (len(COLUMNS) + 2) + "|")
    for version in sorted(ours):
        cells = [
            share(ours[version], *ratio)
            + (f" ({share(theirs[version], *ratio)})" if theirs[version][ratio[1]] else "")
            for _, *ratio in COLUMNS
        ]
        title = "all" if version == (99,) else ".".join(map(str, version))
        print(f"| {title} | {ours[version]['games']} |", " | ".join(cells), "|")
    print("\nCounts:", dict(ours[99,]), "\nLeft out, or warned of:", dict(others))
    if stock:
        print("Stock sc2reader:", dict(theirs[99,]))
    if blind:
        print("As a new patch:", dict(unseen))
    if details:
        print(*(f"{times:4} {note}" for note, times in sorted(notes.items())), sep="\n")


if __name__ == "__main__":
    main()
