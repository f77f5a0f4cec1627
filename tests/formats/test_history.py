"""Every round of a study goes out in one file, and comes back with its kappa."""

import io
import re
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from annotations import formats
from annotations.agreement import Filters, report
from annotations.services.annotation import agreement
from annotations.services.errors import Conflict, Refused
from tests import factories
from tests.factories import actions_layer
from tests.formats.conftest import exported, imported

HEADER = "replay,player,annotator,start,end,label,revision,submitted_at\n"


@pytest.fixture
def study(project, stored, owner, teammate, colleague):
    """The teammate hands in the same work twice; the colleague's last came after a sighting."""

    def submit(who, cut, guide, day, **more):
        segments = [(0, cut, "TRAIN"), (cut, stored.length, "MOVE")]
        when = datetime(2026, 5, day, tzinfo=UTC)
        factories.submitted(stored, who, segments, guide_version=guide, created_at=when, **more)

    submit(teammate, 10, 1, 1)
    submit(colleague, 30, 1, 2)
    submit(teammate, 20, 1, 3, kind="gold")
    first_round = exported(project, "csv", history=True)
    submit(teammate, 10, 2, 4)
    submit(colleague, 12, 2, 5)
    submit(colleague, 10, 2, 6, after_sighting=True)
    submit(owner, 11, 2, 7, kind="gold")
    return first_round


def kappas(measure):
    found = [measure(Filters(guide_version=v)).headline.fleiss_kappa.value for v in (1, 2, None)]
    assert found[0] < found[1] == found[2] < 1
    return found


def assert_same_study(project, other):
    assert exported(other, "jsonl", history=True) == exported(project, "jsonl", history=True)
    assert exported(other, "csv") == exported(project, "csv")
    assert kappas(lambda f: agreement.report(actions_layer(other), f)) == kappas(
        lambda f: agreement.report(actions_layer(project), f)
    )


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_each_round_is_rebuilt_from_the_file(format, api, project, study, other, outsider):
    data = exported(project, format, history=True)
    header, *lines = data.splitlines(keepends=True)
    records = formats.read(io.BytesIO(b"".join([header, *reversed(lines)])), "file")
    assert kappas(lambda f: report(records, f)) == kappas(
        lambda f: agreement.report(actions_layer(project), f)
    )
    result = imported(other, data)
    assert (result.submissions, result.gold) == (5, 2)
    assert_same_study(project, other)
    assert imported(other, data).unchanged == imported(project, data).unchanged == 7
    other.memberships.create(user=outsider, role="admin")
    assert "Guide 2" in api(outsider).get(reverse("agreement", args=[other.id])).text


def test_earlier_rounds_can_come_after_the_newest(project, study, other):
    imported(other, exported(project, "csv"))
    assert imported(other, exported(project, "csv", history=True)).unchanged == 4
    assert_same_study(project, other)


def test_later_rounds_replace_work_only_on_request(project, study, other):
    imported(other, study)
    with pytest.raises(Conflict):
        imported(other, exported(project, "csv", history=True))
    assert imported(other, exported(project, "csv", history=True), replace=True).replaced == 2
    assert_same_study(project, other)


def test_an_old_file_undoes_nothing(project, study):
    assert imported(project, study, replace=True).unchanged == 3
    assert actions_layer(project).submissions.count() == 7


def test_revisions_need_no_dates_and_may_not_contradict_them(project, stored):
    def sheet(*dates):
        row = f"{stored.replay.sha256},1,ada,0,{stored.length}"
        return f"{HEADER}{row},MINE,10,{dates[1]}\n{row},MOVE,9,{dates[0]}\n"

    with pytest.raises(Refused, match="Revision 9 is dated after"):
        imported(project, sheet("2026-05-02", "2026-05-01"))
    assert imported(project, sheet("", "")).submissions == 2
    assert imported(project, sheet("", "")).unchanged == 2
    assert b"MINE" in exported(project, "csv")
    with pytest.raises(Refused, match="give each a number in `revision`"):
        imported(project, sheet("", "").replace("revision", "round"))


@pytest.mark.parametrize("format", ["conll", "doccano", "label-studio", "league-csv"])
def test_a_format_that_cannot_tell_rounds_apart_is_refused(format, project):
    with pytest.raises(Refused, match="csv, actions-csv, jsonl"):
        exported(project, format, history=True)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_the_default_export_gives_the_reports_kappa(format, project, study, other):
    data = exported(project, format)
    imported(other, data)
    ours, theirs = (agreement.report(actions_layer(p), Filters()) for p in (project, other))
    filed = report(formats.read(io.BytesIO(data), "file"))
    assert len({one.headline.fleiss_kappa for one in (ours, theirs, filed)}) == 1
    assert (ours.headline.fleiss_kappa.value < 1, filed.left_out) == (True, 1)
    assert imported(project, data).unchanged == 4


def test_dates_that_lost_their_seconds_still_name_the_same_rounds(project, stored, teammate):
    for day, label in ((13, "MINE"), (14, "MOVE")):
        when = datetime(2026, 5, day, 12, 30, 45, tzinfo=UTC)
        factories.submitted(stored, teammate, [(0, stored.length, label)], created_at=when)
    text = exported(project, "csv", history=True).decode()
    assert (
        imported(project, re.sub(r"2026-05-(..)T12:30:45Z", r"5/\1/2026 12:30", text)).unchanged
        == 2
    )
