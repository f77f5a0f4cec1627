"""The compiled decoders of the two event streams. They trust nothing in their input."""

from annotations.replays.compiling import borrowed, kernel, step
from annotations.replays.decode import layout as at
from annotations.replays.decode.layout import Bytes, Ints

MAX_DEPTH = 8
# The types of the tracker's self-describing values.
_ARRAY, _BLOB, _CHOICE, _OPTIONAL, _STRUCT, _BYTE, _FOUR, _EIGHT, _VARINT = 0, *range(2, 10)


@step
def _bits(data: Bytes, position: int, count: int) -> tuple[int, int]:
    """A number and the position after it. Past the end it reads zeros: callers check later."""
    value = 0
    while count > 0:
        used = position & 7
        take = min(8 - used, count)
        byte = data[position >> 3] if position >> 3 < len(data) else 0
        value = value << take | (byte >> used) & ((1 << take) - 1)
        position += take
        count -= take
    return value, position


@kernel
def decode_game(
    data: Bytes, entries: Ints, program: Ints, rows: Ints, pool: Ints, left: Ints
) -> tuple[int, int, int]:
    """Run `program` on each event. Returns a status, and how much of `rows` and `pool` is filled.

    `entries` gives each event id's first instruction, and whether its row is kept.
    """
    data = borrowed(data)
    position = loop = count = filled = seen = 0
    end = len(data) * 8
    while position < end:
        if seen == len(rows):
            return at.TOO_MANY, count, filled
        seen += 1
        size, position = _bits(data, position, 2)
        delta, position = _bits(data, position, 32 if size == 3 else 6 + 8 * size)
        user, position = _bits(data, position, 5)
        event, position = _bits(data, position, 7)
        loop += delta
        here = entries[event, 0]
        if here < 0 or loop > at.VALUE_MASK:
            return at.CORRUPT, count, filled
        for column in range(at.GAME_COLUMNS):
            rows[count, column] = -1
        rows[count, at.LOOP], rows[count, at.ID], rows[count, at.USER] = loop, event, user
        depth = 0
        while program[here, 0] != at.END:
            operation, slot, jump = program[here, 0], program[here, 3], program[here, 4]
            value, position = _bits(data, position, program[here, 2])
            value += program[here, 1]
            here += 1
            if position > end:
                return at.CUT_OFF, count, filled
            if filled + 2 + (value if operation == at.BITS else 0) > len(pool):
                return at.TOO_MANY, count, filled
            if slot == at.TO_POOL:
                pool[filled] = value & at.VALUE_MASK
                filled += 1
            elif slot >= 0 and operation in (at.ARRAY, at.BITS):
                rows[count, slot], pool[filled] = filled, value
                filled += 1
            elif slot >= 0:
                rows[count, slot] = value & at.VALUE_MASK

            if operation == at.BLOB:
                position = (position + 7 & ~7) + 8 * value
            elif operation == at.BITS and slot < 0:
                position += value
            elif operation == at.BITS:
                # A mask becomes the list of its set bits. It is stored in chunks of 32 bits,
                # each with its first byte highest.
                head = filled
                for first in range(0, value, 32):
                    width = min(32, value - first)
                    chunk, position = _bits(data, position, width)
                    for bit in range(width):
                        if chunk >> max(width - 8 - (bit & ~7), 0) + (bit & 7) & 1:
                            pool[filled] = first + bit
                            filled += 1
                pool[head - 1] = filled - head
            elif operation == at.CHOICE:
                if value >= jump:
                    return at.CORRUPT, count, filled
                here += value
            elif operation == at.JUMP or (value == 0 and operation in (at.OPTIONAL, at.ARRAY)):
                here = jump
            elif operation == at.ARRAY:
                depth += 1
                left[depth] = value
            elif operation == at.NEXT:
                left[depth] -= 1
                if left[depth]:
                    here = jump
                else:
                    depth -= 1
        if position > end:
            return at.CUT_OFF, count, filled
        position = position + 7 & ~7
        count += entries[event, 1]
    return at.OK, count, filled


@step
def _varint(data: Bytes, position: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 63, 7):
        byte = data[position] if position < len(data) else 0
        position += 1
        value |= (byte & 127) << shift
        if byte < 128:
            break
    return (-(value >> 1) if value & 1 else value >> 1), position


