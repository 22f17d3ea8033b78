"""An object as an input to a link: the global names that it defines and uses."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from operator import attrgetter

import numpy as np

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ET, SHN, STB
from linkmodel.formats.elf.file import COMMON_INDICES, ElfFile, Symbol
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.part import FilePart

# For each value of st_info and of st_shndx: whether the model knows no meaning for it.
_IS_ODD_INFO = np.array([bind not in tuple(STB) for bind in range(16)]).repeat(16)
_IS_ODD_INDEX = np.zeros(1 << 16, bool)
_IS_ODD_INDEX[SHN.LORESERVE :] = True
_IS_ODD_INDEX[[SHN.ABS, SHN.XINDEX, *COMMON_INDICES]] = False

_NAME, _BINDING = attrgetter("name"), attrgetter("bind")


def is_bitcode(data: bytes) -> bool:
    return data.startswith(b"BC\xc0\xde")


def read_object_again(name: str, part: FilePart) -> ElfFile:
    file = None if is_bitcode(part.read(0, 4)) else read_elf(name, part)
    if file is None or "\0.gnu.lto_" in "\0".join(["", *map(_NAME, file.sections)]):
        raise UnsupportedFormat(f"{name} is an LTO object")
    if file.header.type != ET.REL or not file.sections:
        raise FormatError(f"{name} is not a relocatable object")
    table = file.tables.symbols
    for what, is_odd in (
        ("binding", _IS_ODD_INFO[table["info"]]),
        ("section index", _IS_ODD_INDEX[table["shndx"]]),
    ):
        if np.count_nonzero(is_odd):
            symbol = file.symbols[is_odd.argmax()]
            # mold 1.10's -r gives unused symbols their section's index, even a reserved one.
            fault = UnsupportedFormat if len(file.sections) > SHN.LORESERVE else FormatError
            raise fault(f"{name}: symbol {symbol.name} has an unknown {what}")
    return file


def read_object(name: str, data: bytes) -> ElfFile:
    return _read_cached(name, FilePart.of(data))


_read_cached = lru_cache(maxsize=1024)(read_object_again)  # Most links of a run share start files.


def global_symbols(file: ElfFile) -> Iterator[Symbol]:
    return filter(_BINDING, file.symbols)  # STB_LOCAL is zero.


def versioned_symbols(file: ElfFile) -> list[tuple[int, Symbol]]:
    """Those whose names have a version, each with its index."""
    if not file.may_have_versions:
        return []
    return [(index, symbol) for index, symbol in enumerate(file.symbols) if "@" in symbol.name]


def defined_key(name: str) -> str:
    """The name under which a definition competes. `f@@V` is the default `f`; `f@V` is apart."""
    return name.partition("@@")[0]


def referenced_key(name: str, wrapped: Collection[str]) -> str:
    """The name that an undefined symbol asks for, after `--wrap`."""
    if name in wrapped:
        return "__wrap_" + name
    if wrapped and name.startswith("__real_") and name.removeprefix("__real_") in wrapped:
        return name.removeprefix("__real_")
    return name.replace("@@", "@")
