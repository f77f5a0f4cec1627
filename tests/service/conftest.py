"""Servers that the tests of the running service share."""

import pytest

from tests import servers


@pytest.fixture(scope="package")
def postgresql():
    with servers.PostgreSQL() as server:
        yield server


@pytest.fixture(scope="package")
def s3():
    with servers.S3() as server:
        yield server


@pytest.fixture
def redis():
    with servers.Redis() as server:
        yield server
