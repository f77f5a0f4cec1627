"""A report as JSON, as text for a terminal, and as rows for a spreadsheet."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotations.agreement.estimates import FEWEST_GAMES, Estimate, band
from annotations.agreement.reports import NO_OVERLAP, Report
from annotations.agreement.sections import ListRow, Match, Section

MEASURES = {
    "fleiss_kappa": "Fleiss' kappa, pooled",
    "mean_fleiss_kappa": "Fleiss' kappa, mean over lists",
    "krippendorff_alpha": "Krippendorff's alpha",
    "observed_agreement": "Observed agreement",
    "boundary_kappa": "Boundary kappa",
    "boundary_f1": "Boundary F1",
}
BASIS_NAMES = {
    "blind": "Blind",
    "prelabelled": "Pre-labelled",
    "mixed": "Mixed",
    "unknown": "Unknown start",
}
BASIS_NOTES = {
    "blind": "Everyone started from an empty list, so this is agreement by their own judgement.",
    "prelabelled": "Everyone started from pre-labels. People who accept the same proposal agree "
    "without judging, so this overstates their own agreement.",
    "mixed": "Lists on which people did not all start alike, with everyone who did them.",
    "unknown": "It is not recorded whether this work began blind or from pre-labels.",
}
TABLES = ("labels", "confusions", "pairs", "annotators")
LISTS_IN_TEXT = 20


def flat(values: dict[str, Any]) -> dict[str, Any]:
    """Each estimate `x` as `x`, `x_interval` and `x_reason`."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Estimate):
            result[key] = value.value
            result[f"{key}_interval"] = value.interval and list(value.interval)
            result[f"{key}_reason"] = value.reason
        else:
            result[key] = value
    return result


def summary(section: Section | None) -> dict[str, Any]:
    undefined = Estimate(None, reason=NO_OVERLAP)
    kappa = section.fleiss_kappa if section else undefined
    return {
        **flat({name: getattr(section, name, undefined) for name in MEASURES}),
        "band": kappa.band,
        "reason": kappa.reason,
        **{name: getattr(section, name, 0) for name in ("list_count", "games", "actions")},
    }


def _list(row: ListRow) -> dict[str, Any]:
    return {name: getattr(row, name) for name in ListRow.__slots__} | {
        "band": band(row.fleiss_kappa)
    }


def as_json(report: Report) -> dict[str, Any]:
    by_basis = {
        basis: summary(section)
        | {table: [flat(vars(row)) for row in getattr(section, table)] for table in TABLES}
        for basis, section in report.by_basis.items()
    }
    return {
        "basis": report.basis,
        **summary(report.headline),
        **flat({"prelabel_gap": report.prelabel_gap}),
        "left_out": report.left_out,
        "by_basis": by_basis,
        "gold": [flat(vars(row)) for row in report.gold],
        "lists": [_list(row) for row in report.lists],
    }


def as_rows(report: Report) -> Iterator[Sequence[object]]:
    """One long table: a header, then a row for each value."""
    yield "table basis subject other measure value low high band reason".split()  # noqa: SIM905

    def rows(
        table: str, basis: str, names: Sequence[object], values: dict[str, Any]
    ) -> Iterator[Any]:
        for measure, value in values.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                value = Estimate(value)
            if isinstance(value, Estimate):
                words = value.band if measure.endswith(("fleiss_kappa", "cohen_kappa")) else None
                ends = value.interval or (None, None)
                yield [table, basis, *names, measure, value.value, *ends, words, value.reason]

    if not report.headline:
        yield from rows("overall", "", ("", ""), {"fleiss_kappa": Estimate(None, None, NO_OVERLAP)})
    yield from rows("overall", "", ("", ""), {"prelabel_gap": report.prelabel_gap})
    for basis, section in report.by_basis.items():
        names = (*MEASURES, "list_count", "games", "actions")
        yield from rows("overall", basis, ("", ""), {key: getattr(section, key) for key in names})
        for table in TABLES:
            for row in getattr(section, table):
                subjects = [value for value in vars(row).values() if isinstance(value, str)]
                yield from rows(table, basis, [*subjects, ""][:2], vars(row))
    for gold in report.gold:
        other = "gold check" if gold.gold_check else "gold"
        yield from rows("gold", gold.basis, (gold.annotator, other), vars(gold))
    for one in report.lists:
        kappa = Estimate(one.fleiss_kappa, reason=one.reason)
        yield from rows("lists", one.basis, (one.replay, one.player), {"fleiss_kappa": kappa})


