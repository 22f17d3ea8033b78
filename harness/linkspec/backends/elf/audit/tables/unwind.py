"""`.eh_frame_hdr`: the sorted table in which an unwinder looks up a function's FDE.

A function that the search misses cannot be unwound through, though its FDE is right.
"""

from itertools import pairwise
from struct import Struct

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import WORD, Segment
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Frame, Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "unwind.search-table"
_HEADER = Struct("<BBBBi")
_ENTRY = Struct("<ii")
_FDE = Struct("<IIiI")  # Length, distance back to the CIE, function and its size.

# DW_EH_PE_* encodings. Unwinders search only a table in this form.
_PCREL_SDATA4, _UDATA4, _DATAREL_SDATA4, _OMIT = 0x1B, 0x03, 0x3B, 0xFF


def check_search_table(plan: Plan, image: Image, layout: Layout) -> Faults:
    segment = image.segment(PT.GNU_EH_FRAME)
    if segment and segment.memsz:
        try:
            yield from _check(image, segment, layout)
        except FormatError as error:
            yield Fault(_RULE, "damaged", f".eh_frame_hdr is damaged: {error}")
    elif plan.command.eh_frame_hdr and layout.frames:
        yield Fault(_RULE, "missing", "there is no PT_GNU_EH_FRAME, despite --eh-frame-hdr")


def _check(image: Image, segment: Segment, layout: Layout) -> Faults:
    base = segment.vaddr
    version, pointer_form, count_form, entry_form, pointer = image.unpack(_HEADER, base)
    if version != 1:
        yield Fault(_RULE, "version", f".eh_frame_hdr has version {version}, not 1")
        return
    has_table = _OMIT not in (count_form, entry_form)
    is_usual = not has_table or (count_form, entry_form) == (_UDATA4, _DATAREL_SDATA4)
    if pointer_form != _PCREL_SDATA4 or not is_usual:
        message = ".eh_frame_hdr is unchecked: it uses an unusual encoding"
        yield Reason(Code.UNCHECKED_TABLE, message, ".eh_frame_hdr")
        return
    start = base + 4 + pointer
    records = _walk(image, start, max((frame.address for frame in layout.frames), default=0))
    lost = next((frame for frame in layout.frames if frame.address not in records), None)
    if lost:
        message = f".eh_frame_hdr says that .eh_frame starts at {start:#x}"
        message += f", from where the FDE at {lost.address:#x} is not reached"
        yield Fault(_RULE, "start", message)
    if not has_table:  # The unwinder then walks .eh_frame itself, as far as the first terminator.
        if 0 in records.values():
            yield Fault(_RULE, "terminator", ".eh_frame has a terminator before its last FDE")
        return
    (count,) = image.unpack(WORD, base + _HEADER.size)
    rows = image.table(_ENTRY, base + _HEADER.size + WORD.size, count * _ENTRY.size)
    limit = 256**image.elf.addr.size
    table = [Frame((base + pc) % limit, (base + fde) % limit) for pc, fde in rows]
    yield from _check_entries(image, table, layout)


def _walk(image: Image, address: int, last: int) -> dict[int, int]:
    """The length of each record by its address, up to `last`."""
    lengths = {}
    load = image.load_at(address)
    while load and address <= min(last, load.vaddr + load.filesz - WORD.size):
        (lengths[address],) = image.unpack(WORD, address)
        address += WORD.size + lengths[address]
    return lengths


def _check_entries(image: Image, table: list[Frame], layout: Layout) -> Faults:
    for first, second in pairwise(table):
        if first.function > second.function:
            message = f"the search table lists {first.function:#x} before {second.function:#x}"
            yield Fault(_RULE, "order", message)
    right = {frame.address: frame.function for frame in layout.frames}
    listed = {entry.function for entry in table}
    for entry in table:
        if right.get(entry.address) != entry.function and not _describes(image, entry):
            message = f"the search table sends {entry.function:#x} to {entry.address:#x}"
            yield Fault(_RULE, "wrong", f"{message}, which is not that function's FDE")
    for frame, fde in layout.frames.items():
        is_empty = not image.unpack(_FDE, frame.address)[3]
        if frame.function not in listed and not is_empty:
            message = f"the search table lacks the function at {frame.function:#x}"
            yield Fault(_RULE, "lacks", message, (f"its FDE is at {frame.address:#x}",), str(fde))


def _describes(image: Image, entry: Frame) -> bool:
    """For FDEs that the plan does not hold, such as the PLT's. Any pointer encoding is accepted."""
    if image.load_at(entry.address) is None:
        return False
    length, back, _, _ = image.unpack(_FDE, entry.address)
    field = entry.address + 2 * WORD.size
    values = {int.from_bytes(image.read(field, size), "little", signed=True) for size in (4, 8)}
    limit = 256**image.elf.addr.size
    functions = {(value + origin) % limit for value in values for origin in (0, field)}
    return bool(length and back) and entry.function in functions
