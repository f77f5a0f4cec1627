"""Reads replay files into tables, on every core."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joblib import Parallel, cpu_count, delayed

from annotations.analysis import openings, tables
from annotations.analysis.frames import Sheet
from annotations.analysis.game import Analysis, LayerLabels
from annotations.analysis.tables import LabelledGame, LayerInfo, Skill
from annotations.replays import (
    ActionList,
    Entry,
    Game,
    ReplayError,
    find_in_upload,
    find_replays,
    read_replay,
)
from annotations.segments import EPISODES, SEGMENTS, TAG, Segmentation
from models_ml import episodes, tags
from models_ml.benchmarks import gaps
from models_ml.league.verdicts import judge
from models_ml.segmenter import rules

if TYPE_CHECKING:
    from labelr.tables.data import Data

LAYERS = {
    "actions": LayerInfo(SEGMENTS, tuple(rules.LABELS)),
    "episodes": LayerInfo(EPISODES, episodes.LABELS),
    "plan": LayerInfo(TAG, tags.PLANS),
}
# A new process takes as long to start as this many games take to read.
_GAMES_A_WORKER = 40


@dataclass(frozen=True, eq=False)
class _Read:
    file: str
    sha256: str
    identity: str
    packed: bytes
    lists: dict[int, bytes]
    """With `packed`, the game, for positions and the state."""
    sheets: dict[str, Sheet]


@dataclass
class _Files:
    games: dict[str, _Read]
    layers: Mapping[str, LayerInfo] = field(default_factory=lambda: LAYERS)
    definitions: Sequence[openings.Definition] = openings.DEFAULTS

    def __post_init__(self) -> None:
        self.replays: Sequence[str] = list(self.games)

    def sheets(self, table: str) -> dict[str, Sheet]:
        return {replay: game.sheets[table] for replay, game in self.games.items()}

    def game(self, replay: str) -> Game:
        kept = self.games[replay]
        lists = {player: ActionList.from_bytes(packed) for player, packed in kept.lists.items()}
        return Game.from_bytes(kept.packed, lists)


def read(sources: Iterable[Any], workers: int | None, progress: bool | None) -> "Data":
    # Not at the top: the workers import this module, and need no pandas.
    from labelr.tables.data import Data
    from labelr.tables.source import Twin, Unread, with_progress

    given = list(_flattened(sources))
    if workers is not None and workers < 1:
        raise ValueError("workers must be 1 or more.")
    total = sum(1 for _ in _entries(given))
    workers = workers or max(1, min(cpu_count(), total // _GAMES_A_WORKER))
    # Its workers do not import the caller's script again, which therefore needs no guard.
    pool = Parallel(workers, backend="loky", return_as="generator", max_nbytes=None)
    results = pool(delayed(_read)(entry.name, _content(entry)) for entry in _entries(given))
    games: dict[str, _Read] = {}
    errors, twins = [], []
    for result in with_progress(results, total, progress):
        if not isinstance(result, _Read):
            errors.append(Unread(*result))
        elif (first := games.setdefault(result.identity, result)) is not result:
            twins.append(Twin(result.file, first.file))
    if errors:
        message = f"{len(errors):,} of {total:,} files could not be read; see data.errors."
        warnings.warn(f"{message} {errors[0].file}: {errors[0].message}", stacklevel=3)
    return Data(_Files({game.sha256: game for game in games.values()}), errors, twins)


def _flattened(sources: Iterable[Any]) -> Iterator[Path | bytes]:
    for source in sources:
        if isinstance(source, bytes | bytearray | memoryview):
            yield bytes(source)
        elif isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if str(source) and os.path.lexists(path):
                yield path
            elif matching := sorted(glob(str(path), recursive=True) if str(source) else ()):  # noqa: PTH207
                yield from map(Path, matching)
            else:
                raise FileNotFoundError(f"There is no file or folder {str(source)!r}.")
        elif isinstance(source, Iterable) and not hasattr(source, "read"):
            yield from _flattened(source)
        else:
            raise TypeError(f"Give paths or bytes, not {type(source).__name__}.")


def _entries(sources: list[Path | bytes]) -> Iterator[Entry]:
    for number, source in enumerate(sources, 1):
        if isinstance(source, bytes):
            yield from find_in_upload(BytesIO(source), f"<bytes {number}>")
        else:
            yield from find_replays(source)


def _content(entry: Entry) -> bytes | tuple[str, str]:
    try:
        return entry.read()
    except ReplayError as error:
        return error.code, error.message


def _read(file: str, content: bytes | tuple[str, str]) -> _Read | tuple[str, str, str]:
    if not isinstance(content, bytes):
        return file, *content
    try:
        game = read_replay(content)
    except ReplayError as error:
        return file, error.code, error.message
    analysis = Analysis(game)
    by_rules = {p.number: rules.segment(p.actions) for p in game.players if len(p.actions)}
    labels = {
        "actions": _labels("actions", "rules", by_rules),
        "episodes": _labels("episodes", "starter", episodes.starter().predict(analysis)),
        "plan": _labels("plan", "starter", tags.starter().predict(analysis)),
    }
    ratings = {number: Skill.of(one.league) for number, one in analysis.part(judge).items()}
    reading = LabelledGame(
        analysis.with_labels(labels), file, LAYERS, ratings, benchmarks=gaps.rows
    )
    names = (*tables.TABLES, *(f"layer {name}" for name in LAYERS))
    sheets = {name: reading.sheet(name) for name in names}
    lists = {player.number: player.actions.to_bytes() for player in game.players}
    return _Read(file, game.sha256, game.identity, game.to_bytes(), lists, sheets)


def _labels(layer: str, source: str, found: Mapping[int, Segmentation]) -> LayerLabels:
    players = {player: replace(one, source=source) for player, one in found.items()}
    return LayerLabels(LAYERS[layer].kind, {}, players)
