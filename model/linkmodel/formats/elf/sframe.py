"""`.sframe`: a table from which a profiler can walk the stack, simpler than `.eh_frame`.

A header is followed by a record for each function, and then by the functions' rows. A row says
where the frame is, from some offset in the function onwards. Versions 1 to 3 differ in the records.
"""

from collections.abc import Sequence
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.errors import FormatError, UnsupportedFormat

SORTED, FRAME_POINTER, START_IS_PC_RELATIVE = 1, 2, 4
HEADER = Struct("<HBB3sBIIIII")

_MAGIC = 0xDEE2
_RECORDS = {1: Struct("<iIII1s"), 2: Struct("<iIII4s"), 3: Struct("<qII")}
"""The start, the size and the offset of the rows. Then their count, and the attributes."""
_BEFORE_ROWS = Struct("<H3s")
"""Version 3 stores the count and the attributes before the rows, and not in the record."""


class Description(NamedTuple):
    """A function's record without its address. A linker copies this unchanged."""

    size: int
    row_count: int
    attributes: bytes
    rows: bytes


class Record(NamedTuple):
    offset: int
    start: int
    """The function's start as it is stored. It is the first field, and an object relocates it."""
    description: Description
    rows_span: tuple[int, int]


class Form(NamedTuple):
    """Tables can be merged only if they have the same form."""

    version: int
    abi: bytes
    """The CPU, and the offsets of the frame pointer and the return address if they are fixed."""

    @property
    def record_size(self) -> int:
        return _RECORDS[self.version].size

    @property
    def start_size(self) -> int:
        return 8 if self.version == 3 else 4

    def record_offset(self, number: int) -> int:
        return HEADER.size + number * self.record_size


class SFrame(NamedTuple):
    form: Form
    flags: int
    records: list[Record]
    end: int

    def distance(self, record: Record) -> int:
        """In a linked file, the distance from the table's header to the record's function."""
        return record.start + (record.offset if self.flags & START_IS_PC_RELATIVE else 0)


def read_sframe(name: str, data: bytes, offset: int = 0) -> SFrame:
    """Reads the table at this offset. The offsets in the result count from the start of `data`."""
    body = offset + HEADER.size
    if body > len(data) or HEADER.unpack_from(data, offset)[0] != _MAGIC:
        raise FormatError(f"{name} does not start with an SFrame header")
    _, version, flags, abi, extra, count, row_count, rows_size, records_at, rows_at = (
        HEADER.unpack_from(data, offset)
    )
    if version not in _RECORDS or extra or flags & ~(SORTED | FRAME_POINTER | START_IS_PC_RELATIVE):
        raise UnsupportedFormat(f"{name} has an unknown version, flag or auxiliary header")
    layout, first, rows_start = _RECORDS[version], body + records_at, body + rows_at
    records_end, rows_end = first + count * layout.size, rows_start + rows_size
    if max(records_end, rows_end) > len(data):
        raise FormatError(f"{name} is shorter than its header says")
    records = []
    for at in range(first, records_end, layout.size):
        start, size, own_rows, *rest = layout.unpack_from(data, at)
        low = rows = rows_start + own_rows
        if version == 3:
            rows += _BEFORE_ROWS.size
            rest = list(_BEFORE_ROWS.unpack(data[low:rows].ljust(_BEFORE_ROWS.size, b"\0")))
        own_count, attributes = rest
        high = _skip_rows(data, rows, own_count, attributes[0], rows_end)
        if high > rows_end:
            raise FormatError(f"{name}: the rows of the record at {at:#x} lie outside the table")
        description = Description(size, own_count, attributes, data[rows:high])
        records.append(Record(at, start, description, (low, high)))
    if row_count != sum(record.description.row_count for record in records):
        raise FormatError(f"{name} does not have as many rows as its header says")
    return SFrame(Form(version, abi), flags, records, max(records_end, rows_end))


def _skip_rows(data: bytes, at: int, count: int, function_info: int, end: int) -> int:
    """A row has an offset in the function, a byte that gives a count and a size, and the values."""
    for _ in range(count):
        at += 1 << (function_info & 15)
        if at >= end:
            return at + 1
        at += 1 + ((data[at] >> 1 & 15) << (data[at] >> 5 & 3))
    return at


def write_sframe(form: Form, flags: int, functions: Sequence[tuple[int, Description]]) -> bytes:
    """Each function comes with its start as it is to be stored. Raises OverflowError."""
    layout, records, rows = _RECORDS[form.version], bytearray(), bytearray()
    for start, (size, row_count, attributes, own_rows) in functions:
        if start.bit_length() >= 8 * form.start_size:
            raise OverflowError
        if form.version == 3:
            records += layout.pack(start, size, len(rows))
            rows += _BEFORE_ROWS.pack(row_count, attributes)
        else:
            records += layout.pack(start, size, len(rows), row_count, attributes)
        rows += own_rows
    counts = len(functions), sum(description.row_count for _, description in functions), len(rows)
    header = HEADER.pack(_MAGIC, form.version, flags, form.abi, 0, *counts, 0, len(records))
    return header + records + rows
