"""Lists the features of a case's inputs that a linker must handle.

A refusal or a crash is explained by the features that the case has and the successfully linked
cases lack. Each feature is worded to follow "with", and the most specific come first.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.grade.exercise import Exercise, Requirements
from linkspec.grade.requirements import items, own_objects

_LONG_NAME = 32
_LONGEST_SHORT_MEMBER_NAME = 15


def features_of(
    exercise: Exercise, plans: Sequence[Plan], requirements: Requirements
) -> tuple[str, ...]:
    features = [f"an error to report ({kind})" for kind in items(requirements, "errors")]
    features += (f"the option {o}" for o in items(requirements, "options") if o != "-o")
    features += (kind for kind in items(requirements, "inputs") if kind != "objects")
    features += items(requirements, "relocations")
    for plan in plans:
        objects = own_objects(plan, exercise)
        sections = [s for file in objects for s in file.sections if s.is_loaded and s.size]
        features += _of_symbols(plan, objects)
        features += _of_sections(sections, plan.arch.page_size)
        features += _of_files(plan, objects, exercise)
    return tuple(dict.fromkeys(features))


def names_in(exercise: Exercise, plans: Sequence[Plan]) -> frozenset[str]:
    objects = (file for plan in plans for file in own_objects(plan, exercise))
    return frozenset({*exercise.files, *(s.name for file in objects for s in file.symbols)})


def _of_symbols(plan: Plan, objects: Sequence[ElfFile]) -> Iterator[str]:
    symbols = [symbol for file in objects for symbol in file.symbols[1:]]
    shared = [symbol for symbol in symbols if symbol.bind != STB.LOCAL]
    targets = [plan.symbols[symbol.name] for symbol in shared if symbol.name in plan.symbols]
    named = [s for s in symbols if s.type not in (STT.SECTION, STT.FILE) and s.shndx]
    relocated = [
        file.symbols[relocation.symbol]
        for file in objects
        for section in file.sections
        for relocation in section.relocations
        if section.is_loaded
    ]
    found = {
        "COMMON symbols": any(symbol.shndx == SHN.COMMON for symbol in shared),
        "absolute symbols": any(symbol.shndx == SHN.ABS for symbol in shared),
        "weak definitions": any(symbol.bind == STB.WEAK and symbol.shndx for symbol in shared),
        "a weak reference that nothing defines": any(
            target.weak_reference and target.definition.kind is Kind.UNDEFINED for target in targets
        ),
        "hidden symbols": any(symbol.visibility for symbol in shared),
        "several definitions of one global name": any(target.losers for target in targets),
        "a local symbol whose name another file defines too": any(
            symbol.bind == STB.LOCAL and symbol.name[:1].isalpha() and other.name == symbol.name
            for symbol in named
            for other in named
            if other is not symbol
        ),
        "a relocation against a section symbol": any(s.type == STT.SECTION for s in relocated),
        "a relocation against another local symbol": any(
            symbol.bind == STB.LOCAL and symbol.type != STT.SECTION for symbol in relocated
        ),
        "a library's variable that the program copies": bool(plan.copied),
        "a library's function whose address the program fixes": bool(plan.canonical),
        f"names of more than {_LONG_NAME} characters": any(len(s.name) > _LONG_NAME for s in named),
    }
    return (feature for feature, is_there in found.items() if is_there)


def _of_sections(sections: Sequence[Section], page: int) -> Iterator[str]:
    yield from (f"a {section.name} that is not empty" for section in sections)
    yield from (f"relocations in {section.name}" for section in sections if section.relocations)
    yield from (f"a {s.name} of more than a page" for s in sections if s.size > page)
    yield from (f"a {s.name} that is aligned to a page" for s in sections if s.align >= page)
    stored = [section for section in sections if section.type != SHT.NOBITS and not section.is_code]
    if all(section.flags & SHF.WRITE for section in stored):
        yield "no read-only data"
    if not any(section.flags & SHF.WRITE for section in stored):
        yield "no initialised data"


def _of_files(plan: Plan, objects: Sequence[ElfFile], exercise: Exercise) -> Iterator[str]:
    archives = [members for name, members in plan.archives.items() if name in exercise.files]
    members = [name.partition("(")[2][:-1] for members in archives for name in members]
    if any(len(name) > _LONGEST_SHORT_MEMBER_NAME for name in members):
        yield "long names of archive members"
    if any(member.wanted_by.endswith(")") and member.file in objects for member in plan.members):
        yield "an archive member that only another member needs"
    if len(archives) > 1:
        yield "more than one archive"
    if len(objects) > 1:
        yield "more than one object"
    names = Counter(s.name for file in objects for s in file.sections if s.is_loaded and s.size)
    yield from (f"{name} in more than one object" for name, count in names.items() if count > 1)
