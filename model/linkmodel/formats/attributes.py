"""Build attributes, in which an object says what it needs of the CPU. Arm and RISC-V have them.

The section is a list of tags with values, in two nested wrappers that each state their length: one
for the vendor who defines the tags, and one for the part of the file to which they apply.
"""

from collections.abc import Callable, Iterator

from linkmodel.formats.elf.records import WORD, encode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.stream import Stream

Attributes = dict[int, int | str]
_VERSION, _WHOLE_FILE = b"A", b"\x01"
_WHAT = "the table of attributes"


class Incompatible(FormatError):
    """Two files have values of an attribute that the ABI tells a linker to refuse together."""


def read_attributes(
    data: bytes, vendor: str, kinds: Callable[[int], tuple[type[int] | type[str], ...]]
) -> Attributes:
    """One vendor's attributes for the whole file. `kinds` gives the types of the values that follow
    a tag. If a tag is repeated, its last value counts."""
    if not data.startswith(_VERSION):
        raise UnsupportedFormat(f"{_WHAT} is of an unknown version")
    found: Attributes = {}
    for _, of_vendor in _wrapped(Stream(_WHAT, data, len(_VERSION)), 0):
        if of_vendor.string() != vendor:
            continue
        for scope, table in _wrapped(of_vendor, len(_WHOLE_FILE)):
            while scope == _WHOLE_FILE and table.has_more:
                tag = table.leb()
                for kind in kinds(tag):
                    found[tag] = table.string() if kind is str else table.leb()
    return found


def read_subsections(data: bytes) -> dict[str, Attributes]:
    """AArch64's attributes, by subsection. A subsection has only numbers or only strings."""
    if not data.startswith(_VERSION):
        raise UnsupportedFormat(f"{_WHAT} is of an unknown version")
    found: dict[str, Attributes] = {}
    for _, table in _wrapped(Stream(_WHAT, data, len(_VERSION)), 0):
        own = found.setdefault(table.string(), {})
        _is_optional, has_strings = table.take(2)
        while table.has_more:
            tag = table.leb()
            own[tag] = table.string() if has_strings else table.leb()
    return found


def _wrapped(stream: Stream, head_size: int) -> Iterator[tuple[bytes, Stream]]:
    """Splits a stream into records, each of `head_size` bytes, a length and a body."""
    while stream.has_more:
        head = stream.take(head_size)
        size = stream.number(WORD.size) - head_size - WORD.size
        if size < 0:
            stream.refuse("has a part that is shorter than its own length")
        yield head, Stream(_WHAT, stream.take(size))


def write_attributes(vendor: str, attributes: Attributes) -> bytes:
    body = b"".join(_write(tag) + _write(value) for tag, value in sorted(attributes.items()))
    body = _WHOLE_FILE + WORD.pack(len(_WHOLE_FILE) + WORD.size + len(body)) + body
    body = _write(vendor) + body
    return _VERSION + WORD.pack(WORD.size + len(body)) + body


def _write(value: int | str) -> bytes:
    if isinstance(value, str):
        return encode_name(value) + b"\0"
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _write(value >> 7)
