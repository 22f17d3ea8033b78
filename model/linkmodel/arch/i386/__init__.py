"""i386's relocation types, after the table in its psABI.

No instruction can address data relative to itself. So position-independent code keeps the GOT's
address in a register, and counts from there. A relocation has no field for its addend: the object
stores the addend in the bytes that are to be patched.
"""

from typing import TYPE_CHECKING

from linkmodel.arch.table import (
    Arch,
    Base,
    BranchStub,
    DynamicTypes,
    Loading,
    Operand,
    Range,
    RelocationTable,
    ReservedWords,
    TlsLayout,
)
from linkmodel.formats.elf.abi import EM
from linkmodel.formats.elf.elf_class import ELF32, ImplicitAddends, RelocationEncoding

if TYPE_CHECKING:  # The tables must load without NumPy.
    from linkmodel.formats.elf.places import Places


class R(RelocationTable):
    """R_386_*. Names that would start with a digit get `ABS` in front."""

    NONE = 0, 0, Operand.NONE, Base.ZERO, Range.WRAPS
    ABS32 = 1, 4, Operand.SYMBOL, Base.ZERO, Range.WRAPS
    PC32 = 2, 4, Operand.SYMBOL, Base.PLACE, Range.WRAPS
    GOT32 = 3, 4, Operand.GOT_SLOT, Base.GOT, Range.WRAPS
    PLT32 = 4, 4, Operand.CALL, Base.PLACE, Range.WRAPS
    COPY = 5
    GLOB_DAT = 6
    JUMP_SLOT = 7
    RELATIVE = 8
    GOTOFF = 9, 4, Operand.SYMBOL, Base.GOT, Range.WRAPS
    GOTPC = 10, 4, Operand.GOT, Base.PLACE, Range.WRAPS
    TLS_TPOFF = 14
    TLS_IE = 15, 4, Operand.TP_OFFSET_SLOT, Base.ZERO, Range.WRAPS
    TLS_GOTIE = 16, 4, Operand.TP_OFFSET_SLOT, Base.GOT, Range.WRAPS
    TLS_LE = 17, 4, Operand.TP_OFFSET, Base.ZERO, Range.WRAPS
    TLS_GD = 18, 4, Operand.TLS_INDEX_SLOTS, Base.GOT, Range.WRAPS
    TLS_LDM = 19, 4, Operand.TLS_MODULE_SLOTS, Base.GOT, Range.WRAPS
    ABS16 = 20, 2, Operand.SYMBOL, Base.ZERO, Range.EITHER
    PC16 = 21, 2, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    ABS8 = 22, 1, Operand.SYMBOL, Base.ZERO, Range.EITHER
    PC8 = 23, 1, Operand.SYMBOL, Base.PLACE, Range.SIGNED
    TLS_LDO_32 = 32, 4, Operand.DTP_OFFSET, Base.ZERO, Range.WRAPS
    TLS_IE_32 = 33, 4, Operand.TP_DISTANCE_SLOT, Base.GOT, Range.WRAPS
    TLS_LE_32 = 34, 4, Operand.TP_DISTANCE, Base.ZERO, Range.WRAPS
    TLS_DTPMOD32 = 35
    TLS_DTPOFF32 = 36
    TLS_TPOFF32 = 37
    SIZE32 = 38, 4, Operand.SIZE, Base.ZERO, Range.WRAPS
    TLS_GOTDESC = 39, 4, Operand.TLS_DESCRIPTOR, Base.GOT, Range.WRAPS
    TLS_DESC_CALL = 40, 0, Operand.TLS_DESCRIPTOR_CALL, Base.ZERO, Range.WRAPS
    TLS_DESC = 41
    IRELATIVE = 42
    GOT32X = 43, 4, Operand.GOT_SLOT, Base.GOT, Range.WRAPS


BASELESS = 0x100
"""The model adds this to a GOT type whose instruction has no base register.

Such a field holds the slot's address, and not its offset in the GOT, so it needs a row of its own.
The flag lies above the bits that a file has for the type, and is never written to one.
"""

