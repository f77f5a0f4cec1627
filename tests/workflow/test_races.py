"""A request that arrives in the middle of an import."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotations.models import Annotation
from annotations.services import hooks, progress, queue
from annotations.services.errors import Refused
from tests.factories import submitted

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def during_import(monkeypatch):
    """Imports work for a claimed list; says whether `request` ended before the import did."""

    def run(annotation, request, patience=0.3):
        def rival():
            try:
                with suppress(Refused):
                    request()
            finally:
                connection.close()

        def midway(_):
            futures.append(pool.submit(rival))
            ended.extend(wait(futures, patience).done)

        futures, ended = [], []
        monkeypatch.setattr(hooks, "on_submit", [midway])
        with ThreadPoolExecutor(1) as pool:
            submitted(annotation.stored_list, annotation.author)
            futures[0].result()
        return bool(ended)

    return run


@pytest.fixture
def claim(project, replay, teammate):
    return queue.next_annotation(project=project, user=teammate)


def test_a_skip_neither_deadlocks_nor_undoes_a_submission(claim, during_import):
    during_import(claim, lambda: queue.skip(annotation=claim, reason="Too long"))
    assert Annotation.objects.get().state == "submitted"


def test_lapsing_claims_does_not_deadlock(project, claim, during_import):
    Annotation.objects.update(lapses_at=timezone.now() - timedelta(1))
    during_import(claim, lambda: progress.progress_of(project))
    assert Annotation.objects.get().state == "submitted"


def test_progress_does_not_wait_for_a_writer(project, claim, during_import):
    assert during_import(claim, lambda: progress.progress_of(project), patience=5)
