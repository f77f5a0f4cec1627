"""A comparison's rows and its figure, as the page and the command show them."""

from dataclasses import dataclass

from annotations.analysis.compare import Difference
from annotations.analysis.measures import Measure
from annotations.services.questions.comparison import ComparedGroups
from annotations.services.questions.results import Example
from frontend.charts import Chart, Series

CHARTED = 15


@dataclass(frozen=True)
class ShownExample:
    game: Example
    value: str
    time: float | None


@dataclass(frozen=True)
class ShownDifference:
    row: Difference
    a: str
    b: str
    examples_a: list[ShownExample]
    examples_b: list[ShownExample]

    @property
    def p(self) -> str:
        return "<0.001" if self.row["p"] < 0.001 else f"{self.row['p']:.3f}"


def shown(result: ComparedGroups, row: Difference) -> ShownDifference:
    words = Measure(row["measure"], row["topic"], row["unit"]).shown
    a, b = (
        [
            ShownExample(result["games"][one["row"]], words(one["value"]), one["time"])
            for one in row["examples"]
            if one["group"] == group
        ]
        for group in "ab"
    )
    return ShownDifference(row, words(row["a"]), words(row["b"]), a, b)


def group_names(a: str, b: str) -> tuple[str, str]:
    return a.strip() or "all games", b.strip() or "all other games"


def figure(result: ComparedGroups, rows: list[Difference], names: tuple[str, str]) -> Chart:
    """The largest of these effects."""
    rows = rows[:CHARTED]
    series = [
        Series(
            name,
            [row["effect"] if row["significant"] == significant else None for row in rows],
            colour,
            [
                (row["low"], row["high"]) if row["significant"] == significant else None
                for row in rows
            ],
        )
        for name, significant, colour in (("Significant", True, None), ("Not", False, "#8c8c8c"))
        if any(row["significant"] == significant for row in rows)
    ]
    sizes = (result["a"], result["b"])
    notes = [
        f"{letter}: {name}; {size['games']:,} games of {size['players']:,} players."
        for letter, name, size in zip("AB", names, sizes, strict=True)
    ]
    return Chart(
        "dots",
        "What sets A apart from B" + (", at the same APM" if result["hold_apm"] else ""),
        [row["measure"] for row in rows],
        series,
        y_title="← more in B · Hedges' g with its 95% interval · more in A →",
        width=760,
        notes=[*notes, f"Labels counted. {'. '.join(result['labels'])}."],
    )
