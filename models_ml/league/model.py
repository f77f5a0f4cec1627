"""A trained league model and its file: arrays and a few names, never code or training rows."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from annotations.replays import LEAGUES
from models_ml.archives import TOO_NEW
from models_ml.league.dataset import Dataset, Keys
from models_ml.league.estimates import Estimates
from models_ml.league.features import Era, PlayerFeatures
from models_ml.league.forest import Forest
from models_ml.league.habits import Norms
from models_ml.league.ordinal import Ordinal
from models_ml.reports import Progress, quiet

FORMAT = 2
METHODS: dict[str, type[Ordinal] | type[Forest]] = {"ordinal": Ordinal, "forest": Forest}
STARTER_FILE = Path(__file__).with_name("starter.npz")


@dataclass(frozen=True, eq=False)
class LeagueModel:
    method: str
    estimator: Ordinal | Forest
    norms: Norms
    eras: NDArray[np.bool_]
    """Whether it judges games of each `Era`."""
    games: Keys
    """Hashes of the games that it trained on, so that it is never scored on them."""
    rates: bool = False
    """Whether it gives its own MMR, or leaves that to the starter."""

    @classmethod
    def fit(cls, data: Dataset, method: str = "ordinal", progress: Progress = quiet) -> Self:
        """Some of `data` must have a league."""
        eras = data.known_eras()
        data = data[eras[data.features.era]]
        ranked = data[data.ranked]
        estimator = Forest.fit(ranked) if method == "forest" else Ordinal.fit(data, progress)
        return cls(
            method,
            estimator,
            Norms.fit(ranked),
            eras=eras,
            games=np.unique(data.games),
            rates=isinstance(estimator, Ordinal) and estimator.rating is not None,
        )

    def for_era(self, era: int) -> "LeagueModel":
        """The model that judges games of an era. If none knows it, the one for modern games."""
        if self.eras[era]:
            return self
        return starter() if starter().eras[era] else self.for_era(Era.MODERN)

    def estimate(self, features: PlayerFeatures) -> Estimates:
        """One row for each game, whatever its era."""
        eras = [np.flatnonzero(features.era == era) for era in Era]
        parts = [self._answer(features[rows], combined=False) for rows in eras if len(rows)]
        if not parts:
            return Estimates.of(np.empty((0, len(LEAGUES))))
        return Estimates.joined(parts)[np.argsort(np.concatenate(eras))]

    def combine(self, features: PlayerFeatures) -> Estimates:
        """One row, from one player's games of one era."""
        return self._answer(features, combined=True)

    def _answer(self, features: PlayerFeatures, combined: bool) -> Estimates:
        era = int(features.era[0])
        serving = self.for_era(era)
        known = features if serving.eras[era] else features.as_modern()
        found = (serving.estimator.combine if combined else serving.estimator.estimate)(known)
        if serving.rates or serving is starter() or era == Era.CLASSIC:
            return found
        return replace(found, mmr=starter()._answer(features, combined).mmr)

    def unseen(self, data: Dataset) -> NDArray[np.bool_]:
        """The rows that it may be scored on."""
        seen = np.array([np.isin(data.games, self.for_era(era).games) for era in Era])
        fresh: NDArray[np.bool_] = ~seen[data.features.era, np.arange(len(data))]
        return fresh

    def unseen_for_mmr(self, data: Dataset) -> NDArray[np.bool_]:
        """The rows that have an MMR, and on which its estimate of that may be scored."""
        return data.rated & self.unseen(data) & (self.rates | starter().unseen(data))

    def to_bytes(self) -> bytes:
        """A NumPy `.npz` file."""
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **dict(_arrays(self)))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            if file["format"] > FORMAT:
                raise ValueError(TOO_NEW)
            method = str(file["method"])
            parts = _record(METHODS[method], file, "estimator."), _record(Norms, file, "norms.")
            eras = np.pad(file["eras"], (0, len(Era) - len(file["eras"])))
            return cls(method, *parts, eras, file["games"], bool(file.get("rates")))


def _arrays(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value, name = getattr(record, field.name), prefix + field.name
        if value is not None:
            yield from _arrays(value, f"{name}.") if is_dataclass(value) else [(name, value)]


def _record(kind: Any, file: Mapping[str, Any], prefix: str) -> Any:
    """Undo `_arrays`. What the file lacks is None."""
    if not any(name.startswith(prefix) for name in file):
        return None
    values = {}
    for field in fields(kind):
        name = prefix + field.name
        part = next(filter(is_dataclass, (field.type, *get_args(field.type))), None)
        values[field.name] = _record(part, file, f"{name}.") if part else file.get(name)
    return kind(**values)


@cache
def starter() -> LeagueModel:
    """The model that ships with Labelr. Its card is in docs/model-cards.md."""
    return LeagueModel.from_bytes(STARTER_FILE.read_bytes())
