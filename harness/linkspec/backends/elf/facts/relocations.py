"""`relocations`: an object's, or those that a linked file leaves to the loader."""

from collections.abc import Iterator

from linkmodel.arch import BY_MACHINE
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import PT, SHF, SHT
from linkmodel.formats.elf.image import DynamicSymbol
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.backends.elf.facts.symbols import spellings
from linkspec.spec.file_facts import RelocationFacts
from linkspec.spec.vocabulary import relocation_types


def check_relocation(subject: Subject, _: int, facts: RelocationFacts) -> str | None:
    stated = wording.stated_traits(facts, "absent")
    entries = list(_dynamic(subject, facts) if subject.is_linked else _static(subject, facts))
    matching = [entry for entry in entries if not wording.differences(stated, entry)]
    if facts.absent:
        return f"has the relocation {wording.describe(matching[0])}" if matching else None
    if matching:
        return None
    complaint = f"has no relocation {wording.describe(stated)}"
    near = min(entries, key=lambda entry: len(wording.differences(stated, entry)), default=None)
    return f"{complaint}; the nearest is {wording.describe(near)}" if near else complaint


def _arch(name: str, machine: int) -> Arch:
    if machine not in BY_MACHINE:
        raise FormatError(f"{name} is for an unknown CPU ({machine})")
    return BY_MACHINE[machine]


def _type(number: int, arch: Arch, meant: set[int], facts: RelocationFacts) -> str:
    """In the spec's own word, if that stands for it."""
    return facts.type if facts.type and number in meant else arch.relocation_name(number)


def _static(subject: Subject, facts: RelocationFacts) -> Iterator[wording.Traits]:
    for file in subject.files:
        arch = _arch(file.name, file.header.machine)
        meant = relocation_types(facts.type or "", arch)
        for section in file.sections:
            for relocation in section.relocations:
                yield {
                    "section": section.name,
                    "type": _type(relocation.type, arch, meant, facts),
                    "symbol": file.symbol_name(relocation.symbol),
                    "addend": relocation.addend,
                }


def _dynamic(subject: Subject, facts: RelocationFacts) -> Iterator[wording.Traits]:
    image, arch = subject.image, _arch(subject.name, subject.header.machine)
    packed = (Relocation(at, arch.dynamic.relative, 0, image.word(at)) for at in image.relr)
    relocations = [*image.relocations, *image.plt_relocations, *packed]
    if not image.segment(PT.DYNAMIC):
        relocations = _applied_by_start_up(subject, facts, arch)
    meant = relocation_types(facts.type or "", arch)
    others = wording.stated_traits(facts, "absent", "section")
    for relocation in relocations:
        names = spellings(symbol) if (symbol := _symbol(subject, relocation)) else ("",)
        entry: dict[str, object] = {
            "type": _type(relocation.type, arch, meant, facts),
            "symbol": facts.symbol if facts.symbol in names else names[0],
            "addend": relocation.addend,
        }
        if facts.section:
            is_candidate = not wording.differences(others, entry)
            entry["section"] = _section_at(subject, relocation.offset) if is_candidate else "..."
        yield entry


def _symbol(subject: Subject, relocation: Relocation) -> DynamicSymbol | None:
    symbols = subject.image.symbols
    return symbols[relocation.symbol] if 0 < relocation.symbol < len(symbols) else None


def _applied_by_start_up(subject: Subject, facts: RelocationFacts, arch: Arch) -> list[Relocation]:
    """A static program has no loader, but its start-up code may apply a table for its IFUNCs."""
    irelative = (None, "irelative", arch.relocation_name(arch.dynamic.irelative))
    if facts.symbol or facts.type not in irelative:
        return []
    tables = [s for s in subject.sections if s.type in (SHT.REL, SHT.RELA) and s.is_loaded]
    return [entry for s in tables for entry in subject.image.relocations_at(s.address, s.size)]


def _section_at(subject: Subject, address: int) -> str:
    for section in subject.sections:
        is_tbss = section.flags & SHF.TLS and section.type == SHT.NOBITS  # It takes no addresses.
        if section.is_loaded and not is_tbss and 0 <= address - section.address < section.size:
            return section.name
    return ""
