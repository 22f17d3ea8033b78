"""`.eh_frame_hdr`: the sorted table in which an unwinder looks up a function's FDE.

A function that the search misses cannot be unwound through, though its FDE is right.
"""

from struct import Struct

import numpy as np

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import WORD, Segment
from linkmodel.formats.elf.tables import NONE, Numbers, is_among, positions, unsigned, wrapped
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "unwind.search-table"
_HEADER = Struct("<BBBBi")
_ENTRY = Struct("<ii")  # The function and its FDE, each counted from the header.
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
    elif plan.command.eh_frame_hdr and len(layout.frames.address):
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
    frames = layout.frames
    last = int(frames.address.view(np.uint64).max(initial=0))
    records, has_terminator = _walk(image, start, last)
    for lost in frames.address[~is_among(frames.address, records)][:1]:
        message = f".eh_frame_hdr says that .eh_frame starts at {start:#x}"
        message += f", from where the FDE at {unsigned(lost):#x} is not reached"
        yield Fault(_RULE, "start", message)
    if not has_table:  # The unwinder then walks .eh_frame itself, as far as the first terminator.
        if has_terminator:
            yield Fault(_RULE, "terminator", ".eh_frame has a terminator before its last FDE")
        return
    (count,) = image.unpack(WORD, base + _HEADER.size)
    rows = image.table_bytes(_ENTRY, base + _HEADER.size + WORD.size, count * _ENTRY.size)
    entries = np.frombuffer(rows, "<i4") + wrapped([base])
    if image.elf.addr.size == WORD.size:
        entries &= 0xFFFFFFFF
    yield from _check_entries(image, entries[::2], entries[1::2], layout)


def _walk(image: Image, start: int, last: int) -> tuple[Numbers, bool]:
    """The address of each record up to `last`, and whether one of them is a terminator."""
    load = image.load_at(start)
    if load is None:
        return wrapped(()), False
    size = min(last + WORD.size, load.vaddr + load.filesz) - start
    data, unpack = image.read(start, max(size, 0)), WORD.unpack_from
    offsets, offset, has_terminator = [], 0, False
    while offset <= size - 4:
        offsets.append(offset)
        (length,) = unpack(data, offset)
        offset += 4 + length
        if not length:
            has_terminator = True
    return np.array(offsets, np.int64) + wrapped([start]), has_terminator


def _check_entries(image: Image, functions: Numbers, fdes: Numbers, layout: Layout) -> Faults:
    frames, listed = layout.frames, functions.view(np.uint64)
    for at in (listed[:-1] > listed[1:]).nonzero()[0]:
        message = f"the search table lists {listed[at]:#x} before {listed[at + 1]:#x}"
        yield Fault(_RULE, "order", message)
    known = positions(fdes, frames.address)
    is_right = known != NONE
    is_right[is_right] = frames.function[known[is_right]] == functions[is_right]
    for at in (~is_right).nonzero()[0]:
        function, fde = unsigned(functions[at]), unsigned(fdes[at])
        if not _describes(image, fde, function):
            message = f"the search table sends {function:#x} to {fde:#x}"
            yield Fault(_RULE, "wrong", f"{message}, which is not that function's FDE")
    for at in (~is_among(frames.function, functions)).nonzero()[0]:
        function, fde = unsigned(frames.function[at]), unsigned(frames.address[at])
        if image.unpack(_FDE, fde)[3]:  # An FDE of no code need not be listed.
            section, offset = layout.inputs.all_sections[frames.section[at]], frames.offset[at]
            message = f"the search table lacks the function at {function:#x}"
            subject = f"{section}{offset:+#x}" if offset else str(section)
            yield Fault(_RULE, "lacks", message, (f"its FDE is at {fde:#x}",), subject)


def _describes(image: Image, fde: int, function: int) -> bool:
    """For FDEs that the plan does not hold, such as the PLT's. Any pointer encoding is accepted."""
    if image.load_at(fde) is None:
        return False
    length, back, _, _ = image.unpack(_FDE, fde)
    field = fde + 2 * WORD.size
    values = {int.from_bytes(image.read(field, size), "little", signed=True) for size in (4, 8)}
    limit = 256**image.elf.addr.size
    functions = {(value + origin) % limit for value in values for origin in (0, field)}
    return bool(length and back) and function in functions
