"""The one set of labels that stands for a list: gold, else a submission, else the live model's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from django.db.models import F

from annotations.analysis.game import LayerLabels
from annotations.models import Layer, StoredList, Submission
from annotations.models.work import WorkKind
from annotations.records import joined
from annotations.segments import EPISODES, Segmentation, Spans, unpack_spans
from annotations.services import access, hooks
from annotations.services.annotation import gate
from annotations.services.projects.labels import LabelSet
from annotations.services.projects.tally import batches

Preference = Callable[[Submission], tuple[int, ...]]


def as_counted(layer: Layer, labels: LabelSet, packed: bytes | memoryview) -> Spans:
    """Stored spans under today's labels. Episodes that a merge made overlap become one."""
    spans = labels.resolve_spans(unpack_spans(packed))
    return joined(spans) if layer.kind == EPISODES else spans


def standing(
    layer: Layer,
    labels: LabelSet,
    rows: Sequence[Submission],
    first: Preference = lambda _: (),
    ties: Preference = lambda _: (),
) -> Submission:
    """Of one list's work: its gold, else the submission nearest to the rest, else the newest.

    A caller's own preferences rank before that nearness (`first`) or after it (`ties`).
    """
    rows = [row for row in rows if row.kind == WorkKind.GOLD] or rows
    # Two are always equally near to each other.
    spans = {row: as_counted(layer, labels, row.spans) for row in rows if len(rows) > 2}

    def rank(row: Submission) -> tuple[int, ...]:
        apart = sum(distance(spans[row], other) for other in spans.values())
        return *first(row), -apart, *ties(row), row.id

    return max(rows, key=rank)


def distance(one: Spans, other: Spans) -> int:
    """For how many places (actions or loops) a label is given by one and not by the other."""
    total = 0
    for label in np.union1d(one[:, 2], other[:, 2]):
        edges = np.concatenate([side[side[:, 2] == label, :2] for side in (one, other)], axis=None)
        edges.sort()
        # Each edge turns one side on or off, so they differ after every odd number of edges.
        total += int((edges[1::2] - edges[::2]).sum())
    return total


def by_people(
    layer: Layer, list_ids: Sequence[int], author: access.Visitor | None = None
) -> dict[int, Segmentation]:
    """Each list's `standing` work, or with `author` that person's own. It passes no gate."""
    labels, found = LabelSet.of(layer), dict[int, Segmentation]()
    work = Submission.objects.filter(latest=True, task__layer=layer).exclude(kind=WorkKind.MACHINE)
    if author is not None:
        work = work.filter(author=author.pk or 0, kind=WorkKind.SUBMISSION)
    for batch in batches(list_ids):
        by_list = defaultdict(list)
        rows = work.filter(task__stored_list__in=batch).only("kind", "spans", "newest_label")
        for row in rows.order_by("-id").annotate(list_id=F("task__stored_list")):
            by_list[row.list_id].append(row)
        for list_id, own in by_list.items():
            best = standing(layer, labels, own)
            spans = as_counted(layer, labels, best.spans)
            named = Segmentation.named(spans, labels.names, best.kind)
            newest = max(filter(None, (row.newest_label for row in own)), default=None)
            found[list_id] = replace(named, lacked=labels.added_after(newest))
    return found


def of_lists(
    layer: Layer, lists: Sequence[StoredList], user: access.Visitor | None, ask: bool = False
) -> dict[int, Segmentation | None]:
    """Each list's labels, as the gate lets this user see them. Without a user, none is withheld.

    An annotator gets their own work, never another's. A list whose labels are withheld has None,
    and one that nothing labels is left out. Where an admin has work at stake, people's labels are
    withheld, or with `ask` refused as in `gate.ask_first`.
    """
    admin = user is None or access.is_admin(user, layer.project)
    found: dict[int, Segmentation | None] = dict(
        by_people(layer, [row.id for row in lists], None if admin else user)
    )
    if user is not None and admin:
        found |= dict.fromkeys(withhold_or_record(layer, user, list(found), ask))
    propose, sources = hooks.prelabeller(layer), {}
    for row in (rest := [row for row in lists if row.id not in found and row.length]):
        if proposal := propose(row):
            found[row.id] = proposal
            sources[row.list_hash] = proposal.source
    hidden = set() if user is None else gate.withhold_or_record(user, layer.name, sources)
    return found | {row.id: None for row in rest if row.list_hash in hidden}


def of_games(
    layers: Iterable[Layer],
    lists: Sequence[StoredList],
    user: access.Visitor | None,
    ask: bool = False,
) -> defaultdict[int, dict[str, LayerLabels]]:
    """`of_lists` for each layer, by replay id, as `Analysis.with_labels` takes them."""
    games = defaultdict[int, dict[str, LayerLabels]](dict)
    for layer in layers:
        found = of_lists(layer, lists, user, ask)
        players = defaultdict[int, dict[int, Segmentation | None]](dict)
        for row in (row for row in lists if row.id in found):
            players[row.replay_id][row.player] = found[row.id]
        colours = LabelSet.of(layer).colours
        for replay_id, own in players.items():
            games[replay_id][layer.name] = LayerLabels(layer.kind, colours, own)
    return games


def withhold_or_record(
    layer: Layer, user: access.Visitor, list_ids: list[int], ask: bool = False
) -> list[int]:
    """Records what the user will see of others' work, and returns the lists to withhold."""
    others = layer.submissions.filter(latest=True).exclude(kind=WorkKind.MACHINE)
    others = others.exclude(kind=WorkKind.SUBMISSION, author=user.pk or 0).order_by()
    tasks: dict[int, int] = {}
    for batch in batches(list_ids):
        tasks |= others.filter(task__stored_list__in=batch).values_list("task", "task__stored_list")
    stakes = set() if ask else set(gate.guarded(user))
    gate.record_sightings(user, tasks.keys() - stakes)
    return [list_id for task, list_id in tasks.items() if task in stakes]
