"""A trained league model and its file: arrays and a few names, never code or training rows."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models_ml.league.dataset import Dataset
from models_ml.league.estimates import Estimates
from models_ml.league.features import Era, Features
from models_ml.league.forest import Forest
from models_ml.league.norms import Norms
from models_ml.league.ordinal import Ordinal
from models_ml.league.splits import Keys
from models_ml.reports import Progress, quiet

FORMAT = 1
METHODS: dict[str, type[Ordinal] | type[Forest]] = {"ordinal": Ordinal, "forest": Forest}
STARTER_FILE = Path(__file__).with_name("starter.npz")
# With fewer, a model leaves that era to the starter, unless it is the best that it has.
MIN_ERA_PLAYERS = 30


@dataclass(frozen=True, eq=False)
class LeagueModel:
    method: str
    estimator: Ordinal | Forest
    norms: Norms
    eras: NDArray[np.bool_]
    """Whether it judges games of each `Era`."""
    games: Keys
    """Hashes of the games that it trained on, so that it is never scored on them."""

    @classmethod
    def fit(cls, data: Dataset, method: str = "ordinal", progress: Progress = quiet) -> Self:
        players = data.players_by_era()
        return cls(
            method,
            Forest.fit(data) if method == "forest" else Ordinal.fit(data, progress),
            Norms.fit(data),
            eras=players >= min(MIN_ERA_PLAYERS, players.max()),
            games=np.unique(data.games),
        )

    def for_era(self, era: int) -> "LeagueModel":
        return self if self.eras[era] else starter()

    def estimate(self, features: Features) -> Estimates:
        """One row for each game, whatever its era."""
        eras = [np.flatnonzero(features.era == era) for era in Era]
        parts = [self.for_era(era).estimator.estimate(features[eras[era]]) for era in Era]
        return Estimates.joined(parts)[np.argsort(np.concatenate(eras))]

    def unseen(self, data: Dataset) -> NDArray[np.bool_]:
        """The rows that it may be scored on."""
        seen = np.array([np.isin(data.games, self.for_era(era).games) for era in Era])
        fresh: NDArray[np.bool_] = ~seen[data.features.era, np.arange(len(data))]
        return fresh

    def to_bytes(self) -> bytes:
        """A NumPy `.npz` file."""
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **dict(_arrays(self)))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            if file["format"] != FORMAT:
                raise ValueError("This model was made by a newer Labelr. Upgrade to use it.")
            method = str(file["method"])
            parts = _record(METHODS[method], file, "estimator."), _record(Norms, file, "norms.")
            return cls(method, *parts, file["eras"], file["games"])


def _arrays(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value, name = getattr(record, field.name), prefix + field.name
        yield from _arrays(value, f"{name}.") if is_dataclass(value) else [(name, value)]


def _record(kind: Any, file: Mapping[str, Any], prefix: str) -> Any:
    """Undo `_arrays`."""
    names = {prefix + field.name: field.type for field in fields(kind)}
    return kind(
        *(_record(t, file, f"{n}.") if is_dataclass(t) else file[n] for n, t in names.items())
    )


@cache
def starter() -> LeagueModel:
    """The model that ships with Labelr. Its card is in docs/league.md."""
    return LeagueModel.from_bytes(STARTER_FILE.read_bytes())
