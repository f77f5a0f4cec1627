"""A project whose team has a label of its own, WORKER."""

import pytest

from annotations.services.projects import labels
from tests.factories import actions_layer
from tests.jobs import run_queued
from tests.segmenter.games import submit


@pytest.fixture
def worker_label(project):
    return labels.create_label(layer=actions_layer(project), name="WORKER")


@pytest.fixture
def trained(project, replay, teammate, worker_label):
    """The version that the project's first list gave."""
    submit(replay.lists.first(), teammate)
    run_queued()
    return project.model_versions.get()
