"""Runs the tests of the editor's state logic, which are JavaScript, in Node."""

import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda f: f.name
)
def test_state_logic(file):
    node = shutil.which("node") or pytest.skip("Node.js is not installed")
    done = subprocess.run([node, file], capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
