"""How right the action lists are, by game version, beside stock sc2reader.

    python -m benchmarks.read_accuracy FOLDER [--stock] [--as-new-patch] [--details]

The pack is chosen on each game's first half, and the second half is scored.
"""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from annotations.replays import (
    ActionList,
    Event,
    Game,
    Kind,
    ReplayError,
    playback,
    read_replay,
    reading,
)
from annotations.replays.decode import layout as at
from annotations.replays.kinds import MAKING
from annotations.replays.names import checking
from annotations.replays.names.choosing import choose
from annotations.replays.names.packs import known_packs
from benchmarks.read_stock import score_stock

# (title, numerator, denominator)
COLUMNS = (
    ("made, ordered", "matched", "kinds"),
    ("unknown", "unknown", "orders"),
    ("dead selected", "stale", "tracked orders"),
    ("no caster", "miscast", "spells"),
    ("made nothing", "fruitless", "making"),
    ("noise", "noise", "raw"),
)


def score(data: bytes, details: Counter[str]) -> tuple[Game, Counter[str]]:
    recording = reading.decode(data, known_packs())
    half = recording.loops // 2
    choice = choose(recording.evidence(until=half), recording.packs, recording.known)
    evidence = recording.evidence()
    game = reading.name(recording, evidence, choice)
    rows = recording.played.rows
    late = rows[(rows[:, at.ID] >= Event.COMMAND) & (rows[:, at.LOOP] >= half)]
    counts = Counter({"games": 1, "orders": len(late)})
    if game.tracker:
        # A fault in following the selection leaves a unit in it long after its death.
        stale = late[:, playback.STALE]
        counts["stale"] = int(((stale < 0) | (stale > 16)).sum())
        counts.update({"tracked orders": len(late), "died within 16 loops": int((stale > 0).sum())})

    named = choice.name(evidence)
    for command, uses in evidence.uses.items():
        order = named.get(command)
        if order is None:
            key = choice.abilities.get(command[0])
            details[f"{game.build} unknown {command} {key} by {min(uses[0][0] or [''])}"] += 1
        elif order.kind == Kind.ABILITY and order.casters:
            counts["spells"] += sum(times for _, _, times in uses)
            counts["miscast"] += sum(n for units, _, n in uses if order.casters.isdisjoint(units))

    for player in game.players:
        raw = player.actions.raw
        counts["unknown"] += int(((raw.kind == Kind.UNKNOWN) & (raw.loop >= half)).sum())
        counts.update(raw=len(raw), noise=len(raw) - len(player.actions))
        if game.tracker and player.human:
            kinds = checking.made(game.tracker, player.number, since=half)
            missing = kinds - checking.ordered(player.actions)
            counts.update(kinds=len(kinds), matched=len(kinds) - len(missing))
            details.update(f"{game.build} no order for {name}" for name in missing)
            made = checking.made(game.tracker, player.number) | checking.SPAWNED
            making = raw.name[np.isin(raw.kind, MAKING) & (raw.loop >= half)]
            fruitless = [n for n in (player.actions.strings[i] for i in making) if n not in made]
            counts.update(making=len(making), fruitless=len(fruitless))
            details.update(f"made nothing: {name}" for name in set(fruitless))
    return game, counts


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
