"""Finds episodes, such as a raid, in a game: `starter().predict(game)`."""

from models_ml.episodes.model import EpisodeModel, starter

__all__ = ["LABELS", "EpisodeModel", "starter"]

LABELS = ("SCOUT", "HARASS", "PUSH", "DEFEND", "SKIRMISH")
"""Those of the starter, and of a new project's layer `episodes`."""
