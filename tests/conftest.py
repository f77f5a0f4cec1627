"""Fixtures that all tests share: a project, the people around it, and a stored game."""

import pytest
from hypothesis import settings as hypothesis
from rest_framework.test import APIClient

from annotations.services.projects import projects
from tests import factories

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


@pytest.fixture
def project(db):
    return projects.named()


@pytest.fixture
def owner(project):
    return factories.member(project, "owner", "admin")


@pytest.fixture
def teammate(project):
    return factories.member(project, "teammate")


@pytest.fixture
def colleague(project):
    return factories.member(project, "colleague")


@pytest.fixture
def outsider(db):
    """The admin of another project."""
    return factories.member(projects.named("elsewhere", create=True), "outsider", "admin")


@pytest.fixture
def replay(project):
    return factories.stored_replay(project)


@pytest.fixture
def api():
    """`api(user)` is a client that is logged in as the user, for the API and for pages."""

    def client_for(user=None):
        client = APIClient()
        if user is not None:
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return client_for
