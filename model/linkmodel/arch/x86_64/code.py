"""What the audit needs to read the x86-64 code that a linker rewrote or added.

A load from the GOT may become an address or an immediate, and a TLS sequence may become one of a
cheaper model: see `rewrites.py`. The PLT passes the relocation's index and GOT[1] on the stack.
"""

from collections.abc import Sequence
from functools import partial

from linkmodel.arch.byte_patterns import forms_check
from linkmodel.arch.code import Cpu, Handover, LandingPads, Linkage, Window, opcode_bits
from linkmodel.arch.operations import Here, Load
from linkmodel.arch.x86_64 import APX_TYPES, ENDBR64, PADDED_CALL, R
from linkmodel.arch.x86_64.decode import LONGEST, SYNTAXES, decode, instruction_span, is_apx
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation

MOV, _LEA, _INDIRECT = 0x8B, 0x8D, 0xFF
FIELD = 0xFFFFFFFF
_REX_W = (0x48, 0x4C)
_OPCODE_LENGTH: dict[int, int] = {
    R.GOTPCRELX: 2,
    R.REX_GOTPCRELX: 3,
    R.GOTTPOFF: 3,
    R.GOTPC32_TLSDESC: 3,
    **APX_TYPES,
}
_DESCRIPTOR_LOADS = tuple(r for r in R if r.name.endswith("GOTPC32_TLSDESC"))
_WINDOWED = frozenset(map(int, (*_OPCODE_LENGTH, R.TLSDESC_CALL, R.TLSGD, R.TLSLD, R.GOTPCREL)))
_THROUGH_GOT, _PC32 = (int(R.GOTPCREL), int(R.GOTPCRELX)), int(R.PC32)
_LARGE_CALL_TAIL = 5  # add %rbx, %rax; call *%rax
FILL = (
    rb"\xcc|\x66*\x90"
    rb"|\x66*\x2e?\x0f\x1f(?:\x00|\x40\x00|\x44\x00{2}|\x80\x00{4}|\x84\x00{5})"
)

RIP = "[0-3][5d] @"
_LARGE = "48 8d 3d @ 48 b8 .. .. .. .. .. .. .. .. 4[8c] 01 .. ff d0"
FORMS: dict[int, str] = {
    R.GOTPCRELX: f"8[5b] {RIP} | [0-3][3b] {RIP} | ff [123]5 @",
    R.REX_GOTPCRELX: f"4. 8[5b] {RIP} | 4. [0-3][3b] {RIP} | 4. ff [123]5 @",
    R.GOTTPOFF: f"4[8c] 8b {RIP} | 4[8c] 03 {RIP}",
    R.GOTPC32_TLSDESC: f"4[8c] 8d {RIP}",
    R.TLSDESC_CALL: "ff 10",
    R.TLSGD: "66 48 8d 3d @ 66 66 48 e8 | 66 48 8d 3d @ 66 48 ff 15 | 66 48 8d 3d @ 66 48 67 e8 |"
    + _LARGE,
    R.TLSLD: f"48 8d 3d @ e8 | 48 8d 3d @ ff 15 | 48 8d 3d @ 67 e8 | {_LARGE}",
}


def opcode_and_field(offset: int, length: int) -> Window | None:
    """The window of an instruction that has `length` bytes, and then ends in its field."""
    return Window(offset - length, offset + 4, 256**length - 1) if 0 < length <= offset else None


def is_direct_branch(before: bytes) -> bool:
    """Whether the two bytes before a field end in the opcode of a call or a jump."""
    is_conditional = len(before) == 2 and before[0] == 0x0F and before[1] >> 4 == 8
    return before[-1:] in (b"\xe8", b"\xe9") or is_conditional


