"""The places behind a cell of the agreement report, list by list."""

from dataclasses import dataclass

from annotations.agreement import Filters, Focus, Place, places
from annotations.agreement.places import Disputes
from annotations.models import Layer, StoredList
from annotations.records import Record
from annotations.services.accounts import access
from annotations.services.annotation import agreement, gate
from annotations.services.projects.labels import LabelSet


@dataclass(frozen=True)
class ListDifferences:
    """`differences` counts an action or a boundary once for each pair who differ on it."""

    stored_list: StoredList
    differences: int
    places: list[Place]


class Differences:
    """The lists with the most differences first. Taking a slice shows its lists to `user`."""

    def __init__(
        self,
        layer: Layer,
        user: access.Visitor,
        filters: Filters,
        focus: Focus,
        list_id: int | None = None,
    ) -> None:
        self._layer, self._user, self._focus = layer, user, focus
        self._disputes = Disputes(agreement.report(layer, filters).study, focus, list_id)
        self.total = self._disputes.differences

    def __len__(self) -> int:
        return len(self._disputes)

    def __getitem__(self, part: slice) -> list[ListDifferences]:
        disputed = self._disputes[part]
        names = LabelSet.of(self._layer).names
        spans = dict(agreement.spans_of([i for one in disputed for i in one.compared.numbers]))
        lists = StoredList.objects.select_related("replay", "data").in_bulk(
            [one.compared.list_id for one in disputed]
        )
        tasks = self._layer.tasks.filter(stored_list__in=lists)
        gate.show_people(self._user, tasks.values_list("id", flat=True))
        found = []
        for compared, pairs, differences in disputed:
            if compared.list_id in lists:
                records = {
                    who.name: Record(compared.replay, compared.player, who.name, spans[i], names)
                    for who, i in zip(compared.raters, compared.numbers, strict=True)
                }
                where = places(records, self._focus, pairs)
                found.append(ListDifferences(lists[compared.list_id], differences, where))
        return found
