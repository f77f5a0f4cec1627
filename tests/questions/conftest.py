import pytest

from tests.factories import stored_replay
from tests.jobs import index


@pytest.fixture
def games(project):
    """Zerg against Protoss, Terran against Zerg, and Zerg against Protoss again."""
    stored = [
        stored_replay(
            project, 1, races=("Zerg", "Protoss"), names=("Ünë", "Bob"), mmrs=(3000, 3600)
        ),
        stored_replay(project, 2, races=("Terran", "Zerg"), leagues=(1, 6)),
        stored_replay(project, 3, races=("Zerg", "Protoss"), leagues=(None, 5), map_name="Isle"),
    ]
    index(project)
    return stored


@pytest.fixture
def lists(project, games):
    return list(project.lists.select_related("replay"))


@pytest.fixture
def ask(api, project):
    """`ask(user, "search/", q=...)` gives the JSON of one of the project's questions."""

    def answer(user, what, status=200, **query):
        response = api(user).get(f"/api/v1/projects/{project.id}/{what}", query)
        assert response.status_code == status, response.text
        return response.json()

    return answer
