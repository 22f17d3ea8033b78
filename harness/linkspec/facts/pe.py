"""Reads the facts about a COFF object, a library or a PE image."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from linkmodel.formats.archive import is_archive, read_archive
from linkmodel.pe import tables
from linkmodel.pe.abi import SCN, permissions
from linkmodel.pe.coff import CoffFile
from linkmodel.pe.image import Image, is_image, read_image
from linkmodel.pe.library import Import, read_library
from linkmodel.pe.read_coff import ANONYMOUS, read_coff
from linkmodel.pe.tables import read_base_relocations, read_exports, read_imports
from linkspec.facts.reader import Entry, Reader, Traits, spelled, text
from linkspec.spec.pe import PeHeader, PeSymbol

SYSTEM_DLL = "kernel32.dll"
_TABLES = (read_exports, read_imports, tables.read_delay_imports, read_base_relocations)
_BINDS = {"EXTERNAL": "global", "WEAK_EXTERNAL": "weak"}


class PeReader(Reader):
    FORMAT = "pe"

    @cached_property
    def _image(self) -> Image:
        return read_image(self.name, self.data)

    @cached_property
    def _binary(self) -> Any:
        image, unread = self._image, {"rsrc": False, "signature": False}
        return self.parse("PE", self.data, lambda: [read(image) for read in _TABLES], **unread)

    @cached_property
    def _imports(self) -> list[Import]:
        """The imports of an import library, which LIEF cannot read."""
        members = read_library(self.name, self.data).members if is_archive(self.data) else ()
        return [member for member in members if isinstance(member, Import)]

    @cached_property
    def _objects(self) -> list[tuple[CoffFile, Any]]:
        """The model's parse and LIEF's, of the object or of each member that is not part of an
        import."""
        if not is_archive(self.data):
            return [(read_coff(self.name, self.data), self.parse("COFF", self.data))]
        read_library(self.name, self.data)
        members = (m.data for m in read_archive(self.name, self.data).members)
        files = [(read_coff(self.name, m), m) for m in members if not m.startswith(ANONYMOUS)]
        plain = ((f, data) for f, data in files if all(s.group != ".idata" for s in f.sections))
        return [(file, self.parse("COFF", data)) for file, data in plain]

    def is_left_to_audit(self, key: str, facts: Any) -> bool:
        """Only the plan knows the symbol that a base relocation or an import is for. So those facts
        are checked against the plan, and the audit checks the image against that."""
        if key == "relocations" and is_image(self.data):
            return bool(facts.symbol or facts.addend is not None)
        return key == "imports" and facts != "absent"

    def header(self, _: str, stated: Traits) -> list[Entry]:
        found = dict.fromkeys(PeHeader.STATES_ONE_OF) | {"machine": "x86_64", "type": "object"}
        if is_image(self.data):
            image = self._image
            found |= {"type": "dll" if image.is_dll else "exe", "movable": image.can_move}
            # The audit checks the entry.
            found |= {"base": image.base, "entry": stated.get("entry")}
        else:
            (read_library if is_archive(self.data) else read_coff)(self.name, self.data)
        return [Entry(found)]

    def sections(self, name: str, _: Traits) -> Iterator[Entry]:
        if is_image(self.data):
            for section in self.complete("sections", self._image.segments, self._binary.sections):
                if _name(section) == name:
                    size = section.virtual_size or section.sizeof_raw_data
                    yield _section(section, size, self._binary.optional_header.section_alignment)
            return
        for file, binary in self._objects:
            for section in self.complete("sections", file.sections, binary.sections):
                if _name(section) == name:
                    align = 1 << max((section.characteristics >> 20 & 0xF) - 1, 0)
                    yield _section(section, section.sizeof_raw_data, align)

    def symbols(self, name: str, stated: Traits) -> Iterator[Entry]:
        for member in (member for member in self._imports if name in member.names):
            kind = "func" if name == member.symbol else "notype"
            found = {"bind": "global", "type": kind, "comdat": "none"}
            yield Entry(dict.fromkeys(PeSymbol.STATES_ONE_OF) | found)
        for file, binary in self._objects:
            symbols = self.complete("symbols", file.symbols, binary.symbols)
            for symbol in (symbol for symbol in symbols if text(symbol.name) == name):
                traits = _symbol(symbol)
                if traits["bind"] == "weak":
                    # An index counts auxiliary records too, and LIEF's list does not.
                    other = symbols[[*file.symbols].index(symbol.auxiliary_symbols[0].sym_idx)]
                    # Compilers make up the fallback's name, so a spec may say where it is instead.
                    is_zero = other.is_absolute and not other.value
                    place = "zero" if is_zero else _symbol(other)["section"]
                    traits["fallback"] = spelled(stated.get("fallback"), text(other.name), place)
                yield Entry(traits)

    def relocations(self, _: str, stated: Traits) -> Iterator[Entry]:
        if is_image(self.data):
            ours, binary = read_base_relocations(self._image), self._binary
            based = (e for page in binary.relocations for e in page.entries if e.type.name != "ABS")
            for entry in self.complete("base relocations", ours, based):
                section = binary.section_from_rva(entry.address)
                kind = f"IMAGE_REL_BASED_{entry.type.name}"
                yield Entry({"section": section and _name(section), "type": kind})
            return
        for file, binary in self._objects:
            # The addend is in the place, which LIEF does not read.
            addends = [entry.addend for section in file.sections for entry in section.relocations]
            used = (entry for entry in binary.relocations if entry.type.name != "AMD64_ABSOLUTE")
            for n, entry in enumerate(self.complete("relocations", addends, used)):
                found = {"section": _name(entry.section), "type": f"IMAGE_REL_{entry.type.name}"}
                yield Entry(found | {"addend": addends[n], "symbol": text(entry.symbol.name)})

    def needed(self) -> list[str]:
        imports = self.complete("DLLs", read_imports(self._image), self._binary.imports)
        return dlls([text(each.name) for each in imports])

    def are_libraries(self, found: Sequence[str], stated: Sequence[str]) -> bool:
        return found == dlls(stated)

    def exports(self, name: str, stated: Traits) -> Iterator[Entry]:
        ours, table = read_exports(self._image), self._binary.get_export()
        used = [entry for entry in table.entries if entry.function_rva] if table else []
        # LIEF loses the name of an export whose forwarder names no DLL.
        sound = (e for e in used if e.forward_information.library or not e.is_forwarded)
        entries = self.complete("exports", ours.entries, sound)
        named = self.complete("export names", ours.names, (e for e in entries if e.name))
        found = [entry for entry in named if text(entry.name) == name]
        if stated.get("noname") and not found:
            found = [entry for entry in entries if entry.ordinal == stated["ordinal"]]
        for entry in found:
            forward = str(entry.forward_information) if entry.is_forwarded else "none"
            yield Entry({"ordinal": entry.ordinal, "noname": not entry.name, "forward": forward})

    def imports(self, name: str, _: Traits) -> list[Entry]:
        descriptors = (*read_imports(self._image), *tables.read_delay_imports(self._image))
        ours, binary = [slot for each in descriptors for slot in each.slots], self._binary
        slots = (slot for each in (*binary.imports, *binary.delay_imports) for slot in each.entries)
        return [Entry() for s in self.complete("imports", ours, slots) if text(s.name) == name]


def dlls(names: Sequence[str]) -> list[str]:
    """The form in which lists of DLLs are compared: sorted, in lower case and without kernel32."""
    return sorted({name.lower() for name in names} - {SYSTEM_DLL})


def _name(section: Any) -> str:
    return text(section.coff_string.string if section.coff_string else section.name)


def _comdat(section: Any) -> str:
    info = getattr(section, "comdat_info", None)
    return str(info.kind.name.lower().replace("_", "-")) if info else "none"


def _section(section: Any, size: int, align: int) -> Entry:
    flags = section.characteristics
    kind = "bss" if flags & SCN.CNT_UNINITIALIZED_DATA else "data"
    kind = "code" if flags & (SCN.CNT_CODE | SCN.MEM_EXECUTE) else kind
    found = {"size": size, "align": align, "comdat": _comdat(section), "type": kind}
    return Entry(found | {"flags": permissions(flags), "contains": bytes(section.content)[:size]})


def _symbol(symbol: Any) -> dict[str, Any]:
    bind = _BINDS.get(getattr(symbol.storage_class, "name", ""), "local")
    is_common = bind == "global" and not symbol.section_idx and symbol.value
    elsewhere = "common" if is_common else "absolute" if symbol.section_idx else "undefined"
    return {
        "bind": bind,
        "type": "func" if symbol.is_function else "notype",
        "size": symbol.value if is_common else None,
        "section": _name(symbol.section) if symbol.section else elsewhere,
        "value": symbol.value,
        "comdat": _comdat(symbol.section),
        "fallback": None,
    }
