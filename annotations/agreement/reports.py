"""The whole agreement report: a section for each basis, and everyone against gold."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.agreement.estimates import Estimate
from annotations.agreement.sections import AnnotatorRow, ListRow, Section, grouped, match
from annotations.agreement.selection import Filters, study_of
from annotations.agreement.study import BASES, BLIND, PRELABELLED, Study
from annotations.records import UNKNOWN, Record

ONE_ANNOTATOR = "Only one annotator has submitted this list."
NO_OVERLAP = "No list has been submitted by two annotators."


@dataclass(frozen=True)
class GoldRow(AnnotatorRow):
    """With `gold_check`, the person's work came after the gold, so it had no part in it."""

    basis: str
    gold_check: bool


class Report:
    """`left_out` counts submissions that were made after their author saw others' labels."""

    def __init__(self, study: Study, left_out: int = 0) -> None:
        self.study, self.left_out = study, left_out
        pairs = {basis: np.flatnonzero(study.among_people(basis)) for basis in BASES}
        self.by_basis = {
            basis: Section(study, basis, rows) for basis, rows in pairs.items() if len(rows)
        }

    @property
    def headline(self) -> Section | None:
        """Blind work if there is any. None if no two people did the same list."""
        return next(iter(self.by_basis.values()), None)

    @property
    def basis(self) -> str:
        return self.headline.basis if self.headline else UNKNOWN

    @property
    def prelabel_gap(self) -> Estimate:
        """How much higher pooled kappa is on pre-labelled work than on blind work."""
        for basis, words in ((BLIND, "blind"), (PRELABELLED, "from pre-labels")):
            if basis not in self.by_basis:
                return Estimate(None, reason=f"No list was done {words} by two annotators.")
        return self.by_basis[PRELABELLED].fleiss_kappa.minus(self.by_basis[BLIND].fleiss_kappa)

    @cached_property
    def lone_lists(self) -> list[ListRow]:
        """The lists that only one person did."""
        return [
            ListRow(replay, player, list_id, last.basis, [last.name], None, None, ONE_ANNOTATOR)
            for replay, player, list_id, raters, _ in self.study.lists
            if (last := raters[-1]).name and (len(raters) == 1 or not raters[-2].name)
        ]

    @property
    def lists(self) -> list[ListRow]:
        """Every section's lists, then the lone ones."""
        return [row for one in self.by_basis.values() for row in one.lists] + self.lone_lists

    @cached_property
    def gold(self) -> list[GoldRow]:
        study, rows = self.study, []
        for check in (True, False):
            for basis in BASES:
                chosen = np.flatnonzero(study.against_gold(basis, check))
                for person, pairs in grouped(chosen, study.second_person[chosen]):
                    scores, name = vars(match(study, pairs, person)), study.people[person]
                    rows.append(GoldRow(**scores, annotator=name, basis=basis, gold_check=check))
        return sorted(rows, key=lambda row: row.annotator)


def report(records: Iterable[Record], filters: Filters | None = None) -> Report:
    """Measure agreement. Of a person's several records for one list, the last that passes counts.

    Raises `SegmentError` where the records of one list do not all cover it.
    """
    return Report(*study_of(records, filters or Filters()))
