"""Finding the replays in files, nested folders and zipped packs."""

import lzma
import os
import stat
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from annotations.replays.errors import MAX_FILE_BYTES, ReplayError, check_size

_Path = str | os.PathLike[str]

MAX_ZIP_ENTRIES = 200_000
MAX_ZIP_DEPTH = 2
MAX_INNER_ZIP_BYTES = 256 * 2**20
# Replays are compressed already, so an honest pack hardly shrinks.
MAX_ZIP_RATIO = 20
_CHUNK = 2**20
_ENTRY_MARK, _BYTES_PER_ENTRY = b"PK\x01\x02", 200
_ZIP_ERRORS = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError,
)  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """A replay that was found. Read it before asking for the next: its zip may close."""

    name: str
    """The path; inside a zip, "pack.zip/round 1/a.SC2Replay"."""
    read: Callable[[], bytes]
    """Raises `ReplayError`."""

    def __post_init__(self) -> None:
        # A name in another encoding holds surrogates, which no database or terminal takes.
        object.__setattr__(self, "name", self.name.encode(errors="replace").decode())


class _Fault(NamedTuple):
    """Something wrong with how a file was zipped, which may hold for thousands of files."""

    name: str
    code: str
    message: str


@dataclass
class _Allowance:
    """What one zip may hold, together with all the zips inside it."""

    most_entries: int
    size: int
    entries: int = 0

    def take_entries(self, count: int) -> None:
        if self.entries + count > self.most_entries:
            message = f"This zip holds more than {self.most_entries:,} files. Split it."
            raise ReplayError("too_large", message)
        self.entries += count

    def take_size(self, size: int) -> None:
        if size > self.size:
            message = f"This zip unpacks to over {MAX_ZIP_RATIO} times its size."
            raise ReplayError("too_large", message)
        self.size -= size


class _Metered:
    """A zip's file. zipfile reads the table of contents in one piece and makes an object of each
    entry, whatever count the zip states, so the entries are counted on their way there."""

    def __init__(self, file: IO[bytes], allowance: _Allowance) -> None:
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.file, self.allowance, self.listing = file, allowance, True

    def read(self, size: int = -1) -> bytes:
        if not self.listing or size < 0:  # It reads the last 64 kB to find the table.
            return self.file.read(size)
        if size > self.allowance.most_entries * _BYTES_PER_ENTRY:
            self.allowance.take_entries(size)
        data = self.file.read(size)
        self.allowance.take_entries(data.count(_ENTRY_MARK))
        return data


def find_replays(paths: _Path | Iterable[_Path]) -> Iterator[Entry]:
    """Every replay under this path or these paths, lazily and in order.

    A file that is named outright is always tried. A path that is missing, or that holds no
    replay, gives one entry whose `read` says so.
    """
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where it may not look)
            yield from _or_refusal(_in_folder(path), str(path), "folder")
        else:
            yield from _in_path(path)


def find_in_upload(
    file: IO[bytes], name: str, most_entries: int = MAX_ZIP_ENTRIES
) -> Iterator[Entry]:
    """The replays in an open, seekable file: itself, or its contents if it is a zip.

    A zip with more than `most_entries` files and folders of any kind is refused unread.
    """
    file.seek(0)
    if file.read(2) == b"PK" or name.lower().endswith(".zip"):
        size = MAX_FILE_BYTES + MAX_ZIP_RATIO * file.seek(0, os.SEEK_END)
        found = _in_zip(file, name, 1, _Allowance(most_entries, size))
        yield from _or_refusal(_each_fault_once(found), name, "zip")
    else:
        yield Entry(name, partial(_read_open, file))


