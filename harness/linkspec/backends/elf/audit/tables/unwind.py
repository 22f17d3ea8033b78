"""Checks `.eh_frame_hdr`, and the records of `.eh_frame` that belong to no live function.

The records of live functions were checked when the layout was recovered. `.eh_frame_hdr` is the
sorted table in which an unwinder looks up an address. libgcc takes the last row that starts at or
before the address, and gives up if that row's FDE ends too soon. So if the search misses a
function, exceptions cannot pass through it, even though its FDE is right.
"""

from collections.abc import Generator
from struct import Struct

import numpy as np

from linkmodel.formats.elf.abi import PT, SHF
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, is_eh_frame
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import WORD, Segment
from linkmodel.formats.elf.tables import NONE, Numbers, positions, unsigned, wrapped
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unchecked
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.symbol_attributes import Linked
from linkspec.backends.elf.audit.tables.frame_records import Records, find_start, read_records
from linkspec.backends.elf.audit.tables.plt_frames import PltFrame, read_plt_frame
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Owned, Reason

_RULE, _FRAMES = "unwind.search-table", "unwind.frames"
_HEADER = Struct("<BBBBi")
_ENTRY = Struct("<ii")  # The function and its FDE, each counted from the header.
_FAR, _HIGHEST_OFFSET = 1 << 62, (1 << 31) - 1

# DW_EH_PE_* encodings. Unwinders search only a table in this form.
_PCREL_SDATA4, _UDATA4, _DATAREL_SDATA4, _OMIT = 0x1B, 0x03, 0x3B, 0xFF


def check_unwinding(linked: Linked) -> Faults:
    plan, image, layout = linked.plan, linked.image, linked.layout
    segment = image.segment(PT.GNU_EH_FRAME)
    try:
        if segment and segment.memsz:
            yield from _check_header(linked, segment)
            return
        if plan.command.eh_frame_hdr and len(layout.frames.address):
            yield Fault(_RULE, "missing", "there is no PT_GNU_EH_FRAME, despite --eh-frame-hdr")
        if (start := find_start(image, layout)) is not None:
            records = read_records(image, layout, start, _last(layout.frames.address))
            yield from _check_others(
                linked, records, positions(layout.frames.address, records.address)
            )
    except FormatError as error:
        if segment:
            yield Fault(_RULE, "damaged", f".eh_frame_hdr is damaged: {error}")


def _last(addresses: Numbers) -> int:
    return int(addresses.view(np.uint64).max(initial=0))


def _check_header(linked: Linked, segment: Segment) -> Faults:
    image, layout, base = linked.image, linked.layout, segment.vaddr
    version, pointer_form, count_form, entry_form, pointer = image.unpack(_HEADER, base)
    if version != 1:
        yield checked(base, segment.memsz)
        yield Fault(_RULE, "version", f".eh_frame_hdr has version {version}, not 1")
        return
    has_table = _OMIT not in (count_form, entry_form)
    is_usual = not has_table or (count_form, entry_form) == (_UDATA4, _DATAREL_SDATA4)
    if pointer_form != _PCREL_SDATA4 or not is_usual:
        message = ".eh_frame_hdr is unchecked: it uses an unusual encoding"
        yield Reason(Code.UNCHECKED_TABLE, message, ".eh_frame_hdr")
        return
    entries = _read_table(image, base) if has_table else numbers(())
    size = _HEADER.size + WORD.size * (1 + len(entries)) if has_table else _HEADER.size
    yield checked(base, size)
    if size > segment.memsz:
        message = f".eh_frame_hdr has {size} bytes, but PT_GNU_EH_FRAME has {segment.memsz}"
        yield Fault(_RULE, "size", message)

    start, frames = image.elf.wrap(base + 4 + pointer), layout.frames
    functions, fdes = entries[::2], entries[1::2]
    records = read_records(image, layout, start, max(_last(frames.address), _last(fdes)))
    known = positions(frames.address, records.address)
    says = f".eh_frame_hdr says that .eh_frame starts at {start:#x}"
    if len(lost := frames.address[known == NONE]):
        yield Fault(
            _RULE, "start", f"{says}, from where the FDE at {unsigned(lost[0]):#x} is not reached"
        )
        return
    if len(known) and image.unpack(WORD, unsigned(records.address[0]) + WORD.size)[0]:
        yield Fault(_RULE, "start", f"{says}, where there is no CIE")
    others_in_use = yield from _check_others(linked, records, known)
    if has_table:
        if count := _count_tombstones(image, base, records, functions):
            functions, fdes = functions[:-count], fdes[:-count]
        yield from _check_entries(layout, records, known, others_in_use, functions, fdes)
    elif len(known):
        yield from _check_terminator(linked.plan, records, _last(frames.address))


def _read_table(image: Image, base: int) -> Numbers:
    """Return the table's addresses in order: a function, its FDE, the next function, and so on."""
    (count,) = image.unpack(WORD, base + _HEADER.size)
    rows = image.table_bytes(_ENTRY, base + _HEADER.size + WORD.size, count * _ENTRY.size)
    entries: Numbers = np.frombuffer(rows, "<i4") + wrapped([base])
    return entries & 0xFFFFFFFF if image.elf.addr.size == WORD.size else entries


