"""Unwind records in the output of `-r`. A linker may reorder them, so each is found by its code."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from linkmodel.formats.elf.eh_frame import EH_FRAME, PC_BEGIN_OFFSET, FrameRecord, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Relocations
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.offsets.sites import Sites
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.tally import Fault, Faults

_Record = tuple[Section, FrameRecord]


def check_frames(reader: PartialReader, search: Search) -> Faults:
    """Each FDE of live code, and its CIE, has its bytes and its relocations."""
    plan, kept = reader.plan, _frames_by_function(reader)
    body = cache(partial(_body, plan))  # Many FDEs have one CIE.
    placed: list[tuple[Section, Place]] = []
    rows: list[int] = []
    counts = []
    for section in plan.inputs.listed((plan.is_live & plan.inputs.is_eh_frame).nonzero()[0]):
        first_site = int(plan.inputs.sections.first_site[plan.inputs.number_of[section]])
        row_of = {relocation: row for row, relocation in enumerate(section.relocations, first_site)}
        for fde, cie, code, offset in _live_frames(plan, section):
            if code not in search.firm:
                search.unchecked["their function fits in several places"] += len(fde.relocations)
                continue
            host, start = search.firm[code]
            pair = kept.get((host.number, start + offset))
            if pair is None:
                search.checked += 1
                message = f"{code}+{offset:#x} has lost its unwind record"
                yield search.blame(Fault(RULE, "frame", message), code)
                continue
            for own, (host, new) in zip((fde, cie), pair, strict=True):
                if body(section, own) != body(host, new):
                    search.checked += 1
                    message = f"the unwind record at {section}+{own.offset:#x} has changed"
                    yield search.blame(Fault(RULE, "frame", message), code)
                elif own.relocations:
                    placed.append((section, Place(host, new.offset - own.offset)))
                    rows += map(row_of.__getitem__, own.relocations)
                    counts.append(len(own.relocations))
    if placed:
        yield from search.check(Sites.at(plan.inputs, placed, numbers(rows), counts), reader.read)


def _live_frames(
    plan: Plan, section: Section
) -> Iterator[tuple[FrameRecord, FrameRecord, Section, int]]:
    """Each FDE with its CIE, and the section and offset of its function."""
    file = plan.live[section]
    records = {record.offset: record for record in split_eh_frame(section)}
    for fde in records.values():
        if (function := fde.function) and fde.cie is not None:
            symbol = file.symbols[function.symbol]
            code = file.section_of(symbol)
            if code and code in plan.live and code.size:
                yield fde, records[fde.cie], code, symbol.value + function.addend


def _frames_by_function(reader: PartialReader) -> dict[tuple[int, int], tuple[_Record, _Record]]:
    """By section index and offset: the FDE and its CIE."""
    frames = {}
    for host in reader.finder.hosts.named[EH_FRAME]:
        # GNU ld leaves the relocations of the records that it drops, with the type NONE.
        table = host.relocations.table
        in_force = replace(host, relocations=Relocations(table[table["type"] != 0]))
        records = {record.offset: record for record in split_eh_frame(in_force)}
        for fde in records.values():
            if fde.function and fde.cie is not None:
                symbol = reader.output.symbols[fde.function.symbol]
                function = symbol.section_number, symbol.value + fde.function.addend
                frames[function] = (host, fde), (host, records[fde.cie])
    return frames


def _body(plan: Plan, section: Section, record: FrameRecord) -> bytes:
    """Without the length, the way to the CIE, relocated fields and padding."""
    body = bytearray(section.data[record.offset : record.offset + record.size])
    for relocation in record.relocations:
        if kind := plan.arch.relocations.get(relocation.type):
            at = relocation.offset - record.offset
            for index, bits in enumerate(kind.mask[: len(body) - at], at):
                body[index] &= ~bits
    return bytes(body[PC_BEGIN_OFFSET:].rstrip(b"\0"))
