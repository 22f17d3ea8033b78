"""Inverts a relocation's formula: gets the symbol's value from the field in the output."""

from collections import Counter
from collections.abc import Callable, Mapping, Sized
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from linkmodel.arch.code import GlobalPointer
from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, BranchStub, Operand, Range, RelocationType
from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.records import Relocation
from linkspec.backends.elf.audit.decode.evaluator import Evaluator, initial
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import (
    FIXED,
    Broken,
    NoBase,
    NoGot,
    Unknown,
    Unreadable,
    Value,
)
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference

Moved = Callable[[int], int] | None
"""Converts an offset in the input to one in the output. None if nothing was deleted."""

_ZERO, _PLACE = Base.ZERO, Base.PLACE


class Step(NamedTuple):
    """One site of a sequence, with its instructions in the input and their place in the output."""

    site: Reference
    old: bytes
    start: int
    end: int
    """The addresses between which the new instructions lie."""


def changed(why: str) -> Broken:
    """Make the error for an instruction that the linker rewrote wrongly."""
    return Broken("relocation.relaxation", f"was rewritten, but {why}")


class BaseRegisters:
    """The addresses that code keeps in a register: the GOT's, and the global pointer.

    If the output's own code loads one, that value is used, whatever a symbol table says."""

    def __init__(self, memory: LoadedImage) -> None:
        self.memory, self.cpu = memory, memory.cpu
        self.votes: Mapping[Piece, Mapping[int, Sized]] = {}
        self.got_name: Piece | None = None
        self.confirmed_got: int | None = None
        """The GOT's address, if the bulk check has established it."""

    def agreed_got(self, least_votes: int) -> int | None:
        """The GOT address that most placed sites imply, if it has at least so many votes."""
        if self.confirmed_got is not None:
            return self.confirmed_got
        votes = self.votes.get(self.got_name, {}) if self.got_name else {}
        best = max(votes, key=lambda address: len(votes[address]), default=None)
        return best if best is not None and len(votes[best]) >= least_votes else None

    def filled_in(self, value: Value) -> Value:
        """Replace the thread and global pointer registers in a value by their contents."""
        pointer = self.cpu.global_pointer
        for unknown, key, count in value.terms:
            if unknown is not Unknown.REGISTER:
                continue
            if key == self.cpu.thread_register:
                held = self.memory.thread_pointer
            elif pointer and key == pointer.register:
                held = self._global_pointer(pointer)
            else:
                raise changed("the new code counts from a register that nothing has set for it")
            value = value.plus(held.minus(initial(key)), count)
        return value

    def uses_pointer(self, value: Value) -> bool:
        pointer = self.cpu.global_pointer
        return bool(pointer and initial(pointer.register).terms <= value.terms)

    def _global_pointer(self, pointer: GlobalPointer) -> Value:
        if not self.memory.is_program:
            why = f"counts from {pointer.name}, which is the program's"
            raise Broken("relocation.relaxation", why)
        if len(self._loaded) == 1:
            return next(iter(self._loaded))
        why = f"an offset from {pointer.name}, which the program does not set to one known value"
        if self._loaded:
            raise Unreadable(why)
        name = self.memory.arch.global_pointer or ""
        if (value := self.memory.bases.get(name)) is None:
            raise NoBase(name, why)
        return Value(value, self.memory.here)

    @cached_property
    def _loaded(self) -> set[Value]:
        """The values with which the program's code loads the global pointer."""
        assert self.cpu.global_pointer
        register, _, pattern = self.cpu.global_pointer
        values = set()
        for code in self.memory.find_code(pattern):
            machine = Evaluator(self.memory, code.start)
            with suppress(Broken, Unreadable):
                while machine.address < code.stop:
                    instruction = machine.fetch()
                    machine.execute(instruction.operations if instruction else None)
                values.add(self.memory.with_words(machine.register(register)))
        if values:
            return values
        # No code loads it, so a loader may set it from the dynamic symbol.
        symbols = self.memory.named.get(self.memory.arch.global_pointer or "", ())
        return {Value(symbol.value, self.memory.here) for symbol in symbols if symbol.shndx}


