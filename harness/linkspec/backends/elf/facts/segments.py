"""`header` and `segments`: what the kernel reads."""

from linkmodel.formats.elf.abi import PT, SHF, SHN, SHT, STT
from linkmodel.formats.elf.records import Segment
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.backends.elf.facts.symbols import find_wanted_symbols
from linkspec.spec.file_facts import HeaderFacts, SegmentFacts
from linkspec.spec.vocabulary import FILE_TYPES, MACHINES, SEGMENT_FLAGS, SEGMENT_TYPES


def check_header(subject: Subject, facts: HeaderFacts) -> str | None:
    header = subject.header
    found = {
        "type": wording.word_for(header.type, FILE_TYPES),
        "machine": wording.word_for(header.machine, MACHINES),
    }
    if wrong := wording.differences(wording.stated_traits(facts, "entry"), found):
        return f"has a header with {'; '.join(wrong)}"
    if facts.entry is None:
        return None
    try:
        addresses = [int(facts.entry, 0)]
    except ValueError:
        symbols = (entry.symbol for entry in find_wanted_symbols(subject, facts.entry))
        addresses = [s.value for s in symbols if subject.is_linked and s.shndx != SHN.UNDEF]
    return None if header.entry in addresses else f"starts at {header.entry:#x}, not {facts.entry}"


def check_segment(subject: Subject, _: int, facts: SegmentFacts) -> str | None:
    segments = [s for s in subject.image.segments if s.type == SEGMENT_TYPES[facts.type]]
    for name in facts.holds:
        holders = _holders(subject, name)
        if holders is None:
            return f"has no section or symbol {name}"
        segments = [segment for segment in segments if segment in holders]
    what = f"{facts.type} segment"
    what += f" that holds {wording.listing(facts.holds)}" if facts.holds else ""
    matching = [segment for segment in segments if _has_flags(segment, facts)]
    if facts.absent:
        return f"has a {what}, with flags {matching[0].permissions}" if matching else None
    if matching:
        return None
    if not segments:
        return f"has no {what}"
    wanted = f"without {facts.without}" if facts.flags is None else f"with flags {facts.flags}"
    return f"has no {what} {wanted}, only {wording.listing(s.permissions for s in segments)}"


def _has_flags(segment: Segment, facts: SegmentFacts) -> bool:
    flags = set(wording.letters_for(segment.flags, SEGMENT_FLAGS))
    return (facts.flags is None or flags == set(facts.flags)) and not flags & set(
        facts.without or ""
    )


def _holders(subject: Subject, name: str) -> list[Segment] | None:
    """The segments in which a section, or else a symbol, lies. None if there is no such name."""
    segments = subject.image.segments
    tls = [segment for segment in segments if segment.type == PT.TLS]
    others = [segment for segment in segments if segment.type != PT.TLS]
    # PT_TLS is a template with addresses of its own, which its zeroed part shares with other data.
    if sections := [s for s in subject.files[0].sections if s.name == name]:
        return [
            segment
            for s in sections
            if s.is_loaded
            for segment in (
                (tls if s.type == SHT.NOBITS else segments) if s.flags & SHF.TLS else others
            )
            if _covers(segment, s.address, s.size)
        ]
    if not (entries := find_wanted_symbols(subject, name)):
        return None
    symbols = [entry.symbol for entry in entries if 0 < entry.symbol.shndx < SHN.LORESERVE]
    return [
        segment
        for s in symbols
        for segment in (tls if s.type == STT.TLS else others)
        if _covers(segment, s.value + (segment.vaddr if s.type == STT.TLS else 0), s.size)
    ]


def _covers(segment: Segment, address: int, size: int) -> bool:
    return segment.vaddr <= address and address + size <= segment.end
