"""How the model writes code for RISC-V. It shortens no instruction, as that is never required."""

from linkmodel.arch.conventions import Conventions, Rewrite
from linkmodel.arch.riscv64 import R
from linkmodel.arch.riscv64.attributes import merge_attributes
from linkmodel.arch.riscv64.plt import PLT
from linkmodel.formats.elf.records import Relocation

_NOP, _SHORT_NOP = bytes.fromhex("13 00 00 00"), bytes.fromhex("01 00")
_OPCODE, _AUIPC, _LUI = 0x7F, 0x17, 0x37


def _nops(size: int) -> bytes:
    """Only code with short instructions can leave room for a short one."""
    return bytes(size % 2) + _SHORT_NOP * (size % 4 // 2) + _NOP * (size // 4)


def _without_target(code: bytes, old: Relocation) -> Rewrite | None:
    """AUIPC becomes LUI, which counts from zero wherever the code is."""
    is_distance = old.type in (R.PCREL_HI20, R.CALL, R.CALL_PLT)
    if not is_distance or code[old.offset] & _OPCODE != _AUIPC:
        return None
    new = [old._replace(type=R.HI20)]
    if old.type != R.PCREL_HI20:
        new.append(old._replace(offset=old.offset + 4, type=R.LO12_I))
    return Rewrite(old.offset, bytes([code[old.offset] & ~_OPCODE | _LUI]), tuple(new))


CONVENTIONS = Conventions(
    image_base=0x10000,
    reach=2**31,
    nops=_nops,
    plt=PLT,
    pic_plt=PLT,
    got_start=".got",
    without_target=_without_target,
    padding_type=R.ALIGN,
    merge_attributes=merge_attributes,
)
