"""Two projects with the same replay, the first with work of every kind."""

import io
from datetime import UTC, datetime

import pytest

from annotations.services.projects import labels, projects
from annotations.services.transfer import exports, imports
from tests import factories
from tests.factories import actions_layer


@pytest.fixture
def stored(replay):
    return replay.lists.first()


@pytest.fixture
def work(project, stored, owner, teammate, colleague):
    labels.create_label(layer=actions_layer(project), name='=Späh; "x", y')
    end, when = stored.length, datetime(2026, 5, 1, 12, 30, 15, 7, tzinfo=UTC)
    same = [(0, 2, "TRAIN"), (2, 5, "TRAIN"), (5, end, '=Späh; "x", y')]
    comments = [{"action": 3, "text": "Ask colleague"}]
    factories.submitted(stored, teammate, same, created_at=when, comments=comments, gold_check=True)
    factories.submitted(stored, colleague, same, started_from="crf:2", after_sighting=True)
    factories.submitted(stored, owner, [(0, 1, "MINE"), (1, end, "USE ABILITY")], "gold")
    factories.submitted(stored, None, kind="machine", started_from="crf:7", guide_version=None)


@pytest.fixture
def other(db):
    project = projects.named("other", create=True)
    factories.stored_replay(project)
    return project


def exported(project, format, **options):
    return b"".join(exports.export(project=project, format=format, **options).chunks)


def imported(project, data, name="file", **options):
    file = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    return imports.import_annotations(project=project, name=name, file=file, **options)


def stored_work(project):
    """Who has what: (kind, author, started_from, after_sighting)."""
    rows = actions_layer(project).submissions.filter(latest=True)
    return set(rows.values_list("kind", "author__username", "started_from", "after_sighting"))
