"""The x32 code that a linker may rewrite. It differs from x86-64's only in its TLS sequences."""

from collections.abc import Sequence
from dataclasses import replace

from linkmodel.arch.byte_patterns import forms_check
from linkmodel.arch.code import Window, opcode_bits
from linkmodel.arch.operations import Instruction, Set, ThreadPointer
from linkmodel.arch.x86_64 import R
from linkmodel.arch.x86_64 import code as x86_64
from linkmodel.formats.elf.records import Relocation

_DESCRIPTOR_CALL = b"\x67\xff\x10"  # call *(%eax)
_REX_PREFIXES = (b"\x40", b"\x44", b"\x48", b"\x4c")

_FORMS: dict[int, str] = x86_64.FORMS | {
    R.GOTTPOFF: f"8b {x86_64.RIP} | 03 {x86_64.RIP}",
    R.GOTPC32_TLSDESC: f"4[048c] 8d {x86_64.RIP}",
    R.TLSDESC_CALL: "ff 10 | 67 ff 10",
    R.TLSGD: "48 8d 3d @ 66 66 48 e8 | 48 8d 3d @ 66 48 ff 15 | 48 8d 3d @ 66 48 67 e8",
    R.TLSLD: "48 8d 3d @ e8 | 48 8d 3d @ ff 15 | 48 8d 3d @ 67 e8",
}


def _window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = site = relocations[index]
    if kind == R.TLSGD:  # No prefix pads its first instruction.
        return x86_64.call_sequence(site, relocations[index + 1 : index + 2], is_padded=False)
    if kind == R.TLSDESC_CALL and code.startswith(_DESCRIPTOR_CALL, offset):
        return opcode_bits(offset, offset + len(_DESCRIPTOR_CALL))
    if kind == R.GOTTPOFF and not code.endswith(_REX_PREFIXES, 0, max(offset - 2, 0)):
        return x86_64.opcode_and_field(offset, 2)
    return x86_64.CPU.window(code, relocations, index)


def _decode(code: bytes) -> Instruction | None:
    if code.startswith(_DESCRIPTOR_CALL) and (call := x86_64.CPU.decode(code[1:])):
        return call._replace(size=len(_DESCRIPTOR_CALL))
    instruction = x86_64.CPU.decode(code)
    match instruction:
        # The thread pointer has four bytes. A load of eight gets the next word too.
        case Instruction(operations=[Set(value=ThreadPointer(), is_narrow=False)]):
            return instruction._replace(operations=None)
    return instruction


CPU = replace(x86_64.CPU, decode=_decode, window=_window, is_usual=forms_check(_FORMS))
