"""The facts that are read off a Mach-O file. Each check returns its complaint, or None."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.macho.abi import LC, MH, N, S
from linkmodel.macho.file import MachO, Section, Segment, read_macho
from linkmodel.macho.image import LIBRARY_COMMANDS, Image
from linkmodel.macho.indirect import indirect_entries
from linkmodel.macho.nlist import Symbol
from linkmodel.macho.references import read_object
from linkspec.backends.elf.facts import sections, wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.backends.macho.check_atoms import letters
from linkspec.backends.macho.pointers import Pointers
from linkspec.backends.macho.system import SYSTEM_LIBRARY
from linkspec.backends.statements import among, check_statements
from linkspec.results import Observations
from linkspec.spec import macho as stated_as
from linkspec.spec.file_facts import Hex

_RULES = {
    **dict.fromkeys(("header", "commands", "segments", "sections"), "macho.structure"),
    **dict.fromkeys(("contains", "lacks"), "layout.contents"),
    "symbols": "macho.symbols",
    "relocations": "macho.bind",
    "needed": "macho.dylibs",
    "exports": "macho.exports",
}
_WITH_PATHS = (*LIBRARY_COMMANDS, LC.ID_DYLIB, LC.LOAD_DYLINKER, LC.RPATH)
Traits = dict[str, object]


def check_file(name: str, facts: stated_as.MachOFacts, folder: Path) -> Observations:
    return check_statements(name, facts, _File(Subject(name, folder)), _RULES)


def symbol_traits(file: MachO, symbol: Symbol) -> Traits:
    places = {N.ABS: "absolute", N.UNDF: "common" if symbol.is_common else "undefined"}
    section = file.sections[symbol.section - 1] if symbol.kind == N.SECT else None
    is_import = symbol.is_undefined and file.type != MH.OBJECT
    return {
        "bind": "local" if not symbol.is_external else "weak" if symbol.is_weak else "global",
        "visibility": "hidden" if symbol.is_hidden else "default",
        "size": symbol.value if symbol.is_common else None,
        "section": section.name if section else places.get(N(symbol.kind & N.SECT)),
        "value": symbol.value,
        "library": Pointers(Image(file)).library_of(symbol.ordinal) if is_import else None,
    }


@dataclass
class _File:
    """Its methods are named for the keys of a spec."""

    subject: Subject

    @cached_property
    def file(self) -> MachO:
        if self.subject.is_archive:
            raise UnsupportedFormat("the tables of an archive; state them of its members")
        return read_macho(self.subject.name, self.subject.data)

    @cached_property
    def image(self) -> Image:
        return Image(self.file)

    def header(self, stated: stated_as.MachOHeader) -> str | None:
        file, flags = self.file, stated_as.HEADER_FLAGS
        found: Traits = {word: bool(file.flags & flag) for word, flag in flags.items()}
        found |= {"type": wording.word_for(file.type, stated_as.FILE_TYPES), "machine": file.cpu}
        wanted = wording.stated_traits(stated, "flags") | stated.flags
        if stated.entry:
            entry = self.image.entry
            there = [s.name for s in file.symbols if s.value == entry and s.kind == N.SECT]
            there += (e.name for e in indirect_entries(file) if e.address == entry and e.name)
            there += [f"{entry:#x}"] if entry else ["none"]
            found["entry"] = stated.entry if stated.entry in there else there[0]
        return among("a header", stated, [wording.differences(wanted, found)])

    def commands(self, word: str, stated: str) -> str | None:
        kind = stated_as.COMMANDS[word]
        found = self.file.all(kind)
        if stated in ("present", "absent"):
            return among(f"LC_{kind.name}", stated, [[] for _ in found])
        paths = [self.file.string(c) if kind in _WITH_PATHS else None for c in found]
        wrong = [wording.differences({"path": stated}, {"path": path}) for path in paths]
        return among(f"LC_{kind.name}", stated, wrong)

    def segments(self, _: int, stated: stated_as.MachOSegment) -> str | None:
        for name in (name for name in stated.holds if not self._addresses(name)):
            return f"has no section or symbol {name}"
        what = f"a segment {wording.describe(wording.stated_traits(stated, 'absent'))}"
        matching = [list[str]()] * any(
            self._is_such(segment, stated) for segment in self.file.segments
        )
        return among(what, "absent" if stated.absent else stated, matching)

    def _addresses(self, name: str) -> list[int]:
        symbols = [s.value for s in self.file.symbols if s.name == name and s.kind == N.SECT]
        return [section.address for section in self._sections(name)] or symbols

    def _is_such(self, segment: Segment, stated: stated_as.MachOSegment) -> bool:
        flags = set(letters(segment.protection))
        return (
            stated.name in (None, segment.name)
            and (stated.flags is None or flags == set(stated.flags))
            and flags.isdisjoint(stated.without or "")
            and all(any(map(segment.holds, self._addresses(name))) for name in stated.holds)
        )

    def _sections(self, name: str) -> list[Section]:
        return [section for section in self.file.sections if name in (section.name, str(section))]

    def sections(self, name: str, stated: stated_as.MachOSection | str) -> str | None:
        found = [list(self._differences(section, stated)) for section in self._sections(name)]
        return among(f"a section {name}", stated, found)

    def _differences(self, section: Section, stated: stated_as.MachOSection | str) -> Iterator[str]:
        if isinstance(stated, str):
            return
        kind = wording.word_for(section.type, stated_as.SECTION_TYPES)
        found = {"size": section.size, "type": kind, "align": section.align}
        yield from wording.differences(wording.stated_traits(stated, "contains", "indirect"), found)
        for needle in (n for n in stated.contains if wording.needle_bytes(n) not in section.data):
            yield f"contents that lack {wording.needle_text(needle)}"
        if stated.indirect is not None:
            names = [e.name or "local" for e in indirect_entries(self.file) if e.section is section]
            if sorted(names) != sorted(stated.indirect):
                yield f"indirect {wording.listing(names)}, not {wording.listing(stated.indirect)}"

    def symbols(self, name: str, stated: stated_as.MachOSymbol | str) -> str | None:
        wanted = {} if isinstance(stated, str) else wording.stated_traits(stated)
        candidates = []
        for symbol in (s for s in self.file.symbols if s.name == name and s.kind != N.STAB):
            found = symbol_traits(self.file, symbol)
            if symbol.kind == N.SECT and "," in str(wanted.get("section")):
                found["section"] = str(self.file.sections[symbol.section - 1])
            candidates.append(wording.differences(wanted, found))
        return among(f"a symbol {name}", stated, candidates)

    def relocations(self, _: int, stated: stated_as.MachORelocation) -> str | None:
        wanted = wording.stated_traits(stated, "absent")
        is_qualified = "," in (stated.section or "")
        entries = (
            {"section": str(section) if is_qualified or not section else section.name, **traits}
            for section, traits in self._relocations()
        )
        matching = [list[str]()] * any(not wording.differences(wanted, entry) for entry in entries)
        what = f"a relocation {wording.describe(wanted)}"
        return among(what, "absent" if stated.absent else stated, matching)

    def _relocations(self) -> Iterator[tuple[Section | None, Traits]]:
        if self.file.type == MH.OBJECT:
            for section, atoms in read_object(self.file).atoms.items():
                for r in (reference for atom in atoms for reference in atom.references):
                    yield section, {"type": r.type, "symbol": r.label, "addend": r.addend}
            return
        for fixup in (*self.image.fixups, *self.image.lazy_binds):
            homes = (s for s in self.file.sections if 0 <= fixup.address - s.address < s.size)
            home = next(homes, None)
            named = self._pointees(fixup.addend) if fixup.kind == "rebase" else []
            for name, addend in named or [(fixup.name, fixup.addend)]:
                yield home, {"type": fixup.kind, "symbol": name, "addend": addend}

    def _pointees(self, address: int) -> list[tuple[str, int]]:
        """A rebase has no name, so it goes by the nearest symbols at or before its target."""
        homes = [
            number
            for number, section in enumerate(self.file.sections, 1)
            if 0 <= address - section.address < section.size and section.type != S.SYMBOL_STUBS
        ]
        own = (s for s in self.file.symbols if s.kind == N.SECT and s.section in homes)
        before = [symbol for symbol in own if symbol.value <= address]
        nearest = max((symbol.value for symbol in before), default=None)
        return [(s.name, address - s.value) for s in before if s.value == nearest]

    def needed(self, stated: tuple[str, ...]) -> str | None:
        own = dict.fromkeys(name for name, _ in self.image.libraries if name != SYSTEM_LIBRARY)
        says = f"needs {wording.listing(own)}, not {wording.listing(stated)}"
        return None if tuple(own) == stated else says

    def exports(self, name: str, stated: bool) -> str | None:
        return among(f"an export {name}", stated or "absent", [[]] * (name in self.image.exports))

    def contains(self, number: int, needle: str | Hex) -> str | None:
        return sections.check_contains(self.subject, number, needle)

    def lacks(self, number: int, needle: str | Hex) -> str | None:
        return sections.check_lacks(self.subject, number, needle)
