"""Reads an annotation's fields, from CSV cells or JSON values, and writes them."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from annotations.formats.problems import Fault, quoted
from annotations.records import BLANK, GOLD, KINDS, MACHINE, SUBMISSION, TICKS, UNKNOWN, Record
from annotations.segments import EPISODES, SEGMENTS, TAG
from annotations.times import parse_time

MOST_ACTIONS = 200_000
MOST_SECONDS = 10 * 3600
BOUNDS = {SEGMENTS: ("start", "end"), EPISODES: ("start_time", "end_time"), TAG: ()}
"""The fields that place a label, in each kind of layer."""

# A spreadsheet may write 12 as 12.0 or 12,00. With three digits, 12.000 could be thousands.
_WHOLE = re.compile(r"\+?([0-9]{1,9})([.,]0{1,2})?")
# A point or a comma surely marks thousands only if the other follows.
_GROUPED = re.compile(
    r"[0-9]{1,3}(?:([ '’])[0-9]{3}(?:[.,][0-9]+)?|([.,])[0-9]{3}(?!\2)[.,][0-9]+)"
)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
_EXPONENT = re.compile(r"[0-9](\.[0-9]+)?[eE][+-]?[0-9]{1,2}")
_SOURCE = re.compile(r"rules|starter|[a-z][a-z0-9_-]*:[0-9]+")
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_ALIASES = {"blind": BLANK, "none": UNKNOWN}


def key_of(name: str) -> str:
    """A column's or a key's name, however it is typed."""
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def folded(name: str) -> str:
    """A name, whatever its letter case and the width of its letters."""
    return normalize("NFKC", name).casefold()


def is_missing(value: object) -> bool:
    """Whether an optional value is left out, also as R and pandas write that."""
    return value is None or str(value).strip().casefold() in _MISSING


def words(value: object, name: str, longest: int = 150) -> str:
    if not isinstance(value, str | int) or isinstance(value, bool):
        found = "missing" if value is None else f"{quoted(value)}, not text"
        raise Fault("invalid", f"The {name} is {found}.")
    text = normalize("NFC", " ".join(str(value).split()))
    if not text:
        raise Fault("invalid", f"The {name} is empty.")
    if len(text) > longest or not text.isprintable():
        message = f"The {name} {quoted(text)} must be at most {longest} printable characters."
        raise Fault("invalid", message)
    return text


def _plain(value: object) -> str:
    """A number as people, spreadsheets and R write it: as 1 200, 1,200.5 or 1e+05."""
    text = normalize("NFKC", str(value)).strip()
    if found := _GROUPED.fullmatch(text):
        text = text.replace(found[1] or found[2], "")
    return f"{float(text):.12g}" if _EXPONENT.fullmatch(text) else text


def whole(value: object, name: str, largest: int = MOST_ACTIONS) -> int:
    if type(value) is not int or value < 0:
        if not (found := _WHOLE.fullmatch(_plain(value))):
            was = "missing" if value in (None, "") else quoted(value)
            raise Fault("invalid", f"The {name} is {was}; write a whole number from 0, as 1234.")
        value = int(found[1])
    if value > largest:
        raise Fault("out_of_range", f"The {name} is {quoted(value)}; the limit is {largest}.")
    return value


def bound(value: object, name: str, decimal_comma: bool = False) -> int:
    """An action's offset, or a time in ticks, as the field's name tells."""
    if name in BOUNDS[SEGMENTS]:
        return whole(value, name)
    if (time := parse_time(_plain(value), decimal_comma)) is None:
        was = "missing" if value in (None, "") else quoted(value)
        raise Fault("invalid", f"The {name} is {was}; write seconds from 0, as 188.5 or 3:08.")
    if time > MOST_SECONDS:
        message = f"The {name} is {quoted(value)}; the limit is {MOST_SECONDS} seconds."
        raise Fault("out_of_range", f"{message} Write it as 188.5 or 3:08.")
    return round(time * TICKS)


def seconds(ticks: int) -> float:
    return ticks / TICKS if ticks % TICKS else ticks // TICKS


def number(value: object, name: str, largest: float) -> float:
    try:
        if 0 <= (result := float(_plain(value).replace(",", "."))) <= largest:
            return result
    except ValueError:
        pass
    raise Fault("invalid", f"The {name} is {quoted(value)}; it must be from 0 to {largest:g}.")


def confidence(value: object) -> float | None:
    return None if is_missing(value) else number(value, "confidence", 1)


def _flag(value: object, name: str) -> bool:
    if (flag := _FLAGS.get(str(value).strip().casefold().removesuffix(".0"))) is None:
        raise Fault("invalid", f"The {name} is {quoted(value)}; write 1 or 0.")
    return flag


def _kind(value: object, name: str) -> str:
    if (kind := words(value, name).casefold()) not in KINDS:
        raise Fault("invalid", f"The kind is {quoted(value)}; write submission, gold or machine.")
    return kind


def _source(value: object, name: str) -> str:
    source = words(value, name, 20_000).casefold()
    return words(_ALIASES.get(source, source), name, 40)


def moment(value: object, name: str) -> datetime:
    try:
        time = datetime.fromisoformat(str(value).strip().upper())
        time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        if 2000 <= time.year < 3000:
            return time
    except (ValueError, OverflowError):
        pass
    raise Fault("invalid", f"The {name} is {quoted(value)}; write it as 2026-05-31T14:30:00Z.")


def _comments(value: object, name: str) -> list[dict[str, Any]]:
    comments = [as_object(one, "comment") for one in as_list(value, name)]
    for one in comments:
        text = one.get("text")
        if not isinstance(text, str) or len(text) > 10_000 or re.search("[\0\ud800-\udfff]", text):
            raise Fault("invalid", "A comment needs a text of at most 10,000 characters.")
    return [
        {"action": whole(one.get("action"), "comment's action", 10**7), "text": one["text"]}
        for one in comments
    ]


_READERS: dict[str, Callable[[object, str], object]] = {
    "replay": lambda value, name: words(value, name).casefold(),
    "player": lambda value, name: whole(value, name, 255),
    "annotator": words,
    "list_hash": lambda value, name: words(value, name).casefold(),
    "kind": _kind,
    "started_from": _source,
    "guide_version": lambda value, name: whole(value, name, 10**6),
    "submitted_at": moment,
    "after_sighting": _flag,
    "gold_check": _flag,
    "revision": lambda value, name: whole(value, name, 10**6),
    "active_seconds": lambda value, name: number(value, name, 1e9),
    "comments": _comments,
    "game_seconds": lambda value, name: bound(value, name) / TICKS,
}
ORIGIN = tuple(_READERS)
"""The fields that say which list an annotation is of, and where it came from."""


def read_origin(values: Mapping[str, object]) -> dict[str, Any]:
    """Those of the `ORIGIN` fields that are filled in, with the ones that identify it."""
    given = {k: v for k, v in values.items() if k in _READERS and not is_missing(v)}
    if str(name := values.get("annotator") or "").strip():  # Someone may be called Nan.
        given["annotator"] = name
    origin: dict[str, Any] = {k: read(given[k], k) for k, read in _READERS.items() if k in given}
    # A prediction stays one even if its `kind` was lost on the way.
    source = _SOURCE.fullmatch(origin.get("annotator", "").casefold())
    kind = origin.setdefault("kind", MACHINE if source else SUBMISSION)
    if kind == GOLD:
        origin.setdefault("annotator", GOLD)
    elif kind == MACHINE:
        named = origin.get("annotator") or origin.get("started_from") or MACHINE
        origin["annotator"] = origin["started_from"] = _source(named, "annotator")
    for name in ("replay", "player", "annotator"):
        if name not in origin:
            raise Fault("invalid", f"The {name} is missing.")
    return origin


def write_origin(record: Record) -> dict[str, Any]:
    time = record.submitted_at and record.submitted_at.astimezone(UTC).isoformat()
    names = ORIGIN if record.layer_kind == EPISODES else ORIGIN[:-1]
    return {name: getattr(record, name) for name in names} | {
        "submitted_at": time and time.replace("+00:00", "Z"),
        "comments": list(record.comments),
    }


def as_object(value: object, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Fault("invalid", f"The {name} must be a JSON object, not {quoted(value)}.")
    return value


def as_list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise Fault("invalid", f"The {name} must be a JSON array, not {quoted(value)}.")
    return value
