"""Reads the facts about a Mach-O object or image."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from linkmodel.formats.archive import is_archive
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.macho.abi import LC, MH, N_DESC, VM_PROT, WORD, N
from linkmodel.macho.file import MachO, read_macho
from linkmodel.macho.image import LIBRARY_COMMANDS, Image
from linkmodel.macho.indirect import indirect_entries
from linkmodel.macho.references import read_object
from linkspec.facts.reader import Entry, Reader, Traits, number, spelled, text
from linkspec.facts.wording import letters_for, word_for
from linkspec.spec import macho as words

SYSTEM_LIBRARY = "/usr/lib/libSystem.B.dylib"
_WITH_PATHS = (*LIBRARY_COMMANDS, LC.ID_DYLIB, LC.LOAD_DYLINKER, LC.RPATH)
_PLACES = {"ABSOLUTE_SYM": "absolute", "UNDEFINED": "undefined"}
_BINDS = {"STANDARD": "bind", "LAZY": "lazy-bind", "WEAK": "weak-bind"}


class MachOReader(Reader):
    FORMAT = "macho"

    @cached_property
    def _file(self) -> MachO:
        if self.name.endswith(".a") and is_archive(self.data):
            raise UnsupportedFormat("the tables of an archive; state them of its members")
        return read_macho(self.name, self.data)

    @cached_property
    def _image(self) -> Image:
        return Image(self._file)

    @cached_property
    def _universal(self) -> Any:
        """LIEF's parse, which is a universal file with one binary. It must outlive any use of that
        binary."""
        file, image = self._file, self._image

        def validate() -> object:
            tables = image.libraries, image.exports, image.fixups, image.lazy_binds
            return tables, file.symbols, [*indirect_entries(file)]

        return self.parse("MachO", self.data, validate)

    @cached_property
    def _sections(self) -> list[Any]:
        return self.complete("sections", self._file.sections, self._universal[0].sections)

    @cached_property
    def _symbols(self) -> list[Any]:
        """Without debugging entries, and those that LIEF makes up for exports and binds."""
        ours = self._file.symbols
        listed = (symbol for symbol in self._universal[0].symbols if symbol.origin.name == "SYMTAB")
        return [s for s in self.complete("symbols", ours, listed) if not s.raw_type & N.STAB]

    @cached_property
    def _defined(self) -> list[Any]:
        return [symbol for symbol in self._symbols if symbol.type.name == "SECTION"]

    def _libraries(self) -> list[str]:
        ours, libraries = self._image.libraries, self._universal[0].libraries
        names = (text(each.name) for each in libraries if each.command.name != "ID_DYLIB")
        return self.complete("libraries", ours, names)

    def header(self, _: str, stated: Traits) -> list[Entry]:
        file, bits = self._file, words.HEADER_FLAGS
        found: dict[str, object] = {word: bool(file.flags & bit) for word, bit in bits.items()}
        found |= {"type": word_for(file.type, words.FILE_TYPES), "machine": file.cpu}
        if "entry" in stated:
            entry = self._image.entry
            there = [text(symbol.name) for symbol in self._defined if symbol.value == entry]
            there += (e.name for e in indirect_entries(file) if e.address == entry and e.name)
            found["entry"] = spelled(stated["entry"], *there, f"{entry:#x}" if entry else "none")
        return [Entry(found)]

    def commands(self, word: str, _: Traits) -> Iterator[Entry]:
        for command in self._file.all(kind := words.COMMANDS[word]):
            yield Entry({"path": self._file.string(command) if kind in _WITH_PATHS else None})

    def segments(self, facts: words.MachOSegment) -> dict[int, str]:
        named = ((n, s) for n, s in enumerate(self._file.segments) if facts.name in (None, s.name))
        return {n: letters(s.protection) for n, s in named}

    def holders(self, name: str) -> set[int] | None:
        addresses = [s.virtual_address for s in self._sections if name == _name(s, name)]
        addresses = addresses or [s.value for s in self._defined if text(s.name) == name]
        holders = {n for n, s in enumerate(self._file.segments) if any(map(s.holds, addresses))}
        return holders if addresses else None

    def sections(self, name: str, _: Traits) -> Iterator[Entry]:
        for section, own in zip(self._sections, self._file.sections, strict=True):
            if name == _name(section, name):
                kind = word_for(number(section.type), words.SECTION_TYPES)
                found = {"size": section.size, "type": kind, "align": 1 << section.alignment}
                found["contains"] = b"" if kind.endswith("zerofill") else bytes(section.content)
                # LIEF does not say which entries of the indirect symbol table are a section's.
                slots = (e for e in indirect_entries(self._file) if e.section is own)
                yield Entry(found | {"indirect": [e.name or "local" for e in slots]})

    def symbols(self, name: str, stated: Traits) -> Iterator[Entry]:
        for symbol in (symbol for symbol in self._symbols if text(symbol.name) == name):
            place, library, ordinal = _PLACES.get(symbol.type.name), None, symbol.library_ordinal
            if symbol.type.name == "SECTION":
                place = _name(self._sections[symbol.numberof_sections - 1], stated.get("section"))
            elif place == "undefined" and symbol.value:
                place = "common"
            elif place == "undefined" and self._file.type != MH.OBJECT:
                names = {0: "self", **dict(enumerate(self._libraries(), 1)), 0xFE: "flat"}
                library = names.get(ordinal, f"library {ordinal}")
            weak_bit = N_DESC.WEAK_REF if place == "undefined" else N_DESC.WEAK_DEF
            bind = "weak" if symbol.description & weak_bit else "global"
            found = {
                "bind": bind if symbol.raw_type & N.EXT else "local",
                "visibility": "hidden" if symbol.raw_type & N.PEXT else "default",
                "size": symbol.value if place == "common" else None,
            }
            yield Entry(found | {"section": place, "value": symbol.value, "library": library})

    def relocations(self, _: str, stated: Traits) -> Iterator[Entry]:
        rows = self._references() if self._file.type == MH.OBJECT else self._fixups()
        for section, kind, symbol, addend in rows:
            place = section and _name(section, stated.get("section"))
            yield Entry({"section": place, "type": kind, "symbol": symbol, "addend": addend})

    def _references(self) -> Iterator[tuple[Any, str, str, int]]:
        """The model's parser reads an object's relocations. LIEF gives no addends, does not join
        the halves of a pair, and loses the target if that is a section or the first symbol."""
        atoms = read_object(self._file).atoms
        for section, own in zip(self._sections, self._file.sections, strict=True):
            for r in (reference for atom in atoms.get(own, ()) for reference in atom.references):
                yield section, r.type, r.label, r.addend

    def _fixups(self) -> Iterator[tuple[Any, str, str, int]]:
        ours, binary = (*self._image.fixups, *self._image.lazy_binds), self._universal[0]
        rebases = [fixup for fixup in ours if fixup.kind == "rebase"]
        for bind in self.complete("binds", [f for f in ours if f.name], binary.bindings):
            kind = "bind" if self._image.is_chained else _BINDS[bind.binding_class.name]
            # A chained bind has one addend in the table of imports, and another in the pointer.
            addend = bind.addend + getattr(bind, "sign_extended_addend", 0)
            yield self._section_at(bind.address), kind, text(bind.symbol.name), addend
        for rebase in self.complete("rebases", rebases, binary.relocations):
            target = getattr(rebase, "target", self._image.number(rebase.address, WORD))
            # A rebase has no symbol, so it is named after the nearest ones at or before its target.
            home = self._section_at(target)
            own = (s for s in self._defined if self._sections[s.numberof_sections - 1] is home)
            before = [(target - s.value, text(s.name)) for s in own if s.value <= target]
            for addend, name in [e for e in before if e[0] == min(before)[0]] or [(target, "")]:
                yield self._section_at(rebase.address), "rebase", name, addend

    def _section_at(self, address: int) -> Any:
        return next((s for s in self._sections if 0 <= address - s.virtual_address < s.size), None)

    def needed(self) -> list[str]:
        return list(dict.fromkeys(name for name in self._libraries() if name != SYSTEM_LIBRARY))

    def exports(self, name: str, _: Traits) -> list[Entry]:
        ours, symbols = self._image.exports, self._universal[0].symbols
        names = {text(symbol.name) for symbol in symbols if symbol.has_export_info}
        return [Entry() for each in self.complete("exports", ours, names) if each == name]


def letters(protection: int) -> str:
    return letters_for(protection, dict(zip("RWX", VM_PROT, strict=True)))


def _name(section: Any, stated: str | None) -> str:
    """The section's name, as `segment,section` if the spec states it in that form."""
    name = text(section.name)
    return f"{text(section.segment_name)},{name}" if "," in (stated or "") else name
