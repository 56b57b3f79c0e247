"""The loops over a corpus's bytes, for `system/native.py` to compile.

An array is only a pointer here: it has no length, and nothing checks its bounds. Each `data` must
be followed by `chunks.PADDING` bytes that can be read, whatever they hold.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

__all__ = ["best_boundary", "beyond_ascii", "count_byte", "cut_lines", "join_spans"]

Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
UInt64s = NDArray[np.uint64]

_TAB, _LINE_FEED, _RETURN, _SPACE, _COMMENT = b"\t\n\r #"
_STEP = 64
_ODD = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_ALL = np.uint64(0xFFFFFFFFFFFFFFFF)
_inlined = njit(inline="always", error_model="numpy")


def _comparison(operator: str) -> Any:
    @intrinsic
    def compare(_context: Any, data: Any, _start: Any, _byte: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            pointer, start, byte = arguments
            vector = ir.VectorType(ir.IntType(8), _STEP)
            address = builder.bitcast(builder.gep(pointer, [start]), vector.as_pointer())
            first = builder.insert_element(vector(None), byte, ir.IntType(32)(0))
            copies = builder.shuffle_vector(
                first, first, ir.VectorType(ir.IntType(32), _STEP)(None)
            )
            passing = builder.icmp_unsigned(operator, builder.load(address, align=1), copies)
            return builder.bitcast(passing, ir.IntType(_STEP))

        return types.uint64(data, types.int64, types.uint8), generate

    return compare


# Each compares the 64 bytes from a position with one byte, and gives a bit for each.
_equal_to = _comparison("==")
_above = _comparison(">")


@intrinsic
def _eight_bytes(_context: Any, data: Any, _start: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, start = arguments
        address = builder.bitcast(builder.gep(pointer, [start]), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return types.uint64(data, types.int64), generate


@_inlined
def _within(bits: np.uint64, start: int, end: int) -> np.uint64:
    """Clear the bits of the bytes from `end` on."""
    return bits if end - start >= _STEP else bits & ((_ONE << np.uint64(end - start)) - _ONE)


@_inlined
def _last_bytes(data: Bytes, start: int, end: int) -> np.uint64:
    """Read one to eight bytes as a number."""
    return _eight_bytes(data, start) & (_ALL >> np.uint64(8 * (8 - (end - start))))


@_inlined
def _mixed(digest: np.uint64, number: np.uint64) -> np.uint64:
    digest = (digest ^ number) * _ODD
    return digest ^ (digest >> _HALF)


@_inlined
def _digest(data: Bytes, start: int, end: int, group: int) -> np.uint64:
    digest = np.uint64(group << 32 | (end - start)) * _ODD
    while end - start > 8:
        digest = _mixed(digest, _eight_bytes(data, start))
        start += 8
    return _mixed(digest, _last_bytes(data, start, end)) * _ODD


@_inlined
def _is_same(data: Bytes, start: int, other: int, length: int) -> bool:
    while length > 8:
        if _eight_bytes(data, start) != _eight_bytes(data, other):
            return False
        start += 8
        other += 8
        length -= 8
    return _last_bytes(data, start, start + length) == _last_bytes(data, other, other + length)


def count_byte(data: Bytes, size: int, byte: int) -> int:
    count = 0
    for start in range(0, size, _STEP):
        bits = _within(_equal_to(data, start, np.uint8(byte)), start, size)
        while bits:
            bits &= bits - _ONE
            count += 1
    return count


def best_boundary(data: Bytes, first: int, end: int) -> int:
    """Return the end of a blank line between two positions, or 0 if there is none.

    The lengths of the sentences before it choose it, so it stays while the rest of a file changes.
    """
    best = 0
    least = _ALL
    line_start = 0
    boundary = earlier = earliest = first
    for start in range(first, end, _STEP):
        bits = _within(_equal_to(data, start, _LINE_FEED), start, end)
        while bits:
            line_end = start + np.int64(trailing_zeros(bits))
            bits &= bits - _ONE
            is_blank = line_start > 0
            while is_blank and line_start < line_end:
                byte = data[line_start]
                is_blank = (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)
                line_start += 1
            line_start = line_end + 1
            if is_blank:
                lengths = (line_start - boundary) << 40 | (boundary - earlier) << 20
                digest = _mixed(_mixed(_ODD, np.uint64(lengths | (earlier - earliest))), _ONE)
                if digest <= least:
                    least = digest
                    best = line_start
                earliest = earlier
                earlier = boundary
                boundary = line_start
    return best


def beyond_ascii(data: Bytes, size: int, found: Bytes) -> int:
    """Copy each run of bytes that are not ASCII into `found`, which takes `size` + 1.

    A blank follows each run. So the data is UTF-8 exactly if these are. Return their length.
    """
    length = 0
    for start in range(0, size, _STEP):
        bits = _within(_above(data, start, 127), start, size)
        while bits:
            position = start + np.int64(trailing_zeros(bits))
            bits &= bits - _ONE
            found[length] = data[position]
            length += 1
            if position + 1 == size or data[position + 1] < 128:
                found[length] = _SPACE
                length += 1
    return length


def join_spans(data: Bytes, starts: Int32s, ends: Int32s, count: int, joined: Bytes) -> int:
    """Copy spans into `joined`, each with a line feed, and return the length of that."""
    length = 0
    for span in range(count):
        start = np.int64(starts[span])
        size = np.int64(ends[span]) - start
        for offset in range(size):
            joined[length + offset] = data[start + offset]
        joined[length + size] = _LINE_FEED
        length += size + 1
    return length


def cut_lines(
    data: Bytes,
    size: int,
    lines: int,
    group_ends: Int32s,
    groups: int,
    has_comments: int,
    field_ends: Int32s,
    line_ends: Int32s,
    widths: Int32s,
    codes: Int32s,
    table: UInt64s,
    table_bits: int,
    values: Int32s,
    counts: Int32s,
) -> int:
    """Cut `lines` lines at their tabs, and give equal groups of fields equal codes.

    A group has the columns up to its `group_ends`. `field_ends` is scratch, with a place for each
    column. Each line gets its `line_ends` and `widths`, and in each group's row of `codes` a number
    from 1. That stays 0 where the group is empty or missing, and in a comment that has no tab.

    `table` and `counts` start as zeros. `values` gets the start, end, group and code of each
    distinct value, and has room for half as many as the table. Return their number, or -1 if
    there is no room.
    """
    columns = group_ends[groups - 1]
    last_slot = (1 << table_bits) - 1
    distinct = 0
    line = 0
    line_start = 0
    width = 0
    for position in range(0, size, _STEP):
        line_feeds = _equal_to(data, position, _LINE_FEED)
        bits = _within(line_feeds | _equal_to(data, position, _TAB), position, size)
        while bits:
            offset = trailing_zeros(bits)
            bits &= bits - _ONE
            field_end = position + np.int64(offset)
            if width < columns:
                field_ends[width] = field_end
            width += 1
            if not (line_feeds >> np.uint64(offset)) & _ONE:
                continue
            line_ends[line] = field_end
            widths[line] = width
            start = line_start
            is_comment = has_comments and width == 1 and data[line_start] == _COMMENT
            for group in range(0 if is_comment else groups):
                end = np.int64(field_ends[min(group_ends[group], width) - 1])
                if end > start:
                    digest = _digest(data, start, end, group)
                    slot = np.int64(digest >> np.uint64(64 - table_bits))
                    # A slot has half of a digest, and the value's number from 1.
                    while table[slot]:
                        value = 4 * (np.int64(table[slot] & _LOW_HALF) - 1)
                        if (
                            table[slot] >> _HALF == digest & _LOW_HALF
                            and values[value + 1] - values[value] == end - start
                            and values[value + 2] == group
                            and _is_same(data, start, np.int64(values[value]), end - start)
                        ):
                            break
                        slot = (slot + 1) & last_slot
                    if not table[slot]:
                        if 2 * distinct >= last_slot:
                            return -1
                        counts[group] += 1
                        values[4 * distinct] = start
                        values[4 * distinct + 1] = end
                        values[4 * distinct + 2] = group
                        values[4 * distinct + 3] = counts[group]
                        distinct += 1
                        table[slot] = digest << _HALF | np.uint64(distinct)
                    value = 4 * (np.int64(table[slot] & _LOW_HALF) - 1)
                    codes[group * lines + line] = values[value + 3]
                start = end + 1
            line += 1
            line_start = field_end + 1
            width = 0
    return distinct
