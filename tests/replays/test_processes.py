"""Reading in threads, and what a new process loads."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotations.replays import read_replay, warm_up
from tests.real import ROOT
from tests.writer import scripted_game

_WARM = """
from annotations.replays import warm_up
warm_up()
from annotations.replays.actions import playback
print(sum(playback.play.stats.cache_hits.values()))
"""


def run(code, folder=ROOT, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def test_threads_read_what_one_thread_reads():
    files = [scripted_game(seed, build=(93333, 25604)[seed % 2]) for seed in range(8)] * 10

    def stored(data):
        return [player.actions.to_bytes() for player in read_replay(data).players]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(stored, files)) == list(map(stored, files))


def test_stored_lists_need_no_heavy_library():
    code = """
import sys
from annotations.replays import ActionList
ActionList.from_bytes(ActionList.from_rows([{"kind": "move", "loop": 1}]).to_bytes()).rows()
print(sorted({"numba", "sc2reader", "django"} & set(sys.modules)))
"""
    assert run(code).strip() == "[]"


def test_a_new_process_loads_the_kernels_from_their_cache():
    warm_up()
    assert run(_WARM).split() == ["1"]


@pytest.mark.processes
def test_kernels_are_cached_where_the_package_cannot_be_written(tmp_path):
    package = tmp_path / "annotations"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "annotations" / "replays", package / "replays", ignore=ignored)
    (package / "__init__.py").touch()
    # A file in the cache folder's place stops even the superuser.
    for folder in ("replays", "replays/actions", "replays/decode"):
        (package / folder / "__pycache__").touch()
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    assert [run(_WARM, tmp_path, **home).split()[0] for _ in range(2)] == ["0", "1"]
