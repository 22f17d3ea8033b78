"""Reading x86-64 code. Each relocation is a 32-bit displacement from the instruction's end."""

import re
from collections.abc import Iterator

from linkmodel.macho.atoms import Atom, Reference, Use
from linkmodel.macho.cpus.code import Helper, InvalidRewrite, Reach, Row
from linkmodel.macho.image import Image

RELOCATIONS = {
    "X86_64_RELOC_UNSIGNED": Row(Use.POINTER),
    "X86_64_RELOC_SIGNED": Row(Use.ADDRESS),
    "X86_64_RELOC_SIGNED_1": Row(Use.ADDRESS, bias=1),
    "X86_64_RELOC_SIGNED_2": Row(Use.ADDRESS, bias=2),
    "X86_64_RELOC_SIGNED_4": Row(Use.ADDRESS, bias=4),
    "X86_64_RELOC_BRANCH": Row(Use.CALL),
    "X86_64_RELOC_GOT_LOAD": Row(Use.GOT),
    "X86_64_RELOC_GOT": Row(Use.GOT),
}
_MOV, _LEA = 0x8B, 0x8D
_JUMP_THROUGH = b"\xff\x25"
_HELPER_ENTRY = re.compile(rb"\x68....\xe9", re.DOTALL)  # push $offset; jmp head
# lea cookie(%rip), %r11; push %r11; jmp *binder(%rip)
_HELPER_HEAD = re.compile(rb"\x4c\x8d\x1d....\x41\x53\xff\x25", re.DOTALL)


def _may_relax(atom: Atom, reference: Reference) -> bool:
    """A load from the GOT may become a `lea` of the target itself."""
    is_mov = reference.offset >= 2 and atom.data[reference.offset - 2 :][:1] == bytes([_MOV])
    return reference.type == "X86_64_RELOC_GOT_LOAD" and is_mov


def free_bits(atom: Atom) -> Iterator[tuple[int, int, int]]:
    for reference in atom.references:
        yield reference.offset, reference.size, -1
        if _may_relax(atom, reference):
            yield reference.offset - 2, 1, _MOV ^ _LEA


def _relative(image: Image, field: int) -> int:
    return field + 4 + image.number(field, 4, signed=True)


def reach(image: Image, atom: Atom, address: int, reference: Reference) -> Reach:
    field = address + reference.offset
    reached = _relative(image, field) + reference.bias
    if reference.use is not Use.GOT:
        return Reach(reached)
    opcode = image.number(field - 2, 1) if _may_relax(atom, reference) else _MOV
    if opcode not in (_MOV, _LEA):
        raise InvalidRewrite(f"the opcode {opcode:#x}, which is neither mov nor lea")
    return Reach(reached - reference.addend, is_slot=opcode == _MOV)


def stub(image: Image, address: int) -> Reach | None:
    is_stub = image.read(address, 6).startswith(_JUMP_THROUGH)
    return Reach(_relative(image, address + 2), is_slot=True) if is_stub else None


def helper(image: Image, address: int) -> Helper | None:
    head = _relative(image, address + 6)
    if _HELPER_ENTRY.match(image.read(address, 10)) and _HELPER_HEAD.match(image.read(head, 15)):
        offset = image.number(address + 1, 4)
        return Helper(offset, _relative(image, head + 3), _relative(image, head + 11))
    return None


def binder_arguments(first: int, second: int) -> tuple[int, int]:
    return second, first
