"""Requests that meet an import, a deletion or each other."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from annotations.models import Annotation, Invitation, Replay
from annotations.services import access, hooks
from annotations.services.accounts import accounts
from annotations.services.annotation import copies, drafts, progress, queue
from annotations.services.errors import Refused
from tests.factories import PASSWORD, actions_layer, submitted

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

        def midway(*_):
            futures.append(pool.submit(rival))
            ended.extend(wait(futures, patience).done)

        futures, ended = [], []
        monkeypatch.setattr(hooks, "layer_changed", midway)
        with ThreadPoolExecutor(1) as pool:
            submitted(annotation.task.stored_list, annotation.author)
            futures[0].result()
        return bool(ended)

    return run


@pytest.fixture
def claim(project, replay, teammate):
    return queue.next_annotation(layer=actions_layer(project), user=teammate)


def test_a_skip_neither_deadlocks_nor_undoes_a_submission(claim, during_import):
    during_import(claim, lambda: drafts.skip(annotation=claim, reason="Too long"))
    assert Annotation.objects.get().state == "submitted"


def test_lapsing_claims_does_not_deadlock(project, claim, during_import):
    Annotation.objects.update(lapses_at=timezone.now() - timedelta(1))
    during_import(claim, lambda: progress.progress_of(actions_layer(project)))
    assert Annotation.objects.get().state == "submitted"


def test_progress_does_not_wait_for_a_writer(project, claim, during_import):
    assert during_import(claim, lambda: progress.progress_of(actions_layer(project)), patience=5)


@pytest.mark.parametrize("rival", ["ada", "ADA"])
def test_of_two_sign_ups_with_one_name_one_is_asked_for_another(rival, api, project, monkeypatch):
    both_checked, accept = Barrier(2, timeout=60), accounts.accept

    def together(**arguments):
        both_checked.wait()
        return accept(**arguments)

    def sign_up(name, path):
        try:
            form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
            return api().post(path, form)
        finally:
            connection.close()

    monkeypatch.setattr(accounts, "accept", together)
    paths = [accounts.invite(project=project, role="annotator") for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        lost, won = sorted(pool.map(sign_up, ["ada", rival], paths), key=lambda r: r.status_code)
    assert "already an account" in lost.text
    assert (won.status_code, project.memberships.count(), Invitation.objects.count()) == (302, 1, 1)


@pytest.mark.parametrize(
    ("method", "url"),
    [("get", "/lists/{}/"), ("get", "/api/v1/lists/{}/"), ("post", "/api/v1/lists/{}/annotation/")],
)
def test_a_deletion_under_a_request_is_no_server_error(
    method, url, api, replay, teammate, monkeypatch
):
    def found_then_deleted(*arguments, **options):
        found = list_for(*arguments, **options)
        Replay.objects.all().delete()
        return found

    list_for = access.list_for
    monkeypatch.setattr(access, "list_for", found_then_deleted)
    answer = getattr(api(teammate), method)(url.format(replay.lists.first().id))
    assert (answer.status_code, "same moment" in answer.text) == (409, True)


def test_the_editor_shows_each_import_as_a_new_version(claim, teammate):
    row, versions = claim.task.stored_list, [claim.version]
    for label in ("MINE", "TRAIN"):
        last = submitted(row, teammate, [(0, row.length, label)])
        copy = copies.annotation_for(teammate, claim.id)
        assert (bytes(copy.spans), copy.state) == (last.spans, "submitted")
        versions.append(copy.version)
    assert versions == sorted(set(versions))
