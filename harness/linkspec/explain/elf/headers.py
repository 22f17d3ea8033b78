"""An output's program headers, as a table to show beside a finding about them."""

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.elf_class import class_of, read_header
from linkmodel.formats.elf.records import Segment, as_records
from linkmodel.formats.errors import FormatError
from linkspec.explain.layout import columns, indented, shortened

_NUMBERS = ("offset", "vaddr", "filesz", "memsz", "align")
_TYPES = {kind.value: f"PT_{kind.name}" for kind in PT}
_MOST_ROWS = 16


def program_header_table(name: str, data: bytes) -> list[str]:
    """The fields as they stand in the file, even if no loader would take them."""
    try:
        header = read_header(name, data)
    except FormatError:
        return []
    record = class_of(header).phdr
    table = data[header.phoff : header.phoff + header.phnum * record.size]
    segments = as_records(
        Segment, record.iter_unpack(table[: len(table) // record.size * record.size])
    )
    rows = [
        (
            _TYPES.get(segment.type, hex(segment.type)),
            segment.permissions or "none",
            *(hex(getattr(segment, field)) for field in _NUMBERS),
        )
        for segment in segments
    ]
    head = ("p_type", "p_flags", *(f"p_{field}" for field in _NUMBERS))
    return [
        f"{name} has {len(data):#x} bytes; e_entry {header.entry:#x}, e_phoff {header.phoff:#x}, "
        f"e_phentsize {header.phentsize}, e_phnum {header.phnum}",
        *indented(shortened(columns([head, *rows]), _MOST_ROWS) if rows else []),
    ]
