"""The agreement report's charts, in which every bar and cell leads to the places behind it."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlencode

from django.urls import reverse

from annotations.agreement import BANDS, BASES, Estimate, Filters
from annotations.agreement.documents import BASIS_NAMES, shown
from annotations.agreement.reports import Section
from annotations.agreement.results import GuideAgreement
from annotations.models import Layer
from annotations.segments import EPISODES
from frontend.charts import Chart, Series
from frontend.heatmaps import Heatmap
from frontend.requests import name_in_url
from models_ml.reports import counted

EXPLAINED = {
    "fleiss_kappa": "Agreement beyond chance",
    "mean_fleiss_kappa": "Each list counts once, however long",
    "whole_game_kappa": "With the time between episodes, which raises it",
    "krippendorff_alpha": "Like kappa, but what more people labelled weighs more",
    "observed_agreement": "How often one person's label is another's too",
    "boundary_kappa": "Kappa on whether a segment ends after each action, whatever its label",
    "boundary_f1": "The share of a person's boundaries that another drew too",
    "episode_f1": "The share of a person's episodes that another marked at much the same time",
}
BOOTSTRAP = "Intervals are by bootstrap over games."


def filter_query(layer: Layer, filters: Filters) -> str:
    given = {"annotator": filters.annotators, "since": filters.since, "until": filters.until}
    values = given | {"guide": filters.guide_version, "hide_names": int(filters.hide_names)}
    named = {"layer": name_in_url(layer), **values}
    return urlencode({key: value for key, value in named.items() if value}, doseq=True)


def address(page: str, layer: Layer, filters: Filters) -> str:
    """With these filters, and ready for another parameter."""
    query = filter_query(layer, filters)
    return f"{reverse(page, args=[layer.project_id])}?{query}{'&' if query else ''}"


def two_places(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


def _kappa_range(estimates: Sequence[Estimate]) -> tuple[float, float]:
    lows = [one.interval[0] if one.interval else one.value or 0 for one in estimates]
    return min([0, *lows]), 1


def _with_interval(kappa: Estimate) -> str:
    if kappa.value is None:
        return "undefined"
    ends = " to ".join(map(two_places, kappa.interval or ()))
    return two_places(kappa.value) + (ends and f" (95% CI {ends})")


def _kappa_title(estimates: Sequence[Estimate]) -> str:
    return (
        "Kappa, with 95% confidence intervals"
        if any(one.interval for one in estimates)
        else "Kappa"
    )


class Figures:
    """`places` is the address of the section's differences, which each cell narrows down."""

    def __init__(self, places: str, section: Section, layer: Layer) -> None:
        self._section, self.places = section, f"{places}basis={section.basis}"
        self._of = BASIS_NAMES[section.basis].lower()
        self._layer = layer

    def _notes(self, *more: str) -> list[str]:
        """What a figure's caption needs, since its file is read without the page."""
        section = self._section
        sizes = {
            "annotator": len(section.annotators),
            "game": section.games,
            self._layer.item: section.list_count,
            section.unit.name: section.actions,
        }
        counts = ", ".join(counted(number, noun) for noun, number in sizes.items())
        return [" ".join([f"Layer {self._layer.name}, {self._of} work: {counts}.", *more])]

    def _method(self) -> list[str]:
        marked = self._layer.kind == EPISODES
        return ["Seconds that are in nobody's episode are left out."] * marked

    def _link(self, **focus: Sequence[str]) -> str:
        return f"{self.places}&{urlencode(focus, doseq=True)}"

    def tiles(self) -> list[tuple[str, str, Estimate, str]]:
        """Each measure that is defined: its title, its explanation, and the places behind it."""
        section, marks = self._section, f"{self.places}&boundaries=1"
        links = {"mean_fleiss_kappa": "#lists", "boundary_kappa": marks, section.unit.f1: marks}
        return [
            (title, EXPLAINED[name], getattr(section, name), links.get(name, self.places))
            for name, title in section.unit.measures.items()
            if getattr(section, name).value is not None
        ]

    def by_label(self) -> Chart:
        rows = self._section.labels
        kappas = [row.fleiss_kappa for row in rows]
        pooled, whiskers = self._section.fleiss_kappa, [BOOTSTRAP] * any(k.interval for k in kappas)
        if whiskers and any(k.value is not None and not k.interval for k in kappas):
            whiskers.append("A bar without one is of a label that occurs in too few games.")
        series = Series(
            "Kappa",
            [one.value for one in kappas],
            intervals=[one.interval for one in kappas],
            links=[self._link(label=[row.label]) for row in rows],
        )
        return Chart(
            "hbar",
            f"Fleiss' kappa by label ({self._of})",
            [row.label for row in rows],
            [series],
            y_title=_kappa_title(kappas),
            y_range=_kappa_range(kappas),
            y_format=two_places,
            width=480,
            height=64 + 26 * len(rows),
            notes=self._notes(
                f"Pooled kappa: {_with_interval(pooled)}.", *self._method(), *whiskers
            ),
        )

    def by_band(self) -> Chart:
        counts = Counter(row.band for row in self._section.lists)
        names = [words.removesuffix(" agreement") for _, words in BANDS]
        series = Series("Lists", [counts[words] for _, words in BANDS])
        title = f"Lists in each band ({self._of})"
        top = max(4, *counts.values())
        return Chart(
            "hbar",
            title,
            names,
            [series],
            y_title="Lists",
            y_range=(0, top),
            width=440,
            height=250,
            notes=self._notes(),
        )

    def confusions(self) -> Heatmap | None:
        counts, involved = {}, Counter[str]()
        for row in self._section.confusions:
            counts[row.first, row.second] = counts[row.second, row.first] = row.actions
            involved.update({row.first: row.actions, row.second: row.actions})
        names = [name for name, _ in involved.most_common()]
        if not names:
            return None
        rows, columns = names[1:], names[:-1]
        return Heatmap(
            f"Confusions between labels, in {self._section.unit.name}s ({self._of})",
            rows,
            columns,
            [
                [counts.get((row, one), 0) for one in names[: i + 1]] + [None] * (len(rows) - i - 1)
                for i, row in enumerate(rows)
            ],
            shade="largest",
            notes=self._notes("Counted once for each pair of annotators."),
            format=lambda value: f"{value / 1000:.0f}k" if value >= 10_000 else f"{value:,.0f}",
            link=lambda i, j: (
                self._link(label=two) if (two := (rows[i], columns[j])) in counts else None
            ),
        )

    def by_pair(self) -> Heatmap:
        pairs = {frozenset((row.first, row.second)): row for row in self._section.pairs}
        names = [row.annotator for row in self._section.annotators]
        cells = [[pairs.get(frozenset((one, other))) for other in names] for one in names]

        def hint(i: int, j: int) -> str:
            if not (pair := cells[i][j]):
                return "" if i == j else "They have no work in common."
            return f"{shown(pair.cohen_kappa)}; {self._layer.item}s in common: {pair.lists:,}"

        return Heatmap(
            f"Cohen's kappa by pair ({self._of})",
            names,
            names,
            [[pair.cohen_kappa.value if pair else None for pair in row] for row in cells],
            shade="one",
            notes=self._notes(*self._method()),
            format=two_places,
            link=lambda i, j: self._link(person=[names[i], names[j]]),
            hint=hint,
            blank=lambda i, j: "undefined" if cells[i][j] else "",
        )


def by_guide(rounds: Sequence[GuideAgreement], page: str) -> Chart:
    """`page` is the report's address, ready for another parameter."""
    versions = sorted({one.guide_version for one in rounds})
    kappas = {(one.basis, one.guide_version): one.fleiss_kappa for one in rounds}
    series = [
        Series(
            BASIS_NAMES[basis],
            [one.value for one in row],
            intervals=[one.interval for one in row],
            links=[f"{page}guide={version}&basis={basis}" for version in versions],
        )
        for basis in BASES
        if any(one.basis == basis for one in rounds)
        for row in [[kappas.get((basis, version), Estimate(None)) for version in versions]]
    ]
    return Chart(
        "bar",
        "Fleiss' kappa by version of the guide"
        + (f" ({series[0].name.lower()})" * (len(series) == 1)),
        [f"Version {version}" for version in versions],
        series,
        y_title=_kappa_title(list(kappas.values())),
        y_range=_kappa_range(list(kappas.values())),
        y_format=two_places,
        height=230,
    )