def _count_tombstones(image: Image, base: int, records: Records, functions: Numbers) -> int:
    """Count the final rows that stand for empty FDEs, and have the highest address that fits.

    mold 2.42 writes these. No search reaches them, so they break no rule. They are not accepted on
    a 32-bit CPU, where their address may wrap around at run time and hide the other rows."""
    is_tombstone = functions == wrapped([base + _HIGHEST_OFFSET])
    count = int(is_tombstone.sum()) if image.elf.addr.size > WORD.size else 0
    if not count or not is_tombstone[-count:].all():
        return 0
    return count if count <= (records.is_fde & (records.code_size == 0)).sum() else 0


def _check_terminator(plan: Plan, records: Records, last: int) -> Faults:
    """Check the terminator. Without a search table, an unwinder reads `.eh_frame` up to it."""
    if records.terminators and records.terminators[0] < last:
        yield Fault(_RULE, "terminator", ".eh_frame has a terminator before its last FDE")
    elif not records.terminators and any(is_eh_frame(s) and s.data == bytes(4) for s in plan.live):
        yield Fault(_RULE, "terminator", ".eh_frame has no terminator, though an input has one")


def _check_entries(
    layout: Layout,
    records: Records,
    known: Numbers,
    others_in_use: list[int],
    functions: Numbers,
    fdes: Numbers,
) -> Faults:
    """Check that the search table is sorted, and leads to the right FDE for all the code.

    `known` holds the indices of the placed functions' FDEs, and `others_in_use` those of other FDEs
    that must be found, such as the PLT's."""
    frames, listed = layout.frames, functions.view(np.uint64)
    faults = [
        Fault(_RULE, "order", f"the search table lists {listed[at]:#x} before {listed[at + 1]:#x}")
        for at in (listed[:-1] > listed[1:]).nonzero()[0]
    ]
    # Each column has one more entry, for the position NONE.
    starts, sizes = np.append(records.function, 0), np.append(records.code_size, 0)
    is_live, is_read = np.zeros(len(starts), bool), np.append(records.is_fde, False)
    starts[known], is_live[known] = frames.function, True
    row_fde = positions(fdes, records.address)
    for at in (~(is_live | is_read)[row_fde] | (starts[row_fde] != functions)).nonzero()[0]:
        message = f"the search table sends {listed[at]:#x} to {unsigned(fdes[at]):#x}"
        faults.append(Fault(_RULE, "wrong", f"{message}, which is not that function's FDE"))
    if faults:
        yield from faults
        return

    wanted = np.concatenate((known, numbers(others_in_use)))
    first, size = starts[wanted], sizes[wanted]
    row = listed.searchsorted(first.view(np.uint64), "right") - 1
    found = np.append(row_fde, NONE)[row]
    is_listed = (row != NONE) & (starts[found] == first)
    # The inputs' own FDEs may overlap. But no row for any other FDE may start inside a function.
    other_rows = np.append(functions[~is_live[row_fde]], _FAR)
    next_other = other_rows.take(other_rows.searchsorted(first, "right"), mode="clip")
    is_cut = (first < next_other) & (next_other < first + size)
    for at in ((size != 0) & (~is_listed | (sizes[found] < size) | is_cut)).nonzero()[0]:
        what, subject = "the code", ""
        if at < len(known):
            section, offset = layout.inputs.all_sections[frames.section[at]], frames.offset[at]
            what, subject = "the function", f"{section}{offset:+#x}" if offset else str(section)
        what += f" at {unsigned(first[at]):#x}"
        details = (f"its FDE is at {unsigned(records.address[wanted[at]]):#x}",)
        if not is_listed[at]:
            yield Fault(_RULE, "lacks", f"the search table lacks {what}", details, subject)
        elif is_cut[at]:
            message = f"a search for an address in {what} finds the row for {next_other[at]:#x}"
            yield Fault(_RULE, "hidden", message, details, subject)
        else:
            message = f"a search for {what} finds an FDE for {sizes[found[at]]} bytes of its"
            yield Fault(_RULE, "hidden", f"{message} {size[at]}", details, subject)


