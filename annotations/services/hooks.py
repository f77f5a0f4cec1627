"""Where `models_ml` plugs in at start-up, so that this app never names it."""

from collections.abc import Callable, Collection, Sequence

from annotations.analysis.game import Analysis
from annotations.models import Layer, StoredList
from annotations.segments import Segmentation

PreLabeller = Callable[[StoredList], Segmentation | None]
"""Its labels are in use, and have ids. None where the layer has no model, or none for this game."""
SaveWithLists = Callable[[Sequence[StoredList]], None]

prelabeller: Callable[[Layer], PreLabeller]
"""Gives the layer's live pre-labeller, which may then label any number of lists."""

built_in: Callable[[Layer], PreLabeller]
"""The same for the rules or the starter, which have learned from nobody in the project."""

live_name: Callable[[Layer], str]
"""The name of the layer's live pre-labeller, or "" if it has none. It is quick, and changes
whenever the proposals would."""

on_import: list[Callable[[Analysis], SaveWithLists]] = []
"""Each works on a game outside any transaction, at import and again when derived data is rebuilt.
What it returns is then called inside the one that stores the game, with a list for each of
`game.players`, and replaces what it stored for them before."""

versions: dict[str, int] = {}
"""Of what `on_import` stores, by a short name. When one changes, a job rebuilds every replay."""

on_change: list[Callable[[Layer, Collection[int] | None], None]] = []
"""Called inside the transaction that changed a layer: with the ids of the lists on which people's
work changed, or with None if its labels did or replays were deleted."""

on_delete: list[Callable[[Layer], None]] = []
"""Called inside the transaction that is about to delete a layer of a project that stays."""
