"""Gives a player's whole game one label, such as a plan: `starter().predict(game)`."""

from models_ml.tags.model import TagModel, starter

__all__ = ["PLANS", "TagModel", "starter"]

PLANS = ("CHEESE", "ALL-IN", "MACRO")
"""The labels of the starter, and of a new project's layer `plan`."""
