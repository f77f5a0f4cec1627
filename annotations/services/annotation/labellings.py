"""The one set of labels that stands for a list: gold, else a submission, else the live model's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotations.models import Layer, StoredList, Submission
from annotations.models.work import WorkKind
from annotations.records import joined
from annotations.segments import EPISODES, Spans, unpack_spans
from annotations.services import hooks
from annotations.services.accounts import access
from annotations.services.annotation import gate, submissions
from annotations.services.annotation.tally import batches
from annotations.services.projects.labels import LabelSet


@dataclass(frozen=True, eq=False)
class Labelling:
    source: str
    """"gold", "submission", or a model's name, such as "rules" or "crf:3"."""
    spans: Spans
    """With merged labels resolved. `LabelSet.names` names them."""
    confidence: NDArray[np.float64] | None = None


def as_counted(layer: Layer, labels: LabelSet, packed: bytes | memoryview) -> Spans:
    """Stored spans under today's labels. Episodes that a merge made overlap become one."""
    spans = labels.resolve_spans(unpack_spans(packed))
    return joined(spans) if layer.kind == EPISODES else spans


def by_people(
    layer: Layer, list_ids: Sequence[int], author: access.Visitor | None = None
) -> dict[int, Labelling]:
    """By list: its gold, else the submission nearest to the rest. It passes no gate.

    With `author`, only that person's own submissions.
    """
    labels, found = LabelSet.of(layer), dict[int, Labelling]()
    work = Submission.objects.filter(latest=True, task__layer=layer).exclude(kind=WorkKind.MACHINE)
    if author is not None:
        work = work.filter(author=author.pk or 0, kind=WorkKind.SUBMISSION)
    for batch in batches(list_ids):
        options = defaultdict(list)
        rows = work.filter(task__stored_list__in=batch).order_by("-id")
        for list_id, kind, spans in rows.values_list("task__stored_list", "kind", "spans"):
            options[list_id].append(Labelling(kind, as_counted(layer, labels, spans)))
        found |= {list_id: _standing(them) for list_id, them in options.items()}
    return found


def of_lists(
    layer: Layer, lists: Sequence[StoredList], user: access.Visitor | None, ask: bool = False
) -> dict[int, Labelling | None]:
    """What to show this user, through the gate. Without a user, nothing is held back.

    An annotator gets their own work, never another's. A list whose labels are withheld has None,
    and one that nothing labels is left out. Where an admin has work at stake, people's labels are
    withheld, or with `ask` refused as in `gate.ask_first`.
    """
    admin = user is None or access.is_admin(user, layer.project)
    found: dict[int, Labelling | None] = dict(
        by_people(layer, [row.id for row in lists], None if admin else user)
    )
    if user is not None and admin:
        found |= dict.fromkeys(_guarded(layer, user, list(found), ask))
    propose, sources = hooks.prelabeller(layer), {}
    for row in (rest := [row for row in lists if row.id not in found and row.length]):
        if proposal := propose(row):
            found[row.id] = Labelling(proposal.source, proposal.spans, proposal.confidence)
            sources[row.list_hash] = proposal.source
    hidden = set() if user is None else gate.show_model(user, layer.name, sources)
    return found | {row.id: None for row in rest if row.list_hash in hidden}


def _guarded(layer: Layer, user: access.Visitor, list_ids: list[int], ask: bool) -> list[int]:
    """Records what the user will see of others' work, and returns the lists to withhold."""
    others = layer.submissions.filter(latest=True).exclude(kind=WorkKind.MACHINE)
    others = others.exclude(kind=WorkKind.SUBMISSION, author=user.pk or 0).order_by()
    tasks: dict[int, int] = {}
    for batch in batches(list_ids):
        tasks |= others.filter(task__stored_list__in=batch).values_list("task", "task__stored_list")
    stakes = set() if ask else set(gate.at_stake(user).values_list("task", flat=True))
    gate.show_people(user, tasks.keys() - stakes)
    return [list_id for task, list_id in tasks.items() if task in stakes]


def _standing(options: list[Labelling]) -> Labelling:
    """They come newest first, which settles a tie."""
    gold = [one for one in options if one.source == WorkKind.GOLD]
    if gold or len(options) < 3:
        return (gold or options)[0]
    return min(
        options, key=lambda one: sum(submissions.distance(one.spans, o.spans) for o in options)
    )
