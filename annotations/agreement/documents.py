"""A report as JSON, as text for a terminal, and as rows for a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from annotations.agreement.measures import FEWEST_GAMES, Estimate
from annotations.agreement.reports import AgreementReport, Section
from annotations.agreement.results import (
    OTHER_KIND,
    Agreement,
    AgreementSection,
    Coefficients,
    ListAgreement,
    Match,
    flat,
)
from annotations.agreement.units import Unit
from annotations.segments import SEGMENTS

NO_OVERLAP = "No list has been submitted by two annotators."
LEFT_OUT = (
    "The author had seen others' labels, or a model's after working blind. "
    "Their earlier submission counts instead, if there is one."
)
BASIS_NAMES = {
    "blind": "Blind",
    "prelabelled": "Pre-labelled",
    "mixed": "Mixed",
    "unknown": "Unknown start",
}
BASIS_NOTES = {
    "blind": "Everyone started without pre-labels, so this is agreement by their own judgement.",
    "prelabelled": "Everyone started from pre-labels. People who accept the same proposal agree "
    "without judging, so this overstates their own agreement.",
    "mixed": "People did not all start alike: for example, some blind and some from pre-labels.",
    "unknown": "It is not recorded whether this work began blind or from pre-labels.",
}
TABLES = ("labels", "confusions", "pairs", "annotators")
LISTS_IN_TEXT = 20


def _values(section: Section, result: type[Coefficients]) -> dict[str, Any]:
    return {field.name: getattr(section, field.name) for field in fields(result)}


def _summary(report: AgreementReport) -> dict[str, Any]:
    if report.headline:
        return _values(report.headline, Coefficients)
    undefined = Estimate(None, reason=NO_OVERLAP)
    return dict.fromkeys(report.unit.measures, undefined) | {"reason": NO_OVERLAP}


def as_json(report: AgreementReport) -> Any:
    sections = report.by_basis.items()
    whole = Agreement(
        **_summary(report),
        basis=report.basis,
        unit=report.unit.name,
        worst_label=report.headline.worst_label if report.headline else None,
        prelabel_gap=report.prelabel_gap,
        left_out=report.left_out,
        replaced=report.replaced,
        sought=report.sought,
        by_basis={key: AgreementSection(**_values(one, AgreementSection)) for key, one in sections},
        gold=report.gold,
        lists=report.lists,
    )
    return flat(whole)


def as_rows(report: AgreementReport) -> Iterator[Sequence[object]]:
    """One long table: a header, then a row for each value."""
    yield "table basis subject other measure value low high band reason layer".split()  # noqa: SIM905

    def rows(
        table: str, basis: str, names: Sequence[object], values: dict[str, Any]
    ) -> Iterator[Any]:
        for measure, value in values.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                value = Estimate(value)
            if isinstance(value, Estimate) and value is not OTHER_KIND:
                words = value.band if measure.endswith(("fleiss_kappa", "cohen_kappa")) else None
                ends = value.interval or (None, None)
                subject = table, basis, *names, measure
                yield [*subject, value.value, *ends, words, value.reason, report.layer]

    if not report.headline:
        yield from rows("overall", "", ("", ""), {"fleiss_kappa": Estimate(None, None, NO_OVERLAP)})
    yield from rows("overall", "", ("", ""), {"prelabel_gap": report.prelabel_gap})
    yield from rows(
        "submissions",
        "",
        ("", ""),
        {"left_out": Estimate(report.left_out, reason=LEFT_OUT), "replaced": report.replaced},
    )
    for label, games in report.sought.items():
        yield from rows("sought", "", (label, ""), {"games": games})
    for basis, section in report.by_basis.items():
        yield from rows("overall", basis, ("", ""), _values(section, Coefficients))
        for table in TABLES:
            for row in getattr(section, table):
                subjects = [value for value in vars(row).values() if isinstance(value, str)]
                yield from rows(table, basis, [*subjects, ""][:2], vars(row))
    for gold in report.gold:
        other = "gold check" if gold.gold_check else "gold"
        yield from rows("gold", gold.basis, (gold.annotator, other), vars(gold))
    for one in report.lists:
        values: dict[str, Any] = {"fleiss_kappa": Estimate(one.fleiss_kappa, reason=one.reason)}
        if report.unit.layer_kind != SEGMENTS:
            values = {"observed_agreement": one.observed_agreement}
        yield from rows("lists", one.basis, (one.replay, one.player), values)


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


def _f1(row: object, unit: Unit) -> str:
    value = getattr(row, unit.f1, OTHER_KIND)
    return "" if value is OTHER_KIND else f"{unit.measures[unit.f1]} {shown(value)}"


def _matched(name: str, row: Match, unit: Unit) -> list[str]:
    alike = "" if row.observed_agreement is None else f"{row.observed_agreement:.1%} alike"
    return [name, shown(row.cohen_kappa), alike, _f1(row, unit), _count(row.lists, "list")]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _section_lines(section: Section) -> Iterator[str]:
    unit = section.unit
    sizes = f"{_count(section.list_count, 'list')} of {_count(section.games, 'game')}"
    overall = [
        [title, (_banded if "fleiss" in name else shown)(getattr(section, name))]
        for name, title in unit.measures.items()
    ]
    heading = f"{BASIS_NAMES[section.basis].upper()}: {sizes}, {_count(section.actions, unit.name)}"
    yield from _table(f"{heading}\n{BASIS_NOTES[section.basis]}", overall)
    labels = [
        [row.label, f"{row.share:6.1%}", _banded(row.fleiss_kappa), _f1(row, unit)]
        for row in section.labels
    ]
    yield from _table(f"By label (share of {unit.name}s, Fleiss' kappa)", labels)
    confused = [[f"{r.first} / {r.second}", f"{r.share:6.1%}"] for r in section.confusions[:5]]
    yield from _table("Most confused (share of all differences)", confused)
    pairs = [_matched(f"{row.first} / {row.second}", row, unit) for row in section.pairs]
    yield from _table("By pair (Cohen's kappa)", pairs)
    people = [_matched(row.annotator, row, unit) for row in section.annotators]
    yield from _table("Against the others (Cohen's kappa)", people)
    own = unit.layer_kind == SEGMENTS
    lists = [
        [
            f"{r.replay[:12]} player {r.player}",
            _banded(Estimate(r.fleiss_kappa, reason=r.reason))
            if own
            else f"{r.observed_agreement:6.1%}",
        ]
        for r in worst_first(section)[:LISTS_IN_TEXT]
    ]
    cut = f"; the lowest {len(lists)}, JSON has all" if section.list_count > len(lists) else ""
    title = "Fleiss' kappa" if own else unit.measures["observed_agreement"]
    yield from _table(f"By list ({title}{cut})", lists)


def worst_first(section: Section) -> list[ListAgreement]:
    if section.unit.layer_kind != SEGMENTS:
        return sorted(section.lists, key=lambda row: row.observed_agreement or 0)
    return sorted(
        section.lists, key=lambda row: 2 if row.fleiss_kappa is None else row.fleiss_kappa
    )


def caveats(report: AgreementReport) -> list[str]:
    """What a reader of the report must know of the work that it rests on."""
    lines = [
        f"{_count(games, 'game')} came first in the queue as likely to have {label}. Such games "
        "are not a random sample: the labels' shares, and so kappa, may differ in others."
        for label, games in report.sought.items()
    ]
    if report.left_out:
        lines.insert(0, f"Left out: {_count(report.left_out, 'submission')}. {LEFT_OUT}")
    if report.replaced:
        lines.append(f"Replaced by a newer version: {_count(report.replaced, 'submission')}.")
    return lines


def as_text(report: AgreementReport) -> str:
    if top := report.headline:
        basis = BASIS_NAMES[report.basis].lower()
        lines = [f"Fleiss' kappa ({basis}): {_banded(top.fleiss_kappa)}".rstrip()]
        if worst := top.worst_label:
            lines.append(f"Worst label, {worst.label}: {_banded(worst.fleiss_kappa)}")
        if report.prelabel_gap.value is not None:
            lines.append(f"Pre-labelled minus blind: {shown(report.prelabel_gap)}")
    else:
        lines = [f"Fleiss' kappa is undefined: {NO_OVERLAP}"]
    if report.lone_lists:
        lines.append(f"Undefined, with one annotator: {_count(len(report.lone_lists), 'list')}")
    lines += caveats(report)
    for section in report.by_basis.values():
        lines += _section_lines(section)
    gold = [
        _matched(f"{r.annotator} ({'quality check' if r.gold_check else r.basis})", r, report.unit)
        for r in report.gold
    ]
    lines += _table("AGAINST THE ADJUDICATED LABELS (Cohen's kappa)", gold)
    if report.headline or gold:
        lines.append(f"\n[95% intervals] come from resampling games, and need {FEWEST_GAMES}.")
    return "\n".join(lines)
