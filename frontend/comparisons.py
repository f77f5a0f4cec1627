"""A comparison's rows and its figure, as the page and the command show them."""

import re
from dataclasses import dataclass

from annotations.analysis.compare import Difference
from annotations.analysis.measures import Measure
from annotations.services.questions.comparison import ComparedGroups
from annotations.services.questions.results import ExampleGame
from frontend.charts import Chart, Series
from frontend.queries import counted
from models_ml.reports import model_title

CHARTED = 15


@dataclass(frozen=True)
class ShownExample:
    game: ExampleGame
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
    def source(self) -> str:
        return re.sub(r"\bgold(?= \()", "adjudicated", model_title(self.row["source"]))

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
    """The first of the significant rows or, if there are none, of all rows."""
    found = [row for row in rows if row["significant"]]
    rows = (found or rows)[:CHARTED]
    intervals = [(row["low"], row["high"]) for row in rows]
    effects = Series("Effect", [row["effect"] for row in rows], intervals=intervals)
    title = "What sets A apart from B" if found else "Large effects, none of them significant"
    sizes = (result["a"], result["b"])
    notes = [
        f"{letter}: {name}; {size['games']:,} games of {size['players']:,} players."
        for letter, name, size in zip("AB", names, sizes, strict=True)
    ]
    return Chart(
        "dots",
        title + (", at the same APM" if result["hold_apm"] else ""),
        [row["measure"] for row in rows],
        [effects],
        y_title="← higher in B · Hedges' g with its 95% interval · higher in A →",
        width=760,
        notes=[*notes, counted(result["labels"])],
    )