BRANCH = 0x200
"""The model likewise adds this to PC32 in a call or a jump, which may go through the PLT."""

_NAMES = {int(r): "R_386_" + r.name.removeprefix("ABS") for r in R}
_TYPES = R.rows(_NAMES)
# The psABI has these two truncate their value. Most linkers check it all the same.
_TYPES |= {int(r): _TYPES[r]._replace(tolerated=Range.WRAPS) for r in (R.ABS16, R.ABS8)}
_TYPES[R.PC16] = _TYPES[R.PC16]._replace(tolerated=Range.BITFIELD)
_TYPES |= {r | BASELESS: _TYPES[r]._replace(base=Base.ZERO) for r in (R.GOT32, R.GOT32X)}
_TYPES[R.PC32 | BRANCH] = _TYPES[R.PC32]._replace(
    operand=Operand.CALL, branch_stub=BranchStub.FIXED_PLT
)
_NAMES |= {number: row.name for number, row in _TYPES.items()}

_CALL, _JUMP, _TWO_BYTE_OPCODE, _JUMP_IF = 0xE8, 0xE9, 0x0F, 0x80
_SIZES = {kind: row.size for kind, row in _TYPES.items()}


def _read_addends(places: "Places") -> None:
    places.entries["addend"] = places.numbers(places.by_type(_SIZES))
    _choose_rows(places)


def _choose_rows(places: "Places") -> None:
    kind, addend = places.entries["type"], places.entries["addend"]
    prefix, before = places.around(-2, 0).T
    has_no_base = before & 0xC7 == 0x05  # The ModRM byte.
    kind[has_no_base & ((kind == R.GOT32.value) | (kind == R.GOT32X.value))] |= BASELESS
    is_conditional = (prefix == _TWO_BYTE_OPCODE) & (before & 0xF0 == _JUMP_IF)
    is_branch = (before == _CALL) | (before == _JUMP) | is_conditional
    kind[is_branch & (kind == R.PC32.value) & (addend == -_SIZES[R.PC32])] |= BRANCH


_ADDS_TO_ITS_PLACE = (R.ABS32, R.PC32, R.RELATIVE, R.IRELATIVE, R.TLS_TPOFF, R.TLS_TPOFF32)

ARCH = Arch(
    name="i386",
    machine=EM.I386,
    triple="i686-linux-gnu",
    multiarch="i386-linux-gnu",
    emulation="elf_i386",
    output_format="elf32-i386",
    elf=ELF32,
    interpreter="/lib/ld-linux.so.2",
    relocations=_TYPES,
    dynamic=DynamicTypes(
        word=R.ABS32,
        copy=R.COPY,
        glob_dat=R.GLOB_DAT,
        jump_slot=R.JUMP_SLOT,
        relative=R.RELATIVE,
        irelative=R.IRELATIVE,
        tls_module=R.TLS_DTPMOD32,
        tls_dtp_offset=R.TLS_DTPOFF32,
        tls_tp_offset=R.TLS_TPOFF,
        tls_descriptor=R.TLS_DESC,
    ),
    relocation_names=_NAMES,
    reserved_words=ReservedWords(total=3, link_map=1, resolver=2, dynamic=0),
    tls=TlsLayout(is_above=False),
    loading=Loading(
        first_base=0x5655_5000,
        own_pages=0xF000_0000,
        block_vector=1,
        field_types=dict.fromkeys(("glibc", "musl"), frozenset({R.PC32})),
        unmodelled_types=dict.fromkeys(("glibc", "musl"), frozenset({R.SIZE32})),
        negated_tp_offset=R.TLS_TPOFF32,
    ),
    tls_get_addr="___tls_get_addr",
    encoding=RelocationEncoding(
        ImplicitAddends(_read_addends, dict.fromkeys(_ADDS_TO_ITS_PLACE, 0) | {R.TLS_DESC: 4}),
        measure=_choose_rows,
    ),
)

ENDBR32 = bytes.fromhex("f3 0f 1e fb")
