"""The facts that are read off a COFF object, a library or an image. The file may be garbage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linkmodel.formats.archive import is_archive
from linkmodel.pe.abi import CLASS, PERMISSIONS, SCN, SYM, permissions
from linkmodel.pe.coff import CoffFile, Section, Symbol
from linkmodel.pe.image import Image, is_image, read_image
from linkmodel.pe.library import Import, read_library
from linkmodel.pe.read_coff import read_coff
from linkmodel.pe.tables import (
    read_base_relocations,
    read_delay_imports,
    read_exports,
    read_imports,
)
from linkspec.backends.elf.facts import sections as bytes_facts
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.backends.statements import among, check_statements
from linkspec.results import Observations
from linkspec.spec import pe as stated_as
from linkspec.spec.pe import BASED_NAMES, SELECTIONS, PeFacts

SYSTEM_DLL = "kernel32.dll"
_RULES = {
    "header": ("pe.structure", "object.header"),
    "sections": ("pe.structure", "object.sections"),
    "symbols": ("pe.import-library", "object.symbols"),
    "relocations": ("pe.base-relocation", "object.relocations"),
    "needed": ("pe.import", ""),
    "exports": ("pe.export", ""),
    "imports": ("pe.import", ""),
    "contains": ("layout.contents", "object.stages"),
    "lacks": ("layout.contents", "object.stages"),
}
"""For each key: the rule for what a linker wrote, and the rule for its inputs."""


def check_file(name: str, facts: PeFacts, folder: Path) -> Observations:
    is_input = name.endswith((".o", ".a", ".i", ".s"))
    rules = {key: pair[is_input] for key, pair in _RULES.items()}
    return check_statements(name, facts, _File(Subject(name, folder)), rules)


def matching(facts: stated_as.PeRelocation, entries: list[dict[str, object]]) -> str | None:
    stated = wording.stated_traits(facts, "absent")
    found = next((entry for entry in entries if not wording.differences(stated, entry)), None)
    if facts.absent:
        return f"has the relocation {wording.describe(found)}" if found else None
    return None if found else f"has no relocation {wording.describe(stated)}"


def section_type(flags: int) -> str:
    if flags & (SCN.CNT_CODE | SCN.MEM_EXECUTE):
        return "code"
    return "bss" if flags & SCN.CNT_UNINITIALIZED_DATA else "data"


def selection(section: Section | None) -> str:
    comdat = section and section.comdat
    return wording.word_for(comdat.selection, SELECTIONS) if comdat else "none"


def symbol_traits(file: CoffFile, symbol: Symbol) -> dict[str, object]:
    section, binds = (
        file.section_of(symbol),
        {"global": CLASS.EXTERNAL, "weak": CLASS.WEAK_EXTERNAL},
    )
    elsewhere = "common" if symbol.is_common else "absolute" if symbol.section else "undefined"
    return {
        "bind": wording.word_for(symbol.storage, binds) if symbol.is_global else "local",
        "type": "func" if symbol.is_function else "notype",
        "size": symbol.value if symbol.is_common else None,
        "section": section.name if section else elsewhere,
        "value": symbol.value,
        "comdat": selection(section),
        "fallback": None if symbol.fallback is None else file.symbols[symbol.fallback].name,
    }


@dataclass(frozen=True)
class _File:
    """It has a method for each key, which returns its complaint or None."""

    subject: Subject

    @cached_property
    def _image(self) -> Image | None:
        name, data = self.subject.name, self.subject.data
        return read_image(name, data) if is_image(data) else None

    @property
    def _linked(self) -> Image:
        return self._image or read_image(self.subject.name, b"")

    @cached_property
    def _members(self) -> tuple[CoffFile | Import, ...]:
        name, data = self.subject.name, self.subject.data
        return read_library(name, data).members if is_archive(data) else (read_coff(name, data),)

    @property
    def _objects(self) -> list[CoffFile]:
        return [member for member in self._members if isinstance(member, CoffFile)]

    def header(self, facts: stated_as.PeHeader) -> str | None:
        found: dict[str, object] = dict.fromkeys(facts.STATES_ONE_OF) | {"machine": "x86_64"}
        if image := self._image:
            found |= {"type": "dll" if image.is_dll else "exe", "movable": image.can_move}
            found |= {"base": image.base, "entry": facts.entry}  # The audit finds the entry.
        elif self._members:
            found["type"] = "object"
        return among("a header", facts, [wording.differences(wording.stated_traits(facts), found)])

    def sections(self, name: str, facts: stated_as.PeSection | str) -> str | None:
        if image := self._image:
            parts = [(s, image.section_alignment, None) for s in image.segments if s.name == name]
        owners = () if image else self._objects
        own = [(s, s.align, s) for file in owners for s in file.sections if s.name == name]
        candidates = []
        for part, align, section in parts if image else own:
            found = {"size": part.size, "align": align, "comdat": selection(section)}
            found |= {"type": section_type(part.flags), "flags": permissions(part.flags)}
            wrong = []
            if not isinstance(facts, str):
                stated = wording.stated_traits(facts, "contains")
                if facts.flags is not None:
                    stated["flags"] = wording.in_order(facts.flags, PERMISSIONS)
                lacking = (n for n in facts.contains if wording.needle_bytes(n) not in part.data)
                wrong = wording.differences(stated, found)
                wrong += [f"contents that lack {wording.needle_text(n)}" for n in lacking]
            candidates.append(wrong)
        return among(f"a section {name}", facts, candidates)

    def symbols(self, name: str, facts: stated_as.PeSymbol | str) -> str | None:
        stated = {} if isinstance(facts, str) else wording.stated_traits(facts)
        entries = self._symbols(name, stated.get("fallback"))
        return among(f"a symbol {name}", facts, [wording.differences(stated, e) for e in entries])

    def _symbols(self, name: str, fallback: object) -> Iterator[dict[str, object]]:
        for member in self._members:
            if isinstance(member, Import) and name in member.names:
                kind = "func" if name == member.symbol else "notype"
                traits = dict.fromkeys(stated_as.PeSymbol.STATES_ONE_OF)
                yield traits | {"bind": "global", "type": kind, "comdat": "none"}
            for symbol in member.symbols.values() if isinstance(member, CoffFile) else ():
                if symbol.name == name and isinstance(member, CoffFile):
                    yield symbol_traits(member, symbol) | _fallback(member, symbol, fallback)

    def relocations(self, _: int, facts: stated_as.PeRelocation) -> str | None:
        if image := self._image:
            if facts.symbol or facts.addend is not None:
                return None  # Only the plan knows them, and the audit holds the image to the plan.
            homes = ((image.segment_at(at), kind) for at, kind in read_base_relocations(image))
            return matching(
                facts, [{"section": s and s.name, "type": BASED_NAMES[k]} for s, k in homes]
            )
        entries: list[dict[str, object]] = [
            {"section": s.name, "type": r.type.name, "addend": r.addend}
            | {"symbol": file.symbols[r.symbol].name}
            for file in self._objects
            for s in file.sections
            for r in s.relocations
        ]
        return matching(facts, entries)

    def needed(self, stated: tuple[str, ...]) -> str | None:
        return needs({descriptor.dll for descriptor in read_imports(self._linked)}, stated)

    def exports(self, name: str, facts: stated_as.ExportFacts | bool) -> str | None:
        table = read_exports(self._linked)
        found = table.named(name)
        if isinstance(facts, bool):
            return among(f"an export {name}", facts or "absent", [[]] * bool(found))
        if facts.noname and facts.ordinal is not None:
            found = found or table.entries.get(facts.ordinal)
        if found is None:
            return f"lacks an export {name}"
        traits = {"ordinal": found.ordinal, "forward": found.forward or "none"}
        traits["noname"] = all(ordinal != found.ordinal for _, ordinal in table.names)
        stated = wording.stated_traits(facts, "data")
        return among(f"an export {name}", facts, [wording.differences(stated, traits)])

    def imports(self, name: str, facts: stated_as.ImportFacts | str) -> str | None:
        """The audit sees to an import that must be there. A linker may keep one that is dead."""
        descriptors = (*read_imports(self._linked), *read_delay_imports(self._linked))
        found = [list[str]() for each in descriptors for slot in each.slots if slot.wanted == name]
        return among(f"an import {name}", facts, found) if facts == "absent" else None

    def contains(self, number: int, needle: str) -> str | None:
        return bytes_facts.check_contains(self.subject, number, needle)

    def lacks(self, number: int, needle: str) -> str | None:
        return bytes_facts.check_lacks(self.subject, number, needle)


def needs(dlls: set[str], stated: tuple[str, ...]) -> str | None:
    found, wanted = ({name.lower() for name in names} - {SYSTEM_DLL} for names in (dlls, stated))
    listings = wording.listing(sorted(found)), wording.listing(stated)
    return None if found == wanted else "needs {}, not {}".format(*listings)


def _fallback(file: CoffFile, symbol: Symbol, stated: object) -> dict[str, object]:
    """Compilers make up the fallback's name, so a spec may say where it is instead."""
    if symbol.fallback is None:
        return {}
    other = file.symbols[symbol.fallback]
    is_zero = (other.section, other.value) == (SYM.ABSOLUTE, 0)
    place = "zero" if is_zero else symbol_traits(file, other)["section"]
    return {"fallback": place} if place == stated else {}
