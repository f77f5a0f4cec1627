"""Where `models_ml` plugs in at start-up, so that this app never names it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotations.models import Project, StoredList
from annotations.replays import ActionList, Game
from annotations.segments import Segment


@dataclass(frozen=True)
class Proposal:
    """A pre-label. `source` is "rules" or "crf:3"; labels have the project's present names."""

    source: str
    segments: Sequence[Segment]


PreLabeller = Callable[[ActionList], Proposal]
SaveWithLists = Callable[[Sequence[StoredList]], None]

prelabeller: Callable[[Project], PreLabeller]
"""Gives the project's live pre-labeller, which may then label any number of lists."""

rules: Callable[[Project], PreLabeller]
"""The same for the rules, which have learned from nobody."""

on_import: list[Callable[[Game], SaveWithLists]] = []
"""Each works on a game outside any transaction, at import and again when derived data is rebuilt.
What it returns is then called inside the one that stores the game, with a list for each of
`game.players`, and replaces what it stored for them before."""

versions: dict[str, int] = {}
"""Of what `on_import` stores, by a short name. When one changes, a job rebuilds every replay."""

on_submit: list[Callable[[Project], None]] = []
"""Called inside the transaction that changed a project's submissions, gold or label set."""
