"""What the audit needs to read the RISC-V code that a linker rewrote, deleted or added.

A call may shrink to one jump. The high half of an address may shrink or be deleted, if its low
halves then count from zero, from gp or from tp. A PLT entry leaves its return address in t1, from
which the PLT's header works out the slot's offset.
"""

from collections.abc import Sequence
from functools import partial

from linkmodel.arch.code import Cpu, GlobalPointer, Handover, Linkage, Window, opcode_bits
from linkmodel.arch.disassembly import Syntax
from linkmodel.arch.operations import Here, Load
from linkmodel.arch.riscv64 import ARCH, R
from linkmodel.arch.riscv64.decode import GP, RA, TP, decode, size_of
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation

_T0, _T1, _T2, _A0, _T3 = 5, 6, 7, 10, 28
_RELAX = int(R.RELAX)
_PT_RISCV_ATTRIBUTES = 0x70000003

_WINDOWS = {
    int(r): opcode_bits(0, max(row.size, 4), (0, int.from_bytes(row.mask, "little")))
    for r in R
    if (row := ARCH.relocations.get(r))
    if "HI20" in r.name or "LO12" in r.name or "CALL" in r.name or r is R.TPREL_ADD
}


def _window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = relocations[index]
    shape = _WINDOWS.get(kind)
    if shape is None:
        return None
    near = relocations[max(index - 1, 0) : index + 2]
    is_marked = any(r.offset == offset and r.type == _RELAX for r in near)
    return Window(offset, offset + shape.end, shape.opcodes, may_use_pointer=is_marked)


def _instruction_span(section: Section, start: int, offset: int) -> tuple[int, int]:
    return offset, offset + size_of(section.data[offset : offset + 1])


def _handover(word_size: int, index: int) -> Handover:
    offset = word_size * index
    return Handover((), {_T0: Load(Here(word_size)), _T1: offset}, f"{offset} and GOT[1]")


def _second_byte(low_bits: int) -> bytes:
    """A pattern for the second byte of LUI or AUIPC: these bits of its register, and any others."""
    return b"[%s]" % b"".join(rb"\x%02x" % (high << 4 | low_bits) for high in range(16))


_AUIPC_T3 = rb"\x17" + _second_byte(_T3 >> 1)
# Start-up code sets gp by AUIPC or LUI, and then by ADDI or by the load of a word.
_HIGH_OF_GP = rb"[\x97\xb7]" + _second_byte(GP >> 1)
_ADDI_GP, _LOAD_GP = rb"\x93\x81", {4: rb"\x83\xa1", 8: rb"\x83\xb1"}


def riscv_cpu(word_size: int) -> Cpu:
    return Cpu(
        decode=partial(decode, word_size),
        longest=4,
        disassemble=Syntax("RISCV", (f"RISCV{8 * word_size}", "RISCVC")).disassemble,
        instruction_span=_instruction_span,
        window=_window,
        linkage=Linkage(frozenset({_T1, _T2, _T3}), partial(_handover, word_size), _AUIPC_T3),
        result=_A0,
        call_clobbers=frozenset({RA, _T0, _T1, _T2, *range(_A0, 18), *range(_T3, 32)}),
        fill=rb"\x13\x00{3}|\x01\x00|\x73\x00\x10\x00|\x02\x90",  # nop and ebreak, long and short
        code_align=2,
        windowed=frozenset(_WINDOWS),
        follows={
            **dict.fromkeys((R.LO12_I, R.LO12_S), (R.HI20,)),
            R.TPREL_ADD: (R.TPREL_HI20,),
            **dict.fromkeys((R.TPREL_LO12_I, R.TPREL_LO12_S), (R.TPREL_ADD,)),
        },
        thread_register=TP,
        attributes_segment=_PT_RISCV_ATTRIBUTES,
        global_pointer=GlobalPointer(
            GP, "gp", _HIGH_OF_GP + rb"..(?:%s|%s).." % (_ADDI_GP, _LOAD_GP[word_size])
        ),
    )


CPU = riscv_cpu(ARCH.word_size)
