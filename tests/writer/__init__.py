"""Writes real-format replays from scripts. `python -m tests.writer` rewrites the sample game."""

from tests.writer.games import script_game, scripted_game, table_one
from tests.writer.sample import sample_game
from tests.writer.script import Script

__all__ = ["Script", "sample_game", "script_game", "scripted_game", "table_one"]
