"""An object as an input to a link: the global names that it defines and uses."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from operator import attrgetter

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ET
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.symbols import LazySymbols
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.part import FilePart

_NAME, _BINDING = attrgetter("name"), attrgetter("bind")
BITCODE_MAGIC = b"BC\xc0\xde"
_IR_SECTIONS = {"gcc": "\0.gnu.lto_.symtab", "llvm": "\0.llvm.lto\0"}


def is_bitcode(data: bytes) -> bool:
    """Whether the data is LLVM bitcode, with or without a wrapper."""
    return data.startswith((BITCODE_MAGIC, b"\xde\xc0\x17\x0b"))


def has_ir(file: ElfFile, compiler: str) -> bool:
    return _IR_SECTIONS[compiler] in "\0".join(["", *map(_NAME, file.sections), ""])


def read_object_again(name: str, part: FilePart) -> ElfFile:
    """Parses an object without the cache, so that it has sections of its own."""
    file = None if is_bitcode(part.read(0, 4)) else read_elf(name, part)
    if file is None or (has_ir(file, "gcc") and "__gnu_lto_slim" in map(_NAME, file.symbols)):
        from linkmodel.link.inputs.ir import from_bitcode, from_gcc_sections

        return from_gcc_sections(file) if file else from_bitcode(name, part.read())
    if file.header.type != ET.REL:
        raise FormatError(f"{name} is not a relocatable object")
    if not file.sections:  # Some linkers treat it as empty.
        raise UnsupportedFormat(f"{name}, an object with no section headers")
    return file


def read_object(name: str, data: bytes) -> ElfFile:
    return _read_cached(name, FilePart.of(data))


_read_cached = lru_cache(maxsize=1024)(read_object_again)  # Most links of a run share start files.


def global_symbols(file: ElfFile) -> Iterator[Symbol]:
    symbols = file.symbols.rest if isinstance(file.symbols, LazySymbols) else file.symbols
    return filter(_BINDING, symbols)  # STB_LOCAL is zero.


def versioned_symbols(file: ElfFile) -> list[tuple[int, Symbol]]:
    """Returns the symbols whose names have a version, each with its index."""
    if not file.may_have_versions:
        return []
    return [(index, symbol) for index, symbol in enumerate(file.symbols) if "@" in symbol.name]


def defined_key(name: str) -> str:
    """The name under which a definition is resolved. `f@@V` defines `f`, and `f@V` only itself."""
    return name.partition("@@")[0]


def referenced_key(name: str, wrapped: Collection[str]) -> str:
    """The name that an undefined symbol asks for, after `--wrap`."""
    if name in wrapped:
        return "__wrap_" + name
    if wrapped and name.startswith("__real_") and name.removeprefix("__real_") in wrapped:
        return name.removeprefix("__real_")
    return name.replace("@@", "@")
