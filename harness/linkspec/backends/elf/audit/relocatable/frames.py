"""Unwind records in the output of `-r`. A linker may reorder them, so each is found by its code."""

from collections.abc import Iterator
from dataclasses import replace

from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, FrameRecord, split_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Relocations
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.tables.unloaded_search import Place, Settled
from linkspec.backends.elf.audit.tally import Fault

_Record = tuple[Section, FrameRecord]


def frame_outcomes(reader: PartialReader) -> Iterator[Settled]:
    """One for each relocation of an FDE of live code, and of its CIE."""
    plan, kept = reader.plan, _frames_by_function(reader)
    for section, file in plan.live.items():
        if section.name != ".eh_frame":
            continue
        records = {record.offset: record for record in split_eh_frame(section)}
        for fde in records.values():
            if fde.function is None or fde.cie is None:
                continue
            symbol = file.symbols[fde.function.symbol]
            code = file.section_of(symbol)
            if code is None or code not in plan.live or not code.size:
                continue
            if code not in reader.search.firm:
                yield from ["their function fits in several places"] * len(fde.relocations)
                continue
            host, start = reader.search.firm[code]
            offset = symbol.value + fde.function.addend
            pair = kept.get((host.number, start + offset))
            if pair is None:
                yield Fault(RULE, "frame", f"{code}+{offset:#x} has lost its unwind record")
                continue
            for own, new in zip((fde, records[fde.cie]), pair, strict=True):
                yield from _compare(reader, (section, own), new)


def _frames_by_function(reader: PartialReader) -> dict[tuple[int, int], tuple[_Record, _Record]]:
    """By section index and offset: the FDE and its CIE."""
    frames = {}
    for host in reader.search.named[".eh_frame"]:
        # GNU ld leaves the relocations of the records that it drops, with the type NONE.
        in_force = replace(host, relocations=Relocations.of(r for r in host.relocations if r.type))
        records = {record.offset: record for record in split_eh_frame(in_force)}
        for fde in records.values():
            if fde.function and fde.cie is not None:
                symbol = reader.output.symbols[fde.function.symbol]
                function = symbol.section_number, symbol.value + fde.function.addend
                frames[function] = (host, fde), (host, records[fde.cie])
    return frames


def _compare(reader: PartialReader, before: _Record, after: _Record) -> Iterator[Settled]:
    (section, own), (host, new) = before, after
    if _body(reader.plan, *before) != _body(reader.plan, *after):
        yield Fault(RULE, "frame", f"the unwind record at {section}+{own.offset:#x} has changed")
        return
    place = Place(host, new.offset - own.offset)
    for relocation in own.relocations:
        yield reader.search.settle(reader.read(section, place, relocation))


def _body(plan: Plan, section: Section, record: FrameRecord) -> bytes:
    """Without the length, the way to the CIE, relocated fields and padding."""
    body = bytearray(section.data[record.offset : record.offset + record.size])
    for relocation in record.relocations:
        if kind := plan.arch.relocations.get(relocation.type):
            at = relocation.offset - record.offset
            for index, bits in enumerate(kind.mask[: len(body) - at], at):
                body[index] &= ~bits
    return bytes(body[PC_BEGIN_OFFSET:].rstrip(b"\0"))
