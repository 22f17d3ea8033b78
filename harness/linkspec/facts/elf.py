"""Reads the facts about an ELF file or an archive. An archive has the entries of all its members.

LIEF combines the program headers with the section headers, though those may be missing or wrong in
a file that runs well. So LIEF parses the file twice, each time with one of the two tables hidden.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_elf, read_image
from linkmodel.arch.table import Arch
from linkmodel.formats import archive
from linkmodel.formats.elf.abi import DF, DT, ET, PT, SHN, SHT, STV, VER_FLG_BASE
from linkmodel.formats.elf.elf_class import read_header, with_header
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkspec.facts.reader import Entry, Reader, Traits, Unseen, defer, number, spelled, text
from linkspec.facts.wording import export, word_for
from linkspec.results import Code
from linkspec.spec import vocabulary as words
from linkspec.spec.file_facts import SegmentFacts

# These numbers are the ABI's, and are not taken from the model, which might have them wrong.
_PLACES = {0: "undefined", 0xFFF1: "absolute", 0xFFF2: "common", 0xFF02: "common"}
_HIDDEN_VERSION = 0x8000
_TYPE_BITS = 0x7FFFFFF  # LIEF puts the CPU in the bits above a relocation's type.


class ElfReader(Reader):
    FORMAT = "elf"
    SECTION_FLAGS = "".join(words.SECTION_FLAGS)

    @cached_property
    def _is_archive(self) -> bool:
        return self.name.endswith(".a") and archive.is_archive(self.data)

    @cached_property
    def _is_linked(self) -> bool:
        return not self._is_archive and read_header(self.name, self.data).type != ET.REL

    @cached_property
    def _image(self) -> Image:
        return read_image(self.name, self.data)

    @cached_property
    def _loader_view(self) -> Any:
        image, data = self._image, with_header(self.data, shoff=0, shnum=0, shstrndx=0)
        return self.parse("ELF", data, lambda: (image.symbols, image.relr), notes=False)

    @cached_property
    def _linking_views(self) -> list[tuple[ElfFile, Any]]:
        """The model's parse and LIEF's, of the file or of each member that has section headers."""
        members, views = [(self.name, self.data)], []
        if self._is_archive:
            home = (self.folder / self.name).parent
            whole = archive.read_archive(self.name, self.data, lambda thin: Reader(thin, home).data)
            members = [(f"{self.name}({member.name})", member.data) for member in whole.members]
        for name, data in members:
            if (file := read_elf(name, data)).sections[1:]:
                if len(file.sections) >= SHN.LORESERVE:  # LIEF gives 16-bit section indices.
                    raise UnsupportedFormat(f"{name} has more than 65,279 sections")
                # LIEF gets only what the model's parser has validated, which excludes notes and a
                # linked file's relocations.
                options = {"notes": False, "relocations": file.header.type == ET.REL}
                bare = with_header(data, phoff=0, phnum=0)
                views.append((file, self.parse("ELF", bare, **options)))
        return views

    @cached_property
    def _sections(self) -> list[Traits]:
        if self._is_linked and not self._linking_views:
            raise Unseen(f"{self.name} has no section headers", Code.NO_SECTION_HEADERS)
        tables = (self.complete("sections", f.sections, b.sections) for f, b in self._linking_views)
        return [_section(section) for table in tables for section in table[1:]]

    def header(self, _: str, stated: Traits) -> list[Entry]:
        header = read_header(self.name, self.data)
        found = {"type": word_for(header.type, words.FILE_TYPES)}
        found["machine"] = arch.name if (arch := arch_for(header)) else hex(header.machine)

        def entry(name: str) -> str:
            try:
                addresses = [int(name, 0)]
            except ValueError:
                defined = (s for s in self._listed(name) if self._is_linked and s["shndx"])
                addresses = [symbol["value"] for symbol in defined]
            return name if header.entry in addresses else f"{header.entry:#x}"

        return [Entry(found, deferred={"entry": defer(entry, stated.get("entry", "0"))})]

    def sections(self, name: str, _: Traits) -> list[Entry]:
        return [Entry(section) for section in self._sections if section["name"] == name]

    @cached_property
    def _dynamic_symbols(self) -> list[Traits]:
        """Without the null symbol, which LIEF leaves out if it is the only one."""
        if not (ours := self._image.symbols[1:]):
            return []
        # LIEF reads no versions without DT_VERDEFNUM or DT_VERNEEDNUM, which a loader ignores.
        view = self._loader_view
        needed = (v for so in view.symbols_version_requirement for v in so.get_auxiliary_symbols())
        defined = (v for v in view.symbols_version_definition if not v.flags & VER_FLG_BASE)
        self.complete("versions", self._image.versions, (*needed, *defined))
        return self.complete("dynamic symbols", ours, map(_symbol, [*view.dynamic_symbols][1:]))

    @cached_property
    def _symtab(self) -> list[Traits]:
        return [
            _symbol(symbol) | {"in": symbol.section and text(symbol.section.name)}
            for file, binary in self._linking_views
            for symbol in self.complete("symbols", file.symbols, binary.symtab_symbols)[1:]
        ]

    def _named(self, name: str) -> list[Traits]:
        """The symbols of a name. There are several if it has versions, or is local to several
        objects."""
        if not self._is_linked:
            found = [symbol for symbol in self._symtab if symbol["name"] == name]
        elif found := [s for s in self._dynamic_symbols if name in s["spellings"]]:
            return found
        elif not self._symtab:
            raise Unseen(f"{self.name} has no symbol table", Code.NO_SYMBOL_TABLE)
        else:
            found = [s for s in self._symtab if name in (s["name"], s["name"].partition("@")[0])]
        return found if self._is_archive else [s for s in found if s["bind"] != "local"] or found

    def _listed(self, name: str) -> list[Traits]:
        if not (found := self._named(name)):
            self.require_listed(name)
        return found

    @cached_property
    def _object_symbols(self) -> list[Traits]:
        found: list[Traits] = []
        for path in sorted(self.folder.rglob("*.o")):
            with contextlib.suppress(FormatError):
                found += ElfReader(str(path), self.folder)._symtab
        return found

    def _declared(self, name: str) -> list[Traits]:
        """The symbols of this name in the objects of the build folder."""
        return [symbol for symbol in self._object_symbols if symbol["name"] == name]

    def require_listed(self, name: str) -> None:
        declared = self._declared(name) if self._is_linked else []
        says = f"{self.name} does not list {name}, as is allowed if it"
        if any(map(_is_private, declared)):
            raise Unseen(f"{says} is local or hidden")
        if declared and all(s["bind"] == "weak" and not s["shndx"] for s in declared):
            raise Unseen(f"{says} is an undefined weak symbol")

    def symbols(self, name: str, stated: Traits) -> Iterator[Entry]:
        """Only debuggers read a linked file's `.symtab`. There a linker may make an unexported
        symbol local, or drop its hidden visibility. So what the objects declared is accepted
        too."""
        for symbol in self._named(name):
            found = dict(symbol)
            if self._is_linked and "in" in symbol and _is_private(symbol):
                declared = self._declared(name)
                for key in ("bind", "visibility"):
                    others = ("local", *(each[key] for each in declared))
                    found[key] = spelled(stated.get(key), symbol[key], *others)
            section = defer(self._section_name, symbol, stated.get("section"))
            yield Entry(found, deferred={"section": section})

    def _section_name(self, symbol: Traits, stated: str | None) -> str:
        index: int = symbol["shndx"]
        name = _PLACES.get(index) or symbol.get("in")
        # A dynamic symbol's section has a name only in the section headers.
        if not name and "in" not in symbol and stated not in (None, *_PLACES.values()):
            name = next((section["name"] for section in self._sections[index - 1 :]), None)
        return name or f"number {index}"

    def relocations(self, _: str, stated: Traits) -> Iterator[Entry]:
        """An object's relocations, or a linked file's dynamic relocations."""
        if not self._is_linked:
            for file, binary in self._linking_views:
                yield from self._object_relocations(file, binary, stated)
            return
        arch, is_dynamic = _arch(self._image), self._image.segment(PT.DYNAMIC)
        for each in self._left_to_loader(arch) if is_dynamic else self._start_up(arch, stated):
            names = self._dynamic_symbols[each.symbol - 1]["spellings"] if each.symbol else ("",)
            found = {"type": _type(each.type, arch, stated)}
            found |= {"symbol": spelled(stated.get("symbol"), *names), "addend": each.addend}
            section = defer(self._section_at, each.offset) if "section" in stated else None
            yield Entry(found, deferred={"section": section})

    def _object_relocations(self, file: ElfFile, binary: Any, stated: Traits) -> Iterator[Entry]:
        arch, sections = _arch(file), list(binary.sections)
        ours = [entry for section in file.sections for entry in section.relocations]
        # LIEF's sections have no index, and their names may repeat.
        indexes = {id(section): index for index, section in enumerate(sections)}
        placed = self.complete("relocations", ours, (r for r in binary.relocations if r.section))
        placed.sort(key=lambda entry: indexes[id(entry.section)])
        for entry, own in zip(placed, ours, strict=True):
            # A REL entry's addend is in the patched bytes, which LIEF does not read. So is the
            # opcode that tells a call from another use of the same type. The model's parser
            # supplies both.
            _, kind, _, addend = own if entry.is_rel else _relocation(entry)
            target = entry.symbol if entry.info else None
            if target and _word(target.type) == "section":
                target = target.section or target
            found = {"section": text(entry.section.name), "type": _type(kind, arch, stated)}
            yield Entry(found | {"symbol": text(target.name) if target else "", "addend": addend})

    def _left_to_loader(self, arch: Arch) -> Iterable[Relocation]:
        image, relative = self._image, arch.dynamic.relative
        ours = {(r.offset, r.type): r.addend for r in (*image.relocations, *image.plt_relocations)}
        ours |= {(address, relative): image.word(address) for address in image.relr}
        view, entries = self._loader_view, []
        for entry in (*view.dynamic_relocations, *view.pltgot_relocations):
            each = _relocation(entry)
            if entry.is_relatively_encoded:  # LIEF has no type for these on RISC-V.
                each = each._replace(type=relative)
            # LIEF gives an implicit addend as zero.
            entries.append(each if entry.is_rela else each._replace(addend=ours.get(each[:2], 0)))
        # LIEF lists a JUMP_SLOT twice if DT_RELASZ covers it.
        self.complete("dynamic relocations", ours, {each[:2] for each in entries})
        return dict.fromkeys(entries)

    def _start_up(self, arch: Arch, stated: Traits) -> Iterable[Relocation]:
        """The IRELATIVE relocations that a static program's start-up code applies. The model's
        parser reads them, because LIEF cannot tell their table from those of `--emit-relocs`."""
        irelative = (None, "irelative", arch.relocation_name(arch.dynamic.irelative))
        if "symbol" in stated or stated.get("type") not in irelative or not self._sections:
            return []
        sections = self._linking_views[0][0].sections
        tables = [s for s in sections if s.type in (SHT.REL, SHT.RELA) and s.is_loaded]
        entries = (r for s in tables for r in self._image.relocations_at(s.address, s.size))
        return [entry._replace(symbol=0) for entry in entries]

    def _section_at(self, address: int) -> str:
        loaded = (s for s in self._sections if "A" in s["flags"] and not _is_tbss(s))
        return next((s["name"] for s in loaded if 0 <= address - s["address"] < s["size"]), "")

    def segments(self, facts: SegmentFacts) -> dict[int, str]:
        kind = words.SEGMENT_TYPES[facts.type]
        return {n: s.permissions for n, s in enumerate(self._image.segments) if s.type == kind}

    def holders(self, name: str) -> set[int] | None:
        """The segments in which a section, or else a symbol, lies. None for an unknown name."""
        sections = [s for s in self._sections if s["name"] == name] if self._linking_views else []
        symbols = [] if sections else self._listed(name)
        holders = set()
        for index, segment in enumerate(self._image.segments):
            is_tls, spans = segment.type == PT.TLS, []
            for s in sections:
                if "A" in s["flags"] and ("T" in s["flags"] if is_tls else not _is_tbss(s)):
                    spans.append((s["address"], s["size"]))
            for s in symbols:
                if 0 < s["shndx"] < SHN.LORESERVE and is_tls == (s["type"] == "tls"):
                    spans.append((s["value"] + (segment.vaddr if is_tls else 0), s["size"]))
            if any(segment.vaddr <= start <= segment.end - size for start, size in spans):
                holders.add(index)
        return holders if sections or symbols else None

    def dynamic(self, word: str, _: Traits) -> list[Entry]:
        image, tag = self._image, words.TAGS[word]
        if word in words.STRING_TAGS:
            paths = [image.string(value) for each, value in image.dynamic if each == tag]
            return [Entry({"path": path}, path) for path in paths]
        # Three tags can also be spelled as flags, which is the linker's choice.
        flagged = {DT.BIND_NOW: image.binds_now, DT.TEXTREL: image.has_text_relocations}
        flagged[DT.SYMBOLIC] = bool(image.tags.get(DT.FLAGS, 0) & DF.SYMBOLIC)
        bits = words.FLAG_TAGS.get(word, {})
        flags = {flag: bool(image.tags.get(tag, 0) & bit) for flag, bit in bits.items()}
        return [Entry(flags)] if tag in image.tags or flagged.get(tag) else []

    def exports(self, name: str, _: Traits) -> list[Entry]:
        if self.is_probe:
            own = (s for s in self._image.symbols if s.name == name and s.is_defined and s.bind)
            visible = (s for s in own if s.visibility not in (STV.HIDDEN, STV.INTERNAL))
            return [export(name, s.version, s.is_hidden_version) for s in visible]
        defined = (s for s in self._dynamic_symbols if s["name"] == name and s["shndx"])
        return [export(name, *s["version"]) for s in defined if not _is_private(s)]

    @cached_property
    def _libraries(self) -> dict[str, str | None]:
        """The shared libraries in the build folder, each with its SONAME."""
        libraries = {}
        for name in sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*")):
            with contextlib.suppress(FormatError):
                if (image := ElfReader(name, self.folder)._image).header.type == ET.DYN:
                    libraries[name] = image.tag_string(DT.SONAME)
        return libraries

    def needed(self) -> list[str]:
        """The DT_NEEDED entries for the spec's own libraries, without the system's."""
        names: Sequence[str] = self._image.needed
        if self._image.dynamic and not self.is_probe:
            names = self.complete("libraries", names, map(text, self._loader_view.libraries))
        known = {*self._libraries.values(), *map(os.path.basename, self._libraries)}
        return [name for name in names if name in known or os.path.basename(name) in known]

    def are_libraries(self, found: Sequence[str], stated: Sequence[str]) -> bool:
        """A spec may name a library as DT_NEEDED does, or by its file."""

        def is_named(entry: str, name: str) -> bool:
            if soname := self._libraries.get(os.path.normpath(name)):
                return entry == soname
            return os.path.normpath(entry) in (os.path.normpath(name), os.path.basename(name))

        return len(found) == len(stated) and all(map(is_named, found, stated))


def _word(constant: Any) -> str:
    """LIEF's name for a constant, so that the result does not depend on the model's own numbers."""
    return str(getattr(constant, "name", None) or hex(constant)).lower()


_TYPES_UNKNOWN_TO_LIEF = {word: n for word, n in words.SECTION_TYPES.items() if "crel" in word}
"""For any other type LIEF's number decides, so that a mistake in linkspec's own is seen."""


def _section(section: Any) -> Traits:
    kind, named = _word(section.type), {flag.name for flag in section.flags_list}
    if kind not in words.SECTION_TYPES:
        kind = word_for(number(section.type) & 0xFFFFFFFF, _TYPES_UNKNOWN_TO_LIEF)
    return {
        "name": text(section.name),
        "address": section.virtual_address,
        "size": section.size,
        "type": kind,
        "flags": "".join(key for key, flag in words.SECTION_FLAGS.items() if flag.name in named),
        "align": section.alignment or 1,
        "contains": b"" if kind == "nobits" else bytes(section.content),
    }


def _is_tbss(section: Traits) -> bool:
    """.tbss is only in PT_TLS. Its addresses overlap those of the sections after it."""
    return "T" in section["flags"] and section["type"] == "nobits"


def _symbol(symbol: Any) -> dict[str, Any]:
    name, versym, version = text(symbol.name), symbol.symbol_version, None
    if versym and versym.has_auxiliary_version:
        version = text(versym.symbol_version_auxiliary.name)
    is_hidden = bool(versym and versym.value & _HIDDEN_VERSION)
    marks = () if version is None else ("@",) if is_hidden or not symbol.shndx else ("@", "@@")
    return {
        "name": name,
        "spellings": (name, *(f"{name}{mark}{version}" for mark in marks)),
        "version": (version, is_hidden),
        "bind": _word(symbol.binding).removeprefix("gnu_"),
        "type": _word(symbol.type).removeprefix("gnu_"),
        "visibility": _word(symbol.visibility),
        "size": symbol.size,
        "value": symbol.value,
        "shndx": symbol.shndx,
    }


def _is_private(symbol: Traits) -> bool:
    return symbol["bind"] == "local" or symbol["visibility"] in ("hidden", "internal")


def _relocation(entry: Any) -> Relocation:
    return Relocation(entry.address, number(entry.type) & _TYPE_BITS, entry.info, entry.addend)


def _arch(file: ElfFile | Image) -> Arch:
    if (arch := arch_for(file.header)) is None:
        raise FormatError(f"{file.name} is for an unknown CPU ({file.header.machine})")
    return arch


def _type(kind: int, arch: Arch, stated: Traits) -> object:
    """The name comes from the model, because LIEF lacks some names and swaps two of AArch64's."""
    is_meant = kind in words.relocation_types(stated.get("type", ""), arch)
    return stated["type"] if is_meant else arch.relocation_name(kind)
