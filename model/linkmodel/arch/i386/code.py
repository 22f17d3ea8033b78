"""What the audit needs to read the i386 code that a linker rewrote or added.

The relaxations are like x86-64's, but the code reaches the GOT through a register. A PLT in
position-independent code expects that to be %ebx. The resolver takes the offset of the slot's
relocation, and not its index.
"""

from collections.abc import Sequence
from functools import partial

from linkmodel.arch.byte_patterns import forms_check
from linkmodel.arch.code import Cpu, Handover, LandingPads, Linkage, Window, opcode_bits
from linkmodel.arch.i386 import BASELESS, ENDBR32, R
from linkmodel.arch.operations import Here, Load
from linkmodel.arch.x86_64.code import FIELD, FILL, MOV, is_direct_branch, opcode_and_field
from linkmodel.arch.x86_64.decode import LONGEST, SYNTAXES, decode, instruction_span
from linkmodel.formats.elf.records import Relocation

_EAX, _ECX, _EDX, _EBX = range(4)
_LOAD_EAX, _NOP = b"\xa1", b"\x90"
_INDEXED_LEA = b"\x8d\x04"
_RECORD_SIZE = 8
_IDLE_LEA = rb"\x8d(?:\x76\x00|\x74\x26\x00|[\xb6\xbf]\x00{4}|(?:\xb4\x26|\xbc\x27)\x00{4})"

_BASED, _ABSOLUTE = "[89ab][^4c] @", "[0-3][5d] @"
_FORMS: dict[int, str] = {
    R.TLS_IE: f"a1 @ | 8b {_ABSOLUTE} | 03 {_ABSOLUTE}",
    R.TLS_GOTIE: f"8b {_BASED} | 03 {_BASED} | 2b {_BASED}",
    R.TLS_GOTDESC: "8d 83 @",
    R.TLS_DESC_CALL: "ff 10",
    R.TLS_GD: "8d 04 1d @ e8 | 8d 83 @ e8 .. .. .. .. 90 | 8d 8[^04] @ ff 9. | 8d 8[^04] @ 67 e8",
    R.TLS_LDM: "8d 83 @ e8 | 8d 8[^04] @ ff 9. | 8d 8[^04] @ 67 e8",
}


def _window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = relocations[index]
    match kind & ~BASELESS:
        case R.TLS_DESC_CALL:
            return opcode_bits(offset, offset + 2)
        case R.TLS_GD | R.TLS_LDM:
            return _call_sequence(code, offset, relocations[index + 1 : index + 2])
        case R.TLS_IE:
            return opcode_and_field(offset, 1 if code[offset - 1 : offset] == _LOAD_EAX else 2)
        case R.GOT32X | R.TLS_GOTIE | R.TLS_IE_32 | R.TLS_GOTDESC:
            return opcode_and_field(offset, 2)
        case R.GOT32 if code[offset - 2 : offset - 1] == bytes([MOV]):
            return opcode_and_field(offset, 2)
    return None


def _call_sequence(code: bytes, offset: int, rest: Sequence[Relocation]) -> Window | None:
    """`lea x@tlsgd(,%ebx), %eax` and the call to `___tls_get_addr` are rewritten together."""
    if not rest or rest[0].offset - offset not in (5, 6) or offset < 2:
        return None
    call = rest[0].offset
    start = offset - (3 if code[max(offset - 3, 0) : offset - 1] == _INDEXED_LEA else 2)
    end = call + 4
    if call - offset == 6:  # The call may be relaxed alone, so it has a window of its own.
        return opcode_bits(start, end, (offset, FIELD), (call - 2, 2**48 - 1))
    has_room = end - start == 11 and code[end : end + 1] == _NOP
    return opcode_bits(start, end + has_room, (offset, FIELD), (call, FIELD))


def _is_branch(code: bytes, relocation: Relocation) -> bool:
    before = code[max(relocation.offset - 2, 0) : relocation.offset]
    if relocation.type & ~BASELESS in (R.GOT32, R.GOT32X):
        return len(before) == 2 and before[0] == 0xFF and before[1] >> 3 & 7 in (2, 4)
    return relocation.type == R.PC32 and is_direct_branch(before)


def _handover(index: int) -> Handover:
    offset = _RECORD_SIZE * index
    return Handover((offset, Load(Here(4))), {}, f"{offset} and GOT[1]")


CPU = Cpu(
    decode=partial(decode, 4),
    longest=LONGEST,
    disassemble=SYNTAXES[4].disassemble,
    instruction_span=partial(instruction_span, 4),
    window=_window,
    linkage=Linkage(
        frozenset({_ECX}),
        _handover,
        rb"\xff[\x25\xa3]",
        got_register=_EBX,
        landing_pads=LandingPads((ENDBR32,), (ENDBR32,)),
    ),
    result=_EAX,
    call_clobbers=frozenset({_EAX, _ECX, _EDX}),
    fill=FILL + rb"|\x89\xf6|" + _IDLE_LEA,
    follows={R.TLS_DESC_CALL: (R.TLS_GOTDESC,)},
    is_branch=_is_branch,
    is_usual=forms_check(_FORMS),
)
