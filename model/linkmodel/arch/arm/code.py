"""What the audit needs to read the Arm and Thumb code that a linker rewrote or added.

A linker rewrites only a branch to an undefined weak name. The choice between BL and BLX counts as
part of a call's field. All else that a linker writes is a PLT entry or a veneer: see `plt` and
`erratum`.
"""

from collections.abc import Sequence
from functools import partial

from linkmodel.arch.arm import ARCH, THUMB, R
from linkmodel.arch.arm.attributes import Profile
from linkmodel.arch.arm.decode import IP, LR, decode_arm, decode_thumb
from linkmodel.arch.arm.erratum import veneers
from linkmodel.arch.code import Cpu, Handover, Linkage, Window, opcode_bits
from linkmodel.arch.disassembly import Syntax
from linkmodel.arch.operations import Here, Register
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation

_ADDRESS = ((r"#-?(?:0x[0-9a-f]+|\d+)\b", ""),)
_SYNTAXES = Syntax("ARM", ("ARM",), _ADDRESS), Syntax("ARM", ("THUMB",), _ADDRESS)
_BRANCHES = {kind: row for kind, row in ARCH.relocations.items() if row.states and row.states.ahead}
_FOLLOWS: dict[int, tuple[int, ...]] = {
    R.MOVW_ABS_NC: (R.MOVT_ABS,),
    R.THM_MOVW_ABS_NC: (R.THM_MOVT_ABS,),
    R.THM_ALU_ABS_G2_NC: (R.THM_ALU_ABS_G3,),
    R.THM_ALU_ABS_G1_NC: (R.THM_ALU_ABS_G2_NC,),
    R.THM_ALU_ABS_G0_NC: (R.THM_ALU_ABS_G1_NC,),
}
_FILL = (
    rb"\xd4\xd4?|\xff\xde",  # The traps of lld and mold.
    rb"\x00\x00\xa0\xe1|\x00\xf0\x20\xe3|\xc0\x46|\x00\xbf|\xaf\xf3\x00\x80",  # No-ops.
    rb"[\xfc\xfd]\xe7",  # A backward branch that pads a veneer, and is never executed.
)


def _window(
    arch: Arch, code: bytes, relocations: Sequence[Relocation], index: int
) -> Window | None:
    offset, kind, _, _ = relocations[index]
    if kind not in _BRANCHES:
        return None
    row = arch.relocations[kind]
    window = opcode_bits(offset, offset + row.size, (offset, int.from_bytes(row.mask, "little")))
    return window._replace(if_undefined=True)


def _disassemble(code: bytes, address: int, name: str | None) -> str:
    return _SYNTAXES[address & THUMB].disassemble(code, address & ~THUMB, name)


def _handover(index: int) -> Handover:
    """The resolver works out the index from the slot's address."""
    word = ARCH.reserved_words.total + index
    words = f"the return address, and the addresses of GOT[{word}] and GOT[2]"
    return Handover((Register(LR),), {IP: Here(4 * word), LR: Here(8)}, words)


def _cpu(arch: Arch) -> Cpu:
    profile = arch.profile if isinstance(arch.profile, Profile) else Profile()
    return Cpu(
        decode=partial(decode_arm, profile),
        decode_odd=partial(decode_thumb, profile),
        longest=4,
        disassemble=_disassemble,
        instruction_span=lambda section, start, offset: (offset, offset),  # A word is data.
        window=partial(_window, arch),
        windowed=frozenset(_BRANCHES),
        linkage=Linkage(
            scratch=frozenset({IP}),
            handover=_handover,
            usual_start=rb".[\xc2\xc6]\x8f\xe2|\x04\xc0\x9f\xe5",
        ),
        result=0,
        call_clobbers=frozenset({*range(4), IP, LR}),
        fill=b"|".join(_FILL),
        code_align=4,
        follows=_FOLLOWS,
        weak_distance_is_free=True,
        veneers=veneers,
        has_one_got=True,
        for_variant=_cpu,
    )


CPU = _cpu(ARCH)