def _window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = relocations[index]
    if kind not in _WINDOWED:
        return None
    if kind == R.TLSDESC_CALL:
        return opcode_bits(offset, offset + 2)
    if kind in (R.TLSGD, R.TLSLD):
        rest = relocations[index + 1 : index + 2]
        return call_sequence(relocations[index], rest, is_padded=kind == R.TLSGD)
    length = _OPCODE_LENGTH.get(kind, 0)
    if kind == R.GOTPCREL and offset >= 2 and code[offset - 2] in (MOV, _INDIRECT):
        length = 3 if code[offset - 2] == MOV and code[max(offset - 3, 0)] in _REX_W else 2
    if index and relocations[index - 1].type == R.TLSGD and code.endswith(PADDED_CALL, 0, offset):
        length = len(PADDED_CALL)
    return opcode_and_field(offset, length)


def call_sequence(first: Relocation, rest: Sequence[Relocation], is_padded: bool) -> Window | None:
    """`lea x@tlsgd(%rip), %rdi` and the call to `__tls_get_addr` are rewritten together.

    `is_padded` says that the `lea` has an extra prefix, unless it is of the large code model."""
    if not rest or not 5 <= rest[0].offset - first.offset <= 8 or first.offset < 3:
        return None
    call = rest[0]
    is_large = call.type == R.PLTOFF64
    start = first.offset - (4 if is_padded and not is_large and first.offset > 3 else 3)
    end = call.offset + (8 + _LARGE_CALL_TAIL if is_large else 4)
    if call.type in _THROUGH_GOT:  # The call may be relaxed alone, so it has a window of its own.
        own = first.offset + 4
        return opcode_bits(start, end, (first.offset, FIELD), (own, 256 ** (end - own) - 1))
    field = 2**64 - 1 if is_large else FIELD
    return opcode_bits(start, end, (first.offset, FIELD), (call.offset, field))


def _is_branch(code: bytes, relocation: Relocation) -> bool:
    kind = relocation.type
    if kind != _PC32 and kind not in _THROUGH_GOT:
        return False
    offset = relocation.offset
    before = code[offset - 2 if offset > 2 else 0 : offset]
    return is_direct_branch(before) if kind == _PC32 else before in (b"\xff\x15", b"\xff\x25")


def _instruction_span(section: Section, start: int, offset: int) -> tuple[int, int]:
    """Capstone cannot decode APX's instructions, but the relocation's type gives their length."""
    table = section.relocations.table
    for kind in table["type"][table["offset"] == offset].tolist():
        if window := opcode_and_field(offset, APX_TYPES.get(kind, 0)):
            return window.start, window.end
    return instruction_span(8, section, start, offset)


def _disassemble(code: bytes, address: int, name: str | None) -> str:
    if is_apx(code) and (instruction := decode(8, code)):
        return f"{instruction.name} {name or ''} [{code.hex(' ')}]"
    return SYNTAXES[8].disassemble(code, address, name)


def _mov_to_lea(old: bytes, new: bytes) -> int | None:
    if len(old) == 7 and old[1] == MOV and new[:3] == bytes((old[0], _LEA, old[2])):
        return 7 + int.from_bytes(new[3:], "little", signed=True)
    return None


CPU = Cpu(
    decode=partial(decode, 8),
    longest=LONGEST,
    disassemble=_disassemble,
    instruction_span=_instruction_span,
    window=_window,
    windowed=_WINDOWED,
    linkage=Linkage(
        scratch=frozenset({11}),
        handover=lambda index: Handover((index, Load(Here(8))), {}, f"{index} and GOT[1]"),
        usual_start=rb"\xff\x25",
        descriptor_handover=Handover((Load(Here(8)),), {}, "GOT[1]"),
        landing_pads=LandingPads((ENDBR64,), (ENDBR64,)),
    ),
    result=0,
    call_clobbers=frozenset({0, 1, 2, 6, 7, 8, 9, 10, 11}),
    fill=FILL,
    follows={R.TLSDESC_CALL: _DESCRIPTOR_LOADS},
    is_branch=_is_branch,
    is_usual=forms_check(FORMS),
    slot_addend=-4,
    plain_address=_mov_to_lea,
)
