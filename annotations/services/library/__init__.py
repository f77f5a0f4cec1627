"""Replays in a project: taking them in, keeping them and finding them."""
