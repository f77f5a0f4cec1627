"""Servers that the tests of the running service share."""

import pytest

from tests import servers
from tests.service.lab import Lab


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    site = Lab(tmp_path_factory.mktemp("empty"))
    site.shell("from django.db import connection; connection.close()")
    return (site.data / "labelr.sqlite3").read_bytes()


@pytest.fixture
def lab(tmp_path, empty_database):
    with Lab(tmp_path / "lab", empty_database) as lab:
        yield lab


@pytest.fixture
def deployed(lab, postgresql, redis):
    lab.env |= {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis.url}
    yield lab
    lab.__exit__()  # Before its Redis goes.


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