def _check_others(
    linked: Linked, records: Records, known: Numbers
) -> Generator[Fault | Reason | Owned, None, list[int]]:
    """Account for the records that belong to no live function. Returns the indices of those FDEs
    among them that are in use."""
    for address in records.terminators:
        yield checked(address, WORD.size)
    is_other = records.is_fde.copy()
    is_other[known[known != NONE]] = False
    guessed = positions(linked.layout.guessed_fdes, records.address)
    others_in_use: list[int] = guessed[guessed != NONE].tolist()
    is_other[others_in_use] = False
    others = is_other.nonzero()[0]
    is_used = np.zeros(len(records.address) + 1, bool)
    is_used[records.cie] = True
    for at in (records.is_cie & ~is_used[:-1]).nonzero()[0].tolist():
        yield from _own_unused(records, at, PC_BEGIN_OFFSET)

    for at, room in zip(others.tolist(), _rooms(linked.layout, records, others), strict=True):
        function, size = unsigned(records.function[at]), unsigned(records.code_size[at])
        fde, cie = (_bytes(linked.image, records, n) for n in (at, records.cie[at]))
        code = linked.image.stored_from(function)[:room]
        plt = read_plt_frame(linked.plan.arch, cie, fde, code)
        is_plt = plt and (plt.is_lazy or (plt.size and not _may_be_inputs(linked, plt, size)))
        if plt and is_plt:
            faults = list(_check_plt(plt, function, size, room))
            yield from faults
            if not faults and size != plt.size:
                why = "this FDE is for a PLT of a shape that the audit does not know"
                yield unchecked(why, unsigned(records.address[at]), len(fde))
            elif not faults:
                others_in_use.append(at)
            yield checked(unsigned(records.address[at]), len(fde))
        elif not size or (size <= room and _has_dead_fdes(linked.plan)):
            yield from _own_unused(records, at, _code_fields_end(linked.image, records, at))
        elif _is_repeat(linked.image, records, known, at):
            yield checked(unsigned(records.address[at]), len(fde))
        else:
            continue
        yield checked(unsigned(records.address[records.cie[at]]), len(cie))
    return others_in_use


def _bytes(image: Image, records: Records, at: int) -> bytes:
    return bytes(image.stored_from(unsigned(records.address[at]))[: records.size[at]])


def _code_fields_end(image: Image, records: Records, at: int) -> int:
    """Return an offset in an FDE that is past its address and size fields, whatever their form."""
    return min(PC_BEGIN_OFFSET + 2 * image.elf.addr.size, int(records.size[at]))


def _own_unused(records: Records, at: int, read: int) -> Faults:
    """Mark an unused record's first `read` bytes as checked, and the rest as free.

    An unwinder reads only those bytes as it skips the record."""
    address, size = unsigned(records.address[at]), int(records.size[at])
    yield checked(address, read)
    yield free(Freedom.UNUSED_UNWIND_RECORD, address + read, size - read)


def _rooms(layout: Layout, records: Records, fdes: Numbers) -> list[int]:
    """For each FDE, return the distance from its function to the next input code or FDE range."""
    if not len(fdes):
        return []
    placed, starts, ends = layout.extents
    is_code = (layout.inputs.sections.flags[placed] & SHF.EXECINSTR.value != 0) & (starts < ends)
    starts, ends = (np.sort(each[is_code].view(np.int64)) for each in (starts, ends))
    functions = records.function[fdes]
    is_inside = starts.searchsorted(functions, "right") > ends.searchsorted(functions, "right")
    described = records.function[records.is_fde & (records.code_size != 0)]
    stops = np.sort(np.concatenate((starts, described, [_FAR])))
    rooms = stops.take(stops.searchsorted(functions, "right"), mode="clip") - functions
    return list(np.where(is_inside, 0, np.maximum(rooms, 0)).tolist())


def _has_dead_fdes(plan: Plan) -> bool:
    """Whether the inputs have FDEs for dead code. A linker may keep those, even without the
    code."""
    code = plan.frames.code[plan.frames.cie != NONE]
    return bool(((code == NONE) | ~plan.is_live[code]).any())


def _may_be_inputs(linked: Linked, plt: PltFrame, size: int) -> bool:
    """Whether an FDE may be for a dead input function that only jumps through the GOT.

    Only its size tells such a function from a PLT entry."""
    return size < plt.size and size % 8 != 0 and _has_dead_fdes(linked.plan)


def _check_plt(plt: PltFrame, function: int, size: int, room: int) -> Faults:
    what = f"the FDE for the PLT at {function:#x}"
    if size > room:
        yield Fault(_FRAMES, "plt-overlap", f"{what} has {size} bytes, and so covers other code")
    elif size < plt.size or not size:
        whole = f"its {plt.size} bytes" if plt.size else "it"
        yield Fault(_FRAMES, "plt-size", f"{what} covers {size} bytes, and not {whole}")
    if plt.pushes_by:
        stated, true = plt.pushes_by
        message = f"{what} says that an entry has pushed a word after {stated} bytes, not {true}"
        yield Fault(_FRAMES, "plt-push", message)


def _is_repeat(image: Image, records: Records, known: Numbers, at: int) -> bool:
    """Whether an FDE duplicates that of a live function, as the FDE of a folded function may."""

    def meaning(position: int) -> tuple[bytes, int, bytes]:
        own, cie = (_bytes(image, records, n) for n in (position, records.cie[position]))
        rest = own[PC_BEGIN_OFFSET + WORD.size :]
        return cie.rstrip(b"\0"), int(records.code_size[position]), rest.rstrip(b"\0")

    twins = known[(known != NONE) & (records.function[known] == records.function[at])]
    return any(meaning(twin) == meaning(at) for twin in twins[:1].tolist())
