"""The symbol tables of LTO objects, which hold a compiler's intermediate representation (IR).

Only the compiler can read the IR itself. For the linker's sake it adds a plain list of the names
that the file defines and uses. gcc's is in an ELF section, and LLVM's in a block of the bitcode.
"""

from collections.abc import Iterator
from enum import IntEnum
from struct import Struct, error
from typing import NamedTuple

from linkmodel.formats.elf.abi import STV
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import UnsupportedFormat


class IrKind(IntEnum):
    """Numbered as in the plugin interface."""

    DEFINED = 0
    WEAK = 1
    UNDEFINED = 2
    WEAK_UNDEFINED = 3
    COMMON = 4


class IrSymbol(NamedTuple):
    name: str
    kind: IrKind
    visibility: int
    comdat: str
    """The signature of its COMDAT group. Empty if it is in none."""
    size: int = 0
    is_omissible: bool = False
    """Every module that uses it has its own copy and nothing compares its address, so it need not
    be exported."""


class Bitcode(NamedTuple):
    triple: str
    symbols: list[IrSymbol]
    has_constructors: bool
    """It has global constructors or destructors."""
    names_libraries: bool
    """It asks for libraries of its own, as `#pragma comment(lib, ...)` does."""


GCC_SYMBOL_TABLE = ".gnu.lto_.symtab"
"""The prefix of the names of gcc's symbol table sections. The output of `ld -r` may have
several."""

_GCC_FIELDS = Struct("<BBQI")  # The kind, the visibility, the size and gcc's own number.
_GCC_VISIBILITIES = (STV.DEFAULT, STV.PROTECTED, STV.INTERNAL, STV.HIDDEN)


def read_gcc_symbols(name: str, table: bytes) -> Iterator[IrSymbol]:
    """Each entry has a name, a COMDAT signature and then the fixed fields."""
    at = 0
    try:
        while at < len(table):
            middle = table.index(0, at)
            end = table.index(0, middle + 1)
            kind, visibility, size, _ = _GCC_FIELDS.unpack_from(table, end + 1)
            symbol, comdat = decode_name(table[at:middle]), decode_name(table[middle + 1 : end])
            yield IrSymbol(symbol, IrKind(kind), _GCC_VISIBILITIES[visibility], comdat, size)
            at = end + 1 + _GCC_FIELDS.size
    except (ValueError, IndexError, error):
        raise UnsupportedFormat(f"the LTO symbol table of {name}") from None


_PAIR = Struct("<II")  # A block's id and length; or the offset and length of a string or a list.
_WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
_STRINGS_BLOCK, _SYMBOLS_BLOCK = 23, 25
_BLOB_PREFIX = b"\x12\x03\x94"  # Defines an abbreviation for one run of bytes, and uses it.

# In the symbol table's header: the version, and the places of the COMDATs, the symbols, the target
# triple and the libraries.
_LLVM_HEADER = Struct("<I16xIIII8xII16xII")
_LLVM_COMDATS = {2: Struct("<II"), 3: Struct("<III"), 4: Struct("<III")}  # By version.
_LLVM_SYMBOL = Struct("<II8xiI")  # The name, the index of the COMDAT or -1, and the flags.
_LLVM_VISIBILITIES = (STV.DEFAULT, STV.HIDDEN, STV.PROTECTED)  # The two lowest flags.
_UNDEFINED, _WEAK, _COMMON, _OMISSIBLE, _GLOBAL, _LLVMS_OWN = (1 << n for n in (3, 4, 5, 9, 10, 11))
_NO_DEDUPLICATION = 3


def read_bitcode(name: str, data: bytes) -> Bitcode:
    """Raises UnsupportedFormat if the table is missing or too new, since a linker may rebuild
    it."""
    try:
        if data.startswith(_WRAPPER_MAGIC):
            offset, size = _PAIR.unpack_from(data, 8)
            data = data[offset : offset + size]
        blocks = dict(_blocks(data))
        return _read_llvm_table(_blob(blocks[_SYMBOLS_BLOCK]), _blob(blocks[_STRINGS_BLOCK]))
    except (ValueError, LookupError, error):
        raise UnsupportedFormat(f"{name}, which is bitcode with no known symbol table") from None


def _blocks(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The top-level blocks, with their ids. They follow the magic number, aligned to words."""
    at = 4
    while at + _PAIR.size <= len(data):
        opening, words = _PAIR.unpack_from(data, at)
        start, at = at + _PAIR.size, at + _PAIR.size + 4 * words
        yield opening >> 2 & 0xFF, data[start:at]


def _blob(block: bytes) -> bytes:
    """The bytes that a block holds. Their length is stored in groups of six bits, in which the
    highest bit says that another group follows."""
    if not block.startswith(_BLOB_PREFIX):
        raise ValueError
    bits, size, count = int.from_bytes(block[len(_BLOB_PREFIX) : 16], "little"), 0, 0
    has_more = True
    while has_more:
        size |= (bits & 0x1F) << 5 * count
        has_more, bits, count = bool(bits & 0x20), bits >> 6, count + 1
    start = (8 * len(_BLOB_PREFIX) + 6 * count + 31) // 32 * 4
    return block[start : start + size]


def _read_llvm_table(table: bytes, strings: bytes) -> Bitcode:
    def string(offset: int, size: int) -> str:
        return decode_name(strings[offset : offset + size])

    def rows(form: Struct, offset: int, count: int) -> Iterator[tuple[int, ...]]:
        return form.iter_unpack(table[offset : offset + count * form.size])

    version, *places, _, libraries = _LLVM_HEADER.unpack_from(table)
    comdats = [
        "" if selection == [_NO_DEDUPLICATION] else string(offset, size)
        for offset, size, *selection in rows(_LLVM_COMDATS[version], *places[0:2])
    ]
    entries = list(rows(_LLVM_SYMBOL, *places[2:4]))
    own = {string(offset, size) for offset, size, _, flags in entries if flags & _LLVMS_OWN}
    symbols = [
        IrSymbol(
            string(offset, size),
            _llvm_kind(flags),
            _LLVM_VISIBILITIES[flags & 3],
            comdats[comdat] if comdat >= 0 else "",
            is_omissible=bool(flags & _OMISSIBLE),
        )
        for offset, size, comdat, flags in entries
        if flags & _GLOBAL and not flags & _LLVMS_OWN
    ]
    has_constructors = not own.isdisjoint(("llvm.global_ctors", "llvm.global_dtors"))
    return Bitcode(string(*places[4:6]), symbols, has_constructors, libraries > 0)


def _llvm_kind(flags: int) -> IrKind:
    if flags & _UNDEFINED:
        return IrKind.WEAK_UNDEFINED if flags & _WEAK else IrKind.UNDEFINED
    if flags & _COMMON:
        return IrKind.COMMON
    return IrKind.WEAK if flags & _WEAK else IrKind.DEFINED
