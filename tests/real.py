"""Finds the real replays, which are other people's files and so not in the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FOLDER = Path(os.environ.get("LABELR_TEST_REPLAYS") or ROOT.parent / "shared" / "replays")


def real_replays(folder="", count=None):
    """Paths of the real replays in a subfolder, or `count` of them, evenly spread.

    Skips the test where there are none, but fails it in CI.
    """
    paths = sorted((FOLDER / folder).rglob("*.SC2Replay"))
    if not paths:
        reason = f"no real replays in {FOLDER / folder}: set LABELR_TEST_REPLAYS"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return paths if count is None else paths[:: max(1, len(paths) // count)][:count]
