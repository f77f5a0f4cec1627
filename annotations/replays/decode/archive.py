"""Opens a replay's MPQ archive within limits, and says what a file is when it is none."""

import bz2
import struct
import zlib
from io import BytesIO

import mpyq

from annotations.replays.errors import MAX_UNPACKED_BYTES, ReplayError, check_size, damaged

_MAX_TABLE_ENTRIES = 1024
_ZLIB, _BZIP2 = 2, 16
_hashes: dict[tuple[str, str], int] = {}


class Archive(mpyq.MPQArchive):  # type: ignore[misc]
    """mpyq finds the members. It would unpack them without a bound, so that is done here."""

    def __init__(self, data: bytes) -> None:
        check_size(len(data))
        if not data.startswith(b"MPQ\x1b"):
            raise _not_a_replay(data)
        self.data = data
        try:
            super().__init__(BytesIO(data), listfile=False)
        except struct.error:
            raise _cut_off() from None

    def read_table(self, table_type: str) -> object:
        entries = self.header[f"{table_type}_table_entries"]
        start = self.header["offset"] + self.header[f"{table_type}_table_offset"]
        if self.header["magic"] != b"MPQ\x1a" or not 0 < entries <= _MAX_TABLE_ENTRIES:
            raise damaged("its archive header is wrong")
        if start + 16 * entries > len(self.data):
            raise _cut_off()
        if not any(self.data[start + 16 * (entries - 1) : start + 16 * entries]):
            raise damaged("its end is filled with zeros, as after an interrupted download")
        return super().read_table(table_type)

    def _hash(self, string: str, hash_type: str) -> int:
        # Every replay has the same few names, and mpyq hashes them slowly.
        if (string, hash_type) not in _hashes:
            _hashes[string, hash_type] = super()._hash(string, hash_type)
        return _hashes[string, hash_type]

    def member(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes | None:
        entry = self.get_hash_table_entry(name)
        if entry is None:
            return None
        if entry.block_table_index >= len(self.block_table):
            raise damaged("its archive's index is wrong")
        block = self.block_table[entry.block_table_index]
        if not block.flags & mpyq.MPQ_FILE_EXISTS or not block.archived_size:
            return None
        if block.size > limit:
            message = f"This replay's {name} unpacks to more than the limit of {limit >> 20} MB."
            raise ReplayError("too_large", message)
        start = self.header["offset"] + block.offset
        packed = self.data[start : start + block.archived_size]
        try:
            if block.flags & mpyq.MPQ_FILE_SINGLE_UNIT:
                return _unpack(packed, block.size)
            return self._sectors(packed, block.size)
        except (OSError, EOFError, ValueError, struct.error, zlib.error):
            raise damaged(f"its {name} cannot be unpacked") from None

    def _sectors(self, packed: bytes, size: int) -> bytes:
        step = 512 << min(self.header["sector_size_shift"], 20)
        starts = range(0, size, step)
        edges = struct.unpack_from(f"<{len(starts) + 1}I", packed)
        return b"".join(
            _unpack(packed[edges[i] : edges[i + 1]], min(step, size - start))
            for i, start in enumerate(starts)
        )


def _unpack(packed: bytes, size: int) -> bytes:
    if len(packed) >= size:
        return packed[:size]
    if not packed or packed[0] not in (_ZLIB, _BZIP2):
        raise ValueError("unknown compression")
    unpacker = zlib.decompressobj() if packed[0] == _ZLIB else bz2.BZ2Decompressor()
    data = unpacker.decompress(packed[1:], size + 1)
    if len(data) != size or not unpacker.eof:
        raise ValueError("wrong size")
    return data


def _cut_off() -> ReplayError:
    return ReplayError("cut_off", "This replay is cut off. Download or copy it again.")


def _not_a_replay(data: bytes) -> ReplayError:
    if not data:
        return ReplayError("empty", "This file is empty.")
    if b"MPQ\x1b".startswith(data):
        return _cut_off()
    if data[12:16] in (b"reRS", b"seRS"):
        return ReplayError("other_game", "This is a StarCraft: Brood War replay, not StarCraft II.")
    if data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        what = "is a web page (HTML), not a replay. The download may have needed a login"
    elif data.startswith(b"PK"):
        what = "is a zip archive, not a single replay. Import it as a pack, or unpack it"
    elif data.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")):
        what = "is a RAR, 7z or gzip archive. Unpack it first, or pack the replays as a zip"
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        what = "is an Excel 97-2003 or other Office file. Save annotations as CSV UTF-8"
    elif data.startswith(b"MPQ\x1a"):
        what = "is a map or another game's archive, not a replay"
    elif data.startswith(b"version https://git-lfs"):
        what = "is a Git LFS pointer, not the replay itself. Run `git lfs pull`"
    elif not any(data[:1024]):
        what = "begins with nothing but zeros, as after an interrupted download"
    else:
        what = "is not a StarCraft II replay"
    return ReplayError("not_a_replay", f"This file {what}.")
