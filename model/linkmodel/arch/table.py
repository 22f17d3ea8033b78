"""What the model must know of a CPU, as data.

Nearly every relocation computes `operand + addend - base` and stores it in a field that it must
fit. One row says so for one type, and serves the linker, the audit and `explain` alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Operand(Enum):
    """What is asked of the symbol. The values are the psABI's notation."""

    NONE = "0"
    SYMBOL = "S"
    CALL = "L"  # Any address from which control reaches the symbol, such as its PLT entry.
    GOT_SLOT = "G + GOT"  # A word that holds the symbol's address at run time.
    GOT = "GOT"
    SIZE = "Z"
    TP_OFFSET = "tpoff(S)"  # From the thread pointer.
    DTP_OFFSET = "dtpoff(S)"  # Within its module's TLS block.
    TP_OFFSET_SLOT = "gottpoff(S)"  # A word that holds the TP_OFFSET: initial exec.
    TLS_INDEX_SLOTS = "tlsgd(S)"  # Two words, module and DTP_OFFSET: general dynamic.
    TLS_MODULE_SLOTS = "tlsld(S)"  # Two words, module and zero: local dynamic.
    TLS_DESCRIPTOR = "tlsdesc(S)"
    TLS_DESCRIPTOR_CALL = "tlscall(S)"  # Marks an instruction, and has no field.

    @property
    def is_thread_local(self) -> bool:
        return self.name.startswith(("TP_", "DTP_", "TLS_"))


class Base(Enum):
    ZERO = ""
    PLACE = "P"
    GOT = "GOT"


class Range(Enum):
    SIGNED = "signed"
    UNSIGNED = "unsigned"
    EITHER = "signed or unsigned"
    WRAPS = "any"


class RelocationType(NamedTuple):
    name: str
    size: int
    """Of the field, in bytes."""
    operand: Operand
    base: Base
    range: Range

    @property
    def formula(self) -> str:
        return f"{self.operand.value} + A - {self.base.value}".removesuffix(" - ")

    def compute(self, operand: int, addend: int, place: int, got: int) -> int:
        base = place if self.base is Base.PLACE else got if self.base is Base.GOT else 0
        return operand + addend - base

    def fits(self, value: int) -> bool:
        if self.range is Range.WRAPS:
            return True
        value = (value + 2**63) % 2**64 - 2**63  # Addresses wrap at 64 bits.
        half = 1 << (8 * self.size - 1)
        lowest = 0 if self.range is Range.UNSIGNED else -half
        return lowest <= value < (half if self.range is Range.SIGNED else 2 * half)

    def encode(self, value: int) -> bytes:
        return (value % (1 << 8 * self.size)).to_bytes(self.size, "little")

    def decode(self, field: bytes) -> int:
        return int.from_bytes(field, "little", signed=self.range is Range.SIGNED)


class DynamicTypes(NamedTuple):
    """The numbers of the relocations that are left to the loader, by what they ask of it."""

    word: int
    copy: int
    glob_dat: int
    jump_slot: int
    relative: int
    irelative: int
    tls_module: int
    tls_dtp_offset: int
    tls_tp_offset: int
    tls_descriptor: int


@dataclass(frozen=True, eq=False)
class Arch:
    name: str
    machine: int
    emulation: str
    """What `ld -m` calls it."""
    word_size: int
    page_size: int
    interpreter: str
    relocations: Mapping[int, RelocationType]
    """The types that an object may hold."""
    dynamic: DynamicTypes
    relocation_names: Mapping[int, str]
    """Of every type, dynamic ones too."""
    tls_get_addr: str

    def relocation_name(self, number: int) -> str:
        return self.relocation_names.get(number, f"relocation type {number}")
