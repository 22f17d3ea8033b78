"""How the model writes code for RISC-V. It shortens no instruction, as that is never required."""

from linkmodel.arch.conventions import Conventions, Rewrite
from linkmodel.arch.riscv64 import ARCH, R
from linkmodel.arch.riscv64.attributes import compare_attributes, merge_attributes
from linkmodel.arch.riscv64.plt import plt_for
from linkmodel.formats.elf.records import Relocation

_NOP, _SHORT_NOP = bytes.fromhex("13 00 00 00"), bytes.fromhex("01 00")
_OPCODE, _AUIPC, _LUI = 0x7F, 0x17, 0x37
_MOVE_TO_A0, _RS1 = 0x00000513, 0x1F << 15


def _nops(size: int) -> bytes:
    """A gap of two bytes occurs only in code that may use compressed instructions."""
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


# A TLS descriptor is called by four instructions, which a compiler may spread out:
#
#     the compiler's            local exec                 initial exec
#     auipc tX, high            lui  tX, high              auipc tX, high
#     ld    tY, low(tX)         nop                        ld    tY, low(tX)
#     addi  a0, tX, low         addi a0, tX, low           nop
#     jalr  t0, tY              nop                        mv    a0, tY
#
# The low halves name the first instruction, and so take their values from its new relocation.


def _to_local_exec(code: bytes, old: Relocation) -> Rewrite | None:
    if old.type == R.TLSDESC_HI20:
        return _with_opcode(code, old, _LUI, R.TPREL_HI20)
    return Rewrite(old.offset, _NOP) if old.type in (R.TLSDESC_LOAD_LO12, R.TLSDESC_CALL) else None


def _to_initial_exec(code: bytes, old: Relocation) -> Rewrite | None:
    if old.type == R.TLSDESC_HI20:
        return _with_opcode(code, old, _AUIPC, R.TLS_GOT_HI20)
    if old.type == R.TLSDESC_CALL:
        call = int.from_bytes(code[old.offset : old.offset + 4], "little")
        return Rewrite(old.offset, (_MOVE_TO_A0 | call & _RS1).to_bytes(4, "little"))
    return Rewrite(old.offset, _NOP) if old.type == R.TLSDESC_ADD_LO12 else None


def _with_opcode(code: bytes, old: Relocation, opcode: int, kind: R) -> Rewrite | None:
    if code[old.offset] & _OPCODE != _AUIPC:
        return None
    first = bytes([code[old.offset] & ~_OPCODE | opcode])
    return Rewrite(old.offset, first, (old._replace(type=kind),))


_PLT = plt_for(ARCH)
CONVENTIONS = Conventions(
    image_base=0x10000,
    reach=2**31,
    nops=_nops,
    plt=_PLT,
    pic_plt=_PLT,
    got_start=".got",
    to_local_exec=_to_local_exec,
    to_initial_exec=_to_initial_exec,
    without_target=_without_target,
    padding_type=R.ALIGN,
    merge_attributes=merge_attributes,
    compare_attributes=compare_attributes,
)
