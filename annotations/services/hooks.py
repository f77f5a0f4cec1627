"""Where `models_ml` plugs in at start-up, so that this app never names it."""

from collections.abc import Callable, Collection, Sequence

from annotations.models import Layer, StoredList
from annotations.segments import Segmentation
from annotations.services.stages import Stage

PreLabeller = Callable[[StoredList], Segmentation | None]
"""Its labels are in use, and have ids. None where the layer has no model, or none for this game."""

prelabeller: Callable[[Layer], PreLabeller]
"""Gives the layer's live pre-labeller, which may then label any number of lists."""

built_in: Callable[[Layer], PreLabeller]
"""The same for the rules or the starter, which have learned from nobody in the project."""

live_name: Callable[[Layer], str]
"""The name of the layer's live pre-labeller, or "" if it has none. It is quick, and changes
whenever the proposals would."""

stages: Sequence[Stage] = ()
"""What the models store of each game."""

layer_changed: Callable[[Layer, Collection[int] | None], None]
"""Called inside the transaction that changed a layer: with the ids of the lists on which people's
work changed, or with None if its labels or its games did."""

layer_deleted: Callable[[Layer], None]
"""Called inside the transaction that is about to delete a layer of a project that stays."""
