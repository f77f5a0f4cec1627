"""Makes the people, replays and work that tests need."""

from functools import cache

import numpy as np

from annotations.models import Submission
from annotations.segments import pack_spans
from annotations.services.accounts import accounts, members
from annotations.services.annotation import submissions
from annotations.services.library import ingest
from annotations.services.projects.labels import LabelSet
from tests.writer import scripted_game

PASSWORD = "correct horse battery"


def member(project, name, role="annotator"):
    user = accounts.create_user(name=name, password=PASSWORD)
    members.join(project=project, user=user, role=role)
    return user


@cache
def game_bytes(seed=0, minutes=3, **options):
    return scripted_game(seed=seed, minutes=minutes, **options)


def stored_replay(project, seed=0, **options):
    """A scripted game, imported. The options are those of `scripted_game`."""
    data = game_bytes(seed, **options)
    return ingest.store_replay(project=project, name=f"game-{seed}.SC2Replay", data=data).replay


def submitted(stored_list, author, segments=None, kind="submission", started_from="blank", **more):
    """Store (start, end, label name) segments as the author's work; by default, all MOVE."""
    labels = LabelSet.of(stored_list.project)
    segments = segments or [(0, stored_list.length, "MOVE")]
    spans = np.array([(start, end, labels.find(name).id) for start, end, name in segments])
    submission = Submission(
        stored_list=stored_list,
        author=author,
        kind=kind,
        spans=pack_spans(spans),
        started_from=started_from,
        **{"guide_version": 1, **more},
    )
    submissions.add(stored_list.project, [submission])
    submissions.update_working_copies(stored_list.project, [submission])
    return submission
