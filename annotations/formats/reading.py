"""Reads a file of annotations in any format that we take, which its content tells."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO

from annotations.formats import doccano, fields, jsonl, label_studio, spans_csv
from annotations.formats.collecting import Collector
from annotations.formats.problems import Fault, FormatError, Problems, unreadable
from annotations.records import Record

MOST_BYTES = 512 * 2**20
MOST_MEMBERS = 1000
MOST_ANNOTATIONS = 100_000
# For one line of JSON Lines, or one task. Parsed, each item takes up to a hundred bytes.
MOST_CHARACTERS, MOST_ITEMS = 16 * 2**20, 1_500_000
READ_AHEAD = 2**18
SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".xlsx", ".xls", ".ods")
WORKBOOK = "This is a spreadsheet's workbook. Save it as CSV UTF-8."
# With these alone, zipfile never unpacks more than a member's stated size.
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
_XLS_START = b"\xd0\xcf\x11\xe0"
_VALUE = re.compile(r"[^\s,\ufeff]")
_DECODER = json.JSONDecoder()
_JSON_START = re.compile(r"\s*(\[\s*[{\]\[]|\{)")


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Its files of annotations, without the hidden ones that macOS adds."""
    return [
        member
        for member in archive.infolist()
        if (path := PurePosixPath(member.filename)).suffix.lower() == ".jsonl"
        and not path.name.startswith("._")
    ]


def is_annotation_file(path: Path) -> bool:
    """Whether this is for `read_file`, rather than a replay, a folder or a zip of replays."""
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return path.suffix.lower() in SUFFIXES and not path.is_dir()
    try:
        with zipfile.ZipFile(path) as archive:
            replays = any(name.lower().endswith(".sc2replay") for name in archive.namelist())
            return not replays and bool(_members(archive))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def read_file(path: str | Path) -> list[Record]:
    with Path(path).open("rb") as file:
        return read(file, Path(path).name)


def read(file: IO[bytes], name: str, most: int = MOST_ANNOTATIONS) -> list[Record]:
    """Every annotation in a seekable file, or a `FormatError` that lists what is wrong.

    A single doccano file takes its annotator from `name`.
    """
    check_size(file.seek(0, io.SEEK_END))
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start == _XLS_START:
        raise unreadable("not_text", WORKBOOK)
    collector = Collector(most)
    users = doccano.Users(collector, whole_project=start in _ZIP_STARTS)
    if start in _ZIP_STARTS:
        _read_zip(file, collector, users)
    else:
        _read_text(file, name, "", collector, users)
    users.finish()
    return collector.records()


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        message = f"The file holds more than {MOST_BYTES // 2**20} MB. Split it into smaller ones."
        raise unreadable("too_large", message)


def _read_zip(file: IO[bytes], collector: Collector, users: doccano.Users) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            members = _members(archive)
            if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
                raise unreadable("not_text", WORKBOOK)
            if not 0 < len(members) <= MOST_MEMBERS:
                message = f"A zip from doccano holds 1 to {MOST_MEMBERS} .jsonl files"
                raise unreadable("invalid", f"{message}; this one has {len(members)}.")
            if any(member.compress_type not in _PACKINGS for member in members):
                raise unreadable("bad_zip", "Pack the zip in the usual way, with Deflate.")
            check_size(sum(member.file_size for member in members))
            for member in members:
                name = PurePosixPath(member.filename).name
                with archive.open(member) as content:
                    _read_text(content, name, f"{name}, ", collector, users)
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        message = f"The zip is damaged, locked with a password or oddly packed ({error})."
        raise unreadable("bad_zip", message) from None


def _read_text(
    file: IO[bytes], name: str, prefix: str, collector: Collector, users: doccano.Users
) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        start = text.read(4096)
        text.seek(0)
        if _JSON_START.match(start) or name.lower().endswith((".json", ".jsonl")):
            for where, value in _json_values(text, prefix, collector.problems):
                with collector.problems.at(where):
                    _read_object(fields.as_object(value, "item"), name, where, collector, users)
        else:
            spans_csv.read(text, collector)
    except UnicodeError:
        message = f"{name} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8)."
        raise unreadable("not_text", message) from None
    except RecursionError:
        raise unreadable("invalid", f"A value in {name} is nested too deeply.") from None
    finally:
        text.detach()


class _Window:
    """The part of a file of JSON that is in memory: `text`, read as far as `at`."""

    def __init__(self, file: TextIO) -> None:
        self._file, self.text, self.at, self.line = file, "", 0, 1

    def go_to(self, place: int) -> None:
        self.line, self.at = self.line + self.text.count("\n", self.at, place), place

    def more(self) -> bool:
        read = self._file.read(max(READ_AHEAD, (len(self.text) - self.at) // 2))
        self.text, self.at = self.text[self.at :] + read, 0
        return bool(read)

    def next(self) -> str:
        """The first character of the next value; none at the file's end."""
        while not (found := _VALUE.search(self.text, self.at)):
            self.go_to(len(self.text))
            if not self.more():
                return ""
        self.go_to(found.start())
        return found[0]

    def value(self) -> object:
        if len(self.text) - self.at < READ_AHEAD // 2:
            self.more()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self.text) - 20 or error.msg.startswith("Unterminated")
                if not (cut and self.more()):
                    raise
            else:
                self.go_to(end)
                return value
            # An array or an object costs several plain values.
            items = self.text.count(",") + 4 * sum(map(self.text.count, "[{"))
            if len(self.text) > MOST_CHARACTERS or items > MOST_ITEMS:
                message = f"A line or task may hold {MOST_CHARACTERS // 2**20} MB, and about"
                raise Fault("too_large", f"{message} {MOST_ITEMS:,} values.")


def _json_values(file: TextIO, prefix: str, problems: Problems) -> Iterator[tuple[str, object]]:
    """The values of JSON Lines, or an array's items, one at a time so that memory stays small."""
    window, count = _Window(file), 0
    array = window.next() == "["
    window.at += array
    while (first := window.next()) and not (array and first == "]"):
        count += 1
        where = f"{prefix}task {count}" if array else f"{prefix}line {window.line}"
        try:
            value = window.value()
        except Fault as fault:
            problems.add(where, fault.code, fault.message)
            return
        except UnicodeError:
            raise
        except (ValueError, RecursionError) as error:
            nested = isinstance(error, RecursionError)
            cause = "it is nested too deeply" if nested else getattr(error, "msg", str(error))
            problems.add(where, "invalid", f"This is not valid JSON: {cause}.")
            # Only where a line holds a value can reading go on.
            if array or (end := window.text.find("\n{", window.at)) < 0:
                return
            window.go_to(end)
        else:
            yield where, value
    window.at += array
    if array and (not first or window.next()):
        problems.add(prefix.rstrip(", "), "invalid", "The file is cut off, or goes on after its ].")


def _read_object(
    values: dict[str, Any], name: str, where: str, collector: Collector, users: doccano.Users
) -> None:
    own = "segments" in values or "replay" in values
    if own and (kind := next((kind for kind in fields.BOUNDS if kind in values), None)):
        jsonl.read(values, kind, where, collector)
    elif "text" in values and "annotation_id" not in values:
        users.read(values, PurePosixPath(name).stem, where)
    elif "data" in values:
        label_studio.read(values, where, collector)
    else:
        raise Fault(
            "unknown_format",
            "This is not Labelr's JSON Lines (segments, episodes or tag), doccano's (text and "
            "label) or Label Studio's JSON (data and annotations; not JSON-MIN).",
        )