class Fields:
    """Reads the fields of one piece, supposing that the piece lies at `address`."""

    def __init__(self, anchors: BaseRegisters, piece: Piece, address: int, moved: Moved) -> None:
        self.anchors, self.memory = anchors, anchors.memory
        self.piece, self.address, self.moved = piece, address, moved
        size = moved(piece.size) if moved else piece.size
        self.stored = (self.memory.stored(address, size) or b"").ljust(size, b"\0")
        self.rewritten_to = 0
        """The end of the last rewritten instructions that were read."""
        self._got: int | None = None

    def at(self, offset: int) -> int:
        return self.moved(offset) if self.moved else offset

    def is_rewritten(self, reference: Reference) -> bool:
        window, section = reference.window, self.piece.section
        if window is None or section is None:
            return False
        old = section.data[window.start : window.end]
        new = self.stored[self.at(window.start) : self.at(window.end)]
        return window.is_rewritten(old, new)

    def step(self, reference: Reference) -> Step:
        assert self.piece.section
        offset = reference.offset
        start, end = reference.window[:2] if reference.window else (offset, offset + 4)
        old = self.piece.section.data[start:end]
        return Step(reference, old, self.address + self.at(start), self.address + self.at(end))

    def new_code(self, step: Step) -> bytes:
        return self.stored[step.start - self.address : step.end - self.address]

    def whole(self, reference: Reference) -> Value:
        """The operand of the formula (such as S or G + GOT), from a field that holds all of it."""
        memory, row, addend = self.memory, reference.type, reference.relocation.addend
        offset = self.moved(reference.offset) if self.moved else reference.offset
        place, base = self.address + offset, row.base
        is_word = base is _ZERO and memory.word_size <= row.size <= memory.slot_size
        patch = memory.patch(place, is_word and reference.is_to_ifunc)
        if patch is not None:
            if memory.slot_size > memory.word_size:
                self._check_patch_fills_field(patch, row, offset)
            if is_word and row.operand is not Operand.SIZE:
                return memory.wrapped(memory.meaning(patch).shifted(-addend))
            is_own_type = memory.arch.relocation_name(patch.type) == row.name
            if is_own_type and row.operand is Operand.SIZE:
                return Value.of(Unknown.SIZE, patch.symbol).shifted(patch.addend - addend)
            is_plain = row.operand is Operand.SYMBOL or row.branch_stub is BranchStub.FIXED_PLT
            if is_plain and is_own_type:
                return memory.wrapped(memory.symbol(patch.symbol).shifted(patch.addend - addend))
            self._refuse_patch(reference, place)
        number = row.decode(self.stored[offset : offset + row.size]) - addend
        if base is not _ZERO:
            number += row.origin(place, 0 if base is _PLACE else self.got(), number + addend)
        if memory.slot_size > memory.word_size and not row.operand.is_thread_local:
            # On x32, addresses do not wrap at 32 bits.
            if row.range is not Range.BITFIELD and signed(number, 64) >> 32:
                raise Broken("relocation.overflow", "gives an address outside the low 4 GiB")
        elif row.size > memory.word_size and not row.immediate:
            self._check_upper_half(number)
        return Value(number & memory.mask, FIXED if base is _ZERO else memory.here)

    def _check_patch_fills_field(self, patch: Relocation, row: RelocationType, offset: int) -> None:
        """On x32, a 4-byte dynamic relocation may fill an 8-byte field only if the rest is zero."""
        arch = self.memory.arch
        written = arch.relocations.get(patch.type)
        size = written.size if written else arch.patch_size(patch.type)
        if size > row.size or any(self.stored[offset + size : offset + row.size]):
            why = f"has {row.size} bytes, and {arch.relocation_name(patch.type)} writes {size}"
            raise Broken("relocation.dynamic-is-valid", why)

    def _check_upper_half(self, number: int) -> None:
        """Check a field that is wider than an address. It may be zero-extended or sign-extended."""
        number, bits = signed(number, 64), 8 * self.memory.word_size
        if number not in (signed(number, bits), number & self.memory.mask):
            raise Broken("", f"holds more than an address of {bits} bits")

    def part(self, reference: Reference) -> Value:
        """What one half contributes to S + A, with P or its page added back if PC-relative."""
        row, offset = reference.type, self.at(reference.offset)
        place = self.address + offset
        self._refuse_patch(reference, place)
        number = row.decode(self.stored[offset : offset + row.size])
        if row.base is Base.PLACE or row.base is Base.PAGE:
            return Value(row.origin(place, 0), self.memory.here).shifted(number)
        return Value(0).shifted(number)

    def _refuse_patch(self, reference: Reference, place: int) -> None:
        patch = self.memory.patches.get(place)
        if patch is not None:
            name = self.memory.arch.relocation_name(patch.type)
            if name == reference.type.name:
                raise Unreadable("a relocation that the linker passed on to the loader unchanged")
            raise Broken("relocation.dynamic-is-valid", f"is patched by {name} at {place:#x}")

    def got(self) -> int:
        if (got := self.known_got()) is None:
            raise NoGot
        return got

    def known_got(self) -> int | None:
        """The GOT's address that other code agrees on, or else the one that this piece computes."""
        anchors = self.anchors
        if self._got is None:
            self._got = anchors.agreed_got(least_votes=2)
        if self._got is None:
            own = [r for r in self.piece.references if r.type.operand is Operand.GOT]
            anchors.got_name = own[0].goal if own else anchors.got_name
            if claims := Counter(self.whole(reference).number for reference in own):
                tagged = self.memory.image.tags.get(DT.PLTGOT)
                self._got = tagged if tagged in claims else claims.most_common(1)[0][0]
            else:
                self._got = anchors.agreed_got(least_votes=1) or self.memory.assume_got()
        return self._got
