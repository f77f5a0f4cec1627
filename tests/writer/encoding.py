"""The two encodings inside a replay, and its archive. s2protocol's encoders need Python 2."""

import struct
import zlib

import mpyq

_MPQ = mpyq.MPQArchive.__new__(mpyq.MPQArchive)
_HASH_ENTRIES = 32
_FLAGS = mpyq.MPQ_FILE_EXISTS | mpyq.MPQ_FILE_SINGLE_UNIT | mpyq.MPQ_FILE_COMPRESS


class Bits:
    """Packs values by a table of s2protocol's types. What is left out is zero or absent."""

    def __init__(self, typeinfos):
        self.typeinfos = typeinfos
        self.data = bytearray()
        self.used = 8

    def write(self, value, bits):
        assert 0 <= value < 1 << bits, f"{value} does not fit {bits} bits"
        while bits:
            if self.used == 8:
                self.data.append(0)
                self.used = 0
            take = min(bits, 8 - self.used)
            bits -= take
            self.data[-1] |= (value >> bits & (1 << take) - 1) << self.used
            self.used += take

    def align(self):
        self.used = 8

    def put(self, type_id, value):
        kind, arguments = self.typeinfos[type_id]
        if kind == "_struct":
            for name, member, _ in arguments[0]:
                self.put(member, value.get(name) if value else None)
        elif kind == "_int":
            low, bits = arguments[0]
            self.write((max(low, 0) if value is None else value) - low, bits)
        elif kind == "_bool":
            self.write(bool(value), 1)
        elif kind == "_optional":
            self.write(value is not None, 1)
            if value is not None:
                self.put(arguments[0], value)
        elif kind == "_choice":
            ((name, inner),) = (value or {"None": None}).items()
            tag = next(tag for tag, field in arguments[1].items() if field[0] == name)
            self.write(tag, arguments[0][1])
            self.put(arguments[1][tag][1], inner)
        elif kind != "_null":
            self.write(len(value or ()) - arguments[0][0], arguments[0][1])
            self._put_items(kind, arguments, value or ())

    def _put_items(self, kind, arguments, items):
        if kind == "_blob":
            self.align()
            self.data.extend(items)
        elif kind == "_array":
            for item in items:
                self.put(arguments[1], item)
        else:
            for first in range(0, len(items), 32):
                chunk, value = items[first : first + 32], 0
                for start in range(0, len(chunk), 8):
                    byte = chunk[start : start + 8]
                    value = value << len(byte) | sum(bit << i for i, bit in enumerate(byte))
                self.write(value, len(chunk))


def game_events(table, events):
    """`events` are (loop, user, event id, fields), in order."""
    bits, now = Bits(table.typeinfos), 0
    for loop, user, event, fields in events:
        size = next(size for size in range(3) if loop - now < 1 << 6 + 8 * size)
        bits.write(size, 2)
        bits.write(loop - now, 6 + 8 * size)
        bits.write(user, 5)
        bits.write(event, 7)
        bits.put(table.game_event_types[event][0], fields)
        bits.align()
        now = loop
    return bytes(bits.data)


def _varint(value):
    value, data = abs(value) << 1 | (value < 0), bytearray()
    while value > 127:
        data.append(value & 127 | 128)
        value >>= 7
    return bytes([*data, value])


def tagged(value):
    """The self-describing encoding: a tuple is a struct, a list an array, a set an optional."""
    if isinstance(value, bool):
        return bytes([6, value])
    if isinstance(value, int):
        return b"\x09" + _varint(value)
    if isinstance(value, str):
        return b"\x02" + _varint(len(value.encode())) + value.encode()
    if isinstance(value, bytes):
        return b"\x02" + _varint(len(value)) + value
    if isinstance(value, set):
        return bytes([4, len(value)]) + b"".join(map(tagged, value))
    if isinstance(value, list):
        return b"\x00" + _varint(len(value)) + b"".join(map(tagged, value))
    fields = (bytes([tag << 1]) + tagged(field) for tag, field in enumerate(value))
    return b"\x05" + _varint(len(value)) + b"".join(fields)


def tracker_events(events):
    """`events` are (loop, event id, fields), in order."""
    parts, now = [], 0
    for loop, event, fields in events:
        parts += [b"\x03\x06", tagged(loop - now), tagged(event), tagged(fields)]
        now = loop
    return b"".join(parts)


def _encrypt(data, name):
    key, seed, words = _MPQ._hash(name, "TABLE"), 0xEEEEEEEE, []
    for (word,) in struct.iter_unpack("<I", data):
        seed = seed + _MPQ.encryption_table[0x400 + (key & 0xFF)] & 0xFFFFFFFF
        words.append(word ^ key + seed & 0xFFFFFFFF)
        key = ((~key << 21) + 0x11111111 | key >> 11) & 0xFFFFFFFF
        seed = word + seed + (seed << 5) + 3 & 0xFFFFFFFF
    return struct.pack(f"<{len(words)}I", *words)


def archive(header, members, pack=lambda data: b"\x02" + zlib.compress(data, 1), sizes=None):
    """An MPQ archive. `sizes` makes members claim another unpacked size than their own."""
    members = members | {"(listfile)": "\r\n".join(members).encode()}
    hashes, blocks, body = [b"\xff" * 16] * _HASH_ENTRIES, [], b""
    for number, (name, data) in enumerate(members.items()):
        stored = min(data, pack(data), key=len)
        size = (sizes or {}).get(name, len(data))
        blocks.append(struct.pack("<4I", 32 + len(body), len(stored), size, _FLAGS))
        body += stored
        place = _MPQ._hash(name, "TABLE_OFFSET")
        while hashes[place % _HASH_ENTRIES] != b"\xff" * 16:
            place += 1
        keys = _MPQ._hash(name, "HASH_A"), _MPQ._hash(name, "HASH_B")
        hashes[place % _HASH_ENTRIES] = struct.pack("<2I2HI", *keys, 0, 0, number)
    index = _encrypt(b"".join(hashes), "(hash table)") + _encrypt(b"".join(blocks), "(block table)")
    start = 32 + len(body)
    places = start, start + 16 * _HASH_ENTRIES, _HASH_ENTRIES, len(blocks)
    head = struct.pack("<4s2I2H4I", b"MPQ\x1a", 32, start + len(index), 0, 5, *places)
    user_data = struct.pack("<4s3I", b"MPQ\x1b", 512, 1024, len(header)) + header
    return user_data.ljust(1024, b"\0") + head + body + index
