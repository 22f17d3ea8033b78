"""Working out what a few arm64 instructions compute, however a linker has rewritten them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.arch.aarch64.immediates import ADR, ADRP, LITERAL
from linkmodel.macho.cpus.code import InvalidRewrite, Reach

NOP = 0xD503201F
_LOAD_64 = 0xF9400000
# For each load of a literal, by its opc and V bits: the same load from a base register.
_LITERAL_LOADS = {
    0x18: 0xB9400000,
    0x58: _LOAD_64,
    0x98: 0xB9800000,
    0x1C: 0xBD400000,
    0x5C: 0xFD400000,
    0x9C: 0x3DC00000,
}


def is_add(word: int) -> bool:
    return word & 0xFFC00000 == 0x91000000


def is_access(word: int) -> bool:
    """A load or a store at a base register and a scaled, unsigned offset."""
    return word & 0x3B000000 == 0x39000000


def operation(word: int) -> int:
    """A load or a store, with its base register and its offset masked out."""
    return word & 0xFFC0001F


def offset_of(word: int) -> int:
    scale = 0 if is_add(word) else 4 if word & 0x04800000 == 0x04800000 else word >> 30
    return (word >> 10 & 0xFFF) << scale


class Access(NamedTuple):
    operation: int
    base: Reach
    offset: int

    @property
    def loads_address(self) -> bool:
        return self.operation & ~31 == _LOAD_64 and not self.base.is_slot


@dataclass
class Effect:
    registers: dict[int, Reach] = field(default_factory=dict)
    accesses: list[Access] = field(default_factory=list)

    def run(self, instructions: Iterable[tuple[int, int]]) -> "Effect":
        """Each instruction is given as its address and its encoding."""
        for address, word in instructions:
            if word != NOP:
                self._step(address, word)
        return self

    def _step(self, address: int, word: int) -> None:
        target, base = word & 31, self.registers.get(word >> 5 & 31)
        if word & 0x9F000000 == 0x10000000:  # adr
            self.registers[target] = Reach(address + ADR.extract(word))
        elif word & 0x9F000000 == 0x90000000:  # adrp
            self.registers[target] = Reach((address & ~0xFFF) + ADRP.extract(word))
        elif word >> 24 in _LITERAL_LOADS:
            literal = Reach(address + LITERAL.extract(word))
            self._access(Access(_LITERAL_LOADS[word >> 24] | target, literal, 0))
        elif is_add(word) and base and not base.is_slot:
            self.registers[target] = Reach(base.address + offset_of(word))
        elif is_access(word) and base:
            self._access(Access(operation(word), base, offset_of(word)))
        else:
            raise InvalidRewrite(
                f"the instruction {word:#010x} at {address:#x}, which does not belong"
            )

    def _access(self, access: Access) -> None:
        self.accesses.append(access)
        target = access.operation & 31
        if access.loads_address:
            self.registers[target] = Reach(access.base.address + access.offset, is_slot=True)
        elif not access.operation & 0x04000000 and access.operation & 0x00C00000:
            self.registers.pop(target, None)
