"""Checks the SFrame table that PT_GNU_SFRAME points to, which profilers use to walk the stack.

A linker that does not know SFrame writes no such segment. It concatenates the input sections, which
are then checked like any others.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from linkmodel.formats.elf.abi import EM, PF, SFRAME
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.elf.sframe import (
    FRAME_POINTER,
    HEADER,
    SORTED,
    Description,
    Record,
    SFrame,
    read_sframe,
)
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkmodel.link.sframes import Function, InputSFrames, read_input_sframes
from linkspec.backends.elf.audit.ownership import checked, unchecked
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

RULE = "unwind.sframe"

_REPEATS = 0x10
"""A flag in a record's first attribute, which says that its rows repeat for each PLT entry."""
_AROUND_FIELD = range(-3, 8)
_PLT_ENTRY = 16
_SP_PLUS = 0x03
"""A row whose one value, of one byte, is the distance from the stack pointer to the frame."""
_ENDBR, _JUMP = rb"(?:\xf3\x0f\x1e\xfa)?", rb"\xf2?\xff\x25.{4}"
_PLT_HEADER = re.compile(rb"\xff\x35.{4}" + _JUMP, re.DOTALL)
_PUSHES_INDEX = re.compile(_ENDBR + rb"(?:" + _JUMP + rb")?\x68.{4}", re.DOTALL)
_ONLY_JUMPS = re.compile(_ENDBR + _JUMP, re.DOTALL)


def without_sframes(plan: Plan) -> Plan:
    return replace(plan, live={s: file for s, file in plan.live.items() if s.name != SFRAME})


def check_sframe(plan: Plan, image: Image, segment: Segment, layout: Layout) -> Faults:
    # A linker that collects garbage may keep the records of what is left.
    may_be_kept = plan.command.gc_sections and not plan.script.source.has_sections
    sections = [s for s in plan.inputs.all_sections if s.name == SFRAME and s.size]
    try:
        inputs = read_input_sframes(plan, sections) if sections else None
    except FormatError as why:
        yield Reason(Code.UNCHECKED_TABLE, f"{SFRAME} is unchecked: {why}", SFRAME)
        return
    load = image.load_at(segment.vaddr)
    size = min(segment.memsz, load.vaddr + load.filesz - segment.vaddr) if load else 0
    try:
        table = read_sframe(SFRAME, image.read(segment.vaddr, size) if size > 0 else b"")
    except UnsupportedFormat as why:
        yield Reason(Code.UNCHECKED_TABLE, f"{SFRAME} is unchecked: {why}", SFRAME)
        return
    except FormatError as error:
        yield Fault(RULE, "damaged", str(error))
        return
    if inputs and table.form.version != inputs.form.version:
        message = f"{SFRAME} is unchecked: the linker converted it to version {table.form.version}"
        yield Reason(Code.UNCHECKED_TABLE, message, SFRAME)
        return
    if inputs:
        yield from check_header(inputs, table)
        yield checked(segment.vaddr, HEADER.size)

    starts = [segment.vaddr + table.distance(record) for record in table.records]
    if table.flags & SORTED:
        for low, high in pairwise(starts):
            if low > high:
                message = f"{SFRAME} says that it is sorted, but lists {low:#x} before {high:#x}"
                yield Fault(RULE, "order", message)
    listed = defaultdict(list)
    for start, record in zip(starts, table.records, strict=True):
        listed[start].append(record.description)

    wanted, missing, unplaced = set(), [], defaultdict(list)
    unmatched = Counter[Description]()  # The records that live code with no certain place needs.
    for function in inputs.functions if inputs else ():
        code, description = function.code, function.description
        address = layout.address(code, function.offset) if code else None
        is_live = plan.is_live[plan.inputs.sites.section[function.site]] or may_be_kept
        is_required = is_live and description.size and function.is_in_first_table
        if address is None:
            unplaced[description].append(function)
            if is_required and code in plan.live:
                unmatched[description] += 1
            continue
        wanted.add((address, description))
        if is_required and description not in listed.get(address, ()):
            missing.append((f"{code}+{function.offset:#x}", address))
    for name, address in missing:
        if address in listed:
            yield Fault(RULE, "changed", f"in {SFRAME}, the record for {name} has changed")
        else:
            yield Fault(RULE, "lacks", f"{SFRAME} has no record for {name}, at {address:#x}")

    for start, record in zip(starts, table.records, strict=True):
        yield from _own(segment.vaddr, table, record)
        if (start, record.description) in wanted:
            continue
        if _covers_an_input(layout, start, record.description.size):
            if not missing:
                message = f"{SFRAME} has a record for {start:#x} that no input gives that code"
                yield Fault(RULE, "stray", message)
        elif any(_is_at(image, start, function) for function in unplaced[record.description]):
            unmatched[record.description] -= 1
        elif (rows := _rows_of_plt(image, start, record.description)) is not None:
            if rows != record.description.rows:
                message = f"in {SFRAME}, the record for the PLT at {start:#x} misplaces the frame"
                yield Fault(RULE, "plt", message)
        else:
            reason = f"it is a record of {SFRAME} for code that is no live function or known PLT"
            yield unchecked(reason, segment.vaddr + record.offset, table.form.record_size)
    if +unmatched:
        message = f"{SFRAME} may lack records for code whose place is not certain"
        yield Reason(Code.UNCHECKED_TABLE, message, SFRAME)