def _wanted(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/"))
    litter = path.name.startswith("._") or "__MACOSX" in path.parts
    return not litter and name.lower().endswith((".sc2replay", ".zip"))


def candidates(folder: Path, on_error: Callable[[OSError], object] | None = None) -> Iterator[Path]:
    """The paths under a folder that are named like replays or zips, in order."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if name != "__MACOSX")
        yield from (Path(parent, name) for name in sorted(filter(_wanted, names)))


def _in_folder(folder: Path) -> Iterator[Entry]:
    failures: list[OSError] = []
    for path in candidates(folder, failures.append):
        yield from _in_path(path)
    for error in failures:
        yield _refusal(error.filename, _unreadable(error))


def _in_path(path: Path) -> Iterator[Entry]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Opening a pipe would wait for its writer.
            raise OSError("it is a pipe or a device, not a file")
        with path.open("rb") as file:
            if file.read(2) == b"PK" or path.suffix.lower() == ".zip":
                yield from find_in_upload(file, str(path))
                return
    except OSError as error:
        yield _refusal(str(path), _unreadable(error))
    else:
        yield Entry(str(path), partial(_read_path, path))


def _in_zip(
    file: IO[bytes], name: str, depth: int, allowance: _Allowance
) -> Iterator[Entry | _Fault]:
    try:
        metered = _Metered(file, allowance)
        pack = zipfile.ZipFile(metered)
        metered.listing = False
        members = [member for member in pack.infolist() if _wanted(member.filename)]
        allowance.take_size(sum(m.file_size for m in members if m.file_size <= _limit(m)))
    except ReplayError as error:
        yield _Fault(name, error.code, error.message)
        return
    except _ZIP_ERRORS:
        yield _Fault(name, "bad_zip", "This zip is damaged or cut off.")
        return
    for member in members:
        inner = f"{name}/{member.filename}"
        try:
            _check_packing(member, depth)
            if not _is_zip(member):
                yield Entry(inner, partial(_read_member, pack, member))
                continue
            with tempfile.SpooledTemporaryFile(8 * _CHUNK) as copy:
                for chunk in _chunks(pack, member):
                    copy.write(chunk)
                yield from _in_zip(copy, inner, depth + 1, allowance)
        except ReplayError as error:
            yield _Fault(inner, error.code, error.message)


def _each_fault_once(found: Iterator[Entry | _Fault]) -> Iterator[Entry]:
    """The entries, and then one refusal for each kind of fault, named after its first file."""
    first: dict[str, _Fault] = {}
    counts: Counter[str] = Counter()
    for one in found:
        if isinstance(one, Entry):
            yield one
        else:
            first.setdefault(one.message, one)
            counts[one.message] += 1
    for name, code, message in first.values():
        if others := counts[message] - 1:
            message += f" The same goes for {others:,} more in the same pack."
        yield _refusal(name, ReplayError(code, message))


def _check_packing(member: zipfile.ZipInfo, depth: int) -> None:
    if _is_zip(member) and depth == MAX_ZIP_DEPTH:
        raise ReplayError("too_large", f"Zips may be nested {MAX_ZIP_DEPTH} deep. Unpack this one.")
    if member.flag_bits & 1:
        raise ReplayError("bad_zip", "This zip needs a password. Unpack it first.")
    # zipfile bounds what it inflates, but not what the other methods unpack.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ReplayError("bad_zip", "This zip uses an unusual compression. Unpack it first.")


def _is_zip(member: zipfile.ZipInfo) -> bool:
    return member.filename.lower().endswith(".zip")


def _limit(member: zipfile.ZipInfo) -> int:
    return MAX_INNER_ZIP_BYTES if _is_zip(member) else MAX_FILE_BYTES


def _read_member(pack: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    return b"".join(_chunks(pack, member))


def _chunks(pack: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    check_size(member.file_size, _limit(member))
    try:
        with pack.open(member) as file:
            yield from iter(partial(file.read, _CHUNK), b"")
    except _ZIP_ERRORS:
        raise ReplayError("bad_zip", "This file is damaged inside its zip.") from None


def _read_open(file: IO[bytes]) -> bytes:
    size = file.seek(0, os.SEEK_END)
    check_size(size)
    file.seek(0)
    return file.read(size)


def _read_path(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _read_open(file)
    except OSError as error:
        raise _unreadable(error) from None


def _or_refusal(entries: Iterator[Entry], name: str, what: str) -> Iterator[Entry]:
    empty = ReplayError("no_replays", f"This {what} holds no .SC2Replay files.")
    yield next(entries, None) or _refusal(name, empty)
    yield from entries


def _unreadable(error: OSError) -> ReplayError:
    return ReplayError("unreadable", f"This cannot be opened: {error.strerror or error}.")


def _refusal(name: str, error: ReplayError) -> Entry:
    def read() -> bytes:
        raise error

    return Entry(name, read)
