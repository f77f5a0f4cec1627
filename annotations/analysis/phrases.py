"""Units and lengths of time, as a sentence has them."""

from collections.abc import Sequence

_PLURALS = {"Colossus": "Colossi", "Nexus": "Nexuses", "Larva": "Larvae"}


def plural(name: str) -> str:
    if name.endswith(("ss", "x", "ch")):
        return f"{name}es"
    if name.endswith("y") and name[-2] not in "aeo":
        return f"{name[:-1]}ies"
    return _PLURALS.get(name, name if name.endswith(("s", "Templar")) else f"{name}s")


def counted(count: int, name: str) -> str:
    """Such as "a Hive" or "38 Marines"."""
    if count != 1:
        return f"{count:,} {plural(name)}"
    return f"{'an' if name[0] in 'AEIOUaeiou' or name == 'SCV' else 'a'} {name}"


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def lasting(seconds: float) -> str:
    """Not as "2:05", which beside a moment's time reads as another time."""
    return f"{round(seconds)} s" if round(seconds) < 120 else f"{round(seconds / 60, 1):g} minutes"
