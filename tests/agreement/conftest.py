"""A stored list that two people have labelled a little differently."""

import pytest

from tests import factories


@pytest.fixture
def stored(replay):
    return replay.lists.first()


@pytest.fixture
def disputed(stored, teammate, colleague):
    """They differ on actions 10 to 13 alone: TRAIN against MINE."""
    for author, cut in ((teammate, 10), (colleague, 14)):
        factories.submitted(stored, author, [(0, cut, "TRAIN"), (cut, stored.length, "MINE")])
    return stored
