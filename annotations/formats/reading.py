"""Reads a file of annotations in any format that we take, which its content tells."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from annotations.formats import doccano, fields, jsonl, label_studio, segments_csv
from annotations.formats.collecting import Collector
from annotations.formats.problems import Fault, FormatError, Problems, unreadable
from annotations.records import Record

MOST_BYTES = 512 * 2**20
MOST_MEMBERS = 1000
SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".xlsx")
# With these alone, zipfile never unpacks more than a member's stated size.
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
_BETWEEN = re.compile(r"[\s,\ufeff]*")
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


def read(file: IO[bytes], name: str) -> list[Record]:
    """Every annotation in a seekable file, or a `FormatError` that lists what is wrong.

    A single doccano file takes its annotator from `name`.
    """
    check_size(file.seek(0, io.SEEK_END))
    file.seek(0)
    zipped = file.read(4) in _ZIP_STARTS
    file.seek(0)
    collector = Collector()
    if zipped:
        _read_zip(file, collector)
    else:
        _read_text(file, name, "", collector)
    return collector.records()


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        message = f"The file holds more than {MOST_BYTES // 2**20} MB. Split it into smaller ones."
        raise unreadable("too_large", message)


def _read_zip(file: IO[bytes], collector: Collector) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            members = _members(archive)
            if "xl/workbook.xml" in archive.namelist():
                raise unreadable("not_text", "This is an Excel workbook. Save it as CSV UTF-8.")
            if not 0 < len(members) <= MOST_MEMBERS:
                message = f"A zip from doccano holds 1 to {MOST_MEMBERS} .jsonl files"
                raise unreadable("invalid", f"{message}; this one has {len(members)}.")
            if any(member.compress_type not in _PACKINGS for member in members):
                raise unreadable("bad_zip", "Pack the zip in the usual way, with Deflate.")
            check_size(sum(member.file_size for member in members))
            for member in members:
                name = PurePosixPath(member.filename).name
                with archive.open(member) as content:
                    _read_text(content, name, f"{name}, ", collector)
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        message = f"The zip is damaged, locked with a password or oddly packed ({error})."
        raise unreadable("bad_zip", message) from None


def _read_text(file: IO[bytes], name: str, prefix: str, collector: Collector) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    try:
        start = text.read(4096)
        text.seek(0)
        if _JSON_START.match(start) or name.lower().endswith((".json", ".jsonl")):
            for where, value in _json_values(text.read(), prefix, collector.problems):
                with collector.problems.at(where):
                    _read_object(fields.as_object(value, "item"), name, where, collector)
        else:
            segments_csv.read(text, collector)
    except UnicodeError:
        message = f"{name} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8)."
        raise unreadable("not_text", message) from None
    except RecursionError:
        raise unreadable("invalid", f"A value in {name} is nested too deeply.") from None
    finally:
        text.detach()


def _json_values(text: str, prefix: str, problems: Problems) -> Iterator[tuple[str, object]]:
    """The values of JSON Lines, or an array's items, one at a time so that memory stays small."""
    decoder, at, line, count = json.JSONDecoder(), 0, 1, 0

    def skip(to: int) -> int:
        found = _BETWEEN.match(text, to)
        return found.end() if found else to

    array = text.startswith("[", skip(0))
    start = skip(skip(0) + array)
    while start < len(text) and not (array and text[start] == "]"):
        line, at, count = line + text.count("\n", at, start), start, count + 1
        where = f"{prefix}task {count}" if array else f"{prefix}line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            problems.add(where, "invalid", f"This is not valid JSON: {cause}.")
            # Only where a line holds a value can reading go on.
            if array or (end := text.find("\n{", start)) < 0:
                return
        else:
            yield where, value
        start = skip(end)
    if array and (start == len(text) or skip(start + 1) < len(text)):
        problems.add(prefix.rstrip(", "), "invalid", "The file is cut off, or goes on after its ].")


def _read_object(values: dict[str, Any], name: str, where: str, collector: Collector) -> None:
    if "segments" in values:
        jsonl.read(values, where, collector)
    elif "text" in values and "annotation_id" not in values:
        doccano.read(values, PurePosixPath(name).stem, where, collector)
    elif "data" in values:
        label_studio.read(values, where, collector)
    else:
        raise Fault(
            "unknown_format",
            "This is not Labelr's JSON Lines (segments), doccano's (text and label) or Label "
            "Studio's JSON (data and annotations; not JSON-MIN).",
        )
