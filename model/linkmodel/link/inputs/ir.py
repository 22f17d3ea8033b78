"""An LTO object as an input to a link: an object that has symbols and groups, and no contents.

In that form it takes part in extraction and resolution like any other. See `link/lto`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from struct import pack
from typing import ClassVar

from linkmodel.arch import ARCHES, X32, arch_for, load_arch
from linkmodel.arch.read import read_elf
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ET, GRP_COMDAT, SHF, SHN, SHT, STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.records import SectionHeader
from linkmodel.formats.elf.write import StringTable, write_elf
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.formats.frozen import frozen_by_type
from linkmodel.formats.ir import GCC_SYMBOL_TABLE, IrKind, IrSymbol, read_bitcode, read_gcc_symbols

_BITCODE_SECTIONS = (".llvm.lto", ".llvmbc")  # LLVM's plugin took the second until version 17.
_CPU_SPELLINGS = {"i386": "i[3-6]86", "arm": r"(arm|thumb)(?!eb|64)[\w.]*", X32: "x86_64-.*x32"}
_SYMBOLS, _STRINGS, _TEXT = 1, 2, 3  # The first sections. Two for each group follow.
_WEAK_KINDS = (IrKind.WEAK, IrKind.WEAK_UNDEFINED)
_SPECIAL_INDICES = {
    IrKind.UNDEFINED: SHN.UNDEF,
    IrKind.WEAK_UNDEFINED: SHN.UNDEF,
    IrKind.COMMON: SHN.COMMON,
}


@frozen_by_type
class IrObject(ElfFile):
    is_ir: ClassVar[bool] = True
    compiler: str = ""
    """`gcc` or `llvm`."""
    carrier: ElfFile | None = None
    """For gcc's IR: the file as it is stored."""
    omissible: frozenset[str] = frozenset()
    """The names that it defines and that need not be exported."""
    has_constructors: bool = False
    """Only LLVM's IR records this."""


def from_bitcode(name: str, data: bytes) -> IrObject:
    triple, symbols, has_constructors, names_libraries = read_bitcode(name, data)
    if names_libraries:
        raise UnsupportedFormat(f"{name}, which is bitcode that names libraries to link")
    for cpu in (X32, *ARCHES):
        if re.match(f"{_CPU_SPELLINGS.get(cpu, cpu)}(?!.*ilp32$)(-|$)", triple):
            found = _ir_object(name, load_arch(cpu), symbols, None)
            return replace(found, has_constructors=has_constructors)
    raise UnsupportedFormat(f"{name} is bitcode for {triple or 'no CPU'}")


def from_gcc_sections(file: ElfFile) -> ElfFile:
    """Returns the IR object in gcc's LTO sections, or the file itself if it has none."""
    tables = [section for section in file.sections if section.name.startswith(GCC_SYMBOL_TABLE)]
    if not tables or (arch := arch_for(file.header)) is None:
        return file
    if any(section.name == ".gnu_object_only" for section in file.sections):
        raise UnsupportedFormat(f"{file.name}, which holds both IR and a separate object")
    symbols = [symbol for table in tables for symbol in read_gcc_symbols(file.name, table.data)]
    return _ir_object(file.name, arch, symbols, file)


def from_bitcode_section(file: ElfFile) -> ElfFile:
    """Returns the IR object in a fat object's bitcode, or the file itself if it has none."""
    holders = (s for s in file.sections if s.name in _BITCODE_SECTIONS and s.size > 1)
    section = next(holders, None)
    return from_bitcode(file.name, section.data) if section else file


def _ir_object(
    name: str, arch: Arch, symbols: Sequence[IrSymbol], carrier: ElfFile | None
) -> IrObject:
    if len({symbol.comdat for symbol in symbols}) * 2 + _TEXT >= SHN.LORESERVE:
        raise UnsupportedFormat(f"{name}, an LTO object with so many COMDAT groups")
    file = read_elf(name, _write_object(arch, _distinct(symbols)))
    omissible = frozenset(symbol.name for symbol in symbols if symbol.is_omissible)
    plain = {each.name: getattr(file, each.name) for each in fields(file)}
    compiler = "gcc" if carrier else "llvm"
    return IrObject(**plain, compiler=compiler, carrier=carrier, omissible=omissible)


def _distinct(symbols: Iterable[IrSymbol]) -> list[IrSymbol]:
    """A file of several modules, or with assembly code, may list a name more than once."""
    order = [IrKind.DEFINED, IrKind.COMMON, IrKind.WEAK, IrKind.UNDEFINED, IrKind.WEAK_UNDEFINED]
    best: dict[str, IrSymbol] = {}
    for symbol in symbols:
        both = best.get(symbol.name, symbol), symbol
        best[symbol.name] = min(both, key=lambda each: order.index(each.kind))
    return list(best.values())


def _write_object(arch: Arch, symbols: Sequence[IrSymbol]) -> bytes:
    """Each definition lies at the start of an empty section: its group's, or else a shared one."""
    elf, strings = arch.elf, StringTable()
    signatures = dict.fromkeys(symbol.comdat for symbol in symbols if symbol.comdat)
    homes = {signature: _TEXT + 2 * n for n, signature in enumerate(["", *signatures])}

    entries = [elf.sym.pack(strings.add(name), 0, 0, home, 0, 0) for name, home in homes.items()]
    entries[0] = bytes(elf.sym.size)  # The null symbol. The other locals name the groups.
    for name, kind, visibility, comdat, size, _ in symbols:
        bind = STB.WEAK if kind in _WEAK_KINDS else STB.GLOBAL
        index = _SPECIAL_INDICES.get(kind, homes[comdat])
        entries.append(elf.sym.pack(strings.add(name), bind << 4, visibility, index, 0, size))

    sections: list[tuple[SectionHeader, bytearray]] = []

    def add(kind: int, data: bytes = b"", flags: int = 0, link: int = 0, info: int = 0) -> None:
        offset = sections[-1][0].offset + sections[-1][0].size if sections else elf.ehdr.size
        name, entry_size = text if flags else 0, elf.sym.size if kind == SHT.SYMTAB else 0
        header = SectionHeader(name, kind, flags, 0, offset, len(data), link, info, 1, entry_size)
        sections.append((header, bytearray(data)))

    names = StringTable()
    text = names.add(".text")
    add(SHT.SYMTAB, b"".join(entries), link=_STRINGS, info=len(homes))
    add(SHT.STRTAB, bytes(strings.data))
    add(SHT.PROGBITS, flags=SHF.ALLOC)
    for number, signature in enumerate(signatures, 1):
        add(SHT.GROUP, pack("<II", GRP_COMDAT, homes[signature]), link=_SYMBOLS, info=number)
        add(SHT.PROGBITS, flags=SHF.ALLOC | SHF.GROUP)
    add(SHT.STRTAB, bytes(names.data))
    image = write_elf(
        elf=elf,
        file_type=ET.REL,
        machine=arch.machine,
        flags=0,
        entry=0,
        uses_gnu_symbols=False,
        segments=(),
        sections=sections,
    )
    return bytes(image)
