"""The caps that the tests of limits rely on do bite."""

import pytest

from tests.caps import capped


def test_memory_is_capped_only_inside_the_block():
    with capped(megabytes=50, seconds=5):
        assert bytearray(10 * 2**20)
        with pytest.raises(MemoryError):
            bytearray(500 * 2**20)
    assert bytes(500 * 2**20)


def test_time_is_capped():
    with pytest.raises(pytest.fail.Exception), capped(megabytes=50, seconds=0.05):
        while True:
            pass
