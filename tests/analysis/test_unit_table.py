"""The one table of what a unit is, and the code that names its rows."""

import ast
import re

from annotations.replays.names import vocabulary
from annotations.replays.names.vocabulary import Role, facts_of, unit_facts
from tests.real import ROOT

PACKAGES = ("annotations", "frontend", "labelr", "models_ml")


def known_names():
    orders = {
        order.name
        for row in vocabulary.table("abilities")
        for order in vocabulary.orders(row["ids"].split()[0], vocabulary.NEWEST).values()
    }
    upgrades = {row["name"] for row in vocabulary.table("upgrades")}
    return set(vocabulary.classes_by_name()) | orders | upgrades


def name_lists(source):
    """The strings of each tuple, list, set, dict's keys or call in which one is a unit's name."""
    for node in ast.walk(ast.parse(source)):
        items = getattr(node, "elts", None) or getattr(node, "keys", None)
        items = node.args if isinstance(node, ast.Call) else items or []
        words = [i.value for i in items if isinstance(i, ast.Constant) and isinstance(i.value, str)]
        if any(word in unit_facts() for word in words):
            yield [word for word in words if re.fullmatch(r"[A-Z][\w' -]+", word)]


def strangers(source, known):
    races = {facts.race for facts in unit_facts().values()}
    return {word for words in name_lists(source) for word in words} - known - races


def test_every_unit_that_the_code_names_is_in_the_table():
    known = known_names()
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    found = {str(p.relative_to(ROOT)): strangers(p.read_text("utf-8"), known) for p in paths}
    assert {path: names for path, names in found.items() if names} == {}


def test_a_misspelt_name_or_a_prefix_is_found():
    source = 'SKIPPED = ("Overlord", "Adept Phase", "Infested")'
    assert strangers(source, known_names()) == {"Adept Phase", "Infested"}


def test_every_listed_name_has_its_facts():
    assert {row["name"] for row in vocabulary.table("units")} == set(unit_facts())
    for facts in unit_facts().values():
        assert facts.is_loss == (facts.value > 0) == (facts.build_loops > 0), facts.name
        assert facts.made_from in {"", *unit_facts()}


def test_what_expires_by_itself_is_no_loss():
    for name in ("MULE", "Adept Shade", "Purification Nova", "Changeling", "Locust", "Broodling"):
        assert facts_of(name).role == Role.SUMMONED
    assert facts_of("Oracle").is_loss and facts_of("Overlord").is_loss
    assert not facts_of("Mineral Field").is_loss


def test_a_cell_holds_the_value_of_its_patch():
    values = [vocabulary.on_build("200|150@500|175@900", build) for build in (499, 500, 899, 900)]
    assert values == [200, 150, 150, 175]