@step
def _intern(data: Bytes, start: int, length: int, names: Ints) -> int:
    """The row of `names`, a hash table of (start, length), with this text; -1 if it is full."""
    code = 0
    for i in range(length):
        code = (code * 31 + data[start + i]) & 0xFFFFFF
    for probe in range(64):
        row = (code + probe * probe) % len(names)
        if names[row, 0] == 0:
            names[row, 0], names[row, 1] = start, length
        same = 0
        while same < length == names[row, 1] and data[names[row, 0] + same] == data[start + same]:
            same += 1
        if same == length == names[row, 1]:
            return row
    return -1


@kernel
def decode_tracker(
    data: Bytes, rows: Ints, stats: Ints, places: Ints, names: Ints, stack: Ints
) -> tuple[int, int, int, int]:
    """Returns a status, and how much of `rows`, `stats` and `places` is filled.

    This stream describes itself, so one decoder fits every build. An event is three values:
    the loops since the last, its id, and a struct.
    """
    data, names = borrowed(data), borrowed(names)
    position = loop = count = samples = placed = 0
    while position < len(data):
        if count == len(rows) or samples == len(stats):
            return at.TOO_MANY, count, samples, placed
        for column in range(at.TRACKER_COLUMNS):
            rows[count, column] = -1
        depth, field, item, index = 0, -1, 0, 0
        stack[0, 0], stack[0, 1] = 3, False  # values left, and whether each has a tag
        while depth or stack[0, 0]:
            if stack[depth, 0] <= 0:
                depth -= 1
                continue
            stack[depth, 0] -= 1
            field = -1
            if stack[depth, 1]:
                field, position = _varint(data, position)
            while position + 1 < len(data) and (
                data[position] == _CHOICE or (data[position] == _OPTIONAL and data[position + 1])
            ):
                position += 2
            if position + 1 >= len(data):
                return at.CUT_OFF, count, samples, placed
            kind, value = data[position], -1
            if kind in (_OPTIONAL, _BYTE, _FOUR, _EIGHT):
                position += 5 if kind == _FOUR else 9 if kind == _EIGHT else 2
                continue
            value, position = _varint(data, position + 1)
            if kind != _VARINT and not 0 <= value <= len(data) - position:
                return at.CUT_OFF, count, samples, placed
            if kind in (_ARRAY, _STRUCT) and depth + 1 < MAX_DEPTH:
                depth += 1
                stack[depth, 0], stack[depth, 1] = value, kind == _STRUCT
                continue
            if kind == _BLOB:
                start, position = position, position + value
                value = _intern(data, start, value, names)
                if value < 0:
                    return at.TOO_MANY, count, samples, placed
            elif kind != _VARINT:
                return at.CORRUPT, count, samples, placed
            if depth == 0 and stack[0, 0] == 2:
                loop = loop + value & 0xFFFFFFFF  # The game goes back by wrapping around.
                if value < 0 or loop > at.VALUE_MASK:
                    return at.CORRUPT, count, samples, placed
            elif depth == 0 and stack[0, 0] == 1:
                rows[count, at.LOOP], rows[count, at.ID] = loop, value
            elif depth == 1 and 0 <= field < at.TRACKER_COLUMNS - at.FIELDS:
                rows[count, at.FIELDS + field] = value
            elif depth == 2 and rows[count, at.ID] == at.STATS and 0 <= field < at.STATS_COLUMNS:
                stats[samples, field] = value
            elif depth == 2 and rows[count, at.ID] == at.POSITIONS:
                # Three items a unit: the step from the last unit's index, x and y.
                if placed == len(places):
                    return at.TOO_MANY, count, samples, placed
                index += value * (item == 0)
                places[placed, 0], places[placed, 1] = count, rows[count, at.FIELDS] + index
                places[placed, 1 + item] = value if item else places[placed, 1]
                placed, item = placed + (item == 2), (item + 1) % 3
        if position > len(data) or rows[count, at.LOOP] < 0:
            return at.CUT_OFF, count, samples, placed
        samples += rows[count, at.ID] == at.STATS
        count += 1
    return at.OK, count, samples, placed