def check_header(inputs: InputSFrames, table: SFrame) -> Faults:
    if table.form != inputs.form:
        message = (
            f"the header of {SFRAME} has another version, ABI or fixed offset than the inputs'"
        )
        yield Fault(RULE, "header", message)
    if table.flags & ~inputs.flags & FRAME_POINTER:
        message = f"{SFRAME} says that all functions keep a frame pointer, and an input does not"
        yield Fault(RULE, "header", message)


def _own(base: int, table: SFrame, record: Record) -> Faults:
    low, high = record.rows_span
    yield checked(base + record.offset, table.form.record_size)
    yield checked(base + low, high - low)


def _covers_an_input(layout: Layout, start: int, size: int) -> bool:
    _, starts, ends = layout.extents
    if not 0 <= start < start + size < 2**64:
        return False
    return bool(((starts < start + size) & (ends > start) & (starts < ends)).any())


def _is_at(image: Image, start: int, function: Function) -> bool:
    """Whether the function's bytes are at this address. This is for code that has no certain place,
    as when another section has the same bytes."""
    code, load, size = function.code, image.load_at(start), function.description.size
    if code is None or load is None or start + size > load.vaddr + load.filesz:
        return False
    patched = {each.offset + n for each in code.relocations for n in _AROUND_FIELD}
    pairs = zip(code.data[function.offset :], image.read(start, size), strict=False)
    return all(old == new or at in patched for at, (old, new) in enumerate(pairs, function.offset))


def _rows_of_plt(image: Image, start: int, description: Description) -> bytes | None:
    """Whether this is a right record for PLT code, which GNU ld adds on x86-64.

    In a PLT, only a `push` moves the stack pointer."""
    load, (size, _, attributes, rows) = image.load_at(start), description
    if image.header.machine != EM.X86_64 or load is None or not load.flags & PF.X:
        return None
    if attributes[0] & ~_REPEATS or not 0 < size <= load.vaddr + load.filesz - start:
        return None
    code = image.read(start, size)
    entries = [code[at : at + _PLT_ENTRY] for at in range(0, size, _PLT_ENTRY)]
    pushed_after = {push.end() if push else None for push in map(_PUSHES_INDEX.match, entries)}
    # Version 1 does not say how long an entry is.
    period = {1: _PLT_ENTRY, 3: attributes[-1]}.get(len(attributes)) or attributes[1]
    right = b""
    if _PLT_HEADER.match(code):  # The entry that jumps here has pushed its index.
        right = bytes((0, _SP_PLUS, 16, 6, _SP_PLUS, 24)) if size == _PLT_ENTRY else b""
    elif pushed_after == {None}:
        right = bytes((0, _SP_PLUS, 8)) if all(map(_ONLY_JUMPS.match, entries)) else b""
    elif len(pushed_after) == 1 and attributes[0] & _REPEATS and period == _PLT_ENTRY:
        right = bytes((0, _SP_PLUS, 8, pushed_after.pop() or 0, _SP_PLUS, 16))
    has_same_form = len(rows) == len(right) and rows[1::3] == right[1::3]
    return right if right and has_same_form else None
