"""Rewrites the sample game that ships in the package."""

from annotations.replays import SAMPLE_REPLAY
from tests.writer import sample_game

SAMPLE_REPLAY.write_bytes(sample_game())
