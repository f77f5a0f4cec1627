"""The state of a game: what each player has, is making and is doing, over time.

Each quantity is defined once, in its topic. Stored models read columns by name: add more freely,
but change none under its name.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.state import holdings, orders, whereabouts
from annotations.analysis.state.topics import Columns, Times, Topic

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

__all__ = ["TOPICS", "State", "Topic", "topic_of", "words"]

TOPICS = (*holdings.TOPICS, *whereabouts.TOPICS, *orders.TOPICS)
_BY_COLUMN = {name: topic for topic in TOPICS for name in topic.words}


def topic_of(name: str) -> Topic:
    """Raises KeyError for a name that is no column's."""
    family, colon, _ = name.partition(":")
    return _BY_COLUMN[family + colon]


def words(name: str) -> str:
    """A column as a player would say it: "Siege Tanks in production"."""
    family, colon, thing = name.partition(":")
    return topic_of(name).words[family + colon].format(thing)


class State:
    """`state["workers"]` has a row for each of `game.players`, and a column for each time.

    A family such as `has:Marine` has a column for each name, which is 0 in a game without it.
    What a replay does not record is 0 too. Each topic is worked out when it is first asked for.
    """

    def __init__(
        self, analysis: "Analysis", loops: NDArray[Any], known: dict[str, Columns]
    ) -> None:
        self.analysis, self.loops = analysis, loops
        self.seconds = loops / analysis.game.loops_per_second
        self._times = Times(analysis.game, loops)
        self._topics = known

    def __len__(self) -> int:
        return len(self.loops)

    def __getitem__(self, name: str) -> NDArray[Any]:
        found = self._topic(topic_of(name)).get(name)
        return np.zeros(self._times.shape, np.int32) if found is None else found

    def of(self, player: int, name: str) -> NDArray[Any]:
        """One player's row, by their number."""
        row: NDArray[Any] = self[name][self._times.row(player)]
        return row

    def columns(self, topics: Iterable[Topic] = TOPICS) -> Columns:
        """All columns of these topics, and of each family those that this game has."""
        found: Columns = {}
        for topic in topics:
            found |= {name: self[name] for name in topic.words if not name.endswith(":")}
            found |= self._topic(topic)
        return found

    def _topic(self, topic: Topic) -> Columns:
        if topic.name not in self._topics:
            recorded = len(self) and (self.analysis.game.tracker or not topic.tracked)
            self._topics[topic.name] = topic.work(self.analysis, self._times) if recorded else {}
        return self._topics[topic.name]