def shown(estimate: Estimate) -> str:
    if estimate.value is None:
        return f"undefined: {estimate.reason}"
    interval = " [{:.3f}, {:.3f}]".format(*estimate.interval) if estimate.interval else ""
    return f"{estimate.value:.3f}{interval}"


def _banded(estimate: Estimate) -> str:
    return f"{shown(estimate)}  {estimate.band or ''}"


def _table(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield f"\n{title}"
        yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _matched(name: str, row: Match) -> list[str]:
    return [
        name,
        shown(row.cohen_kappa),
        f"{row.observed_agreement:.1%} alike",
        f"boundary F1 {shown(row.boundary_f1)}",
        _count(row.lists, "list"),
    ]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _section_lines(section: Section) -> Iterator[str]:
    sizes = f"{_count(section.list_count, 'list')} of {_count(section.games, 'game')}"
    overall = [
        [title, (_banded if "fleiss" in name else shown)(getattr(section, name))]
        for name, title in MEASURES.items()
    ]
    heading = f"{BASIS_NAMES[section.basis].upper()}: {sizes}, {_count(section.actions, 'action')}"
    yield from _table(f"{heading}\n{BASIS_NOTES[section.basis]}", overall)
    labels = [[r.label, f"{r.share:6.1%}", _banded(r.fleiss_kappa)] for r in section.labels]
    yield from _table("By label (share of actions, Fleiss' kappa)", labels)
    confused = [[f"{r.first} / {r.second}", f"{r.share:6.1%}"] for r in section.confusions[:5]]
    yield from _table("Most confused (share of all differences)", confused)
    pairs = [_matched(f"{row.first} / {row.second}", row) for row in section.pairs]
    yield from _table("By pair (Cohen's kappa)", pairs)
    people = [_matched(row.annotator, row) for row in section.annotators]
    yield from _table("Against the others (Cohen's kappa)", people)
    lists = [
        [f"{r.replay[:12]} player {r.player}", _banded(Estimate(r.fleiss_kappa, reason=r.reason))]
        for r in worst_first(section.lists)[:LISTS_IN_TEXT]
    ]
    cut = f"; the lowest {len(lists)}, JSON has all" if section.list_count > len(lists) else ""
    yield from _table(f"By list (Fleiss' kappa{cut})", lists)


def worst_first(rows: Sequence[ListRow]) -> list[ListRow]:
    return sorted(rows, key=lambda row: 2 if row.fleiss_kappa is None else row.fleiss_kappa)


def as_text(report: Report) -> str:
    if report.headline:
        basis = BASIS_NAMES[report.basis].lower()
        lines = [f"Fleiss' kappa ({basis}): {_banded(report.headline.fleiss_kappa)}".rstrip()]
        lines.append(f"Pre-labelled minus blind: {shown(report.prelabel_gap)}")
    else:
        lines = [f"Fleiss' kappa is undefined: {NO_OVERLAP}"]
    if report.lone_lists:
        lines.append(f"Undefined, with one annotator: {_count(len(report.lone_lists), 'list')}")
    if report.left_out:
        count = _count(report.left_out, "submission")
        lines.append(f"Left out, as made after seeing others' labels: {count}")
    for section in report.by_basis.values():
        lines += _section_lines(section)
    gold = [
        _matched(f"{r.annotator} ({'gold check' if r.gold_check else r.basis})", r)
        for r in report.gold
    ]
    lines += _table("AGAINST GOLD (Cohen's kappa)", gold)
    if report.headline or gold:
        lines.append(f"\n[95% intervals] come from resampling games, and need {FEWEST_GAMES}.")
    return "\n".join(lines)
